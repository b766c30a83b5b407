//! The totals of a study's first runs, one by one, for a picture. A study itself keeps only sums.

use super::Study;
use crate::engine::OutcomeKind;
use crate::run::record::Totals;
use crate::run::{Script, simulate};
use crate::scenario::Plan;

const MOST_RUNS: u64 = 500;
/// No further run is begun after this many calls and steps.
const MOST_WORK: usize = 100_000;

pub struct Glimpse {
    pub seed: u64,
    pub outcome: OutcomeKind,
    pub totals: Totals,
}

/// Makes the first runs of `study` again. It is a study of `plan`.
pub fn first_runs(plan: &Plan, study: &Study) -> Vec<Glimpse> {
    let seeds = (0..study.runs.min(MOST_RUNS)).map(|run| study.seed.wrapping_add(run));
    let mut work = 0;
    let glimpse = |seed| {
        let script = (work <= MOST_WORK).then(|| Script {
            seed,
            ..Script::default()
        })?;
        let run = simulate(plan, &script, &mut |_| None).ok()?;
        work += run.calls.len() + run.steps.len();
        Some(Glimpse {
            seed,
            outcome: run.outcome.kind,
            totals: run.totals,
        })
    };
    seeds.map_while(glimpse).collect()
}
