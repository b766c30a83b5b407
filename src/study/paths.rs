//! Remembers the paths that a study keeps taking, so that it need not step through them again.
//!
//! Unless a size or a duration can steer it, a run is decided by its choices alone, and each call's
//! tokens are a sum of drawn amounts. The engine gives that sum: it is run once with every amount at
//! 1, and once more for each amount at 2. A later run makes the same draws in the same order, and
//! adds up the same totals to the last bit. Any run that this does not hold for goes to the engine.

use super::trial::Trial;
use crate::engine::state::Ledger;
use crate::engine::{Answer, Choice, Ending, Luck, MessageKind, Request, State, Work};
use crate::mapping::construct::Orchestrator;
use crate::run::{Clock, SeededLuck};
use crate::scenario::Plan;
use crate::scenario::plan::{AgentId, Bound, Drawn, Odds, Price};

/// A path is learned on this visit. After a failure, it waits for twice as many.
const FIRST_ATTEMPT: u32 = 32;
const MOST_DRAWS: usize = 96;
const MOST_REQUESTS: usize = 256;
const MOST_NODES: usize = 4_096;
/// A text of no tokens counts as no text, and a huge one saturates, so neither adds up like the rest.
const ORDINARY_TOKENS: std::ops::Range<f64> = 0.5..1e6;

/// A run of the engine with made-up amounts.
struct Probe {
    state: State,
    held: Vec<bool>,
    requests: Vec<Request>,
    is_parallel: bool,
    has_failed_calls: bool,
}

impl Probe {
    /// `None` for a run that pauses or is too long to be worth learning.
    fn run(plan: &Plan, luck: &mut impl Luck) -> Option<Probe> {
        let (mut trial, mut clock) = (Trial::new(plan), Clock::default());
        let (mut requests, mut is_parallel) = (Vec::new(), false);
        trial.start(luck);
        loop {
            for request in trial.engine.requests.drain(..) {
                clock.set(trial.state.ledger.now_ms + request.duration_ms, request);
                requests.push(request);
            }
            if trial.is_over() || requests.len() > MOST_REQUESTS {
                break;
            }
            let (at_ms, request) = clock.pop()?;
            is_parallel |= !clock.is_empty();
            if trial.state.control.awaits(request.ticket) {
                trial.answer(&request, at_ms, Answer::Scripted, luck);
            }
        }
        let has_failed_calls = trial
            .engine
            .store
            .messages
            .iter()
            .any(|message| message.kind == MessageKind::Error);
        let is_parallel = is_parallel || !clock.is_empty();
        trial.state.ending.as_ref()?;
        trial.judge(0).ok()?;
        Some(Probe {
            state: trial.state,
            held: trial.held,
            requests,
            is_parallel,
            has_failed_calls,
        })
    }

    /// The ceiling does not see a call that overflows a window, whose error quotes its size.
    fn is_independent_of_amounts(&self, ceiling: &Ceiling) -> bool {
        let has_error =
            self.has_failed_calls || matches!(self.state.ending, Some(Ending::Error(_)));
        let may_have_overflowed = has_error && ceiling.context.is_finite();
        ceiling.is_above(&self.state.ledger) && !may_have_overflowed
    }
}

/// A tree with a branch at each choice.
pub(super) struct Paths {
    nodes: Vec<Node>,
    root: Link,
    ceiling: Ceiling,
    amounts: Vec<f64>,
}

#[derive(Clone, Copy)]
enum Link {
    Known(usize),
    Unknown { visits: u32 },
}

enum Node {
    Amount(Drawn, Link),
    Choice(Odds, Vec<Link>),
    End(Box<Path>),
}

pub(super) struct Path {
    /// The positions of the amounts that are durations; the rest are tokens.
    is_duration: Vec<bool>,
    calls: Vec<Call>,
    /// Each is a constant or one amount.
    durations: Vec<Sum>,
    code_steps: u64,
    pub ending: Option<Ending>,
    /// Whether each expectation holds.
    pub held: Vec<bool>,
}

struct Call {
    agent: AgentId,
    price: Option<Price>,
    input_tokens: Sum,
    output_tokens: Sum,
}

/// A constant, and how often each amount is added to it.
struct Sum {
    constant: f64,
    terms: Vec<(usize, f64)>,
}

/// Under these, no window, budget or time limit is reached.
struct Ceiling {
    context: f64,
    tokens: f64,
    cost: f64,
    duration_ms: f64,
}

/// What a look-up has come to.
pub(super) enum Lookup<'a> {
    /// The ledger holds the run's totals.
    Found(&'a Path),
    Missed,
    /// Missed often enough to be worth learning.
    Frequent,
}

impl Paths {
    /// `None` where an amount can steer a run in a way that a ceiling does not catch.
    pub fn new(plan: &Plan) -> Option<Paths> {
        let plays_several = plan
            .teams
            .iter()
            .any(|team| team.orchestrator == Orchestrator::Skills);
        let takes_longest = plays_several
            && plan
                .agents
                .iter()
                .flat_map(|agent| &agent.policy)
                .any(|rule| rule.latency.is_some());
        (!plan.reads_totals && !takes_longest).then(|| Paths {
            nodes: Vec::new(),
            root: Link::Unknown { visits: 0 },
            ceiling: Ceiling::of(plan),
            amounts: Vec::new(),
        })
    }

    #[inline]
    pub fn look_up(&mut self, luck: &mut SeededLuck, ledger: &mut Ledger) -> Lookup<'_> {
        self.amounts.clear();
        let (mut link, mut from) = (self.root, None);
        let end = loop {
            let Link::Known(index) = link else {
                return self.count_visit(from);
            };
            let branch;
            (branch, link) = match &self.nodes[index] {
                Node::End(_) => break index,
                Node::Amount(drawn, next) => {
                    self.amounts.push(luck.amount(drawn));
                    (0, *next)
                }
                Node::Choice(odds, next) => {
                    let chosen = luck.choose(odds.into());
                    (chosen, next[chosen])
                }
            };
            from = Some((index, branch));
        };
        match &self.nodes[end] {
            Node::End(path)
                if path.add_up(&mut self.amounts, ledger) && self.ceiling.is_above(ledger) =>
            {
                Lookup::Found(path)
            }
            _ => Lookup::Missed,
        }
    }

    fn link_mut(&mut self, from: Option<(usize, usize)>) -> &mut Link {
        match from.map(|(index, branch)| (&mut self.nodes[index], branch)) {
            Some((Node::Amount(_, next), _)) => next,
            Some((Node::Choice(_, next), branch)) => &mut next[branch],
            _ => &mut self.root,
        }
    }

    fn count_visit(&mut self, from: Option<(usize, usize)>) -> Lookup<'_> {
        let has_room = self.nodes.len() < MOST_NODES;
        let Link::Unknown { visits } = self.link_mut(from) else {
            return Lookup::Missed;
        };
        *visits = visits.saturating_add(1);
        if has_room && *visits >= FIRST_ATTEMPT && visits.is_power_of_two() {
            Lookup::Frequent
        } else {
            Lookup::Missed
        }
    }

    /// Learns the path that `luck` chooses, if its amounts only add up.
    #[cold]
    pub fn learn(&mut self, plan: &Plan, luck: &mut SeededLuck) -> Option<()> {
        let is_usable = |probe: &Probe| probe.is_independent_of_amounts(&self.ceiling);
        let mut first = Recording {
            choices: luck,
            draws: Vec::new(),
        };
        let base = Probe::run(plan, &mut first).filter(is_usable)?;
        let draws = Some(first.draws).filter(|draws| draws.len() <= MOST_DRAWS)?;
        let raise = |position: usize| {
            let mut again = Repeating {
                draws: draws.iter(),
                amounts_before_raised: position as isize,
                strayed: false,
            };
            let probe = Probe::run(plan, &mut again).filter(is_usable)?;
            (!again.strayed && probe.requests.len() == base.requests.len())
                .then_some(probe.requests)
        };
        let amounts = draws
            .iter()
            .filter(|draw| matches!(draw, Draw::Amount(_)))
            .count();
        let raised = (0..amounts).map(raise).collect::<Option<Vec<_>>>()?;
        self.insert(draws, Path::of(plan, base, &raised)?);
        Some(())
    }

    fn insert(&mut self, draws: Vec<Draw>, path: Path) {
        let unknown = Link::Unknown { visits: 0 };
        let steps = draws.into_iter().map(|draw| match draw {
            Draw::Amount(drawn) => (Node::Amount(drawn, unknown), 0),
            Draw::Choice(odds, chosen) => (
                Node::Choice(odds.clone(), vec![unknown; odds.weights.len()]),
                chosen,
            ),
        });
        let mut from = None;
        for (node, branch) in steps.chain([(Node::End(Box::new(path)), 0)]) {
            let index = match *self.link_mut(from) {
                Link::Known(index) => index,
                Link::Unknown { .. } => {
                    self.nodes.push(node);
                    self.nodes.len() - 1
                }
            };
            *self.link_mut(from) = Link::Known(index);
            from = Some((index, branch));
        }
    }
}

impl Path {
    /// `raised` has the requests of the run in which each amount in turn is 2.
    fn of(plan: &Plan, base: Probe, raised: &[Vec<Request>]) -> Option<Path> {
        let Probe {
            state,
            held,
            requests,
            is_parallel,
            ..
        } = base;
        let sum = |position: usize, figure: fn(&Request) -> f64| {
            let base = figure(&requests[position]);
            let terms = raised
                .iter()
                .map(|other| figure(&other[position]) - base)
                .enumerate();
            let terms: Vec<_> = terms.filter(|&(_, times)| times != 0.0).collect();
            Sum {
                constant: base - terms.iter().map(|(_, times)| times).sum::<f64>(),
                terms,
            }
        };
        let mut durations: Vec<_> = (0..requests.len())
            .map(|position| sum(position, |request| request.duration_ms))
            .collect();
        let mut is_duration = vec![false; raised.len()];
        durations
            .iter()
            .flat_map(|sum| &sum.terms)
            .for_each(|&(amount, _)| is_duration[amount] = true);
        if is_parallel {
            // Drawn durations would decide the order of parallel work.
            (!is_duration.contains(&true)).then_some(())?;
            durations = vec![Sum {
                constant: state.ledger.now_ms,
                terms: Vec::new(),
            }];
        }
        let calls = requests
            .iter()
            .enumerate()
            .filter(|(_, request)| matches!(request.work, Work::Model(_)));
        let calls = calls.map(|(position, request)| Call {
            agent: request.agent,
            price: plan[request.agent]
                .model
                .and_then(|model| plan[model].price),
            input_tokens: sum(position, |request| tokens(request).0),
            output_tokens: sum(position, |request| tokens(request).1),
        });
        Some(Path {
            is_duration,
            calls: calls.collect(),
            durations,
            code_steps: state.ledger.code_steps,
            ending: state.ending,
            held,
        })
    }

    /// Fills the ledger as the engine would, if the amounts are ordinary.
    #[inline]
    fn add_up(&self, amounts: &mut [f64], ledger: &mut Ledger) -> bool {
        for (amount, _) in amounts
            .iter_mut()
            .zip(&self.is_duration)
            .filter(|(_, is_duration)| !**is_duration)
        {
            if !ORDINARY_TOKENS.contains(amount) {
                return false;
            }
            *amount = f64::from((*amount + 0.5) as u32);
        }
        ledger.clear();
        for call in &self.calls {
            let (input_tokens, output_tokens) = (
                call.input_tokens.of(amounts) as i64,
                call.output_tokens.of(amounts) as u32,
            );
            ledger.charge(call.agent, call.price, 1, input_tokens, output_tokens);
            ledger.largest_context = ledger.largest_context.max(input_tokens as u64);
        }
        ledger.now_ms = self
            .durations
            .iter()
            .fold(0.0, |now_ms, duration| now_ms + duration.of(amounts));
        ledger.code_steps = self.code_steps;
        true
    }
}

fn tokens(request: &Request) -> (f64, f64) {
    match request.work {
        Work::Model(call) => (call.input_tokens as f64, call.output_tokens.into()),
        _ => (0.0, 0.0),
    }
}

impl Sum {
    #[inline]
    fn of(&self, amounts: &[f64]) -> f64 {
        self.terms
            .iter()
            .fold(self.constant, |sum, &(amount, times)| {
                sum + times * amounts[amount]
            })
    }
}

impl Ceiling {
    fn of(plan: &Plan) -> Ceiling {
        let lowest = |bounds: &mut dyn Iterator<Item = Option<Bound>>| {
            bounds
                .flatten()
                .map(|bound| bound.max)
                .fold(f64::INFINITY, f64::min)
        };
        let budgets = || {
            plan.agents
                .iter()
                .filter_map(|agent| agent.budget.as_ref())
                .chain([&plan.limits.budget])
        };
        Ceiling {
            context: plan
                .models
                .iter()
                .filter_map(|model| model.context)
                .min()
                .map_or(f64::INFINITY, |tokens| tokens as f64),
            tokens: lowest(&mut budgets().map(|budget| budget.tokens)),
            cost: lowest(&mut budgets().map(|budget| budget.cost)),
            duration_ms: lowest(&mut [plan.limits.time_ms].into_iter()),
        }
    }

    #[inline]
    fn is_above(&self, ledger: &Ledger) -> bool {
        (ledger.largest_context as i64 as f64) < self.context
            && (ledger.total.tokens() as i64 as f64) < self.tokens
            && ledger.total.priced_usd < self.cost
            && ledger.now_ms < self.duration_ms
    }
}

enum Draw {
    Amount(Drawn),
    Choice(Odds, usize),
}

/// Chooses as the seed does, makes every amount 1, and notes each draw.
struct Recording<'a> {
    choices: &'a mut SeededLuck,
    draws: Vec<Draw>,
}

impl Luck for Recording<'_> {
    fn choose(&mut self, choice: Choice) -> usize {
        let (
            Choice {
                site,
                weights,
                known,
            },
            chosen,
        ) = (choice, self.choices.choose(choice));
        self.draws.push(Draw::Choice(
            Odds {
                site,
                weights: weights.to_vec(),
                known,
            },
            chosen,
        ));
        chosen
    }

    fn amount(&mut self, drawn: &Drawn) -> f64 {
        self.draws.push(Draw::Amount(drawn.clone()));
        1.0
    }
}

/// Makes the same draws again, with one amount at 2.
struct Repeating<'a> {
    draws: std::slice::Iter<'a, Draw>,
    amounts_before_raised: isize,
    strayed: bool,
}

impl Luck for Repeating<'_> {
    fn choose(&mut self, choice: Choice) -> usize {
        match self.draws.next() {
            Some(Draw::Choice(odds, chosen))
                if odds.site == choice.site && odds.weights == choice.weights =>
            {
                *chosen
            }
            _ => {
                self.strayed = true;
                choice
                    .weights
                    .iter()
                    .position(|&weight| weight > 0.0)
                    .unwrap_or(0)
            }
        }
    }

    fn amount(&mut self, drawn: &Drawn) -> f64 {
        self.strayed |=
            !matches!(self.draws.next(), Some(Draw::Amount(same)) if same.site == drawn.site);
        self.amounts_before_raised -= 1;
        if self.amounts_before_raised == -1 {
            2.0
        } else {
            1.0
        }
    }
}
