//! Steps the engine from any position, with the choices and the order given from outside.

use super::counters::Counters;
use super::demand::{Demand, Need, Roots, expressions_of, in_condition};
use super::digest::Summaries;
use super::fingerprint::{self, Fingerprint};
use super::traits::Traits;
use crate::engine::state::{Ledger, Spend, TurnId, Watermark};
use crate::engine::{About, Answer, Choice, Detail, Engine, Event, Luck, State, Ticket, Work};
use crate::mapping::construct::{Orchestrator, Role};
use crate::mapping::rules::{MergeOrder, Remembers, Schedule};
use crate::scenario::Plan;
use crate::scenario::plan::{AgentId, Drawn, SiteId, TeamId};
use smallvec::SmallVec;
use std::rc::Rc;

/// The share of samples under the figure that stands for the most of a quantity with no upper end.
pub const TAIL: f64 = 0.999;
/// With fewer turns beside it, a turn's first choices are cheap to combine with theirs.
const CROWD: usize = 4;
/// A person's answer, as a site of choice.
pub const PERSON: SiteId = SiteId(u32::MAX);

/// The option taken at each site, in order.
pub type Picks = SmallVec<[(SiteId, u32); 2]>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Amounts {
    Least,
    Mean,
    Most,
}

impl Amounts {
    pub fn of(self, drawn: &Drawn) -> f64 {
        match (self, drawn.quantity.most()) {
            (Amounts::Least, _) => drawn.quantity.least(),
            (Amounts::Mean, _) => drawn.quantity.mean(),
            (Amounts::Most, f64::INFINITY) => drawn.quantity.quantile(TAIL),
            (Amounts::Most, most) => most,
        }
    }
}

/// What one search tells apart.
#[derive(Clone)]
pub struct Model<'p> {
    pub plan: &'p Plan,
    pub traits: Rc<Traits>,
    pub demand: Rc<Demand>,
    pub counters: Counters,
    pub amounts: Amounts,
    /// Sizes, spend and time are part of a state.
    pub with_ledger: bool,
    /// Only one order of independent work is tried.
    pub reduced: bool,
    pub tests_expectations: bool,
    pub may_run_in_parallel: bool,
    /// The order in which parallel turns have ended can reach a condition or a hazard.
    pub order_shows: bool,
    pub reads_last: bool,
    pub ignores_case: bool,
    pub carries: bool,
    /// For each agent: whether it keeps a private history.
    pub remembers: Rc<[bool]>,
    /// For each agent: whether its first choices may get a step of their own.
    postponable: Rc<[bool]>,
}

impl<'p> Model<'p> {
    pub fn new(
        plan: &'p Plan,
        traits: &Rc<Traits>,
        roots: Roots,
        counters: Counters,
        amounts: Amounts,
    ) -> Self {
        let demand = Demand::of(plan, roots);
        let has_chance = |id: AgentId| {
            plan[id].policy.iter().any(|rule| {
                rule.chance.is_some() || rule.handoffs.iter().any(|handoff| handoff.odds.is_some())
            })
        };
        let ids = || (0..plan.agents.len() as u32).map(AgentId);
        let remembers = |id: AgentId| {
            Role::ALL
                .iter()
                .any(|&role| plan.rules(plan[id].rules, role).remembers == Remembers::Own)
        };
        let of_teams = plan.teams.iter().flat_map(|team| {
            team.graph
                .edges
                .iter()
                .map(|edge| &edge.when)
                .chain(&team.until)
        });
        let conditions = of_teams
            .chain(plan.expectations.iter().map(|line| &line.condition))
            .filter_map(in_condition);
        let mut expressions = ids()
            .flat_map(|id| expressions_of(plan, id))
            .chain(conditions);
        let has_marks = plan.agents.iter().any(|agent| !agent.reads.is_empty())
            || plan.tools.iter().any(|tool| tool.effect);
        Model {
            plan,
            counters,
            amounts,
            with_ledger: false,
            reduced: true,
            tests_expectations: roots >= Roots::Expectations,
            may_run_in_parallel: may_run_in_parallel(plan),
            order_shows: demand.last_in_log
                || traits.contested_keys.contains(&true)
                || demand.keys.iter().any(|need| need.exact)
                || (traits.window > 0 && has_marks),
            reads_last: demand.last_in_log
                || (demand.texts.is_any() && plan.teams.len() > 1)
                || demand.texts.is_any()
                    && plan
                        .agents
                        .iter()
                        .any(|agent| agent.model.is_none() && !agent.policy.is_empty()),
            ignores_case: expressions.any(|expression| {
                ["lower", "upper"]
                    .iter()
                    .any(|name| expression.source.contains(name))
            }),
            carries: plan.teams.iter().any(|team| team.carries),
            remembers: ids().map(remembers).collect(),
            postponable: ids()
                .map(|id| has_chance(id) && plan[id].approval.is_none() && !demand.speakers)
                .collect(),
            traits: traits.clone(),
            demand: Rc::new(demand),
        }
    }

    pub fn reducing(self, reduced: bool) -> Self {
        Model { reduced, ..self }
    }

    pub fn with_ledger_at(&self, amounts: Amounts) -> Self {
        let model = Model {
            amounts,
            with_ledger: true,
            ..self.clone()
        };
        Model {
            reduced: model.reduced && !model.follows_clock(),
            ..model
        }
    }

    pub fn sizes_decide(&self, ledger: &Ledger) -> bool {
        self.with_ledger
            && (self.traits.has_windows_to_overflow
                || self.traits.has_size_budget
                || is_open(self.demand.tokens, ledger.total.tokens() as f64)
                || (is_open(self.demand.cost, ledger.total.priced_usd) && !ledger.total.unpriced))
    }

    pub fn time_decides(&self, ledger: &Ledger) -> bool {
        self.with_ledger
            && (self.plan.limits.time_ms.is_some()
                || is_open(self.demand.seconds, ledger.now_ms / 1e3))
    }

    /// Where time counts, work finishes when it is due and in no other order.
    pub fn follows_clock(&self) -> bool {
        self.with_ledger && (self.plan.limits.time_ms.is_some() || self.demand.seconds.is_any())
    }

    pub fn runs_in_waves(&self, team: TeamId) -> bool {
        let (team, plan) = (&self.plan[team], self.plan);
        team.orchestrator == Orchestrator::Router
            || (team.orchestrator == Orchestrator::Static
                && plan.rules(team.rules, Role::Member).schedule == Schedule::Waves)
    }

    pub fn lands_in_finishing_order(&self, team: TeamId) -> bool {
        let merge = |role| self.plan.rules(self.plan[team].rules, role).merge;
        !self.runs_in_waves(team)
            || [Role::Member, Role::Branch]
                .into_iter()
                .any(|role| matches!(merge(role), MergeOrder::Finish | MergeOrder::Latest))
    }
}

/// Whether a total that only grows can still change what a condition makes of it.
fn is_open(need: Need, total: f64) -> bool {
    need.is_any() && (need.exact || need.up_to.is_none_or(|bound| total <= bound))
}

fn may_run_in_parallel(plan: &Plan) -> bool {
    let fans_out = |agent: &crate::scenario::plan::Agent| {
        agent.edges.len() > 1
            || agent
                .policy
                .iter()
                .any(|rule| rule.calls.len() + rule.handoffs.len() > 1 || !rule.posts.is_empty())
    };
    let team_fans_out = |team: &crate::scenario::plan::Team| {
        team.start.len() > 1
            || team.orchestrator == Orchestrator::Router
            || team.orchestrator == Orchestrator::Skills
            || team.needs.iter().any(|needs| needs.len() > 1)
            || team
                .graph
                .edges
                .iter()
                .any(|edge| edge.odds.is_none() && edge.to.len() > 1)
    };
    plan.agents.iter().any(fans_out)
        || plan.teams.iter().any(team_fans_out)
        || plan.requests.iter().any(|request| request.start.len() > 1)
}

/// A request that has had no answer.
#[derive(Clone, Copy)]
pub struct Open {
    pub ticket: Ticket,
    pub number: u32,
    pub agent: AgentId,
    pub due_ms: f64,
    pub asks_person: bool,
    /// It stands for the beginning of a turn, and takes no time.
    pub is_postponed: bool,
}

#[derive(Clone)]
pub struct Position {
    pub state: State,
    /// In an order that depends only on the fingerprint. With none, the conversation has not begun or is over.
    pub open: SmallVec<[Open; 2]>,
    /// The open turns in such an order, each before those inside it.
    pub turns: SmallVec<[TurnId; 4]>,
    /// For each slot, its turn's position in `turns`.
    pub ranks: SmallVec<[u32; 4]>,
}

impl Position {
    pub fn start(plan: &Plan) -> Position {
        Position {
            state: State::new(plan),
            open: SmallVec::new(),
            turns: SmallVec::new(),
            ranks: SmallVec::new(),
        }
    }

    /// Answers the open request at `action`, or begins the conversation. The engine keeps the step's facts and requests.
    pub fn advance(
        &mut self,
        engine: &mut Engine,
        action: usize,
        luck: &mut dyn Luck,
        keeps_time: bool,
    ) {
        engine.facts.clear();
        engine.requests.clear();
        let answered = (action < self.open.len()).then(|| self.open.remove(action));
        let event = answered.map_or(Event::Start, |open| {
            let mut person = || {
                luck.choose(Choice {
                    site: PERSON,
                    weights: &[0.5, 0.5],
                    known: false,
                }) == 0
            };
            Event::Answered {
                ticket: open.ticket,
                at_ms: if keeps_time {
                    open.due_ms.max(self.state.ledger.now_ms)
                } else {
                    0.0
                },
                answer: if open.asks_person {
                    Answer::Approval(person())
                } else {
                    Answer::Scripted
                },
            }
        });
        engine.step(&mut self.state, event, luck);
        let now_ms = self.state.ledger.now_ms;
        self.open.extend(engine.requests.iter().map(|request| Open {
            ticket: request.ticket,
            number: request.number,
            agent: request.agent,
            due_ms: now_ms + request.duration_ms,
            asks_person: matches!(request.work, Work::Approval { granted: None, .. }),
            is_postponed: request.ticket.about == About::Admission
                && matches!(request.work, Work::Code),
        }));
        let state = &self.state;
        self.open
            .retain(|open| state.ending.is_none() && state.control.awaits(open.ticket));
        self.put_in_order();
    }

    fn put_in_order(&mut self) {
        let turns = &self.state.control.turns;
        let inner = turns.iter().filter(|&(id, _)| id != TurnId::ROOT);
        let mut inner: SmallVec<[_; 8]> = inner
            .map(|(id, turn)| (turn.parent, turn.slot, turn.agent, turn.serial, id))
            .collect();
        inner.sort_unstable();
        self.ranks.clear();
        self.ranks.resize(
            inner
                .iter()
                .map(|entry| entry.4.0 as usize + 1)
                .max()
                .unwrap_or(1),
            0,
        );
        self.turns.clear();
        let mut waiting = SmallVec::<[TurnId; 8]>::from_slice(&[TurnId::ROOT]);
        while let Some(id) = waiting.pop() {
            self.ranks[id.0 as usize] = self.turns.len() as u32;
            self.turns.push(id);
            let children = inner.partition_point(|entry| entry.0 < id)
                ..inner.partition_point(|entry| entry.0 <= id);
            waiting.extend(inner[children].iter().rev().map(|entry| entry.4));
        }
        let ranks = &self.ranks;
        self.open.sort_by_key(|open| {
            let slot = if let About::Action(slot) = open.ticket.about {
                slot
            } else {
                0
            };
            (ranks[open.ticket.turn.0 as usize], slot)
        });
    }

    /// The request that is due first; ties go in issue order.
    pub fn earliest(&self) -> usize {
        let by_time = |&a: &usize, &b: &usize| {
            let (a, b) = (&self.open[a], &self.open[b]);
            a.due_ms.total_cmp(&b.due_ms).then(a.number.cmp(&b.number))
        };
        (0..self.open.len()).min_by(by_time).unwrap_or(0)
    }
}

/// Answers from a list, and then with each first option, and notes what it was asked.
pub struct Chooser<'a> {
    model: &'a Model<'a>,
    amounts: Amounts,
    given: Picks,
    pub made: Picks,
    /// For each choice made, its next possible option.
    alternatives: SmallVec<[Option<u32>; 2]>,
    pub probability: f64,
    pub is_known: bool,
    /// It has drawn a size, or a duration, that has no upper end.
    pub has_tail: [bool; 2],
}

impl<'a> Chooser<'a> {
    pub fn new(model: &'a Model<'a>, amounts: Amounts, given: Picks) -> Self {
        Chooser {
            model,
            amounts,
            given,
            made: Picks::new(),
            alternatives: SmallVec::new(),
            probability: 1.0,
            is_known: true,
            has_tail: [false; 2],
        }
    }

    /// The list that leads to the step's next outcome, if there is one.
    pub fn next_list(&self) -> Option<Picks> {
        let last = self.alternatives.iter().rposition(Option::is_some)?;
        let mut list = Picks::from_slice(&self.made[..=last]);
        list[last].1 = self.alternatives[last]?;
        Some(list)
    }
}

pub fn possible_options(choice: Choice) -> impl DoubleEndedIterator<Item = u32> {
    (0..choice.weights.len() as u32).filter(move |&option| choice.weights[option as usize] > 0.0)
}

/// Takes the first option that `given` has for this site out of it.
pub fn take_pick(given: &mut Picks, choice: Choice) -> Option<u32> {
    let position = given.iter().position(|&(site, _)| site == choice.site)?;
    let (_, option) = given.remove(position);
    possible_options(choice).find(|&possible| possible == option)
}

impl Luck for Chooser<'_> {
    fn choose(&mut self, choice: Choice) -> usize {
        let option = take_pick(&mut self.given, choice)
            .or_else(|| possible_options(choice).next())
            .unwrap_or(0);
        self.made.push((choice.site, option));
        self.alternatives
            .push(possible_options(choice).find(|&other| other > option));
        self.probability *= choice.weights[option as usize];
        self.is_known &= choice.known;
        option as usize
    }

    fn amount(&mut self, drawn: &Drawn) -> f64 {
        let is_size = self.model.traits.size_sites[drawn.site.index()];
        self.has_tail[usize::from(!is_size)] |= drawn.quantity.most().is_infinite();
        self.amounts.of(drawn)
    }

    fn postpones(&mut self, agent: AgentId, others: usize) -> bool {
        self.model.reduced && others >= CROWD && self.model.postponable[agent.index()]
    }
}

/// An engine that takes steps as one model sees them.
pub struct Walker<'a, 'p> {
    pub model: &'a Model<'p>,
    pub engine: Engine<'p>,
    summaries: Summaries,
    with_sizes: bool,
    /// Roughly the words that have been hashed and copied.
    pub work: u64,
    /// The bytes of text in the store, or more.
    text_bytes: u64,
}

impl<'a, 'p> Walker<'a, 'p> {
    pub fn new(model: &'a Model<'p>, with_sizes: bool) -> Self {
        let summaries = Summaries::new(
            model.plan.agents.len(),
            &model.traits,
            with_sizes || model.with_ledger,
        );
        Walker {
            model,
            engine: Engine::new(model.plan, Detail::Everything),
            summaries,
            with_sizes,
            work: 0,
            text_bytes: 0,
        }
    }

    /// The position after a step, and what the step has spent.
    pub fn step(
        &mut self,
        from: &Position,
        action: usize,
        luck: &mut dyn Luck,
    ) -> (Position, Spend) {
        const WORK_PER_TURN: u64 = 40;
        let (model, mut next) = (self.model, from.clone());
        next.advance(&mut self.engine, action, luck, model.with_ledger);
        let (before, ledger) = (&from.state.ledger.total, &mut next.state.ledger);
        let spent = Spend {
            calls: ledger.total.calls - before.calls,
            input_tokens: ledger.total.input_tokens - before.input_tokens,
            output_tokens: ledger.total.output_tokens - before.output_tokens,
            priced_usd: ledger.total.priced_usd - before.priced_usd,
            unpriced: ledger.total.unpriced,
        };
        self.text_bytes += ledger.size.bytes;
        self.work += WORK_PER_TURN * from.turns.len() as u64
            + ledger.size.bytes / 8
            + ledger.size.entries * 4;
        if next.state.ending.is_none() {
            if !model.with_ledger {
                for spend in ledger.by_agent.iter_mut().chain([&mut ledger.total]) {
                    *spend = Spend {
                        calls: spend.calls,
                        ..Spend::default()
                    };
                }
            }
            model
                .counters
                .forget_others(&mut next.state, &next.turns, &model.demand);
        }
        (next, spent)
    }

    pub fn fingerprint(&mut self, position: &Position) -> Fingerprint {
        self.summaries
            .catch_up(&self.engine.store, &self.model.traits, &self.model.demand);
        let print = fingerprint::take(
            self.model,
            &self.engine.store,
            &self.summaries,
            position,
            self.with_sizes,
        );
        self.work += print.work;
        print
    }

    /// A position's key as a model without a ledger sees it.
    pub fn key_in(&mut self, model: &Model, position: &Position) -> super::digest::Key {
        self.summaries
            .catch_up(&self.engine.store, &self.model.traits, &self.model.demand);
        fingerprint::take(model, &self.engine.store, &self.summaries, position, false).key
    }

    /// Forgets what the steps since the watermark have stored.
    pub fn undo(&mut self, watermark: Watermark) {
        self.engine.store.truncate(watermark);
        self.summaries
            .catch_up(&self.engine.store, &self.model.traits, &self.model.demand);
    }

    pub fn is_out_of_memory(&self) -> bool {
        self.text_bytes > 256 << 20
            || self.engine.store.links().len() > 6_000_000
            || self.summaries.figures_held() > 32_000_000
    }
}
