//! `check` against real runs, and against itself, on generated scenarios. `CASES=5000` tries more.

use crate::generator;
use agentprim::{
    CheckOptions, Kind, OutcomeKind, Plan, Range, Report, Run, Script, check, simulate,
};
use std::collections::BTreeSet;

fn options() -> CheckOptions {
    CheckOptions {
        max_states: 3_000,
        ..CheckOptions::default()
    }
}

fn cases() -> u64 {
    std::env::var("CASES").map_or(100, |cases| cases.parse().unwrap())
}

fn kinds(report: &Report) -> BTreeSet<Kind> {
    report.findings.iter().map(|finding| finding.kind).collect()
}

/// `property` gives what is wrong, if anything.
fn for_each_case(property: impl Fn(&Plan, &Report) -> Result<(), String>) {
    let cases = cases();
    let (mut complete, mut failures) = (0, Vec::new());
    for (seed, plan) in (0..cases).filter_map(|seed| Some((seed, generator::plan(seed)?))) {
        let report = check(&plan, &options());
        complete += u64::from(report.complete);
        if let Err(failure) = property(&plan, &report) {
            let file = format!("{}/generated-{seed}.yaml", env!("CARGO_TARGET_TMPDIR"));
            std::fs::write(&file, generator::scenario(seed)).unwrap();
            failures.push(format!("{file}: {failure}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(
        complete * 2 > cases,
        "only {complete} of {cases} were searched completely"
    );
}

fn require(holds: bool, what: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(what()) }
}

/// By the run's own record, which the checker has no part in.
pub(crate) fn shows(run: &Run, kind: Kind) -> bool {
    let warns = |kind: &str| run.warnings.iter().any(|warning| warning.kind == kind);
    let (outcome, was_caught) = (run.outcome.kind, warns("run-error"));
    match kind {
        Kind::EndlessLoop | Kind::LimitReachable => {
            let overflows = run.outcome.detail.contains("context holds");
            matches!(outcome, OutcomeKind::Limit | OutcomeKind::Endless)
                || overflows
                || was_caught
                || run.notes.iter().any(|note| note.rule == "limits")
        }
        Kind::Deadlock => outcome == OutcomeKind::Deadlock,
        Kind::WriteConflict => run.outcome.detail.contains("in parallel") || was_caught,
        Kind::ContextOverflow => run.outcome.detail.contains("context holds") || was_caught,
        Kind::RunError => outcome == OutcomeKind::Error || was_caught,
        Kind::Expectation => run.expectations.iter().any(|line| !line.holds),
        hazard => warns(hazard.name()),
    }
}

fn seeded(plan: &Plan, seed: u64) -> Run {
    simulate(
        plan,
        &Script {
            seed,
            ..Script::default()
        },
        &mut |_| Some(seed.is_multiple_of(2)),
    )
    .unwrap()
}

#[test]
fn every_witness_replays_to_its_fault() {
    for_each_case(|plan, report| {
        require(
            !report
                .caveats
                .iter()
                .any(|note| note.contains("not be confirmed")),
            || format!("{:?}", report.caveats),
        )?;
        report.findings.iter().try_for_each(|finding| {
            let runs: Vec<_> = finding
                .witness
                .iter()
                .chain(&finding.other_witness)
                .map(|witness| witness.run(plan).unwrap())
                .collect();
            let holds = match &runs[..] {
                [] => finding.kind == Kind::NeverRuns,
                [one, other] => {
                    (&one.pool.artifacts, &one.pool.context)
                        != (&other.pool.artifacts, &other.pool.context)
                }
                runs => shows(&runs[0], finding.kind),
            };
            require(holds, || {
                format!("the witness does not show: {}", finding.message)
            })
        })
    });
}

#[test]
fn no_seeded_run_shows_what_a_complete_search_ruled_out() {
    for_each_case(|plan, report| {
        (0..12).filter(|_| report.complete).try_for_each(|seed| {
            let run = seeded(plan, seed);
            require(report.outcomes.contains_key(&run.outcome.kind), || {
                format!("seed {seed} ends in {}", run.outcome.kind)
            })?;
            let (bounds, totals) = (report.totals, run.totals);
            let figures: [(&str, Range, Option<f64>); 5] = [
                ("calls", bounds.model_calls, Some(totals.model_calls as f64)),
                (
                    "input",
                    bounds.input_tokens,
                    totals.input_tokens.map(|tokens| tokens as f64),
                ),
                (
                    "output",
                    bounds.output_tokens,
                    totals.output_tokens.map(|tokens| tokens as f64),
                ),
                ("cost", bounds.cost_usd, totals.cost_usd),
                ("time", bounds.duration_ms, Some(totals.duration_ms)),
            ];
            for (name, range, figure) in figures
                .into_iter()
                .filter_map(|(name, range, figure)| Some((name, range, figure?)))
            {
                let is_within = range.min.is_none_or(|min| figure >= min - 1e-9)
                    && range.max.is_none_or(|max| figure <= max + 1e-9);
                require(is_within, || {
                    format!("seed {seed} has {name} {figure}, outside {range:?}")
                })?;
            }
            let has = |kind: &str| {
                report
                    .findings
                    .iter()
                    .any(|finding| finding.kind.name() == kind)
            };
            for warning in run.warnings.iter().filter(|warning| {
                !["run-error", "known-difference"].contains(&warning.kind.as_str())
            }) {
                require(has(&warning.kind) || has("repeated-join"), || {
                    format!("seed {seed} warns: {}", warning.message)
                })?;
            }
            report
                .findings
                .iter()
                .filter(|finding| finding.certain)
                .try_for_each(|finding| {
                    let holds = match finding.kind {
                        Kind::NeverRuns => !run
                            .turns
                            .iter()
                            .any(|turn| finding.agents.contains(&turn.agent)),
                        _ => shows(&run, finding.kind),
                    };
                    require(holds, || {
                        format!(
                            "seed {seed} does not show what is certain: {}",
                            finding.message
                        )
                    })
                })
        })
    });
}

#[test]
fn leaving_out_orders_changes_no_result() {
    for_each_case(|plan, reduced| {
        let full = check(
            plan,
            &CheckOptions {
                every_order: true,
                ..options()
            },
        );
        let is_cut = reduced
            .caveats
            .iter()
            .any(|note| note.contains("too many orders"));
        if !reduced.complete || !full.complete || is_cut {
            return Ok(());
        }
        require(kinds(reduced) == kinds(&full), || {
            format!("{:?} against {:?}", kinds(reduced), kinds(&full))
        })?;
        let extremes = |report: &Report| {
            [report.totals.model_calls, report.totals.input_tokens]
                .map(|range| (range.min, range.max))
        };
        require(extremes(reduced) == extremes(&full), || {
            format!("{:?} against {:?}", extremes(reduced), extremes(&full))
        })
    });
}

#[test]
fn a_search_with_few_states_is_incomplete_or_gives_the_same_result() {
    for_each_case(|plan, ample| {
        [30, 200].into_iter().try_for_each(|max_states| {
            let small = check(
                plan,
                &CheckOptions {
                    max_states,
                    ..options()
                },
            );
            if !small.complete || !ample.complete {
                return Ok(());
            }
            // Whether a loop has an exit, and whether an agent never runs, can take a further search to tell.
            let [few, all] = [&small, ample].map(|report| {
                let is_limit =
                    |kind: &Kind| matches!(kind, Kind::EndlessLoop | Kind::LimitReachable);
                let (limits, mut others): (BTreeSet<_>, _) =
                    kinds(report).into_iter().partition(is_limit);
                others.remove(&Kind::NeverRuns);
                (
                    limits.is_empty() && !others.contains(&Kind::ContextOverflow),
                    others,
                )
            });
            require(few == all, || {
                format!("{max_states} states: {few:?} against {all:?}")
            })?;
            let [one, other] = [&small, ample].map(|report| report.totals.model_calls);
            let mut figures = [
                (one.min, other.min),
                (one.mean, other.mean),
                (one.max, other.max),
            ]
            .into_iter();
            let differs = |(one, other): (Option<f64>, Option<f64>)| {
                one.zip(other)
                    .is_some_and(|(one, other)| (one - other).abs() > 1e-6)
            };
            require(!figures.any(differs), || {
                format!("{max_states} states: {one:?} against {other:?}")
            })
        })
    });
}

#[test]
fn every_unknown_figure_has_a_reason() {
    for_each_case(|_, report| {
        let totals = report.totals;
        let ranges = [
            totals.model_calls,
            totals.input_tokens,
            totals.output_tokens,
            totals.cost_usd,
        ];
        let is_known = |range: &Range| {
            range.min.is_some() && range.mean.is_some() && (range.max.is_some() || range.unbounded)
        };
        let is_known = ranges.iter().all(is_known) && report.outcomes.values().all(Option::is_some);
        require(is_known || !report.caveats.is_empty(), || {
            format!("{totals:?} {:?}", report.outcomes)
        })
    });
}

#[test]
fn a_window_or_a_budget_that_a_seeded_run_exceeds_is_never_ruled_out() {
    let mut exceeded = 0;
    for seed in 0..cases() {
        let Some(plan) = generator::plan(seed) else {
            continue;
        };
        let runs = (0..12).map(|seed| seeded(&plan, seed).totals);
        let Some(largest) = runs
            .filter_map(|totals| totals.largest_context)
            .max()
            .filter(|&tokens| tokens > 1)
        else {
            continue;
        };
        let mut file: serde_json::Value = serde_json::from_str(&generator::scenario(seed)).unwrap();
        match seed % 2 {
            0 => file["models"]["default"]["context"] = (largest - 1).into(),
            _ => file["limits"]["tokens"] = largest.into(),
        }
        let plan = agentprim::load(
            agentprim::Source::new("s.yaml", file.to_string()),
            &Default::default(),
        )
        .unwrap();
        let is_cut = |run: Run| {
            ["context holds", "limits.tokens"]
                .iter()
                .any(|words| run.outcome.detail.contains(words))
        };
        if (0..12).map(|seed| seeded(&plan, seed)).any(is_cut) {
            exceeded += 1;
            let report = check(&plan, &options());
            let mut findings = report.findings.iter();
            let is_found = findings.any(|it| {
                it.kind == Kind::EndlessLoop
                    || it.kind == Kind::ContextOverflow
                    || it.message.contains("limits.tokens")
            });
            assert!(is_found || !report.complete, "{file}");
        }
    }
    assert!(exceeded * 4 > cases(), "{exceeded}");
}
