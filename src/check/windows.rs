//! Context windows that only the built-in price list gives.
//!
//! A window makes the search tell every size apart, which can take far more states. So the search leaves these
//! out, and takes them in only if its largest call may not fit. Where calls have no bound, seeded runs stand in for one.

use super::finding::Finding;
use super::result::{Range, Report};
use super::search::growth::Growth;
use crate::findings::Kind;
use crate::scenario::Plan;
use crate::scenario::plan::ModelId;
use crate::study::runner::Runner;
use indexmap::IndexSet;

/// The search with the windows may take this many times the states of the one without, and at least the second.
const STATES_WITH_WINDOWS: (usize, usize) = (4, 40_000);

const SAMPLED_RUNS: u64 = 1_000;
const SAMPLED_CALLS: usize = 15_000;

#[derive(Default)]
pub(super) struct LargestInputs {
    /// For each agent, the input of its largest call.
    pub of_agents: Vec<u64>,
    /// No run has a larger one.
    pub is_bound: bool,
}

impl LargestInputs {
    pub(super) fn bounded_by(plan: &Plan, growth: &Growth) -> Self {
        let mut of_agents = vec![0; plan.agents.len()];
        for call in growth.calls() {
            let largest = &mut of_agents[call.agent.index()];
            *largest = growth.input_of(call).max(*largest);
        }
        LargestInputs {
            of_agents,
            is_bound: growth.is_bound(),
        }
    }

    /// Adds the calls of seeded runs, which may be larger than those that a search has tried.
    pub(super) fn with_sampled(mut self, plan: &Plan) -> Self {
        self.of_agents.resize(plan.agents.len(), 0);
        let (mut runner, mut calls) = (Runner::new(plan), 0);
        for seed in 0..SAMPLED_RUNS {
            for charge in runner.run_itemised(seed).engine.charges.iter().flatten() {
                let largest = &mut self.of_agents[charge.agent.index()];
                *largest = charge.usage.input_tokens.max(*largest);
                calls += 1;
            }
            if calls > SAMPLED_CALLS {
                break;
            }
        }
        self
    }
}

/// Returns the plan without its built-in windows, if it has any.
pub(super) fn left_out(plan: &Plan) -> Option<Plan> {
    let has_one = |model: &crate::scenario::plan::Model| model.facts.built_in_window.is_some();
    plan.models.iter().any(has_one).then_some(())?;
    let relaxed = plan.reloaded(|options| options.ignores_built_in_windows = true);
    relaxed.ok()
}

/// Completes the report of a search without the windows. `search` makes one with them, up to so many states.
pub(super) fn taken_in(
    plan: &Plan,
    mut report: Report,
    largest: LargestInputs,
    search: impl FnOnce(usize) -> Report,
) -> Report {
    let windows = || {
        let agents = plan
            .agent_ids()
            .filter(|&id| crate::run::takes_part(plan, id));
        agents.filter_map(|id| {
            let model = plan[id].model?;
            Some((id, model, plan[model].facts.built_in_window?))
        })
    };
    let names = |models: IndexSet<ModelId>| {
        let names = models
            .into_iter()
            .filter_map(|model| plan[model].facts.real_name.as_deref());
        Vec::from_iter(IndexSet::<_>::from_iter(names)).join(", ")
    };
    let assuming_fit = |mut report: Report| {
        let models = names(windows().map(|(_, model, _)| model).collect());
        report.assumptions.extend((!models.is_empty()).then(|| {
            format!("no call exceeds the context window of {models}; state the model's `context` to have that searched")
        }));
        report
    };
    let exceeded =
        windows().filter(|(id, _, window)| largest.of_agents.get(id.index()) > Some(window));
    let exceeded = names(exceeded.map(|(_, model, _)| model).collect());
    if exceeded.is_empty() {
        return if largest.is_bound {
            report
        } else {
            assuming_fit(report)
        };
    }
    let exact = search((report.states * STATES_WITH_WINDOWS.0).max(STATES_WITH_WINDOWS.1));
    if exact.complete {
        return exact;
    }
    let may_overflow = exact.allowed > report.allowed
        || exact
            .findings
            .iter()
            .any(|finding| finding.kind == Kind::ContextOverflow);
    if !may_overflow {
        return assuming_fit(report);
    }
    // What follows an overflow was searched only in part.
    report.complete = false;
    report.caveats.extend(exact.caveats.into_iter().take(1));
    let is_new = |new: &Finding| {
        !report
            .findings
            .iter()
            .any(|known| (known.kind, &known.location) == (new.kind, &new.location))
    };
    let added = Vec::from_iter(exact.findings.into_iter().filter(is_new));
    for finding in &mut report.findings {
        (finding.probability, finding.certain) = (None, false);
    }
    report.findings.extend(added);
    report.findings.sort_by_key(|finding| finding.level);
    report.outcomes.extend(exact.outcomes);
    report
        .outcomes
        .values_mut()
        .for_each(|probability| *probability = None);
    let totals = &mut report.totals;
    for range in [
        &mut totals.model_calls,
        &mut totals.input_tokens,
        &mut totals.output_tokens,
        &mut totals.cost_usd,
        &mut totals.duration_ms,
    ] {
        *range = Range {
            max: range
                .max
                .filter(|_| plan.agents.iter().all(|agent| agent.compaction().is_none())),
            unbounded: range.unbounded,
            ..Range::default()
        };
    }
    report.caveats.push(format!(
        "a call can exceed the context window of {exceeded}, so there are no probabilities, and no least or mean totals"
    ));
    report
}
