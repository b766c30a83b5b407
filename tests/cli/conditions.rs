//! What conditions make of values that do not fit them.

use crate::runs::{run, simulate};

#[test]
fn an_unknown_cost_is_neither_above_nor_below_a_number() {
    let run = run(
        "orchestrator: round-robin
until: cost > 1 or turns.a == 3
agents: {a: }
expect: [cost > 1, cost >= 0, cost < 1, 1 <= cost]",
        "",
    );
    assert_eq!(run.speakers(), "a a a");
    assert_eq!(
        crate::runs::each(&run["expectations"], "holds"),
        "false false false false"
    );
}

#[test]
fn text_or_a_list_cannot_be_ordered_against_a_number() {
    let judged = |condition: &str| {
        let policy =
            format!("[{{call: score}}, {{when: \"{condition}\", say: high}}, {{say: low}}]");
        run(
            &format!("tools: {{score: {{returns: 3}}}}\nagents: {{a: {{policy: {policy}}}}}"),
            "",
        )
    };
    assert!(
        judged("result.text > 5")
            .outcome()
            .contains("compares text with a number")
    );
    assert!(judged("messages > 5").outcome().contains("`| length`"));
    for condition in [
        "result.text | int > 5",
        "result.text > '5'",
        "result.text is number and result.text > 5",
    ] {
        assert!(judged(condition).texts().ends_with("3 low"), "{condition}");
    }
}

#[test]
fn an_unset_key_is_below_every_number() {
    let rules = "[{when: context.n >= 0, say: above}, {when: context.n < 3, say: below}]";
    let scenario = format!("context: {{n: }}\nagents: {{a: {{policy: {rules}}}}}");
    assert_eq!(run(&scenario, "").texts(), "Begin. below");
}

#[test]
fn the_text_no_as_a_condition_gets_a_warning() {
    let scenario = "params: {search: no}\nagents: {a: {policy: {when: params.search, say: x}}}";
    let warning = simulate(scenario, "").success().stderr;
    assert!(
        warning.contains("the text `no`, which counts as true"),
        "{warning}"
    );
}

#[test]
fn messages_is_a_list_of_what_the_view_shows() {
    let scenario = "orchestrator: round-robin
until: turns.c == 2
agents:
  a: {policy: {say: \"{{ messages[0].from }}/{{ messages[-1].from }}/{{ messages[1:] | length }}\"}}
  b: {view: {last: 2}, policy: {say: \"{{ messages | map(attribute='from') | join('+') }}\"}}
  c: {view: {last: 0}, policy: {say: '{{ messages }}'}}";
    assert_eq!(
        run(scenario, "").texts(),
        "Begin. user/user/0 user+a [] user/c/3 c+a []"
    );
}
