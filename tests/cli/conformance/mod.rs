//! `--as FRAMEWORK` against recordings of the real frameworks. See docs/conformance.md.

mod cases;
mod minimised;
mod prediction;

use agentprim::{Affects, Mapping, Outcome, OutcomeKind};
use cases::{Case, RecordedCall, Recording};
use prediction::{PredictedCall, Prediction, predict};
use serde_json::Value;
use std::sync::LazyLock;
use std::thread;

const LEAST_MATCHING_IN_CALLS: usize = 431;
const LEAST_MATCHING_IN_FULL: usize = 400;
const SEEDS_FOR_A_RACE: u64 = 8;
const MOST_MEDIAN_SIZE_ERROR: f64 = 0.10;

static FRAMEWORKS: LazyLock<Vec<Framework>> = LazyLock::new(|| {
    let folders = cases::files_in("recordings");
    let ids = folders
        .iter()
        .map(|folder| folder.file_name().unwrap().to_str().unwrap());
    thread::scope(|scope| {
        let running: Vec<_> = ids
            .map(|id| scope.spawn(|| Framework::compare(id)))
            .collect();
        running.into_iter().map(|one| one.join().unwrap()).collect()
    })
});

struct Framework {
    mapping: Mapping,
    verdicts: Vec<Verdict>,
}

struct Verdict {
    case: Case,
    mismatch: Option<(Affects, String)>,
    /// For each call, the predicted size's error as a share of the recorded size.
    size_errors: Vec<f64>,
}

impl Framework {
    fn compare(id: &str) -> Framework {
        let verdicts = cases::of_framework(id)
            .into_iter()
            .map(Verdict::of)
            .collect();
        Framework {
            mapping: Mapping::find(id).unwrap(),
            verdicts,
        }
    }

    fn listed(&self, case: &str) -> Option<Affects> {
        let mut differences = self.mapping.differences.iter();
        Some(
            differences
                .find(|known| known.recordings.iter().any(|name| name == case))?
                .affects,
        )
    }

    /// How many recordings match in calls, and how many in full.
    fn matching(&self) -> [usize; 2] {
        let found = || self.verdicts.iter().map(Verdict::affects);
        [
            found().filter(|&one| one != Some(Affects::Calls)).count(),
            found().filter(Option::is_none).count(),
        ]
    }

    fn size_error(&self, percentile: usize) -> f64 {
        let matching = self
            .verdicts
            .iter()
            .filter(|verdict| verdict.mismatch.is_none());
        let mut errors: Vec<f64> = matching
            .flat_map(|verdict| verdict.size_errors.clone())
            .collect();
        errors.sort_by(f64::total_cmp);
        errors[errors.len() * percentile / 100]
    }
}

impl Verdict {
    /// A recording of a thread race is one of several outcomes, and some seed must give it.
    fn of(case: Case) -> Verdict {
        let seeds = if case.recording.setup.contains("race between threads") {
            SEEDS_FOR_A_RACE
        } else {
            1
        };
        let judged = (0..seeds).map(|seed| judge(&case.recording, &predict(&case, seed)));
        let closest = judged.max_by_key(|(mismatch, pairs)| (mismatch.is_none(), pairs.len()));
        let (mismatch, size_errors) = closest.unwrap();
        Verdict {
            case,
            mismatch,
            size_errors,
        }
    }

    fn affects(&self) -> Option<Affects> {
        self.mismatch.as_ref().map(|(affects, _)| *affects)
    }
}

/// How a prediction differs, if it does, and the size error of each call.
fn judge(recording: &Recording, prediction: &Prediction) -> (Option<(Affects, String)>, Vec<f64>) {
    match same_ending(recording, prediction).and_then(|()| pair_calls(recording, prediction)) {
        Ok(pairs) => (
            pairs
                .iter()
                .find_map(different_view)
                .map(|why| (Affects::Sees, why)),
            pairs.iter().map(size_error).collect(),
        ),
        Err(why) => (Some((Affects::Calls, why)), Vec::new()),
    }
}

fn same_ending(recording: &Recording, prediction: &Prediction) -> Result<(), String> {
    let (
        Outcome {
            kind,
            detail,
            raised,
            ..
        },
        model_calls,
    ) = (&prediction.outcome, prediction.model_calls);
    let was_capped = recording.observed.get("stopped_by_probe_cap").is_some();
    let ends_alike = match recording.outcome.strip_prefix("raised ") {
        _ if was_capped => *kind == OutcomeKind::Endless,
        Some(exception) => *raised && (*kind != OutcomeKind::Limit || detail.contains(exception)),
        None => !raised && matches!(kind, OutcomeKind::Completed | OutcomeKind::Limit),
    };
    if ends_alike && model_calls == recording.model_calls {
        return Ok(());
    }
    let Recording {
        outcome: recorded,
        model_calls: recorded_calls,
        ..
    } = recording;
    Err(format!(
        "{recorded} after {recorded_calls} calls, but predicted {kind} after {model_calls}: {detail}"
    ))
}

type Pair<'a> = (&'a RecordedCall, &'a PredictedCall);

/// Calls that start together may reach a real model in any order.
fn pair_calls<'a>(
    recording: &'a Recording,
    prediction: &'a Prediction,
) -> Result<Vec<Pair<'a>>, String> {
    let mut waiting: Vec<&PredictedCall> = prediction.first_calls.iter().collect();
    let pairs = recording
        .first_calls
        .iter()
        .enumerate()
        .map(|(index, recorded)| {
            let together = waiting
                .iter()
                .take_while(|call| call.start_ms == waiting[0].start_ms);
            let of_agent = together
                .enumerate()
                .filter(|(_, call)| call.agent == recorded.agent);
            let closest = of_agent.min_by_key(|&(_, &call)| {
                (
                    different_view(&(recorded, call)).is_some(),
                    recorded.input_chars.abs_diff(call.input_chars),
                )
            });
            match closest.map(|(position, _)| position) {
                Some(position) => Ok((recorded, waiting.remove(position))),
                None => Err(format!(
                    "call {index} is {}'s, but predicted {}'s",
                    recorded.agent, waiting[0].agent
                )),
            }
        });
    pairs.collect()
}

/// An agent's own prompt is left out, since a framework's built-in lead has no marker in it.
fn different_view((recorded, predicted): &Pair) -> Option<String> {
    let own_prompt = format!("prompt:{}", recorded.agent);
    let [real, ours] = [&recorded.sees, &predicted.sees].map(|sees| {
        let others: Vec<&str> = sees
            .iter()
            .map(String::as_str)
            .filter(|&marker| marker != own_prompt)
            .collect();
        others.join(" ")
    });
    (real != ours).then(|| format!("{} saw [{real}], but predicted [{ours}]", recorded.agent))
}

fn size_error((recorded, predicted): &Pair) -> f64 {
    recorded.input_chars.abs_diff(predicted.input_chars) as f64 / recorded.input_chars as f64
}

#[test]
fn every_recording_has_exactly_one_case() {
    for Framework { mapping, verdicts } in &*FRAMEWORKS {
        let mut cased: Vec<&str> = verdicts
            .iter()
            .map(|verdict| verdict.case.recording.case.as_str())
            .collect();
        let files = cases::files_in(&format!("recordings/{}", mapping.id));
        let mut recorded: Vec<&str> = files
            .iter()
            .map(|file| file.file_stem().unwrap().to_str().unwrap())
            .collect();
        cased.sort();
        recorded.sort();
        assert_eq!(cased, recorded);
        for listed in mapping
            .differences
            .iter()
            .flat_map(|known| &known.recordings)
        {
            assert!(
                recorded.contains(&listed.as_str()),
                "{} lists no recording `{listed}`",
                mapping.id
            );
        }
    }
}

#[test]
fn no_scenario_imitates_a_framework_with_a_view_or_a_limit() {
    fn imitates(value: &Value) -> bool {
        let mut entries = value.as_object().into_iter().flatten();
        entries.any(|(key, inner)| {
            ["view", "limits", "budget"].contains(&key.as_str()) || imitates(inner)
        })
    }
    for Verdict { case, .. } in FRAMEWORKS.iter().flat_map(|framework| &framework.verdicts) {
        assert!(!imitates(&case.scenario), "{}", case.recording.case);
    }
}

#[test]
fn a_recording_matches_unless_its_mapping_lists_it() {
    let mut surprises = Vec::new();
    for framework in &*FRAMEWORKS {
        for verdict in &framework.verdicts {
            let Recording {
                framework: id,
                case,
                ..
            } = &verdict.case.recording;
            match &verdict.mismatch {
                _ if verdict.affects() == framework.listed(case) => {}
                Some((affects, why)) => {
                    surprises.push(format!("{id}/{case} differs in {affects}: {why}"))
                }
                None => {
                    surprises.push(format!("{id}/{case} matches; take it out of `differences`"))
                }
            }
        }
    }
    assert!(surprises.is_empty(), "\n{}", surprises.join("\n"));
}

#[test]
fn enough_recordings_match() {
    let total = |index: usize| {
        FRAMEWORKS
            .iter()
            .map(|framework| framework.matching()[index])
            .sum::<usize>()
    };
    assert!(total(0) >= LEAST_MATCHING_IN_CALLS, "{}", total(0));
    assert!(total(1) >= LEAST_MATCHING_IN_FULL, "{}", total(1));
}

#[test]
fn request_sizes_are_close() {
    for framework in &*FRAMEWORKS {
        let error = framework.size_error(50);
        assert!(
            error < MOST_MEDIAN_SIZE_ERROR,
            "{}: {error}",
            framework.mapping.id
        );
    }
}

#[test]
fn the_documented_table_is_current() {
    let mut table = String::new();
    let mut totals = [0; 3];
    for framework in &*FRAMEWORKS {
        let ([in_calls, in_full], all) = (framework.matching(), framework.verdicts.len());
        let (id, [median, high]) = (
            &framework.mapping.id,
            [50, 90].map(|percentile| framework.size_error(percentile) * 100.0),
        );
        table +=
            &format!("| {id} | {all} | {in_calls} | {in_full} | {median:.1}% | {high:.1}% |\n");
        totals = [totals[0] + all, totals[1] + in_calls, totals[2] + in_full];
    }
    table += &format!(
        "| all | {} | {} | {} | | |\n",
        totals[0], totals[1], totals[2]
    );
    let documented = include_str!("../../../docs/measurements.md");
    assert!(
        documented.contains(&table),
        "docs/measurements.md should have:\n{table}"
    );
}
