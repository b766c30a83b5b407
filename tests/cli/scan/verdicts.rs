//! `check` on code claims no more than it has read.

use serde_json::{Value, json};

use super::{fixture, found, place, text, within};

fn check(name: &str, status: i32) -> Value {
    within("check . --format json", &fixture(name))
        .run()
        .exits(status)
        .json()
}

fn not_followed(report: &Value) -> Vec<String> {
    let all = report["not_followed"].as_array().unwrap();
    all.iter()
        .map(|item| format!("{} {}", place(item), text(&item["why"])))
        .collect()
}

#[test]
fn an_unknown_off_a_findings_path_does_not_weaken_it() {
    let report = check("langgraph/conflict_before_untraced_node", 1);
    assert_eq!(report["findings"][0]["kind"], "write-conflict");
    assert_eq!(report["complete"], false);
    assert!(
        not_followed(&report)
            .iter()
            .any(|line| line.starts_with("graph.py:14 "))
    );
}

#[test]
fn no_figure_rests_on_a_stand_in() {
    let report = check("langchain/deep_agent", 0);
    for (name, range) in report["totals"].as_object().unwrap() {
        assert_eq!(
            range,
            &json!({"min": null, "mean": null, "max": null, "unbounded": false}),
            "{name}"
        );
    }
    assert_eq!(report["outcomes"], json!({"completed": null}));
    assert_eq!(report["complete"], false);
    let endless = within("check tests --format json", &fixture("autogen/faulty_test"));
    let witness = &endless.run().exits(1).json()["findings"][0]["witness"];
    assert_eq!(witness["loop"], json!(["a", "b"]));
    assert_eq!(witness.get("input_tokens"), Some(&Value::Null));
}

#[test]
fn a_clean_report_says_what_was_not_followed() {
    let files = fixture("adk/kitchen");
    let brief = within("check .", &files).run().success();
    assert!(!brief.stdout.contains("Notes"));
    insta::assert_snapshot!(brief.then("check . --verbose").run().success());
}

#[test]
fn a_loop_that_a_model_chooses_is_a_note_unless_it_is_denied() {
    let report = check("adk/kitchen", 0);
    assert_eq!(report["findings"], json!([]));
    assert_eq!(report["notes"][0]["file"], "agent.py");
    within("check . --deny limit-reachable", &fixture("adk/kitchen"))
        .run()
        .exits(1);
}

#[test]
fn a_framework_without_a_reader_is_named() {
    let files = fixture("unsupported/beside_a_known_one");
    let scanned = within("scan --format json", &files).run().success();
    let named = |item: &Value| format!("{} {}", text(&item["name"]), place(item));
    found(&scanned).has(
        "unsupported",
        "smolagents cook.py:1, Mastra chat.ts:1",
        named,
    );
    let message = "this uses smolagents, which agentprim does not read";
    for command in ["scan", "scan cook.py", "check . --verbose"] {
        assert!(
            scanned
                .then(command)
                .run()
                .success()
                .stdout
                .contains(message),
            "{command}"
        );
    }
    let closing_line = scanned.then("check").run().success().stdout;
    assert!(
        closing_line.contains("Code on Mastra and smolagents is not read."),
        "{closing_line}"
    );
    let alone = scanned.then("check cook.py").run().exits(2);
    assert!(alone.stderr.contains("`cook.py` uses smolagents"));
}

#[test]
fn tests_are_checked_only_if_the_path_names_them() {
    let first = within("check .", &fixture("autogen/faulty_test"))
        .run()
        .success();
    first.then("check tests").run().exits(1);
    first.then("check tests/test_chat.py").run().exits(1);
    found(&first.then("scan --format json").run()).agents("helper, a, b");
}

#[test]
fn a_saved_witness_replays_without_the_code() {
    let saved = within("check . --save runs", &fixture("langgraph/parcels"))
        .run()
        .exits(1);
    std::fs::remove_dir_all(saved.path("app")).unwrap();
    let run = saved
        .then("simulate --replay runs/team-1/1-starved-join.json --format json")
        .run()
        .json();
    assert_eq!(run["turns"][0]["agent"], "__start__");
    assert_eq!(run["turns"][1]["agent"], "sorter");
}

#[test]
fn a_group_chat_has_one_speaker_at_a_time() {
    let name = "ag2/selector_with_allowed_transitions";
    assert_eq!(check(name, 0)["findings"], json!([]));
    let scenario = within("scan --scenario -", &fixture(name)).run().stdout;
    assert_eq!(scenario.matches("from: cook").count(), 1, "{scenario}");
}

#[test]
fn a_model_that_is_named_like_a_template_is_left_out() {
    let files = fixture("agents-sdk/model_named_like_a_template");
    let outcome = within("scan --team broken --scenario out.yaml", &files)
        .run()
        .success();
    assert!(!outcome.read("out.yaml").contains("{{ model"));
    outcome.then("simulate out.yaml").run().success();
}

#[test]
fn a_fault_in_a_node_that_no_run_gets_to_is_only_a_warning() {
    let level = |first: u32| {
        let files = format!(
            r#"
=== app.py
from typing import TypedDict
from langgraph.graph import END, START, StateGraph

class State(TypedDict):
    tries: int

builder = StateGraph(State)
builder.add_node("first", lambda state: {{"tries": {first}}})
builder.add_node("second", lambda state: "done")
builder.add_edge(START, "first")
builder.add_conditional_edges("first", lambda state: "second" if state["tries"] > 2 else END, ["second", END])
builder.compile().invoke({{"tries": 0}})
"#
        );
        let report = within("check . --allow never-runs --format json", &files)
            .run()
            .json();
        text(&report["findings"][0]["level"])
    };
    assert_eq!([level(3), level(1)], ["error", "warning"]);
}
