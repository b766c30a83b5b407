//! `check`: the faults that it finds, those that it must not, and its figures against closed forms.

mod baselines;
mod causes;
mod comments;
mod fixtures;
mod formats;
mod labels;
mod liveness;
mod manual;
mod orders;
mod paths;
mod properties;
mod scale;
mod settings;
mod state_graph;

use crate::harness::{Outcome, agentprim, repository};
use serde_json::{Value as Json, json};
use std::fs;

/// LangGraph raises InvalidUpdateError here: two parallel nodes write `notes`, which has no reducer.
const CONFLICT: &str = r#"from typing import TypedDict
from langgraph.graph import START, StateGraph

class State(TypedDict):
    notes: list

def web(state):
    return {"notes": ["web"]}

def papers(state):
    return {"notes": ["papers"]}

builder = StateGraph(State)
builder.add_node(web)
builder.add_node(papers)
builder.add_edge(START, "web")
builder.add_edge(START, "papers")
graph = builder.compile()
"#;

fn run(scenario: &str, flags: &str) -> Outcome {
    agentprim(&format!("check s.yaml {flags}"))
        .file("s.yaml", scenario)
        .run()
}

fn report(scenario: &str, flags: &str) -> Json {
    run(scenario, &format!("{flags} --format json")).json()
}

/// Each as `level kind`.
fn findings(report: &Json) -> Vec<String> {
    let word = |value: &Json| value.as_str().unwrap().to_owned();
    report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| word(&finding["level"]) + " " + &word(&finding["kind"]))
        .collect()
}

#[track_caller]
fn finds(scenario: &str, flags: &str, expected: &[&str]) -> Json {
    let report = report(scenario, flags);
    assert_eq!(findings(&report), expected, "{report:#}");
    report
}

#[track_caller]
fn assert_near(figure: &Json, expected: f64) {
    assert!(
        figure
            .as_f64()
            .is_some_and(|figure| (figure / expected - 1.0).abs() < 1e-6),
        "{figure} is not {expected}"
    );
}

fn shipped(name: &str) -> String {
    fs::read_to_string(repository(&format!("scenarios/{name}.yaml"))).unwrap()
}

fn fan_out(policy: &str, rest: &str) -> String {
    let names: Vec<_> = (1..=12).map(|number| format!("w{number}")).collect();
    let agents: String = names
        .iter()
        .map(|name| format!("  {name}: {{policy: {policy}}}\n"))
        .collect();
    let all = names.join(", ");
    format!(
        "start: [{all}]\nagents:\n{agents}  clerk:\ngraph: [{{from: [{all}], to: clerk}}]\n{rest}"
    )
}

#[test]
fn the_pipeline_has_no_fault_even_with_agents_switched_off() {
    for flags in [
        "",
        "--orchestrator selector",
        "--orchestrator handoff --set confident=true",
    ] {
        assert_eq!(finds(&shipped("pipeline"), flags, &[])["complete"], true);
    }
}

#[test]
fn the_review_loop_has_its_closed_forms() {
    let native = finds(&shipped("review-loop"), "", &["warning limit-reachable"]);
    assert_near(&native["totals"]["model_calls"]["mean"], 1.0 + 2.0 / 0.7);
    assert_near(
        &native["totals"]["output_tokens"]["mean"],
        600.0 + 1000.0 / 0.7 + 150.0 * 0.3 / 0.7 + 20.0,
    );
    assert_eq!(native["totals"]["duration_ms"]["unbounded"], true);
    assert_near(
        &report(&shipped("review-loop"), "--as agents-sdk")["outcomes"]["limit"],
        0.3f64.powi(4),
    );
    let langgraph = report(&shipped("review-loop"), "--as langgraph");
    assert_eq!(
        (
            &langgraph["complete"],
            &langgraph["totals"]["model_calls"]["max"]
        ),
        (&json!(true), &json!(10_007))
    );
}

#[test]
fn a_finding_reads_like_a_compilers() {
    let text = agentprim("check scenarios/review-loop.yaml --as agents-sdk")
        .run()
        .success()
        .stdout;
    for part in [
        "warning[limit-reachable]: the loop writer → reviewer → writer",
        "--> scenarios/review-loop.yaml:",
        "happens in 0.81% of runs",
        "spent by then: 10 calls",
        "`max_turns`",
    ] {
        assert!(text.contains(part), "{part}\n{text}");
    }
}

#[test]
fn a_saved_witness_replays() {
    let checked = run(&shipped("review-loop"), "--as agents-sdk --save runs").success();
    let replayed = checked
        .then("simulate --replay runs/1-limit-reachable.json --format json")
        .run()
        .exits(1)
        .json();
    assert_eq!(
        (
            &replayed["outcome"]["kind"],
            &replayed["totals"]["model_calls"]
        ),
        (&json!("limit"), &json!(10))
    );
}

#[test]
fn deny_and_allow_change_the_status() {
    run(&shipped("review-loop"), "--deny limit-reachable").exits(1);
    run(&shipped("queue-deadlock"), "").exits(1);
    assert!(
        !run(&shipped("queue-deadlock"), "--allow deadlock")
            .success()
            .stdout
            .contains("No faults")
    );
    assert!(
        run(&shipped("pipeline"), "--allow deadlok")
            .exits(2)
            .stderr
            .contains("`deadlock`")
    );
    run(&shipped("pipeline"), "--allow deadlock --deny deadlock").exits(2);
}

#[test]
fn sarif_has_the_rule_and_the_place() {
    let sarif = agentprim("check --format sarif")
        .arg("my team.yaml")
        .file(
            "my team.yaml",
            "agents:\n  a:\n  b:\ngraph: [{from: a, to: end}]",
        )
        .run()
        .exits(1)
        .json();
    let (run, result) = (&sarif["runs"][0], &sarif["runs"][0]["results"][0]);
    assert_eq!(
        run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize]["id"],
        "never-runs"
    );
    let place = json!({"artifactLocation": {"uri": "my%20team.yaml"}, "region": {"startLine": 3, "startColumn": 3, "endLine": 3, "endColumn": 4}});
    assert_eq!(result["locations"][0]["physicalLocation"], place);
}

#[test]
fn a_search_that_stops_never_says_no_faults() {
    let text = run(&shipped("pipeline"), "--max-states 2").success().stdout;
    assert!(
        text.contains("not complete") && !text.contains("No faults"),
        "{text}"
    );
    assert_eq!(
        report(&shipped("pipeline"), "--max-states 2")["totals"]["model_calls"]["max"],
        Json::Null
    );
}

#[test]
fn twelve_independent_agents_take_few_states() {
    let policy = "[{chance: 0.5, call: search}, {chance: 0.2, say: Long., tokens: 90}, {say: Short., tokens: 10}]";
    for flags in ["", "--as langgraph"] {
        let report = finds(&fan_out(policy, "tools: {search: }"), flags, &[]);
        let output = &report["totals"]["output_tokens"];
        let call_tokens =
            (output["max"].as_f64().unwrap() - output["min"].as_f64().unwrap()) / 12.0 - 80.0;
        assert_near(
            &output["mean"],
            output["min"].as_f64().unwrap() + 12.0 * (0.5 * call_tokens + 0.2 * 80.0),
        );
        assert!(
            report["complete"] == true && report["states"].as_u64().unwrap() < 500,
            "{report:#}"
        );
        assert_eq!(
            report["totals"]["model_calls"],
            json!({"min": 13, "mean": 19, "max": 25, "unbounded": false})
        );
    }
}

#[test]
fn a_fault_in_a_wide_fan_out_is_found_once() {
    let policy = "[{chance: 0.5, call: fetch}, {call: pay}]";
    let report = finds(
        &fan_out(
            policy,
            "tools: {fetch: {untrusted: true}, pay: {effect: true}}",
        ),
        "",
        &["error poisoning"],
    );
    assert_near(&report["findings"][0]["probability"], 1.0 - 0.5f64.powi(12));
}

#[test]
fn a_broken_expectation_gives_its_values_and_the_fix_for_its_cause() {
    let first = |scenario: &str, flags| report(scenario, flags)["findings"][0].clone();
    let cut_short = first(&shipped("starter"), "--as agents-sdk --set revisions=5");
    assert_eq!(
        cut_short["message"],
        "`outcome == 'completed'` can be false: outcome is \"limit\""
    );
    assert!(cut_short["help"].as_str().unwrap().contains("`max_turns`"));
    let pair = "orchestrator: handoff\nagents: {a: , b: }\nexpect: ";
    for (line, value, is_about_handoffs) in [
        ("turns.b == 1", "turns.b is 0", true),
        ("model_calls > 1", "model_calls is 1", false),
    ] {
        let finding = first(
            &format!("{pair}{line}"),
            "--as agents-sdk --allow never-runs",
        );
        assert_eq!(finding["message"], format!("`{line}` is false: {value}"));
        assert_eq!(
            finding["help"].as_str().unwrap().contains("as_tool"),
            is_about_handoffs
        );
    }
}

#[test]
fn the_page_for_an_error_a_loop_and_a_clean_design() {
    for (name, path) in [
        (
            "join-after-either-or",
            "starved-join/join-after-either-or.faulty",
        ),
        (
            "text-reply-speaks-again",
            "endless-loop/text-reply-speaks-again.faulty",
        ),
        (
            "two-counters-one-total.fixed",
            "lost-update/two-counters-one-total.fixed",
        ),
    ] {
        insta::assert_snapshot!(
            name,
            agentprim(&format!("check tests/findings/{path}.yaml")).run()
        );
    }
}

#[test]
fn a_loop_is_endless_only_with_no_way_out_and_no_planned_stop() {
    let pair = "orchestrator: round-robin\nagents: {a: , b: }\n";
    finds(pair, "", &["error endless-loop"]);
    finds(
        &format!("{pair}framework: {{name: autogen, settings: {{max_turns: 6}}}}"),
        "",
        &["warning limit-reachable"],
    );
    finds(&format!("{pair}until: turns.b >= 20"), "", &[]);
    let sometimes = "orchestrator: handoff\nagents: {a: {policy: {chance: 0.1, handoff: b}}, b: {policy: {handoff: c}}, c: {policy: {handoff: b}}}";
    assert_near(
        &finds(sometimes, "", &["error endless-loop"])["findings"][0]["probability"],
        0.1,
    );
}

#[test]
fn a_text_that_counts_or_grows_does_not_hide_a_loop() {
    let writer =
        "writer: {policy: {say: 'Draft {{ visit }} after {{ last.text }}', handoff: judge}}";
    let judge =
        "judge: {policy: [{when: \"'FINAL' not in last.text\", say: Again., handoff: writer}]}";
    finds(
        &format!("orchestrator: handoff\nagents: {{{writer}, {judge}}}"),
        "",
        &["error endless-loop"],
    );
}

#[test]
fn nested_limits_do_not_multiply() {
    let agents = "agents: {a: {policy: [{chance: 0.5, call: t, repeat: true}, {handoff: b}]}, b: {policy: {chance: 0.5, handoff: a}}}";
    let report = finds(
        &format!("orchestrator: handoff\ntools: {{t: }}\n{agents}"),
        "--as langgraph",
        &["warning limit-reachable"; 2],
    );
    assert!(report["complete"] == true && report["states"].as_u64().unwrap() < 100);
    assert_eq!(
        report["totals"]["model_calls"],
        json!({"min": 2, "mean": 6, "max": null, "unbounded": false})
    );
}

#[test]
fn a_lifted_limit_leaves_a_loop_with_exact_odds() {
    let agents = "agents: {a: {policy: [{chance: 0.05, invent: x}, {handoff: b}]}, b: {policy: {chance: 0.9, handoff: a}}}";
    let report = report(
        &format!(
            "orchestrator: handoff\nframework: {{name: agents-sdk, settings: {{max_turns: null}}}}\n{agents}"
        ),
        "",
    );
    assert_near(&report["outcomes"]["error"], 0.05 / (1.0 - 0.95 * 0.9));
    assert_eq!(report["totals"]["model_calls"]["unbounded"], true);
}

#[test]
fn calls_that_nest_without_a_limit_stop_the_search_early() {
    let report = finds(
        &shipped("review-loop"),
        "--as qwenpaw",
        &["warning limit-reachable"],
    );
    assert!(report["complete"] == false && report["states"].as_u64().unwrap() < 5_000);
}

#[test]
fn a_repeated_effect_is_an_error_after_a_timeout_or_a_restart() {
    let retry = |tool: &str| {
        format!(
            "tools: {{pay: {{effect: true, {tool}}}}}\nagents: {{a: {{policy: [{{call: pay}}, {{when: result.failed, call: pay}}]}}}}"
        )
    };
    finds(&retry("fails: 0.1"), "", &["warning repeated-effect"]);
    finds(
        &retry("latency: {between: [1s, 3s]}, timeout: 2s"),
        "",
        &["error repeated-effect"],
    );
}

#[test]
fn budgets_and_totals_are_found_at_extreme_amounts() {
    let agents = "agents: {a: {policy: {tokens: {between: [10, 1000]}}}, b: , c: }\n";
    let report = finds(
        &format!("{agents}limits: {{tokens: 1500}}"),
        "",
        &["warning limit-reachable"],
    );
    assert_eq!(
        (&report["complete"], &report["outcomes"]),
        (&json!(true), &json!({"completed": null, "limit": null}))
    );
    assert_eq!(
        finds(&format!("{agents}limits: {{tokens: 9000}}"), "", &[])["complete"],
        true
    );
    finds(
        &format!("{agents}models: {{default: {{context: 900}}}}"),
        "",
        &["error context-overflow"],
    );
    assert_eq!(
        finds(
            &format!("{agents}expect: tokens < 2000"),
            "",
            &["error expectation"]
        )["findings"][0]["certain"],
        false
    );
    finds(
        &format!("{agents}limits: {{time: 2s}}"),
        "",
        &["error limit-reachable"],
    );
}

#[test]
fn consequences_are_not_findings() {
    finds(
        &(shipped("queue-deadlock") + "expect: turns.writer == 1\n"),
        "",
        &["error deadlock"],
    );
    let joins = "agents: {s: , a: , b: , c: , d: }\ngraph: [{from: s, one_of: [a, b]}, {from: [a, b], to: c}, {from: [s, c], to: d}]";
    finds(joins, "", &["error starved-join"]);
}

#[test]
fn an_unseen_input_and_a_raised_error_are_found() {
    finds(
        "agents: {a: , b: , c: {view: last, reads: a}}",
        "",
        &["error unseen-input"],
    );
    finds("agents: {a: , b: , c: {reads: a}}", "", &[]);
    let report = finds(
        "agents: {a: {policy: {chance: 0.2, invent: nothing}}}",
        "--as agents-sdk",
        &["error run-error"],
    );
    assert_near(&report["outcomes"]["error"], 0.2);
}
