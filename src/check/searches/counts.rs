//! The second search, which keeps the counts of limits as far as they can be reached and afforded.

use super::Searches;
use crate::check::abstraction::counters::{Counter, CounterLimit, Counters};
use crate::check::abstraction::model::Model;
use crate::check::abstraction::relevance::varying_effect_inputs;
use crate::check::search::explore::{Budget, explore};
use crate::check::search::graph::{Begins, Edge};

/// A count that can get this far may be left out, if keeping it takes too many states.
const LARGE_LIMIT: u64 = 90;
/// Fewer runs than this share change no figure.
pub(crate) const NEGLIGIBLE_RISK: f64 = 1e-13;

impl<'p> Searches<'p> {
    pub(super) fn count(&mut self, all: Counters, model: impl Fn(Counters) -> Model<'p>) {
        let budget = self.budget;
        let first = &self.loops.explored;
        let is_finite = first.graph.is_complete && !first.has_cycles();
        let longest = |added: fn(&Edge) -> u32| {
            let most = is_finite.then(|| first.extreme(added, 0.0, f64::max));
            most.flatten().unwrap_or(f64::INFINITY)
        };
        let (most_turns, most_load) = (longest(|edge| edge.turns), longest(|edge| edge.load));
        let mut counters = all.only(|bound| match bound.counter {
            // A request in which nobody speaks counts as a turn.
            Counter::TurnsTaken => bound.max as f64 <= most_turns + 1.0,
            _ => bound.affects_flow || bound.max as f64 <= most_load,
        });
        if self.has_costly_turn_limit(&counters) {
            counters = self.keeping(counters, |bound| bound.counter != Counter::TurnsTaken);
        }
        if self.has_huge_nested_loops(&counters) {
            counters = self.without_largest(counters);
        }
        loop {
            let first = &self.loops.explored;
            if counters == first.model.counters
                && first.graph.is_complete
                && first.model.plan.expectations.is_empty()
                && varying_effect_inputs(first.model.plan).next().is_none()
                && !first.hits_limit()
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
            let bounds = counters
                .0
                .iter()
                .filter(|bound| matches!(bound.counter, Counter::Turn(_)) == per_turn);
            bounds.map(|bound| bound.max).min().unwrap_or(1)
        };
        has_loop(true)
            && has_loop(false)
            && reach(true).saturating_mul(reach(false)) > self.budget.states as u64
    }

    /// Whether a state for each count of turns would take long, and tell little that the first graph does not.
    fn has_costly_turn_limit(&self, counters: &Counters) -> bool {
        let first = &self.loops.explored;
        let mut limits = counters.0.iter();
        let Some(&CounterLimit { max, .. }) =
            limits.find(|bound| bound.counter == Counter::TurnsTaken)
        else {
            return false;
        };
        if !first.has_cycles()
            || !first.model.plan.expectations.is_empty()
            || !first.can_count_turns(max)
        {
            return false;
        }
        let gives_odds = !first.graph.has_unknown_odds
            && self.near_start.is_none()
            && first.chance_to_reach(max) > NEGLIGIBLE_RISK;
        let affordable = if gives_odds {
            self.budget.share(8)
        } else {
            self.budget.few()
        };
        first.outgrows_with_turns(max, affordable.states)
    }

    fn without_largest(&mut self, counters: Counters) -> Counters {
        match largest(&counters) {
            Some(largest) => self.keeping(counters, |bound| {
                bound.affects_flow || bound.max < largest / 2
            }),
            None => counters,
        }
    }

    fn keeping(&mut self, counters: Counters, wanted: impl Fn(&CounterLimit) -> bool) -> Counters {
        let kept = counters.only(wanted);
        let left_out = counters
            .0
            .into_iter()
            .filter(|bound| !kept.has(bound.counter));
        self.uncounted.0.extend(left_out);
        kept
    }

    /// `limits.turns`, if its count is left out and the main graph can answer questions about it.
    pub(crate) fn uncounted_turns(&self) -> Option<u64> {
        let mut left_out = self.uncounted.0.iter();
        let limit = left_out
            .find(|bound| bound.counter == Counter::TurnsTaken)?
            .max;
        self.main().can_count_turns(limit).then_some(limit)
    }

    /// The smallest limit of which nothing is known but that it can be reached.
    pub(crate) fn nearest_unknown_limit(&self) -> Option<u64> {
        let knows_turns = self.uncounted_turns().is_some();
        let left_out = self.uncounted.0.iter();
        let unknown =
            left_out.filter(|bound| !(knows_turns && bound.counter == Counter::TurnsTaken));
        unknown.map(|bound| bound.max).min()
    }
}

/// The highest limit that may be left out.
fn largest(counters: &Counters) -> Option<u64> {
    let lowest_on = |counter| {
        counters
            .0
            .iter()
            .filter(|other| other.counter == counter)
            .map(|other| if other.affects_flow { 0 } else { other.max })
            .min()
    };
    counters
        .0
        .iter()
        .filter_map(|bound| lowest_on(bound.counter))
        .max()
        .filter(|&max| max >= LARGE_LIMIT)
}
