//! The totals of a study's first runs, one by one, for a picture. A study itself keeps only sums.

use super::Study;
use super::trial::Trial;
use crate::engine::OutcomeKind;
use crate::scenario::Plan;

const MOST_RUNS: u64 = 500;
/// No further run is begun after this much work.
const MOST_STEPS: u64 = 200_000;

pub struct Glimpse {
    pub seed: u64,
    pub outcome: OutcomeKind,
    pub tokens: u64,
    /// Of the calls that have a price.
    pub cost_usd: f64,
    pub duration_ms: f64,
}

/// Makes the first runs of `study` again. It is a study of `plan`.
pub fn first_runs(plan: &Plan, study: &Study) -> Vec<Glimpse> {
    let (mut trial, mut steps) = (Trial::new(plan), 0);
    let seeds = (0..study.runs.min(MOST_RUNS)).map(|run| study.seed.wrapping_add(run));
    let glimpse = |seed| {
        if steps > MOST_STEPS {
            return None;
        }
        trial.run(seed);
        let outcome = trial.judge(seed).ok()?;
        let (spend, ledger) = (trial.spend(), &trial.state.ledger);
        steps += spend.calls + ledger.code_steps;
        Some(Glimpse {
            seed,
            outcome,
            tokens: spend.input_tokens + spend.output_tokens,
            cost_usd: spend.priced_usd,
            duration_ms: ledger.now_ms,
        })
    };
    seeds.map_while(glimpse).collect()
}
