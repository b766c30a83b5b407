//! Scenarios as people and their editors write them, and what is said of wrong ones.

use crate::harness::agentprim;
use crate::runs::{run, simulate};

const CLEAN: &str = "name: n
input: '42'
orchestrator: handoff
agents:
  研究员:
    view: last
    policy: [{say: '1.10', handoff: b}]
  b: {view: last, policy: []}
  writer: {}
";

#[test]
fn other_spellings_of_a_file_read_as_the_clean_one() {
    let utf16 = |bom: &str, bytes: fn(u16) -> [u8; 2]| {
        format!("{bom}{CLEAN}")
            .encode_utf16()
            .flat_map(bytes)
            .collect::<Vec<u8>>()
    };
    let variants = [
        format!("\u{feff}{CLEAN}").into_bytes(),
        CLEAN.replace('\n', "\r\n").into(),
        utf16("\u{feff}", u16::to_le_bytes),
        utf16("\u{feff}", u16::to_be_bytes),
        format!("---\n{CLEAN}...\n").into(),
        CLEAN
            .replace("研究员:", "研究员: &base")
            .replace("{view: last,", "{<<: *base,")
            .into(),
        CLEAN.replace("writer: {}", "writer:").into(),
        CLEAN
            .replace("handoff\n", "HandOff\n")
            .replace("view: last", "view: LAST")
            .into(),
        CLEAN.replace('\'', "").into(),
    ];
    let clean = simulate(CLEAN, "--format json").success().stdout;
    for (index, variant) in variants.into_iter().enumerate() {
        assert_eq!(
            agentprim("simulate - --format json")
                .stdin(variant)
                .run()
                .success()
                .stdout,
            clean,
            "variant {index}"
        );
    }
}

#[test]
fn all_errors_are_reported_at_once_each_with_its_place() {
    let scenario = "orchestrator: handof
params: {confident: false}
tools:
  search: {latency: soon, fails: 1.5}
agents:
  researcher:
    promt: Gather.
    policy:
      - when: params.confidnt
        call: serch
        handoff: writter
      - say: '{{ lats.text }}'
        set: {draft: x}
  writer:
    policy:
      - when: turns.writer > 1
        tokens: {between: [9, 1]}
      - {say: '{{ input | shout }}', handoff: {one_of: {writer: 0.5, researcher: 0.2}}}
  writer: {}
expect: ['model_calls >']
";
    insta::assert_snapshot!(simulate(scenario, "").exits(2));
}

#[test]
fn wrong_structure_is_an_error_that_says_what_to_do() {
    let scenarios = [
        "name: nothing",
        "agents: {}",
        "version: 2\nagents: {a: }",
        "agents: {a: {same_as: b}, b: {same_as: a}}",
        "agents: {a: , team: {agents: {a: }}}",
        "agents: {a: {policy: [{handoff: x}]}, team: {agents: {x: }}}",
        "agents: {a: {graph: [], model: gpt}, team: {prompt: Hi, agents: {x: }}}",
        "tools: {t: }\nagents: {a: {tools: [], policy: [{call: t}]}}",
        "agents: {a: }\ngraph: [{from: a}]",
        "framework: langraph\nagents: {a: }",
        "framework: {name: autogen, settings: {max_turn: 3, activation_group: x}}\nagents: {a: }",
    ];
    insta::assert_snapshot!(
        scenarios
            .map(|scenario| simulate(scenario, "").exits(2).stderr)
            .join("\n")
    );
}

#[test]
fn wrong_flags_are_errors_that_say_what_to_do() {
    let flags = [
        "--set confidnt=true",
        "--set confident=maybe",
        "--set confident",
        "--orchestrator selectr",
        "--as langraph",
        "--as swarm --orchestrator queue",
        "--as langgraph:Swam --orchestrator handoff",
        "--view writter",
    ];
    let errors = flags.map(|flags| {
        agentprim(&format!("simulate scenarios/pipeline.yaml {flags}"))
            .run()
            .exits(2)
            .stderr
    });
    insta::assert_snapshot!(errors.join("\n"));
}

#[test]
fn another_frameworks_setting_is_reported_as_ignored() {
    let output = simulate(
        "framework: {name: langgraph, settings: {recursion_limit: 5}}\nagents: {a: }",
        "--as autogen",
    )
    .success();
    assert!(
        output
            .stderr
            .contains("`recursion_limit` is a setting of LangGraph, and is ignored under"),
        "{output}"
    );
}

#[test]
fn numbers_may_read_params() {
    let scenario = "
params: {odds: 0, size: 7, turns: 3, wait: 2s}
limits: {turns: params.turns}
orchestrator: round-robin
agents: {a: {policy: [{chance: '{{ params.odds }}', done: true}, {tokens: params.size * 2, latency: '{{ params.wait }}'}]}}";
    let totals = |flags| {
        ["model_calls", "output_tokens", "duration_ms"].map(|name| run(scenario, flags).total(name))
    };
    assert_eq!(totals(""), [3.0, 42.0, 6_000.0]);
    assert_eq!(totals("--set turns=2 --set wait=10ms"), [2.0, 28.0, 20.0]);
    assert_eq!(totals("--set odds=1")[0], 1.0);
    assert!(
        simulate(scenario, "--set odds=2")
            .exits(2)
            .stderr
            .contains("`2` is not a probability")
    );
}

#[test]
fn texts_and_runs_past_the_size_limits_are_refused() {
    let doubling = "{% set a = a ~ a %}".repeat(40);
    for say in [
        "{{ last.text }}{{ last.text }}",
        "{{ 'x' * 99999999 }}",
        "{{ (input * 9999) | replace('e', 'x' * 999999) }}",
        &format!("{{% set a = input %}}{doubling}{{{{ a }}}}"),
        "{{ input * 600000 }}",
    ] {
        let output = simulate(
            &format!("orchestrator: round-robin\nagents: {{a: {{policy: [{{say: \"{say}\"}}]}}}}"),
            "",
        )
        .exits(2);
        assert!(output.stderr.contains("limit"), "{output}");
    }
    let doubling_state = "orchestrator: round-robin\ncontext: {x: {initial: 1}}\nagents: {a: {policy: [{set: {context.x: '{{ [context.x, context.x] }}'}}]}}";
    assert!(
        simulate(doubling_state, "")
            .exits(2)
            .stderr
            .contains("size limit")
    );
}

#[test]
fn every_fixed_word_reads_in_any_letter_case() {
    let scenario = "deployment: {balancing: Least_Busy}
agents:
  a: {view: {from: USER}, policy: [{when: FALSE, say: no}, {say: '{{ last.text }}'}]}
graph: [{from: a, to: END}]";
    assert_eq!(crate::runs::run(scenario, "").texts(), "Begin. Begin.");
    let named = "agents: {a: , End: }\ngraph: [{from: a, to: End}]";
    assert_eq!(crate::runs::run(named, "").speakers(), "a End");
}

#[test]
fn no_is_not_the_name_of_a_lock() {
    let scenario = "start: [a, b]
tools: {x: {lock: no, latency: 1s}}
agents: {a: {policy: {call: x}}, b: {same_as: a}}";
    assert_eq!(crate::runs::run(scenario, "").total("duration_ms"), 3_000.0);
}

#[test]
fn a_number_param_can_be_set_as_a_percentage() {
    let scenario = "params: {p: 0.5}\nagents: {a: {policy: {say: '{{ params.p }}'}}}";
    assert_eq!(
        crate::runs::run(scenario, "--set p=25%").texts(),
        "Begin. 0.25"
    );
}

#[test]
fn a_budget_on_a_team_is_not_ignored_in_silence() {
    let scenario = "agents: {team: {budget: {calls: 1}, agents: {a: }}}";
    let warning = crate::runs::simulate(scenario, "").success().stderr;
    assert!(
        warning.contains("`budget` does nothing on a team"),
        "{warning}"
    );
}
