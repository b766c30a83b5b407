use crate::harness::{Invocation, Outcome, agentprim, repository};
use insta::assert_snapshot;
use serde_json::{Value, json};

fn shipped(name: &str) -> String {
    std::fs::read_to_string(repository(&format!("scenarios/{name}.yaml"))).unwrap()
}

/// A folder that holds `s.yaml`, and the run saved as `a.json`.
fn saved(scenario: &str, flags: &str) -> Outcome {
    let command = agentprim(&format!("simulate s.yaml --save a.json {flags}"));
    command.file("s.yaml", scenario).run()
}

fn with(scenario: &str, flags: &str) -> Invocation {
    agentprim(&format!("compare s.yaml {flags}")).file("s.yaml", scenario)
}

fn each(list: &Value, pointer: &str) -> Value {
    let items = list.as_array().unwrap().iter();
    items.map(|item| item.pointer(pointer).cloned()).collect()
}

fn differing_primitives(comparison: &Value) -> Vec<&str> {
    let primitives = comparison["diff"]["primitives"].as_array().unwrap().iter();
    let differing = primitives.filter(|primitive| primitive["changes"] != json!([]));
    differing
        .map(|primitive| primitive["primitive"].as_str().unwrap())
        .collect()
}

#[test]
fn two_saved_runs_show_the_primitive_the_divergence_and_the_totals() {
    let a = saved(&shipped("pipeline"), "--set confident=true").success();
    a.then("simulate s.yaml --set confident=true --orchestrator handoff --save b.json")
        .run();
    assert_snapshot!(a.then("compare a.json b.json").run());
    let comparison = a.then("compare a.json b.json --format json").run().json();
    assert_eq!(comparison["format"], "agentprim.compare/1");
    assert_eq!(differing_primitives(&comparison), ["orchestrator"]);
    let diff = &comparison["diff"];
    assert_eq!(diff["divergences"][0]["aspect"], "speaker");
    assert_eq!(diff["divergences"][0]["turn"], 2);
    assert_eq!(
        each(&diff["speakers"], "/b"),
        json!(["researcher", null, null])
    );
    assert_eq!(diff["totals"]["model_calls"]["change"], -2.0);
}

#[test]
fn exit_code_is_as_in_git() {
    let a = saved(&shipped("pipeline"), "");
    let same = a.then("compare a.json s.yaml --exit-code").run().success();
    assert!(same.stdout.contains("The runs are the same."), "{same}");
    a.then("compare a.json s.yaml --set confident=true")
        .run()
        .success();
    a.then("compare a.json s.yaml --set confident=true --exit-code")
        .run()
        .exits(1);
}

#[test]
fn each_edit_is_put_down_to_its_primitive() {
    let base = "agents:\n  a: {prompt: Go., policy: {say: Hi., set: {context.n: 1}}}\n  b: {}\n";
    let cases = [
        ("Go.", "Stop.", "agent", "prompt"),
        ("Hi.", "Ho.", "agent", "message"),
        ("n: 1", "n: 2", "agent", "state"),
        ("b: {}", "b: {view: task}", "state", "view"),
        ("b: {}", "b: {approval: ask}", "handoff", "speaker"),
        ("agents:", "start: b\nagents:", "orchestrator", "speaker"),
        ("b: {}", "b: {prompt_tokens: 900}", "agent", "size"),
    ];
    for (old, new, primitive, aspect) in cases {
        let command = with(base, "t.yaml --format json").file("t.yaml", base.replace(old, new));
        let comparison = command.run().success().json();
        assert_eq!(differing_primitives(&comparison), [primitive], "{new}");
        assert_eq!(
            comparison["diff"]["divergences"][0]["aspect"], aspect,
            "{new}"
        );
    }
}

#[test]
fn a_run_that_describes_no_design_has_unknown_primitives() {
    let a = saved(&shipped("pipeline"), "");
    let mut bare: Value = serde_json::from_str(&a.read("a.json")).unwrap();
    bare["primitives"].take();
    let command = a.then("compare a.json - --format json --exit-code");
    let comparison = command.stdin(bare.to_string()).run().success().json();
    assert_eq!(comparison["diff"]["primitives"], Value::Null);
}

#[test]
fn a_list_gives_a_column_each() {
    let command =
        "compare scenarios/multi-domain.yaml --orchestrator subagents,handoff,skills,router";
    assert_snapshot!(agentprim(command).run());
    let comparison = agentprim(command).args(["--format", "json"]).run().json();
    assert_eq!(
        each(&comparison["designs"], "/totals/model_calls"),
        json!([5, 4, 2, 5])
    );
    assert_eq!(comparison["designs"][2]["best"][0], "model_calls");
}

#[test]
fn long_lists_fit_in_80_columns_and_show_what_is_unsupported() {
    let table = with(&shipped("pipeline"), "--as all --orchestrator all")
        .run()
        .success();
    assert!(table.stdout.lines().all(|line| line.chars().count() <= 80));
    let row = table
        .stdout
        .lines()
        .find(|line| line.contains("skills swarm"));
    assert!(row.unwrap().ends_with("unsupported"), "{table}");
    assert_snapshot!(with(&shipped("pipeline"), "--orchestrator all").run());
}

#[test]
fn a_run_that_leaves_work_undone_is_never_the_best() {
    let flags = "--orchestrator queue,subagents,handoff --format json";
    let runs = &with(&shipped("multi-domain"), flags).run().json()["designs"];
    assert_eq!(each(runs, "/totals/model_calls"), json!([1, 5, 4]));
    assert_eq!(runs[0]["unserved"], json!(["javascript", "rust"]));
    assert_eq!(each(runs, "/best/0")[0], Value::Null);
    assert_eq!(runs[2]["best"][0], "model_calls");
}

const FAILING_TOOL: &str = "
orchestrator: handoff
tools: {lookup: {fails: 1}}
agents:
  clerk: {policy: [{call: lookup}, {say: Sorry.}]}
";

#[test]
fn only_the_rule_that_causes_a_divergence_is_named() {
    let flags = "--as swarm,agents-sdk";
    assert_snapshot!(with(FAILING_TOOL, flags).run());
    let comparison = with(FAILING_TOOL, flags)
        .args(["--format", "json"])
        .run()
        .json();
    let divergences = comparison["diff"]["divergences"].as_array().unwrap();
    let ending = divergences
        .iter()
        .find(|found| found["aspect"] == "outcome");
    let rules = each(&ending.unwrap()["causes"], "/rule");
    assert_eq!(rules[0], "tool_error");
    assert!(
        rules
            .as_array()
            .unwrap()
            .iter()
            .all(|rule| rule == "tool_error")
    );
}

#[test]
fn in_a_list_each_run_that_fails_has_its_rule_named() {
    let flags = "--as swarm,agents-sdk,langgraph --format json";
    let comparison = with(FAILING_TOOL, flags).run().json();
    assert_eq!(comparison["baseline"], "b");
    for failed in [0, 2] {
        let rules = each(&comparison["designs"][failed]["causes"], "/rule");
        assert_eq!(rules, json!(["tool_error"]));
    }
}

#[test]
fn no_rule_is_blamed_for_an_edit() {
    let edited = FAILING_TOOL.replace("call: lookup", "say: No.") + "framework: agents-sdk";
    let command = with(
        &format!("{FAILING_TOOL}framework: swarm"),
        "t.yaml --format json",
    );
    let comparison = command.file("t.yaml", edited).run().json();
    let first = &comparison["diff"]["divergences"][0];
    assert_eq!((&first["index"], &first["causes"]), (&json!(1), &json!([])));
}

#[test]
fn a_gate_fails_passes_or_refuses_to_guess() {
    let gate = |expression: &str| {
        let flags = "--orchestrator static,selector --fail-if";
        with(&shipped("pipeline"), flags).arg(expression).run()
    };
    gate("b.calls > 2 * a.model_calls").exits(1);
    gate("b.seconds == 7 and b.duration_ms == 7000 and a.outcome == 'completed'").exits(1);
    gate("b.tokens < a.input_tokens + a.output_tokens").exits(0);
    let undecidable = [
        "b.cost > 1.1 * a.cost",
        "false and b.token > 1",
        "c.calls > 1",
        "b['cals'] > 1",
        "b.outcome == 'eror'",
        "b.calls",
        "b.calls >",
    ];
    let errors = undecidable.map(|expression| gate(expression).exits(2).stderr);
    assert_snapshot!(errors.concat());
}

#[test]
fn bad_usage_says_what_to_do() {
    let a = saved(&shipped("pipeline"), "");
    let commands = [
        "compare s.yaml",
        "compare a.json a.json --as autogen",
        "compare s.yaml --orchestrator static,handof",
        "compare s.yaml --as langraph,crewai",
        "compare a.json s.yaml --as swarm --orchestrator skills",
        "compare - -",
    ];
    assert_snapshot!(
        commands
            .map(|command| a.then(command).run().exits(2).stderr)
            .concat()
    );
}

#[test]
fn save_writes_the_json_and_markdown_keeps_markup_as_text() {
    let scenario = "agents: {'<b>|': {policy: {say: '*x*', done: true}}, b: }";
    let flags = "--orchestrator static,handoff";
    let markdown = with(scenario, flags)
        .args(["--save", "c.json", "--format", "markdown"])
        .run();
    assert!(!markdown.stdout.contains("<b>|"), "{markdown}");
    let json = with(scenario, flags).args(["--format", "json"]).run();
    assert_eq!(markdown.read("c.json"), json.stdout);
}

#[test]
fn a_long_comparison_shows_its_start_and_end() {
    let scenario =
        |agents| format!("orchestrator: round-robin\nlimits: {{turns: 3000}}\nagents: {agents}");
    let compare = |flags| {
        let command = with(&scenario("{x: , y: }"), flags);
        let output = command
            .file("t.yaml", scenario("{x: , y: , z: }"))
            .run()
            .success();
        output.stdout.lines().count()
    };
    assert!(compare("t.yaml") < 200);
    assert!(compare("t.yaml --full") > 3000);
}

#[test]
fn a_replay_says_that_it_is_the_same_or_where_it_diverges() {
    let a = saved(&shipped("review-loop"), "--seed 3").success();
    let again = a.then("simulate --replay a.json").run().success();
    assert_eq!(again.stdout, a.stdout);
    assert_eq!(again.stderr, "note: the saved run is reproduced\n");
    let edited = shipped("review-loop").replace("A draft.", "A poem.");
    let changed = a
        .then("simulate --replay a.json t.yaml")
        .file("t.yaml", edited)
        .run()
        .exits(1);
    assert!(
        changed.stderr.contains("diverges at turn 2: message #2"),
        "{changed}"
    );
    assert!(changed.stdout.contains("writer: A draft."), "{changed}");
}

#[test]
fn a_run_that_stops_early_is_never_the_best() {
    let flags = "--orchestrator static,handoff,selector --set confident=true --format json";
    let runs = &with(&shipped("pipeline"), flags).run().json()["designs"];
    assert_eq!(each(runs, "/totals/model_calls"), json!([3, 1, 7]));
    assert_eq!(
        each(runs, "/skipped"),
        json!([[], ["writer", "reviewer"], []])
    );
    assert_eq!(each(runs, "/best"), json!([[], [], []]));
}

#[test]
fn what_counts_as_skipped() {
    let order = |names: &str| format!("agents: {{{names}}}");
    let twice = "orchestrator: round-robin\nuntil: turns.x == 2\nagents: {x, y}".to_owned();
    let needing = "orchestrator: router\ninput: {text: Hi., needs: y}\nagents: {x, y}".to_owned();
    let cases = [
        (order("x, z"), order("x, y, z"), json!(["y"])),
        (order("x, y"), twice, json!(["x"])),
        (order("solo"), order("x, y"), json!([])),
        (needing, order("x, y"), json!([])),
    ];
    for (a, b, skipped) in cases {
        let comparison = with(&a, "t.yaml --format json").file("t.yaml", b).run();
        assert_eq!(comparison.json()["designs"][0]["skipped"], skipped, "{a}");
    }
}

#[test]
fn with_no_arguments_an_example_shows_what_a_handoff_changes_and_no_gate_passes_on_it() {
    let shown = agentprim("compare").in_temp_folder().run().success();
    insta::assert_snapshot!(shown);
    for command in shown
        .stdout
        .lines()
        .filter_map(|line| line.strip_prefix("    agentprim "))
    {
        shown.then(command).run().success();
    }
    for flags in [
        "--exit-code",
        "--fail-if=false",
        "--runs 10",
        "--as langgraph,crewai",
    ] {
        agentprim(&format!("compare {flags}")).run().exits(2);
    }
}
