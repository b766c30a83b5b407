//! Makes a real run, with every limit in force, along a path through a graph.

use super::graph::Graph;
use super::stepper::{Picks, possible_options, take_pick};
use crate::check::abstraction::model::Amounts;
use crate::check::abstraction::resumption::POSITION;
use crate::check::abstraction::state::{PERSON, SearchState};
use crate::check::occurrence::Occurrence;
use crate::check::rules::{ExpectLines, occurrences};
use crate::check::trail::Trail;
use crate::engine::{About, Answer, Choice, ChoiceSource, Detail, Ending, Engine, Fact, Work};
use crate::run::Tape;
use crate::scenario::Plan;
use crate::scenario::plan::Drawn;

#[derive(Clone)]
struct Move {
    action: usize,
    picks: Picks,
    /// A real run has made these choices earlier, as the turn was due.
    is_postponed: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Route {
    lead_in: Vec<Move>,
    /// These moves repeat until the run ends.
    round: Vec<Move>,
}

impl Route {
    pub(crate) fn new(graph: &Graph, lead_in: &[usize], round: &[usize]) -> Route {
        let moves = |edges: &[usize]| {
            let edges = edges.iter().map(|&index| &graph.edges[index]);
            edges
                .map(|edge| Move {
                    action: edge.action as usize,
                    picks: (graph.picks[edge.picks as usize].iter().copied())
                        .filter(|&(site, _)| site != POSITION)
                        .collect(),
                    is_postponed: edge.is_postponed,
                })
                .collect()
        };
        Route {
            lead_in: moves(lead_in),
            round: moves(round),
        }
    }

    /// Leaves every choice to the run's `fallback`.
    pub(crate) fn unguided() -> Route {
        Route {
            lead_in: Vec::new(),
            round: vec![Move {
                action: 0,
                picks: Picks::new(),
                is_postponed: false,
            }],
        }
    }
}

/// Decides the choices that a route does not.
pub(crate) type Fallback<'a> = &'a mut dyn FnMut(Choice) -> u32;

pub(crate) struct Runner<'p> {
    pub engine: Engine<'p>,
    pub current: SearchState,
    pub trail: Trail,
    amounts: Amounts,
    postponed: Picks,
    /// Several requests have been open at once, so the tape needs to record their order.
    has_raced: bool,
}

struct TapeRecorder<'a> {
    given: Picks,
    postponed: &'a mut Picks,
    fallback: Fallback<'a>,
    amounts: Amounts,
    tape: &'a mut Tape,
    request: u32,
}

impl ChoiceSource for TapeRecorder<'_> {
    fn choose(&mut self, choice: Choice) -> usize {
        let given =
            take_pick(&mut self.given, choice).or_else(|| take_pick(self.postponed, choice));
        let option = given.unwrap_or_else(|| (self.fallback)(choice));
        match choice.site {
            PERSON => drop(
                self.tape
                    .answers
                    .insert(self.request, Answer::Approval(option == 0)),
            ),
            _ => self.tape.choices.push(option),
        }
        option as usize
    }

    fn amount(&mut self, drawn: &Drawn) -> f64 {
        let amount = self.amounts.of(drawn);
        self.tape.amounts.push(amount);
        amount
    }
}

pub(crate) fn first_option(choice: Choice) -> u32 {
    possible_options(choice).next().unwrap_or(0)
}

pub(crate) fn last_option(choice: Choice) -> u32 {
    possible_options(choice).next_back().unwrap_or(0)
}

impl<'p> Runner<'p> {
    pub(crate) fn new(plan: &'p Plan, amounts: Amounts) -> Self {
        let engine = Engine::new(plan, Detail::Everything);
        Runner {
            engine,
            current: SearchState::start(plan),
            trail: Trail::default(),
            amounts,
            postponed: Picks::new(),
            has_raced: false,
        }
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.current.state.ending.is_some()
    }

    pub(crate) fn step(
        &mut self,
        action: usize,
        given: Picks,
        fallback: Fallback,
    ) -> Vec<Occurrence> {
        let (open, trail) = (&self.current.open, &mut self.trail);
        let action = action.min(open.len().saturating_sub(1));
        let request = open.get(action).map(|open| open.number);
        self.has_raced |= open.len() > 1;
        trail
            .tape
            .order
            .extend(request.map(|number| (number, None)));
        let mut recorder = TapeRecorder {
            given,
            postponed: &mut self.postponed,
            fallback,
            amounts: self.amounts,
            tape: &mut trail.tape,
            request: request.unwrap_or(0),
        };
        self.current
            .advance(&mut self.engine, action, &mut recorder, true);
        let summaries = self.engine.requests.iter();
        let summaries = summaries.filter(|request| request.ticket.about == About::Summary);
        (trail.tape.order).extend(summaries.map(|request| (request.number, None)));
        trail
            .turns
            .extend(self.engine.facts.iter().filter_map(|fact| match *fact {
                Fact::Turn { agent, .. } if self.engine.plan[agent].team.is_none() => Some(agent),
                _ => None,
            }));
        let calls = self
            .engine
            .requests
            .iter()
            .filter(|request| matches!(request.work, Work::Model(_) | Work::Code));
        trail.callers.extend(calls.map(|request| request.agent));
        trail
            .applied
            .extend(self.engine.facts.iter().filter_map(Fact::applied));
        trail.spent = self.current.state.ledger.total;
        trail.is_too_large = matches!(self.current.state.ending, Some(Ending::TooLarge(_)));
        occurrences(&mut self.engine, &mut self.current.state, ExpectLines::All)
    }

    /// Follows a route until something `wanted` is seen, the run ends, or the route does.
    pub(crate) fn follow(
        &mut self,
        route: &Route,
        fallback: Fallback,
        wanted: impl Fn(&Occurrence) -> bool,
    ) -> Option<Occurrence> {
        let early = |moves: &[Move]| {
            moves
                .iter()
                .filter(|step| step.is_postponed)
                .flat_map(|step| step.picks.clone())
                .collect::<Picks>()
        };
        self.postponed = early(&route.lead_in);
        let each_round = early(&route.round);
        for step in route
            .lead_in
            .iter()
            .chain(route.round.iter().cycle())
            .filter(|step| !step.is_postponed)
        {
            if self.postponed.is_empty() {
                self.postponed.clone_from(&each_round);
            }
            let seen = self
                .step(step.action, step.picks.clone(), fallback)
                .into_iter()
                .find(&wanted);
            if seen.is_some()
                || self.has_ended()
                || (!route.round.is_empty() && self.is_multiplying())
            {
                return seen;
            }
        }
        None
    }

    /// Each step costs as much as the open work, so a loop that keeps adding to it is not followed far.
    fn is_multiplying(&self) -> bool {
        const MOST_OPEN_BEYOND_AGENTS: usize = 256;
        let turns = self.current.state.control.turns.iter();
        let due = turns.filter_map(|(_, turn)| Some(turn.team.as_ref()?.due.len()));
        self.current.open.len() + due.sum::<usize>()
            > self.engine.plan.agents.len() + MOST_OPEN_BEYOND_AGENTS
    }

    pub(crate) fn into_trail(mut self) -> Trail {
        if !self.has_raced {
            self.trail.tape.order.clear();
        }
        self.trail
    }
}

/// A run that shows what is `wanted`: at typical sizes and durations, or else at the given ones.
/// A run that outgrows the size limits first is taken to show what the search has `predicted`.
pub(crate) fn confirm(
    plan: &Plan,
    route: &Route,
    amounts: Amounts,
    predicted: &Occurrence,
    wanted: impl Fn(&Occurrence) -> bool,
) -> Option<(Occurrence, Trail)> {
    let extreme = Some(amounts).filter(|&amounts| amounts != Amounts::Mean);
    [Amounts::Typical]
        .into_iter()
        .chain(extreme)
        .find_map(|amounts| {
            let mut runner = Runner::new(plan, amounts);
            let seen = runner.follow(route, &mut first_option, &wanted);
            let seen = seen.or_else(|| runner.trail.is_too_large.then(|| predicted.clone()))?;
            Some((seen, runner.into_trail()))
        })
}
