//! Finds the keys whose final value depends on who finishes first.
//!
//! Any two orders differ by a series of swaps of neighbouring steps. So wherever the search has left
//! the order open, this runs both orders of a pair of steps to the end, with the same choices.

use super::cause::{Cause, Incident, Sighting};
use super::demand::{in_formula, keys_in};
use super::graph::Node;
use super::model::Amounts;
use super::result::{Kind, Level};
use super::search::Explored;
use super::walker::{Picks, possible_options};
use super::witness::{Route, Runner, Trail};
use crate::engine::{Choice, Ending, HazardKind};
use crate::scenario::Plan;
use crate::scenario::file::Merge;
use crate::scenario::jinja::to_json;
use crate::scenario::plan::{AgentId, KeyId, SiteId};
use indexmap::IndexMap;
use serde_json::Value as Json;

const MOST_STEPS: usize = 60_000;
const MOST_STEPS_IN_A_RUN: usize = 300;
/// The sets of later choices that are tried for one swap.
const MOST_TRIALS: usize = 32;

pub struct Race {
    pub sighting: Sighting,
    /// The run in each order.
    pub trails: [Trail; 2],
    pub values: [Json; 2],
}

/// One option for each site, whenever it is met and by whom, with the options still to try.
type Trial = IndexMap<SiteId, (u32, Vec<u32>)>;

struct Finished {
    values: Vec<Json>,
    agents: [AgentId; 2],
    /// The keys that another finding accounts for.
    explained: Vec<KeyId>,
    trail: Trail,
}

/// The second value tells whether every swap was tried.
pub fn races(explored: &Explored) -> (Vec<Race>, bool) {
    let (graph, plan) = (&explored.graph, explored.model.plan);
    let mut swaps = Swaps {
        plan,
        steps: 0,
        found: IndexMap::new(),
    };
    let mut unsettled = written_keys(plan);
    unsettled.retain(|key| {
        !graph.causes.keys().any(|cause| {
            [Kind::LostUpdate, Kind::WriteConflict]
                .into_iter()
                .any(|kind| *cause == Cause::new(kind, Level::Error, key))
        })
    });
    for node in (0..graph.node_count() as Node).filter(|_| graph.has_orders) {
        let actions: Vec<_> = graph
            .actions(node)
            .map(|edges| edges[0].action as usize)
            .collect();
        let pairs = actions.iter().enumerate().flat_map(|(index, &first)| {
            actions[index + 1..]
                .iter()
                .map(move |&second| [first, second])
        });
        for pair in pairs {
            if unsettled.is_empty() || swaps.steps > MOST_STEPS {
                return (swaps.found.into_values().collect(), unsettled.is_empty());
            }
            swaps.try_both_ways(
                &Route::new(graph, &graph.path_to(node), &[]),
                pair,
                &mut unsettled,
            );
        }
    }
    (swaps.found.into_values().collect(), true)
}

fn written_keys(plan: &Plan) -> Vec<KeyId> {
    let sets = plan
        .agents
        .iter()
        .flat_map(|agent| &agent.policy)
        .flat_map(|rule| &rule.sets);
    let mut keys: Vec<_> = sets.map(|set| set.key).collect();
    keys.sort();
    keys.dedup();
    keys
}

struct Swaps<'p> {
    plan: &'p Plan,
    steps: usize,
    found: IndexMap<KeyId, Race>,
}

impl Swaps<'_> {
    fn try_both_ways(
        &mut self,
        route: &Route,
        [first, second]: [usize; 2],
        unsettled: &mut Vec<KeyId>,
    ) {
        let mut trial = Trial::new();
        for _ in 0..MOST_TRIALS {
            let runs =
                [[first, second], [second, first]].map(|pair| self.run(route, pair, &mut trial));
            if let [Some(one), Some(other)] = runs {
                self.compare(one, other, unsettled);
            }
            while trial.last().is_some_and(|(_, (_, rest))| rest.is_empty()) {
                trial.pop();
            }
            match trial.last_mut() {
                Some((_, (option, rest))) if !unsettled.is_empty() => *option = rest.remove(0),
                _ => return,
            }
        }
    }

    fn run(&mut self, route: &Route, pair: [usize; 2], trial: &mut Trial) -> Option<Finished> {
        let mut choose = |choice: Choice| {
            let entry = trial.entry(choice.site).or_insert_with(|| {
                let mut options: Vec<_> = possible_options(choice).collect();
                (options.remove(0), options)
            });
            possible_options(choice)
                .find(|&option| option == entry.0)
                .unwrap_or(0)
        };
        let mut runner = Runner::new(self.plan, Amounts::Least);
        runner.follow(route, &mut choose, |_| false);
        let pair = [
            *runner.position.open.get(pair[0])?,
            *runner.position.open.get(pair[1])?,
        ];
        let (mut explained, mut first) = (Vec::new(), pair.iter());
        for _ in 0..MOST_STEPS_IN_A_RUN {
            let open = &runner.position.open;
            let oldest = || (0..open.len()).min_by_key(|&index| open[index].number);
            let action = first
                .next()
                .and_then(|wanted| open.iter().position(|open| open.number == wanted.number));
            let Some(action) = action.or_else(oldest) else {
                break;
            };
            for Sighting { incident, .. } in runner.step(action, Picks::new(), &mut choose) {
                if let Incident::Hazard(hazard) = incident
                    && let HazardKind::LostUpdate { key, .. } | HazardKind::ReadUnset { key } =
                        hazard.kind
                {
                    explained.push(key);
                }
            }
        }
        self.steps += runner.trail.tape.order.len();
        let values = runner
            .position
            .state
            .values()
            .cells()
            .iter()
            .map(|cell| to_json(&cell.value))
            .collect();
        matches!(runner.position.state.ending, Some(Ending::Completed)).then(|| Finished {
            values,
            agents: pair.map(|open| open.agent),
            explained,
            trail: runner.into_trail(),
        })
    }

    fn compare(&mut self, one: Finished, other: Finished, unsettled: &mut Vec<KeyId>) {
        let plan = self.plan;
        let differs = |key: &KeyId| !same(&one.values[key.index()], &other.values[key.index()]);
        let explained = derived_from(
            plan,
            one.explained
                .iter()
                .chain(&other.explained)
                .copied()
                .collect(),
        );
        let mut keys: Vec<_> = unsettled
            .extract_if(.., |key| differs(key))
            .filter(|key| !explained.contains(key))
            .collect();
        keys.sort_by_key(|&key| plan[key].merge == Some(Merge::Append));
        let Some(&key) = keys.first() else { return };
        let is_shuffled = |key: KeyId| {
            sorted(&one.values[key.index()]) == sorted(&other.values[key.index()])
                && plan[key].merge == Some(Merge::Append)
        };
        let shuffled = derived_from(
            plan,
            keys.iter()
                .copied()
                .filter(|&key| is_shuffled(key))
                .collect(),
        );
        let level = if keys.iter().all(|key| shuffled.contains(key)) {
            Level::Warning
        } else {
            Level::Error
        };
        let [first, second] = one.agents;
        let sighting = Sighting {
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
                sighting,
                trails: [one.trail, other.trail],
                values,
            },
        );
    }
}

/// Sums of the same numbers may differ in their last digits.
fn same(one: &Json, other: &Json) -> bool {
    one == other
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
        for rule in plan.agents.iter().flat_map(|agent| &agent.policy) {
            let texts = super::demand::in_condition(&rule.when)
                .into_iter()
                .chain(rule.say.iter().filter_map(super::demand::in_template));
            let is_read = texts.flat_map(keys_in).any(|key| key == source);
            for set in &rule.sets {
                if !keys.contains(&set.key)
                    && (is_read
                        || in_formula(&set.value)
                            .into_iter()
                            .flat_map(keys_in)
                            .any(|key| key == source))
                {
                    keys.push(set.key);
                }
            }
        }
    }
    keys
}
