//! Finds the keys whose final value depends on who finishes first.
//!
//! Any two orders differ by a series of swaps of neighbouring steps. So wherever the search has left
//! the order open, this runs both orders of a pair of steps with the same choices, until the two runs
//! can no longer be told apart or have ended.

use super::explore::{Budget, explore};
use super::graph::{Graph, Node};
use super::space::StateSpace;
use super::swap::{Finished, Pair, Swapped, Trial, swap};
use super::witness::Route;
use crate::check::abstraction::model::Model;
use crate::check::occurrence::{Cause, Incident, Occurrence};
use crate::check::trail::Trail;
use crate::findings::{Kind, Level};
use crate::scenario::Plan;
use crate::scenario::file::Merge;
use crate::scenario::jinja::{Expression, Undecided};
use crate::scenario::plan::{KeyId, Template};
use indexmap::IndexMap;
use serde_json::Value as Json;
use std::collections::VecDeque;

/// The depth at which the search stops, since a key that grows in a loop has infinitely many values.
const DEEPEST: u32 = 300;
const MOST_STEPS: usize = 100_000;
const FEW_STEPS: usize = 300;
/// The sets of later choices that are tried for one swap.
const MOST_TRIALS: usize = 256;

pub(crate) struct Race {
    pub occurrence: Occurrence,
    /// The run in each order.
    pub trails: [Trail; 2],
    pub values: [Json; 2],
}

/// Those that a few swaps near the start show, with no further search.
pub(crate) fn plain_races(explored: &StateSpace) -> Vec<Race> {
    let Some(mut swaps) = Swaps::of(explored) else {
        return Vec::new();
    };
    swaps.try_all(&explored.graph, FEW_STEPS);
    swaps.found.into_values().collect()
}

/// The second value tells whether every swap was tried, with all later choices.
pub(crate) fn races(explored: &StateSpace, budget: Budget) -> (Vec<Race>, bool) {
    let Some(mut swaps) = Swaps::of(explored) else {
        return (Vec::new(), true);
    };
    // A simple race shows up at once, whereas distinguishing all values could take a state for each order.
    swaps.try_all(&explored.graph, MOST_STEPS / 10);
    // A real run does not follow a path on which the search has chosen positions.
    let mut is_complete = explored.model.resumptions.is_empty();
    if !swaps.unsettled.is_empty() {
        let model = swaps.model.clone().reducing(explored.model.reduced);
        let by_values = explore(
            model,
            None,
            Budget {
                depth: DEEPEST,
                ..budget.share(16)
            },
        );
        let (graph, endings) = (&by_values.graph, &by_values.stats.endings);
        swaps
            .unsettled
            .retain(|&key| !graph.is_complete || endings.differ_in(key));
        swaps.model = swaps.model.of_keys(&swaps.unsettled);
        let tried_all = swaps.try_all(graph, MOST_STEPS);
        is_complete &= tried_all && graph.is_complete;
    }
    is_complete |= swaps.unsettled.is_empty();
    (swaps.found.into_values().collect(), is_complete)
}

/// The keys that a rule sets, unless the search has shown that the rule never applies.
fn written_keys(explored: &StateSpace) -> Vec<KeyId> {
    let stats = &explored.stats;
    let saw_all = explored.model.reduced
        && explored.graph.is_complete
        && !(stats.is_interrupted || stats.abandons_work)
        && !explored.model.relevant.has_totals();
    let rules = explored.model.plan.policy_rules();
    let sets = rules
        .filter(|rule| !saw_all || stats.applied.contains(&rule.place))
        .flat_map(|rule| &rule.sets);
    let mut keys: Vec<_> = sets.map(|set| set.key).collect();
    keys.sort();
    keys.dedup();
    keys
}

struct Swaps<'p> {
    /// The keys that no finding accounts for yet.
    unsettled: Vec<KeyId>,
    /// Distinguishes states by the values that they can give those keys.
    model: Model<'p>,
    steps_left: usize,
    found: IndexMap<KeyId, Race>,
}

impl<'p> Swaps<'p> {
    /// `None` where no order is open, or every key has a finding already.
    fn of(explored: &StateSpace<'p>) -> Option<Self> {
        let graph = &explored.graph;
        let has_finding = |key: &KeyId| {
            let causes = [Kind::LostUpdate, Kind::WriteConflict]
                .map(|kind| Cause::new(kind, Level::Error, key));
            causes.iter().any(|cause| graph.causes.contains_key(cause))
        };
        let mut unsettled = written_keys(explored);
        unsettled.retain(|key| !has_finding(key));
        let has_orders = graph.has_orders || !graph.untried_swaps.is_empty();
        (has_orders && !unsettled.is_empty()).then(|| Swaps {
            model: explored.model.of_keys(&unsettled),
            unsettled,
            steps_left: 0,
            found: IndexMap::new(),
        })
    }

    /// Returns whether every swap was tried, with all later choices.
    fn try_all(&mut self, graph: &Graph, steps: usize) -> bool {
        self.steps_left = steps;
        let pairs = (0..graph.node_count() as Node).flat_map(|node| {
            let actions: Vec<_> = graph
                .actions(node)
                .map(|edges| edges[0].action as usize)
                .collect();
            let pairs =
                (0..actions.len()).flat_map(|second| (0..second).map(move |first| [first, second]));
            pairs
                .map(|pair| (node, pair.map(|index| actions[index]), false))
                .collect::<Vec<_>>()
        });
        let mut tried_all = true;
        let of_turns = graph
            .untried_swaps
            .iter()
            .map(|&(node, actions)| (node, actions, true));
        for (node, actions, whole_turns) in pairs.chain(of_turns) {
            let pair = Pair {
                actions,
                whole_turns,
            };
            if !self.has_work() {
                return false;
            }
            tried_all &= self.try_both_ways(&Route::new(graph, &graph.path_to(node), &[]), pair);
        }
        tried_all
    }

    fn has_work(&self) -> bool {
        !self.unsettled.is_empty() && self.steps_left > 0
    }

    /// The trials with the fewest departures from the usual choices come first. Returns whether all were made.
    fn try_both_ways(&mut self, route: &Route, pair: Pair) -> bool {
        let mut is_exhaustive = true;
        let mut trials = VecDeque::from([Trial::default()]);
        for _ in 0..MOST_TRIALS {
            let Some(mut trial) = trials.pop_front_if(|_| self.has_work()) else {
                break;
            };
            match swap(&self.model, route, pair, &mut trial, &mut self.steps_left) {
                Swapped::Alike => {}
                Swapped::TooLong => is_exhaustive = false,
                Swapped::Completed(runs) => self.compare(*runs),
            }
            is_exhaustive &= !trial.has_merged_choices;
            let room = MOST_TRIALS.saturating_sub(trials.len());
            trials.extend(trial.departures().take(room));
        }
        is_exhaustive && trials.is_empty()
    }

    fn compare(&mut self, [one, other]: [Finished; 2]) {
        let plan = self.model.plan;
        let differs = |key: &KeyId| !same(&one.values[key.index()], &other.values[key.index()]);
        let explained = derived_from(
            plan,
            one.explained
                .iter()
                .chain(&other.explained)
                .copied()
                .collect(),
        );
        let mut keys: Vec<_> = self.unsettled.extract_if(.., |key| differs(key)).collect();
        if !keys.is_empty() {
            self.model = self.model.of_keys(&self.unsettled);
        }
        keys.retain(|key| !explained.contains(key));
        keys.sort_by_key(|&key| plan[key].merge == Some(Merge::Append));
        let Some(&key) = keys.first() else { return };
        let appends = |key: &KeyId| plan[*key].merge == Some(Merge::Append);
        let lists = derived_from(plan, keys.iter().copied().filter(appends).collect());
        let is_shuffled = |key: &KeyId| {
            lists.contains(key)
                && sorted(&one.values[key.index()]) == sorted(&other.values[key.index()])
        };
        let level = if keys.iter().all(is_shuffled) {
            Level::Warning
        } else {
            Level::Error
        };
        let [first, second] = one.agents;
        let occurrence = Occurrence {
            cause: Cause::new(Kind::OrderDependent, level, key),
            incident: Incident::Reordered {
                keys,
                first,
                second,
            },
        };
        let values = [
            one.values[key.index()].clone(),
            other.values[key.index()].clone(),
        ];
        self.found.insert(
            key,
            Race {
                occurrence,
                trails: [one.trail, other.trail],
                values,
            },
        );
    }
}

/// Sums of the same numbers may differ in their last digits, and a value that nothing has read may be any.
fn same(one: &Json, other: &Json) -> bool {
    one == other
        || one == Undecided::TEXT
        || other == Undecided::TEXT
        || one
            .as_f64()
            .zip(other.as_f64())
            .is_some_and(|(one, other)| super::odds::agree(one, other))
}

/// A list's items, or a text's letters, in a fixed order.
fn sorted(value: &Json) -> Vec<String> {
    let mut parts: Vec<_> = match value {
        Json::Array(items) => items.iter().map(Json::to_string).collect(),
        other => other.to_string().chars().map(String::from).collect(),
    };
    parts.sort();
    parts
}

/// These keys, and those that are written by a rule that reads one of them.
fn derived_from(plan: &Plan, mut keys: Vec<KeyId>) -> Vec<KeyId> {
    let mut index = 0;
    while let Some(&source) = keys.get(index) {
        index += 1;
        let reads_it = |expression: &Expression| expression.keys().any(|key| key == source);
        for rule in plan.policy_rules() {
            let said = rule.say.as_ref().and_then(Template::expression);
            let is_read = rule.when.expression().into_iter().chain(said).any(reads_it);
            for set in &rule.sets {
                if !keys.contains(&set.key)
                    && (is_read || set.value.expressions().into_iter().any(reads_it))
                {
                    keys.push(set.key);
                }
            }
        }
    }
    keys
}
