//! Decides which searches a plan needs, and runs them.
//!
//! 1. Without the counts of limits that end a run. Its cycles are the design's loops.
//! 2. With those counts, as far as they can be reached and afforded.
//! 3. With sizes and time too, if a window, a budget or a condition depends on them.

use super::counters::{Counter, Counters};
use super::demand::{Roots, varying_effect_inputs};
use super::graph::{Begins, To};
use super::loops::{Lasso, Loops};
use super::model::{Amounts, Model};
use super::search::{Budget, Explored, explore};
use super::spend::{Aim, measure};
use super::traits::Traits;
use crate::scenario::Plan;
use crate::scenario::jinja::Var;
use std::rc::Rc;

/// A count that can get this far may be left out, if keeping it takes too many states.
const LARGE_LIMIT: u64 = 90;
/// Without limits, a run whose states never repeat would go on for ever.
const DEEPEST_WITHOUT_LIMITS: u32 = 2_000;
/// Every order is tried, where that would tell more, of up to this many requests.
const WIDEST_IN_EVERY_ORDER: usize = 6;

/// What the far ends of log-normal and exponential quantities can do to a run.
#[derive(Clone, Copy, PartialEq)]
pub enum Tails {
    Irrelevant,
    /// Nothing new, up to `Amounts::Farthest`.
    Harmless,
    Unexplored,
}

pub struct Survey<'p> {
    pub budget: Budget<'p>,
    pub loops: Loops<'p>,
    pub lassos: Vec<Lasso>,
    /// `None` where the first search tells as much.
    counted: Option<Explored<'p>>,
    /// The smallest limit that can be reached and whose count has been left out.
    pub uncounted: Option<u64>,
    /// At the greatest amounts, then perhaps at the least.
    pub sized: Vec<Explored<'p>>,
}

impl<'p> Survey<'p> {
    pub fn take(plan: &'p Plan, budget: Budget<'p>, reduced: bool) -> Self {
        let traits = Rc::new(Traits::of(plan));
        let survey = Self::in_orders(plan, &traits, budget, reduced);
        let traces = &survey.main().traces;
        let would_tell_more = traces.is_reduced && (traces.is_interrupted || traces.skips_sizes);
        if !would_tell_more
            || traces.widest > WIDEST_IN_EVERY_ORDER
            || !survey.main().graph.is_complete
        {
            return survey;
        }
        let full = Self::in_orders(
            plan,
            &traits,
            Budget {
                states: budget.states / 8,
                ..budget
            },
            false,
        );
        if full.main().graph.is_complete && full.uncounted == survey.uncounted {
            full
        } else {
            survey
        }
    }

    fn in_orders(plan: &'p Plan, traits: &Rc<Traits>, budget: Budget<'p>, reduced: bool) -> Self {
        let amounts = if traits.has_windows_to_overflow {
            Amounts::Least
        } else {
            Amounts::Mean
        };
        let model =
            |roots, counters| Model::new(plan, traits, roots, counters, amounts).reducing(reduced);
        let all = Counters::of(plan);
        let first = Budget {
            depth: DEEPEST_WITHOUT_LIMITS,
            ..budget.share(8)
        };
        let loops = Loops::new(explore(
            model(Roots::FLOW, all.only(|ceiling| ceiling.steers)),
            None,
            first,
        ));
        let lassos = loops.lassos();
        let mut survey = Survey {
            budget,
            loops,
            lassos,
            counted: None,
            uncounted: None,
            sized: Vec::new(),
        };
        survey.count(all, |counters| model(Roots::EXPECTATIONS, counters));
        survey.measure_sizes();
        survey
    }

    /// The search that knows most, sizes and time aside.
    pub fn main(&self) -> &Explored<'p> {
        self.counted.as_ref().unwrap_or(&self.loops.explored)
    }

    pub fn searches(&self) -> impl Iterator<Item = &Explored<'p>> {
        std::iter::once(self.main()).chain(&self.sized)
    }

    fn count(&mut self, all: Counters, model: impl Fn(Counters) -> Model<'p>) {
        let budget = self.budget;
        let first = &self.loops.explored;
        let is_finite = first.graph.is_complete && !first.has_cycles();
        let longest = is_finite
            .then(|| first.extreme(|edge| edge.load, 0.0, f64::max))
            .flatten()
            .unwrap_or(f64::INFINITY);
        let mut counters = all.only(|ceiling| ceiling.steers || ceiling.max as f64 <= longest);
        if self.has_huge_nested_loops(&counters) {
            counters = self.without_largest(counters);
        }
        loop {
            let first = &self.loops.explored;
            if counters == first.model.counters
                && first.graph.is_complete
                && first.model.plan.expectations.is_empty()
                && varying_effect_inputs(first.model.plan).next().is_none()
                && !first.meets_exhaustion()
            {
                self.counted = None;
                return;
            }
            let may_leave_out =
                first.has_cycles() && first.graph.is_complete && largest(&counters).is_some();
            let states = if may_leave_out {
                budget.share(4).states
            } else {
                budget.states
            };
            let explored = explore(
                model(counters.clone()),
                Some(&self.loops),
                Budget { states, ..budget },
            );
            if explored.graph.is_complete || !may_leave_out || states == budget.states {
                self.counted = Some(explored);
                return;
            }
            counters = self.without_largest(counters);
        }
    }

    /// Whether a loop within a turn and one around it would each multiply the states by their limit.
    fn has_huge_nested_loops(&self, counters: &Counters) -> bool {
        let has_loop = |outer: bool| {
            self.lassos
                .iter()
                .any(|lasso| (lasso.begins == Begins::Turn) == outer)
        };
        let reach = |per_turn: bool| {
            let ceilings = counters
                .0
                .iter()
                .filter(|ceiling| matches!(ceiling.counter, Counter::Turn(_)) == per_turn);
            ceilings.map(|ceiling| ceiling.max).min().unwrap_or(1)
        };
        has_loop(true)
            && has_loop(false)
            && reach(true).saturating_mul(reach(false)) > self.budget.states as u64
    }

    fn without_largest(&mut self, counters: Counters) -> Counters {
        let Some(largest) = largest(&counters) else {
            return counters;
        };
        let kept = counters.only(|ceiling| ceiling.steers || ceiling.max < largest / 2);
        let left_out = counters
            .0
            .iter()
            .filter(|ceiling| !kept.has(ceiling.counter))
            .map(|ceiling| ceiling.max);
        self.uncounted = left_out.chain(self.uncounted).min();
        kept
    }

    fn measure_sizes(&mut self) {
        let main = self.main();
        let (plan, traits, demand) = (main.model.plan, &main.model.traits, &main.model.demand);
        let is_read = demand.tokens.is_any() || demand.cost.is_any() || demand.seconds.is_any();
        let is_bounded = traits.has_size_budget || plan.limits.time_ms.is_some();
        let fits_windows = || {
            main.graph.is_complete
                && !main.has_cycles()
                && !main.meets_ledger()
                && !main.traces.skips_sizes
                && measure(main, Aim::Most).is_some()
        };
        if !is_read && !is_bounded && (!traits.has_windows_to_overflow || fits_windows()) {
            return;
        }
        let varies = traits.sizes_vary || traits.durations_vary;
        let extremes = [Amounts::Most]
            .into_iter()
            .chain((is_read && varies).then_some(Amounts::Least));
        let budget = self.budget.share(4);
        self.sized = extremes
            .map(|amounts| {
                explore(
                    main.model.with_ledger_at(amounts),
                    Some(&self.loops),
                    budget,
                )
            })
            .collect();
    }

    /// Whether what the searches with a ledger saw is all that there is to see.
    pub fn ledger_is_exact(&self) -> bool {
        self.sized.iter().all(|sized| {
            let (traits, follows_clock) = (&sized.model.traits, sized.model.follows_clock());
            let reads_sizes = sized.model.sizes_decide(&Default::default());
            sized.graph.is_complete
                && !(reads_sizes
                    && (traits.sizes_vary || (sized.traces.skips_sizes && !follows_clock)))
                && !(follows_clock && (traits.durations_vary || sized.traces.widest > 1))
        })
    }

    pub fn tails(&self) -> Tails {
        let main = self.main();
        let [sizes_have_tail, durations_have_tail] = main.traces.has_tail;
        let depends_on_sizes = main.model.traits.has_windows_to_overflow
            || self
                .sized
                .iter()
                .any(|sized| sized.model.sizes_decide(&Default::default()));
        let depends_on_time = self.sized.iter().any(|sized| sized.model.follows_clock());
        match (sizes_have_tail && depends_on_sizes) || (durations_have_tail && depends_on_time) {
            false => Tails::Irrelevant,
            true if self.tails_show_nothing_new() => Tails::Harmless,
            true => Tails::Unexplored,
        }
    }

    fn tails_show_nothing_new(&self) -> bool {
        !self.ledger_steers() && {
            let model = self.main().model.with_ledger_at(Amounts::Farthest);
            let far = explore(model, Some(&self.loops), self.budget.share(16)).graph;
            let is_known = |cause| {
                self.searches()
                    .any(|near| near.graph.causes.contains_key(cause))
            };
            far.is_complete && far.causes.keys().all(is_known)
        }
    }

    /// Whether sizes or time can change the course of a run.
    pub fn ledger_steers(&self) -> bool {
        let plan = self.main().model.plan;
        steers_by_totals(plan)
            || self
                .sized
                .iter()
                .any(|sized| sized.meets_ledger() || !sized.graph.is_complete)
    }

    /// The search whose odds are those of real runs, if there is one.
    pub fn for_odds(&self) -> Option<&Explored<'p>> {
        match self.sized.first() {
            Some(sized) if self.ledger_steers() && self.ledger_is_exact() => Some(sized),
            Some(sized) if self.ledger_steers() && !hardly_meets_ledger(sized) => None,
            _ => Some(self.main()).filter(|main| main.graph.is_complete),
        }
    }
}

fn steers_by_totals(plan: &Plan) -> bool {
    plan.team_conditions()
        .any(|condition| condition.reads(Var::is_total))
}

/// The highest limit that may be left out.
fn largest(counters: &Counters) -> Option<u64> {
    let lowest_on = |counter| {
        counters
            .0
            .iter()
            .filter(|other| other.counter == counter)
            .map(|other| if other.steers { 0 } else { other.max })
            .min()
    };
    counters
        .0
        .iter()
        .filter_map(|ceiling| lowest_on(ceiling.counter))
        .max()
        .filter(|&max| max >= LARGE_LIMIT)
}

/// Whether, even at the greatest amounts, too few runs meet a window or budget to show in any figure.
fn hardly_meets_ledger(sized: &Explored) -> bool {
    let (graph, plan) = (&sized.graph, sized.model.plan);

    let meets = |edge: &super::graph::Edge| {
        edge.to == To::Unexplored
            || graph
                .causes_of(edge)
                .any(|cause| graph.causes[cause].sighting.incident.is_about_ledger())
    };
    let gain = super::odds::Gain {
        on_edge: &|edge| meets(edge).into(),
        is_final: &meets,
        in_trap: &|_| 1.0,
    };
    !graph.has_unknown_odds
        && !steers_by_totals(plan)
        && sized
            .expected_under(&gain, f64::max)
            .is_some_and(|risk| risk < 1e-14)
}
