//! The architecture patterns, graphs and nested teams.

use crate::runs::{each, run, shipped};

const ORCHESTRATORS: [&str; 8] = [
    "static",
    "handoff",
    "selector",
    "round-robin",
    "queue",
    "subagents",
    "router",
    "skills",
];

/// The counts are those of the LangChain recordings, like for like.
#[test]
fn each_pattern_makes_its_number_of_calls() {
    for (pattern, repeated, multi_domain, with_search) in [
        ("subagents", "4 4", 5.0, 8.0),
        ("handoff", "3 2", 4.0, 7.0),
        ("skills", "3 2", 2.0, 3.0),
        ("router", "3 3", 5.0, 8.0),
    ] {
        let flag = format!("--orchestrator {pattern}");
        assert_eq!(
            each(&shipped("repeat-request", &flag)["requests"], "model_calls"),
            repeated,
            "{pattern}"
        );
        assert_eq!(
            shipped("multi-domain", &flag).total("model_calls"),
            multi_domain,
            "{pattern}"
        );
        assert_eq!(
            shipped("multi-domain", &format!("{flag} --set search=true")).total("model_calls"),
            with_search,
            "{pattern}"
        );
    }
}

#[test]
fn the_older_names_are_the_same_patterns() {
    for (older, current) in [
        ("network", "handoff"),
        ("Supervisor", "selector"),
        ("supervisor-tools", "subagents"),
    ] {
        let with = |name| shipped("pipeline", &format!("--orchestrator {name}")).0;
        assert_eq!(with(older), with(current));
    }
}

#[test]
fn specialists_work_in_parallel_under_subagents_and_a_router() {
    for (pattern, seconds) in [("subagents", 3.0), ("router", 3.0), ("handoff", 4.0)] {
        assert_eq!(
            shipped("multi-domain", &format!("--orchestrator {pattern}")).total("duration_ms"),
            seconds * 1e3
        );
    }
}

#[test]
fn an_agent_that_a_request_does_not_need_spends_one_call_passing_it_on() {
    let scenario = "orchestrator: handoff\ninput: [{text: x, needs: [a]}, {text: y, needs: [b]}]\nagents: {a: , b: }";
    assert_eq!(run(scenario, "").callers(), "lead a a b");
}

#[test]
fn a_router_merges_as_its_lead_says() {
    let routed = |lead, needs| {
        run(&format!("orchestrator: router\nlead: {lead}\ninput: {{needs: {needs}}}\nagents: {{a: , b: , editor: }}"), "").callers()
    };
    assert_eq!(routed("{}", "[a]"), "lead a");
    assert_eq!(routed("{}", "[a, b]"), "lead a b lead");
    assert_eq!(routed("{merge: none}", "[a, b]"), "lead a b");
    assert_eq!(routed("{merge: editor}", "[a]"), "lead a editor");
}

#[test]
fn a_lead_with_a_policy_picks_by_it() {
    let scenario = "lead: {name: boss, policy: [{when: visit <= 2, handoff: b}, {say: Enough.}]}\nagents: {a: , b: }";
    for orchestrator in ["selector", "subagents"] {
        assert_eq!(
            run(scenario, &format!("--orchestrator {orchestrator}")).callers(),
            "boss b boss b boss",
            "{orchestrator}"
        );
    }
}

#[test]
fn any_pattern_can_be_a_member_of_any_other() {
    for outer in ORCHESTRATORS {
        for inner in ORCHESTRATORS {
            let scenario = format!(
                "
orchestrator: {outer}
agents:
  first: {{policy: [{{handoff: team}}]}}
  team:
    orchestrator: {inner}
    agents:
      x: {{policy: [{{handoff: y}}]}}
      y: {{policy: [{{handoff: last, done: true, set: {{context.seen: true}}}}]}}
  last: {{policy: [{{done: true}}]}}"
            );
            let run = run(&scenario, "");
            let mut speakers: Vec<_> = run.speakers().split(' ').map(str::to_owned).collect();
            speakers.sort();
            assert_eq!(
                (speakers.join(" ").as_str(), run.outcome().as_str()),
                ("first last x y", "completed "),
                "{inner} in {outer}"
            );
            assert_eq!(run["pool"]["context"]["seen"], true, "{inner} in {outer}");
        }
    }
}

#[test]
fn a_request_can_need_an_agent_inside_a_team() {
    let scenario = "orchestrator: subagents\ninput: {needs: [y]}\nagents: {other: , team: {orchestrator: selector, agents: {x: , y: }}}";
    assert_eq!(run(scenario, "").callers(), "lead team y team lead");
}

#[test]
fn a_join_waits_for_the_slower_branch_which_is_the_critical_path() {
    let scenario = "
agents: {plan: , slow: {policy: [{latency: 5s}]}, fast: , join: }
graph: [{from: plan, to: [slow, fast]}, {from: [slow, fast], to: join}]";
    let run = run(scenario, "");
    assert_eq!(
        (run.callers().as_str(), run.total("duration_ms")),
        ("plan slow fast join", 7_000.0)
    );
    assert_eq!(each(&run["critical_path"], "index"), "0 1 3");
}

#[test]
fn edges_read_the_turn_that_has_ended() {
    let scenario = "
agents:
  writer: {policy: [{set: {context.score: '{{ visit * 4 }}'}}]}
  judge: {policy: [{when: context.score < 10, handoff: writer}, {done: true}]}
  publisher:
graph:
  - {from: writer, to: judge}
  - {from: judge, to: writer, when: handoff == 'writer'}
  - {from: judge, to: publisher, when: done}
  - {from: publisher, to: end}";
    assert_eq!(
        run(scenario, "").speakers(),
        "writer judge writer judge writer judge publisher"
    );
}

#[test]
fn a_helper_stays_out_of_the_declared_order_and_sees_only_its_task() {
    let scenario = "
input: go
agents:
  a: {policy: [{call: {name: helper, input: look}}, {say: 'got {{ result.text }}'}]}
  helper: {task: standing, policy: [{say: found}]}
  b:";
    let run = run(scenario, "");
    assert_eq!(run.callers(), "a helper a b");
    assert_eq!([run.seen(1), run.seen(3)], ["look", "go - found got found"]);
    assert_eq!(run["calls"][1]["prompt"], "");
}

#[test]
fn a_code_step_takes_a_turn_and_no_call() {
    let scenario = "agents: {count: {model: none, policy: [{set: {context.n: 2}}]}, a: {prompt: 'n={{ context.n }}'}}";
    let run = run(scenario, "");
    assert_eq!(
        [run.speakers(), run.callers(), each(&run["calls"], "prompt")],
        ["count a", "a", "n=2"]
    );
    assert_eq!(run.total("duration_ms"), 1_000.0);
}

#[test]
fn parallel_tools_take_the_longest_time_and_answer_in_call_order() {
    let scenario = "
input: go
tools: {slow: {returns: S, latency: 3s}, fast: {returns: F, latency: 100ms}}
agents: {a: {policy: [{call: [slow, fast]}, {say: end}]}}";
    let run = run(scenario, "");
    assert_eq!(
        (run.seen(1).as_str(), run.total("duration_ms")),
        ("go - S F", 5_000.0)
    );
}

#[test]
fn failures_timeouts_and_invented_tools_come_back_as_results() {
    let scenario = "
tools: {broken: {fails: 1, error: 'boom {{ nth }}'}, slow: {latency: 9s, timeout: 2s}}
agents:
  a:
    policy:
      - call: broken
      - {when: result.failed and nth < 3, call: broken, repeat: true}
      - call: slow
      - invent: magic
      - say: 'failed={{ result.failed }}'";
    let run = run(scenario, "");
    assert_eq!(
        run.texts(),
        "Begin.  boom 1  boom 2  slow timed out after 2 s.  There is no tool magic. failed=True"
    );
    assert_eq!(run.total("duration_ms"), 7_000.0);
}

#[test]
fn an_agent_that_calls_itself_reaches_the_turn_limit() {
    assert_eq!(
        run("agents: {a: {policy: [{call: a}]}}", "").outcome(),
        "limit `limits.turns` (50, the default) was reached before a turn of a; the loop: a → a"
    );
}

#[test]
fn several_starters_with_no_graph_run_together_before_the_rest() {
    let run = run("start: [a, b]\nagents: {a: , b: , c: , d: }", "");
    assert_eq!(
        (run.speakers().as_str(), run.total("duration_ms")),
        ("a b c d", 3_000.0)
    );
}

#[test]
fn a_called_agent_posts_to_its_callers_queue() {
    let scenario = "orchestrator: queue
agents:
  planner: {policy: {call: splitter}}
  splitter: {policy: {post: [job, job]}}
  worker: {serves: job}";
    assert_eq!(
        run(scenario, "").speakers(),
        "planner splitter worker worker"
    );
}
