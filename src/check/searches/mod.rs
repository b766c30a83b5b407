//! Decides which searches a plan needs, and runs them.
//!
//! 1. The first search ignores the counts of limits that end a run. Its cycles are the design's loops.
//! 2. The second keeps those [`counts`], as far as they can be reached and afforded.
//! 3. The third also keeps [`sizes`] and time, if a window, a budget or a condition depends on them.

mod counts;
mod sizes;

pub(crate) use counts::NEGLIGIBLE_RISK;
pub(crate) use sizes::{Overrun, Tails};

use super::abstraction::counters::{Counter, Counters};
use super::abstraction::features::PlanFeatures;
use super::abstraction::model::{Amounts, Model};
use super::abstraction::relevance::{RelevantValues, Roots};
use super::abstraction::resumption::Resumptions;
use super::search::explore::{Budget, explore};
use super::search::growth::Growth;
use super::search::loops::{Lasso, Loops};
use super::search::space::StateSpace;
use crate::scenario::Plan;
use crate::scenario::plan::AgentId;
use std::cell::OnceCell;
use std::rc::Rc;

/// Agents' positions in their policies may be forgotten if they have this many combinations.
const MANY_POSITIONS: usize = 64;
/// Without limits, a run whose states never repeat would go on for ever.
const DEEPEST_WITHOUT_LIMITS: u32 = 2_000;
/// With up to this many open requests, every order is tried if the reduced search loses precision.
const WIDEST_IN_EVERY_ORDER: usize = 6;

pub(crate) struct Searches<'p> {
    pub budget: Budget<'p>,
    pub loops: Loops<'p>,
    pub lassos: Vec<Lasso>,
    /// The second search, or `None` if it would add nothing to the first.
    counted: Option<StateSpace<'p>>,
    /// The limits that can be reached and whose counts have been left out.
    pub uncounted: Counters,
    /// If the other searches forget where agents stand in their policies: the nearest states of one that does not.
    pub near_start: Option<StateSpace<'p>>,
    growth: OnceCell<Option<Growth<'p>>>,
    /// The runs that reach windows and budgets which the searches with sizes did not get to.
    pub overruns: Vec<Overrun>,
    /// Each window and budget is known to be reached, and then only ends the run, or known to be out of reach.
    pub sizes_are_settled: bool,
    /// The searches with sizes and time: at the greatest amounts, then perhaps at the least.
    pub sized: Vec<StateSpace<'p>>,
    /// The first search is the only one, and loops and limits are left to the caller.
    pub is_single: bool,
}

impl<'p> Searches<'p> {
    pub(crate) fn run(plan: &'p Plan, budget: Budget<'p>, reduced: bool) -> Self {
        let features = Rc::new(PlanFeatures::of(plan, reduced));
        let searches = Self::in_orders(plan, &features, budget, reduced);
        let stats = &searches.main().stats;
        let would_tell_more = stats.is_reduced && (stats.is_interrupted || stats.skips_sizes);
        if !would_tell_more
            || stats.widest > WIDEST_IN_EVERY_ORDER
            || !searches.main().graph.is_complete
        {
            return searches;
        }
        let full = Self::in_orders(
            plan,
            &features,
            Budget {
                states: budget.states / 8,
                ..budget
            },
            false,
        );
        if full.main().graph.is_complete && full.uncounted == searches.uncounted {
            full
        } else {
            searches
        }
    }

    /// Only the first search, which then tests the `expect` lines too and records its steps.
    pub(crate) fn single(
        plan: &'p Plan,
        budget: Budget<'p>,
        reduced: bool,
        is_counted: fn(Counter) -> bool,
    ) -> Self {
        let features = Rc::new(PlanFeatures::of(plan, reduced));
        let counters =
            Counters::of(plan).only(|bound| bound.affects_flow && is_counted(bound.counter));
        let model = Model::new(
            plan,
            &features,
            Roots::EXPECTATIONS,
            counters,
            Amounts::Least,
        );
        let model = Model {
            records_steps: true,
            ..model.reducing(reduced)
        };
        let budget = Budget {
            depth: DEEPEST_WITHOUT_LIMITS,
            ..budget
        };
        Searches {
            is_single: true,
            ..Searches::after(explore(model, None, budget), budget)
        }
    }

    fn after(first: StateSpace<'p>, budget: Budget<'p>) -> Self {
        Searches {
            budget,
            loops: Loops::new(first),
            lassos: Vec::new(),
            counted: None,
            uncounted: Counters::default(),
            near_start: None,
            growth: OnceCell::new(),
            overruns: Vec::new(),
            sizes_are_settled: false,
            sized: Vec::new(),
            is_single: false,
        }
    }

    fn in_orders(
        plan: &'p Plan,
        features: &Rc<PlanFeatures>,
        budget: Budget<'p>,
        reduced: bool,
    ) -> Self {
        let amounts = if features.has_windows_to_overflow {
            Amounts::Least
        } else {
            Amounts::Mean
        };
        let model = |roots, counters| {
            Model::new(plan, features, roots, counters, amounts).reducing(reduced)
        };
        let all = Counters::of(plan);
        let share = Budget {
            depth: DEEPEST_WITHOUT_LIMITS,
            ..budget.share(8)
        };
        let (first, near_start) = first_search(
            model(Roots::FLOW, all.only(|bound| bound.affects_flow)),
            share,
        );
        let resumptions = first.model.resumptions.clone();
        let mut searches = Searches {
            near_start,
            ..Searches::after(first, budget)
        };
        searches.lassos = searches.loops.lassos();
        searches.count(all, |counters| Model {
            resumptions: resumptions.clone(),
            ..model(Roots::EXPECTATIONS, counters)
        });
        searches.measure_sizes();
        searches
    }

    /// The most precise search that ignores sizes and time.
    pub(crate) fn main(&self) -> &StateSpace<'p> {
        self.counted.as_ref().unwrap_or(&self.loops.explored)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &StateSpace<'p>> {
        std::iter::once(self.main()).chain(&self.sized)
    }

    /// The searches that must be complete for no fault to be missed.
    pub(crate) fn deciding(&self) -> impl Iterator<Item = &StateSpace<'p>> {
        self.iter()
            .filter(|explored| explored.graph.is_complete || !self.sizes_are_settled)
    }
}

/// Keeps every agent's position if that takes few states. Otherwise it also returns as many as it has found.
fn first_search<'p>(model: Model<'p>, budget: Budget) -> (StateSpace<'p>, Option<StateSpace<'p>>) {
    let relevant = RelevantValues::of(model.plan, Roots::EXPECTATIONS);
    let may_be_postponed =
        |id: AgentId| model.postponable[id.index()].is_some() && !relevant.speakers;
    let resumptions = Resumptions::of(model.plan, &relevant, may_be_postponed);
    if !model.reduced || resumptions.combinations() < MANY_POSITIONS {
        return (explore(model, None, budget), None);
    }
    let exact = explore(model.clone(), None, budget.few());
    match (exact.graph.is_complete, exact.stats.has_resumptions) {
        (true, _) => (exact, None),
        (false, false) => (explore(model, None, budget), None),
        (false, true) => {
            let resumptions = Rc::new(resumptions);
            (
                explore(
                    Model {
                        resumptions,
                        ..model
                    },
                    None,
                    budget,
                ),
                Some(exact),
            )
        }
    }
}
