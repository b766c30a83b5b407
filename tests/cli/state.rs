//! Views, artifacts and context, tokens and cost.

use crate::harness::agentprim;
use crate::runs::{each, run, simulate};
use serde_json::json;

fn viewed(view: &str) -> String {
    let scenario = format!(
        "
input: go
tools: {{t: {{returns: R}}}}
agents:
  a: {{policy: [{{call: t}}, {{say: A}}]}}
  b: {{policy: [{{say: B}}]}}
  c: {{view: {view}, policy: [{{call: t}}]}}"
    );
    run(&scenario, "").seen(4)
}

#[test]
fn a_view_projects_the_pool_and_keeps_the_current_turn() {
    for (view, seen) in [
        ("full", "go - R A B - R"),
        ("Last", "B - R"),
        ("task", "go - R"),
        ("{from: [a]}", "- R A - R"),
        ("{from: [user, b]}", "go B - R"),
        ("{tools: false}", "go A B - R"),
        ("{tools: false, last: 2}", "A B - R"),
        ("{last: 0}", "- R"),
    ] {
        assert_eq!(viewed(view), seen, "{view}");
    }
}

#[test]
fn a_view_hides_the_keys_that_it_does_not_list() {
    let scenario = "
context: {open: {initial: 1}, secret: {initial: 2}}
agents: {a: {view: {keys: [context.open]}, policy: [{say: '{{ context.open }}/{{ context.secret }}'}]}}";
    assert_eq!(run(scenario, "")["pool"]["messages"][1]["text"], "1/");
}

#[test]
fn shows_what_one_agent_saw() {
    insta::assert_snapshot!(
        agentprim("simulate scenarios/repeat-request.yaml --orchestrator subagents --view coffee")
            .run()
    );
}

const TWO_WRITERS: &str = "
start: [slow, fast]
graph: []
context: {key: KEY}
agents:
  slow: {policy: [{latency: 2s, set: {context.key: SLOW}}]}
  fast: {policy: [{set: {context.key: FAST}}]}";

fn parallel_writes(key: &str, slow: &str, fast: &str) -> crate::runs::Run {
    run(
        &TWO_WRITERS
            .replace("KEY", key)
            .replace("SLOW", slow)
            .replace("FAST", fast),
        "",
    )
}

#[test]
fn parallel_writes_follow_the_merge_rule() {
    assert_eq!(
        parallel_writes("{merge: append}", "s", "[f, g]")["pool"]["context"]["key"],
        json!(["f", "g", "s"])
    );
    assert_eq!(
        parallel_writes("{initial: 10, merge: add}", "1", "2.5")["pool"]["context"]["key"],
        json!(13.5)
    );
    assert_eq!(
        parallel_writes("{merge: reject}", "s", "f").outcome(),
        "error fast and slow both wrote context.key in parallel"
    );
}

#[test]
fn a_parallel_turn_reads_the_state_as_it_began_so_an_update_is_lost() {
    let run = parallel_writes(
        "{initial: 0}",
        "'{{ context.key + 1 }}'",
        "'{{ context.key + 10 }}'",
    );
    assert_eq!(run["pool"]["context"]["key"], 1);
    assert_eq!(
        [
            each(&run["pool"]["writes"], "version"),
            each(&run["pool"]["writes"], "author")
        ],
        ["1 2", "fast slow"]
    );
    assert_eq!(each(&run["warnings"], "kind"), "lost-update");
}

#[test]
fn writes_in_sequence_lose_nothing() {
    let scenario = "context: {n: {initial: 0, merge: reject}}\nagents: {a: {policy: [{set: {context.n: '{{ context.n + 1 }}'}}]}, b: {same_as: a}}";
    let run = run(scenario, "");
    assert_eq!(
        (&run["pool"]["context"]["n"], &run["warnings"]),
        (&json!(2), &json!([]))
    );
}

#[test]
fn a_lone_expression_keeps_its_type_and_may_read_the_reply() {
    let scenario = "agents: {a: {policy: [{say: Hi, set: {artifacts.a: '{{ [reply, visit] }}', artifacts.b: 'n{{ visit }}', artifacts.c: {k: '{{ nth }}'}}}]}}";
    assert_eq!(
        run(scenario, "")["pool"]["artifacts"],
        json!({"a": ["Hi", 1], "b": "n1", "c": {"k": 1}})
    );
}

#[test]
fn only_an_unguarded_read_of_an_unset_key_is_a_warning() {
    let warnings = |prompt| {
        each(
            &run(
                &format!("context: {{a: , b: }}\nagents: {{x: {{prompt: \"{prompt}\"}}}}"),
                "",
            )["warnings"],
            "message",
        )
    };
    assert_eq!(
        warnings("{{ context.a | default('-') }}{% if context.b %}{{ context.b }}{% endif %}"),
        ""
    );
    assert_eq!(
        warnings("{{ context.a | default('-') }}{{ context.b }}"),
        "x reads context.b, which is unset"
    );
}

#[test]
fn a_run_that_is_cut_off_keeps_what_a_nested_team_has_written() {
    let scenario = "
limits: {turns: 3}
context: {n: {merge: add}}
agents: {team: {orchestrator: round-robin, agents: {a: {policy: [{set: {context.n: 1}}]}}}}";
    assert_eq!(run(scenario, "")["pool"]["context"]["n"], 3);
}

const SIZED: &str = "
input: Hello
tools: {search: {tokens: 50}}
agents:
  a: {prompt_tokens: 100, policy: [{call: search, tokens: 10}, {tokens: 200}]}
  b: {prompt_tokens: 1000, policy: [{tokens: 5}]}
";

#[test]
fn a_call_pays_for_its_prompt_its_tools_and_its_history() {
    let run = run(
        &format!("{SIZED}models: {{default: {{price: {{input: 2, output: 10}}}}}}"),
        "",
    );
    // "Hello" and "search" are one token each.
    assert_eq!(each(&run["calls"], "input_tokens"), "102 162 1261");
    assert_eq!(
        [
            run.total("input_tokens"),
            run.total("output_tokens"),
            run.total("largest_context")
        ],
        [1525.0, 215.0, 1261.0]
    );
    assert_eq!(run.total("cost_usd"), 0.0052);
    assert_eq!(each(&run["agents"], "input_tokens"), "264 1261");
}

#[test]
fn cost_is_unknown_without_a_price() {
    let run = run(SIZED, "");
    assert!(run["totals"]["cost_usd"].is_null());
    assert!(each(&run["assumptions"], "").contains("no `price`"));
}

#[test]
fn prices_and_windows_come_from_a_litellm_file() {
    let prices = r#"{"sample_spec": {"max_input_tokens": "prose"}, "big": {"input_cost_per_token": 2e-6, "output_cost_per_token": 1e-5},
        "small": {"input_cost_per_token": 0, "output_cost_per_token": 0, "max_input_tokens": 1260}}"#;
    let with = |scenario: String| {
        agentprim("simulate s.yaml --prices p.json --format json")
            .file("s.yaml", scenario)
            .file("p.json", prices)
            .run()
            .json()
    };
    assert_eq!(
        with(SIZED.replace("prompt_tokens", "model: big, prompt_tokens"))["totals"]["cost_usd"],
        0.0052
    );
    let overflow = with(format!("{SIZED}models: {{default: {{name: small}}}}"));
    assert_eq!(
        overflow["outcome"],
        json!({"kind": "error", "raised": true, "detail": "a call of b has 1,261 tokens, and its model's context holds 1,260"})
    );
}

#[test]
fn o200k_counts_exactly() {
    // From OpenAI's tiktoken cookbook.
    let run = run(
        "tokenizer: o200k\ninput: [antidisestablishmentarianism]\nagents: {a: {policy: [{say: お誕生日おめでとう}]}}",
        "",
    );
    assert_eq!(
        [run.total("input_tokens"), run.total("output_tokens")],
        [6.0, 8.0]
    );
}

#[test]
fn the_json_grows_in_step_with_the_turns_under_every_view() {
    for view in ["full", "{from: [a]}", "{tools: false}", "{last: 3}"] {
        let size = |turns| {
            let scenario = format!(
                "limits: {{turns: {turns}}}\norchestrator: round-robin\ntools: {{t: }}\nagents: {{a: {{policy: [{{call: t}}]}}, b: {{view: {view}}}}}"
            );
            simulate(&scenario, "--format json").stdout.len() as f64
        };
        assert!(size(1_000) / size(100) < 11.0, "{view}");
    }
}

#[test]
fn a_code_step_is_held_to_what_it_reads() {
    let warnings = |agents: &str| run(&format!("agents: {{{agents}}}"), "")["warnings"].clone();
    assert_eq!(
        warnings("gate: {model: none, reads: b}, b: ")[0]["kind"],
        "unseen-input"
    );
    assert!(warnings("b: , gate: {model: none, reads: b}")[0].is_null());
}
