//! Real runs with random choices, for a fault whose path through a graph no real run can follow.

use super::stepper::{Picks, possible_options};
use super::witness::Runner;
use crate::check::abstraction::model::Amounts;
use crate::check::occurrence::{Cause, Occurrence};
use crate::check::trail::Trail;
use crate::engine::Choice;
use crate::run::Stream;
use crate::scenario::Plan;
use indexmap::IndexMap;

const MOST_RUNS: u64 = 400;
const MOST_STEPS: usize = 40_000;
/// Each step costs as much as the work that is open.
const MOST_OPEN: usize = 256;

/// For each cause that the runs have shown, the shortest of them.
pub(crate) fn random_runs(plan: &Plan) -> IndexMap<Cause, (Occurrence, Trail)> {
    let (mut shown, mut steps) = (IndexMap::<Cause, (Occurrence, Trail)>::new(), 0);
    for seed in 0..MOST_RUNS {
        let (mut runner, mut stream) = (
            Runner::new(plan, Amounts::Typical),
            Stream::new(seed, "witness"),
        );
        // Even odds find what is rare, and the stated odds what lies far into a run.
        let has_even_odds = seed % 2 == 1;
        let mut choose = |choice: Choice| {
            let unit = stream.unit();
            if !has_even_odds {
                return choice.option_at(unit) as u32;
            }
            let position = unit * possible_options(choice).count() as f64;
            possible_options(choice).nth(position as usize).unwrap_or(0)
        };
        while !runner.has_ended() && runner.current.open.len() <= MOST_OPEN && steps < MOST_STEPS {
            steps += 1;
            for occurrence in runner.step(0, Picks::new(), &mut choose) {
                let known = shown.get(&occurrence.cause);
                if known.is_none_or(|(_, trail)| runner.trail.callers.len() < trail.callers.len()) {
                    shown.insert(occurrence.cause.clone(), (occurrence, runner.trail.clone()));
                }
            }
        }
    }
    shown
}
