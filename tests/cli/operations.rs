//! Budgets, approvals and checkpoints.

use crate::runs::{each, run, simulate};

#[test]
fn a_budget_names_who_ran_out() {
    let looping = |limits: &str, budget: &str| {
        let model = "models: {default: {price: {input: 0, output: 1000}}}";
        let scenario = format!(
            "{model}\nlimits: {limits}\norchestrator: round-robin\nagents: {{a: {{policy: [{{tokens: 100}}]}}, b: {{same_as: a, budget: {budget}}}}}"
        );
        let run = run(&scenario, "");
        (
            run.outcome().split(';').next().unwrap().to_owned(),
            run.total("model_calls"),
        )
    };
    assert_eq!(
        looping("{}", "{calls: 2}"),
        ("limit b ran out of its `budget.calls` (2)".into(), 5.0)
    );
    assert_eq!(
        looping("{}", "{cost: 0.25}"),
        ("limit b ran out of its `budget.cost` ($0.25)".into(), 7.0)
    );
    assert_eq!(
        looping("{tokens: 300}", "{}"),
        (
            "limit the run ran out of `limits.tokens` (300) before a call of a".into(),
            2.0
        )
    );
    assert_eq!(
        looping("{calls: 3}", "{}"),
        (
            "limit the run ran out of `limits.calls` (3) before a call of b".into(),
            3.0
        )
    );
    assert_eq!(
        looping("{time: 2500ms}", "{}"),
        ("limit `limits.time` (2.5 s) was reached".into(), 3.0)
    );
}

fn refund(approval: &str) -> String {
    format!(
        "
name: desk
tools: {{refund: {{returns: Paid., effect: true, approval: {approval}}}}}
agents: {{a: {{policy: [{{call: refund}}, {{when: result.failed, say: Sorry.}}, {{say: Done.}}]}}}}"
    )
}

#[test]
fn an_approval_takes_its_time_and_a_refusal_is_a_result() {
    assert_eq!(run(&refund("true"), "").texts(), "Begin.  Paid. Done.");
    let refused = run(&refund("{grants: 0, latency: 5m}"), "");
    assert_eq!(
        refused.texts(),
        "Begin.  Approval for refund was refused. Sorry."
    );
    assert_eq!(
        (
            refused.total("duration_ms"),
            each(&refused["steps"], "kind").as_str()
        ),
        (302_000.0, "approval")
    );
}

#[test]
fn a_refused_handoff_leaves_control_with_the_sender() {
    let scenario = "agents: {a: {policy: [{handoff: b}, {say: Then me.}]}, b: {approval: {grants: GRANTS}}, c: }";
    let callers = |grants, orchestrator| {
        run(
            &scenario.replace("GRANTS", grants),
            &format!("--orchestrator {orchestrator}"),
        )
        .callers()
    };
    assert_eq!(callers("1", "handoff"), "a b");
    assert_eq!(callers("0", "handoff"), "a a");
    assert_eq!(callers("1", "static"), "a b c");
    assert_eq!(callers("0", "static"), "a");
}

#[test]
fn without_a_terminal_ask_pauses_and_saves_and_a_resume_answers() {
    let paused = simulate(&refund("ask"), "").exits(1);
    insta::assert_snapshot!(paused);
    let resumed = |answer| {
        paused
            .then(&format!(
                "simulate --resume desk.paused.json --format json {answer}"
            ))
            .run()
            .json()
    };
    assert_eq!(
        each(&resumed("--approve")["pool"]["messages"], "text"),
        "Begin.  Paid. Done."
    );
    assert_eq!(resumed("--reject")["pool"]["messages"][3]["text"], "Sorry.");
    assert_eq!(resumed("")["outcome"]["kind"], "paused");
}

#[test]
fn a_saved_answer_is_not_asked_for_again() {
    let twice = format!("{}\ninput: [one, two]", refund("ask"));
    let first = simulate(&twice, "--save run.json").exits(1);
    first
        .then("simulate --resume run.json --reject --save run.json")
        .run()
        .exits(1);
    let done = first
        .then("simulate --resume run.json --approve --format json")
        .run()
        .success()
        .json();
    assert_eq!(
        each(&done["pool"]["messages"], "text"),
        "one  Approval for refund was refused. Sorry. two  Paid. Done."
    );
}

#[test]
fn stop_after_makes_that_many_calls_and_a_resume_ends_as_the_whole_run_does() {
    let scenario =
        std::fs::read_to_string(crate::harness::repository("scenarios/review-loop.yaml")).unwrap();
    let whole = simulate(&scenario, "--seed 3 --format json")
        .success()
        .stdout;
    for calls in 0..3 {
        let stopped = simulate(
            &scenario,
            &format!("--seed 3 --stop-after {calls} --save run.json --format json"),
        );
        assert_eq!(stopped.json()["totals"]["model_calls"], calls);
        std::fs::remove_file(stopped.path("s.yaml")).unwrap();
        assert_eq!(
            stopped
                .then("simulate --replay run.json --format json")
                .run()
                .stdout,
            stopped.stdout
        );
        assert_eq!(
            stopped
                .then("simulate --resume run.json --format json")
                .run()
                .success()
                .stdout,
            whole
        );
    }
}

#[test]
fn a_saved_run_holds_no_absolute_path() {
    let first = simulate("agents: {a: }", "");
    let saved = first
        .then("simulate --save run.json")
        .arg(first.path("s.yaml"))
        .run()
        .success();
    assert!(
        !saved
            .read("run.json")
            .contains(first.path("").to_str().unwrap())
    );
}

#[test]
fn a_damaged_or_later_run_is_refused_with_the_cause() {
    let saved = simulate("agents: {a: , b: }", "--save run.json");
    let text = saved.read("run.json");
    let damaged = [
        text[..text.len() / 2].to_owned(),
        text.replace("agentprim.run/1", "agentprim.run/2"),
        text.replace("agentprim.run/1", "agentprim.check/1"),
        text.replace("\"extends\": 0", "\"extends\": 7"),
        "{}".to_owned(),
    ];
    let errors = damaged.map(|text| {
        std::fs::write(saved.path("run.json"), text).unwrap();
        saved
            .then("simulate --replay run.json")
            .run()
            .exits(2)
            .stderr
    });
    assert!(
        errors[0].starts_with("error: run.json:")
            && errors[0].contains("not a whole saved run: EOF"),
        "{}",
        errors[0]
    );
    insta::assert_snapshot!(errors[1..].concat());
}
