//! Seeded runs, for the figures that a search cannot compute.

use super::result::{Report, Sampled, SampledTotal};
use crate::engine::OutcomeKind;
use crate::run::diff::Metric;
use crate::scenario::Plan;
use crate::study::{Study, StudyOptions, study};

const MOST_RUNS: u64 = 1_000;
/// Fewer runs would say too little.
const LEAST_RUNS: u64 = 20;
/// The model calls of all runs together.
const MOST_CALLS: f64 = 100_000.0;

/// Returns `None` if no figure is missing, or if runs would not give it either.
pub(super) fn for_missing_figures(plan: &Plan, report: &Report) -> Option<Sampled> {
    let totals = &report.totals;
    let is_priced = plan
        .agents
        .iter()
        .flat_map(|agent| agent.models())
        .all(|model| plan[model].price.is_some());
    let has_means = [
        totals.model_calls,
        totals.input_tokens,
        totals.output_tokens,
    ]
    .iter()
    .all(|range| range.mean.is_some());
    let is_missing = !has_means
        || (is_priced && totals.cost_usd.mean.is_none())
        || report.outcomes.values().any(Option::is_none);
    // A run that only the guard ends has no totals of its own, and a sample would make up the odds that are unknown.
    let is_endless =
        report.outcomes.contains_key(&OutcomeKind::Endless) && totals.model_calls.min.is_none();
    if !is_missing || is_endless || report.has_unknown_odds {
        return None;
    }
    let study = affordable_study(plan).filter(|study| study.count(OutcomeKind::Paused) == 0)?;
    let total = |(metric, _)| {
        let summary = study.total(metric)?;
        let total = SampledTotal {
            min: summary.spread.min,
            mean: summary.spread.mean,
            max: summary.spread.max,
            ci95: summary.ci95,
        };
        Some((metric, total))
    };
    let outcomes = study.outcomes.iter();
    Some(Sampled {
        runs: study.runs,
        outcomes: outcomes
            .map(|(&kind, &runs)| (kind, study.share(runs)))
            .collect(),
        totals: totals.by_metric().into_iter().filter_map(total).collect(),
    })
}

/// One run shows whether a few are affordable, and those show how many are.
fn affordable_study(plan: &Plan) -> Option<Study> {
    let run = |runs| {
        let options = StudyOptions {
            seed: 0,
            runs,
            jobs: 1,
            per_day: None,
        };
        study(&[plan], options, &|_| true).ok()?.pop()
    };
    let affordable = |made: Study| {
        let calls = made.total(Metric::ModelCalls)?.spread.mean.max(1.0);
        Some((MOST_CALLS / calls) as u64)
            .filter(|&runs| runs >= LEAST_RUNS && made.count(OutcomeKind::Endless) == 0)
    };
    affordable(run(1)?)?;
    run(affordable(run(LEAST_RUNS)?)?.min(MOST_RUNS))
}
