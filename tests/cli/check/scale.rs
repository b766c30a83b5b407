//! Designs of real size are searched completely, and their figures are those of a closed form.

use super::{assert_near, findings, finds, report, run};
use serde_json::{Value as Json, json};

const WORK: &str = "{call: search}, {when: result.failed, call: search}";
const REPLY: &str = "say: Done., tokens: {between: [200, 800]}";
/// The mean calls of a turn: one search, another after a failure, and the reply.
const CALLS_PER_TURN: f64 = 2.05;

fn design(model: &str, limits: &str, rest: String) -> String {
    format!(
        "models: {{default: {{price: {{input: 3, output: 15}}, {model}}}}}
tools: {{search: {{fails: 0.05, tokens: {{between: [500, 2000]}}}}}}
limits: {{{limits}}}
{rest}"
    )
}

/// Each of these writers has a reviewer, which sends one piece of work in five back.
fn line(pairs: usize, may_go_back: &str) -> String {
    let pair = |number: usize| {
        let onward = match number + 1 < pairs {
            true => format!("handoff: w{}", number + 1),
            false => "done: true".to_owned(),
        };
        format!(
            "  w{number}: {{policy: [{WORK}, {{{REPLY}, handoff: r{number}}}]}}
  r{number}: {{policy: [{WORK}, {{{REPLY}, when: {may_go_back}, chance: 0.2, handoff: w{number}}}, {{{REPLY}, {onward}}}]}}\n"
        )
    };
    format!(
        "orchestrator: handoff\nagents:\n{}",
        String::from_iter((0..pairs).map(pair))
    )
}

fn selector(agents: usize, last_rule: &str) -> String {
    let odds = (0..agents).map(|number| format!("a{number}: {}", 1.0 / agents as f64));
    let members =
        (0..agents).map(|number| format!("  a{number}: {{policy: [{WORK}, {last_rule}]}}\n"));
    format!(
        "orchestrator: selector
lead: {{policy: [{{chance: 0.8, handoff: {{one_of: {{{}}}}}}}, {{say: Finished.}}]}}
agents:\n{}",
        Vec::from_iter(odds).join(", "),
        String::from_iter(members)
    )
}

fn appenders(workers: usize, last_rule: &str, clerk: &str) -> String {
    let names = Vec::from_iter((0..workers).map(|number| format!("w{number}")));
    let members = names
        .iter()
        .map(|name| format!("  {name}: {{policy: [{WORK}, {last_rule}]}}\n"));
    format!(
        "artifacts: {{notes: {{initial: [], merge: append}}}}
start: [{all}]
graph: [{{from: [{all}], to: clerk}}]
agents:\n{}  clerk: {clerk}\n",
        String::from_iter(members),
        all = names.join(", ")
    )
}

#[track_caller]
fn complete(scenario: &str, flags: &str, expected: &[&str]) -> Json {
    let report = finds(scenario, flags, expected);
    assert_eq!(report["complete"], true, "{}", report["caveats"]);
    report
}

#[test]
fn the_counts_of_agents_that_cannot_run_again_are_dropped_along_handoffs() {
    let report = complete(&design("", "turns: 400", line(20, "visit < 3")), "", &[]);
    assert!(report["states"].as_u64().unwrap() < 20 * 100);
    let calls = &report["totals"]["model_calls"];
    assert_eq!([&calls["min"], &calls["max"]], [40 * 2, 40 * 3 * 3]);
    assert_near(&calls["mean"], 40.0 * (1.0 + 0.2 + 0.04) * CALLS_PER_TURN);
}

#[test]
fn a_count_stays_alive_while_a_handoff_can_lead_back() {
    let scenario = "orchestrator: handoff
agents:
  a: {policy: [{when: visit == 2, raises: Twice.}, {handoff: b}]}
  b: {policy: {handoff: c}}
  c: {policy: [{chance: 0.5, once: true, handoff: a}, {done: true}]}";
    assert_near(
        &complete(scenario, "", &["error run-error"])["findings"][0]["probability"],
        0.5,
    );
}

#[test]
fn a_limit_that_almost_no_run_reaches_leaves_the_means() {
    let scenario = design("", "turns: 200", selector(10, &format!("{{{REPLY}}}")));
    let report = complete(&scenario, "", &["warning limit-reachable"]);
    assert_near(&report["findings"][0]["probability"], 0.8f64.powi(201));
    assert_near(&report["outcomes"]["limit"], 0.8f64.powi(201));
    // Four members speak on average, and the lead once more than that.
    let totals = &report["totals"];
    assert_near(&totals["model_calls"]["mean"], 5.0 + 4.0 * CALLS_PER_TURN);
    assert_eq!(totals["model_calls"]["max"], 201 + 200 * 3);
    assert!(totals["cost_usd"]["mean"].is_f64() && report["sampled"].is_null());
}

#[test]
fn workers_that_append_to_one_key_are_tried_in_one_order_and_still_race() {
    let named = "{set: {artifacts.notes: '{{ agent }}'}}";
    for (last_rule, clerk, expected) in [
        (named, "{}", &["warning order-dependent"][..]),
        (
            named,
            "{prompt: 'Sum up {{ artifacts.notes }}'}",
            &["warning order-dependent"],
        ),
        (
            "{when: not result.failed, set: {artifacts.notes: '{{ agent }}'}}",
            "{}",
            &["warning order-dependent"],
        ),
        (
            "{say: Done., set: {artifacts.notes: '{{ reply }}'}}",
            "{}",
            &[],
        ),
    ] {
        let report = complete(
            &design("", "", appenders(20, last_rule, clerk)),
            "",
            expected,
        );
        assert!(report["states"].as_u64().unwrap() < 20 * 20, "{last_rule}");
        assert_near(
            &report["totals"]["model_calls"]["mean"],
            20.0 * CALLS_PER_TURN + 1.0,
        );
    }
}

#[test]
fn the_length_of_a_list_does_not_depend_on_its_order() {
    let appends = "{when: not result.failed, set: {artifacts.notes: '{{ agent }}'}}";
    let clerk = "{policy: {when: artifacts.notes|length < 12, raises: Some are missing.}}";
    let scenario = design("", "", appenders(12, appends, clerk));
    let report = complete(
        &scenario,
        "",
        &["error run-error", "warning order-dependent"],
    );
    assert_near(
        &report["findings"][0]["probability"],
        1.0 - (1.0 - 0.05f64 * 0.05).powi(12),
    );
}

#[test]
fn a_window_or_a_budget_is_reached_by_a_run_or_ruled_out_by_a_bound() {
    // Three rounds of 20 turns, each with a result of 2,000 tokens and a reply of 800, make about 168,000 tokens.
    let counted = || line(10, "visit < 3");
    complete(&design("context: 172000", "turns: 200", counted()), "", &[]);
    complete(
        &design("context: 164000", "turns: 200", counted()),
        "",
        &["error context-overflow"],
    );
    complete(&design("", "turns: 200, cost: 200", counted()), "", &[]);
    complete(
        &design("", "turns: 200, cost: 40", counted()),
        "",
        &["warning limit-reachable"],
    );
    // Without counts, 200 such turns make about 560,000.
    let free = || line(10, "true");
    complete(
        &design("context: 570000", "turns: 200", free()),
        "",
        &["warning limit-reachable"],
    );
    let report = report(&design("context: 550000", "turns: 200", free()), "");
    assert_eq!(report["complete"], true);
    assert_eq!(
        findings(&report),
        ["error context-overflow", "warning limit-reachable"]
    );
}

#[test]
fn a_window_that_a_budget_may_or_may_not_hide_leaves_the_search_incomplete() {
    let scenario = design("context: 128000", "cost: 1", line(5, "true"));
    let report = finds(&scenario, "--max-states 2000", &["warning limit-reachable"]);
    assert_eq!(report["complete"], false);
}

#[test]
fn agents_that_resume_their_policies_do_not_multiply() {
    let scenario = |last_rule| design("", "turns: 50", selector(10, last_rule));
    let report = complete(
        &scenario("{say: Done.}"),
        "--as autogen --max-states 2000",
        &["error endless-loop"],
    );
    assert_eq!(report["findings"][0]["certain"], true);
    assert_eq!(report["sampled"]["outcomes"], json!({"limit": 1.0}));
    // Only an agent's second turn can have this fault.
    let late = super::report(
        &scenario("{chance: 0.1, raises: Late.}"),
        "--as autogen --max-states 2000",
    );
    assert_eq!(findings(&late)[..10], ["error run-error"; 10]);
    for finding in &late["findings"].as_array().unwrap()[..10] {
        let path = finding["witness"]["path"].as_array().unwrap();
        let turns = path.iter().filter(|name| **name == finding["agents"][0]);
        assert_eq!(turns.count(), 2, "{path:?}");
    }
}

#[test]
fn sampled_figures_are_those_of_a_study_and_say_that_they_are_sampled() {
    let scenario = design("context: 20000", "turns: 60", line(2, "true"));
    let sampled = &report(&scenario, "--max-states 1000")["sampled"];
    let study = crate::harness::agentprim("simulate s.yaml --runs 1000 --format json");
    let study = study.file("s.yaml", &scenario).run().json();
    assert_eq!(sampled["runs"], 1000);
    assert_eq!(
        sampled["totals"]["cost_usd"]["mean"],
        study["totals"]["cost_usd"]["mean"]
    );
    assert_near(
        &sampled["outcomes"]["error"],
        study["outcomes"]["error"].as_f64().unwrap() / 1000.0,
    );
    assert!(
        run(&scenario, "--max-states 1000")
            .stdout
            .contains("Sampled from 1,000 runs")
    );
}

#[test]
fn unknown_odds_are_not_sampled() {
    let scenario = "agents: {a: {policy: [{chance: unknown, call: t}]}}\ntools: {t: }";
    assert!(report(scenario, "")["sampled"].is_null());
}

#[test]
fn a_mean_that_depends_on_the_order_of_work_says_so() {
    let report = report(
        &design("", "", appenders(3, "{say: Done.}", "{}")),
        "--as langgraph",
    );
    assert!(report["totals"]["model_calls"]["mean"].is_null());
    assert!(
        report["caveats"][0]
            .as_str()
            .unwrap()
            .contains("finishes first")
    );
}

#[test]
fn a_fault_far_into_a_run_of_agents_that_resume_is_confirmed() {
    let members = (1..8).map(|number| format!("  a{number}: {{same_as: a0}}\n"));
    let team = format!(
        "orchestrator: round-robin\nexpect: outcome == 'completed'\nagents:\n  a0: {{policy: [{WORK}]}}\n{}",
        String::from_iter(members)
    );
    let report = complete(
        &design("", "turns: 15", team),
        "--as autogen --max-states 1000",
        &["error expectation", "warning limit-reachable"],
    );
    assert_eq!(report["findings"][0]["certain"], true);
}

#[test]
fn a_built_in_window_that_runs_reach_is_not_assumed_away() {
    let endless = "orchestrator: round-robin\nagents: {a: {model: gpt-4o, policy: {tokens: 800}}, b: {same_as: a}}";
    let outcomes = &report(endless, "--as autogen")["outcomes"];
    assert_eq!(outcomes, &json!({"error": 1.0}));
    let caught = "models: {default: {name: gpt-4o}}
tools: {search: {tokens: {between: [8000, 16000]}}}
agents:
  main: {policy: [{call: helper}, {when: result.failed, raises: The helper failed.}]}
  helper: {policy: {call: search, chance: 0.8, repeat: true}}";
    assert!(findings(&report(caught, "")).contains(&"error run-error".to_owned()));
}

#[test]
fn the_position_of_a_worker_that_cannot_run_again_is_dropped() {
    // AutoGen ends each worker's only turn at its search, so the rule that appends never applies.
    let workers = appenders(20, "{set: {artifacts.notes: '{{ agent }}'}}", "{}");
    let report = complete(&design("", "", workers), "--as autogen", &[]);
    assert!(report["states"].as_u64().unwrap() < 20 * 20);
    assert_near(&report["totals"]["model_calls"]["mean"], 20.0 + 1.0);
}

#[test]
fn a_position_stays_alive_while_an_edge_can_lead_back() {
    let scenario = "tools: {search: {fails: 0.25}}
until: last.text == 'STOP'
start: s
graph: [{from: s, to: a}, {from: a, to: b}, {from: b, cases: [{when: visit == 1, to: s}, {to: c}]}]
agents:
  a: {policy: [{call: search}, {when: result.failed, raises: It failed.}, {say: Done.}]}
  b: {}
  c: {}
  s: {}";
    let report = complete(scenario, "--as autogen", &["error run-error"]);
    assert_near(&report["findings"][0]["probability"], 0.25);
    let help = report["findings"][0]["help"].as_str().unwrap();
    assert!(help.starts_with("handle the error"), "{help}");
}

#[test]
fn a_built_in_window_leaves_a_long_line_complete_under_a_large_limit() {
    let scenario = design("name: gpt-4o", "turns: 400", line(20, "true"));
    let report = report(&scenario, "--as langgraph");
    assert_eq!(report["complete"], true, "{}", report["caveats"]);
    assert!(findings(&report).contains(&"error context-overflow".to_owned()));
}
