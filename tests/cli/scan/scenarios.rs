//! From code to a scenario, and on to `check`.

use serde_json::json;

use super::{BAKERY, found, text, within};
use crate::harness::{agentprim, repository};

#[test]
fn the_scenario_of_the_largest_team_points_back_to_the_code() {
    let outcome = within("scan --scenario out.yaml", BAKERY).run().success();
    assert!(outcome.stderr.contains("`--team` chooses another: Greeter"));
    insta::assert_snapshot!(outcome.read("out.yaml"));
    outcome.then("simulate out.yaml").run().success();
}

#[test]
fn an_agent_with_two_tasks_takes_two_turns_and_odd_names_stay_text() {
    let outcome = within(
        "scan --scenario out.yaml",
        r#"
=== crew.py
from crewai import Agent, Crew, Task
a, b = Agent(role="end"), Agent(role="{{ x }}: #1, [b]")
Crew(agents=[a, b], tasks=[Task(agent=a), Task(agent=b), Task(agent=a)])
"#,
    )
    .run()
    .success();
    let run = outcome
        .then("simulate out.yaml --format json")
        .run()
        .success()
        .json();
    assert_eq!(
        run["speakers"],
        json!(["end_2", "{{ x }}: #1, [b]", "end_3"])
    );
}

#[test]
fn every_configured_team_loads_and_runs() {
    let first = within("scan --format json", super::configs::HOMES)
        .run()
        .success();
    for team in found(&first).all("orchestrators", |team| text(&team["team"])) {
        let scenario = first
            .then("scan --scenario - --team")
            .arg(&team)
            .run()
            .success()
            .stdout;
        agentprim("simulate -").stdin(scenario).run().success();
    }
}

/// The probes built these teams in the real frameworks, and the recordings say who then spoke.
#[test]
fn scanned_probes_run_as_their_recordings_did() {
    let cases = [
        ("langgraph", "uneven_fan_in", ".graph"),
        ("langgraph", "uneven_fan_in_barrier", ".graph"),
        ("adk", "uneven_fan_in", ".graph"),
        ("adk", "uneven_fan_in_any", ".graph"),
        ("adk", "fan_out_parallel", ".steps"),
        ("crewai", "pipeline", ""),
        ("autogen", "uneven_fan_in", ""),
        ("autogen", "uneven_fan_in_any", ""),
        ("maf", "fan_out", ""),
        ("maf", "uneven_fan_in_any", ".builder"),
    ];
    for (framework, case, variable) in cases {
        let probe = format!(
            "scan tests/conformance/probes/{framework}_probe.py --scenario - --team {case}{variable}"
        );
        let run = agentprim("simulate - --format json")
            .stdin(agentprim(&probe).run().success().stdout)
            .run()
            .json();
        let recording = std::fs::read_to_string(repository(&format!(
            "tests/conformance/recordings/{framework}/{case}.json"
        )))
        .unwrap();
        let callers = |run: &serde_json::Value| {
            let mut names: Vec<String> = run
                .get("first_calls")
                .unwrap_or(&run["calls"])
                .as_array()
                .unwrap()
                .iter()
                .map(|call| text(&call["agent"]))
                .collect();
            names.sort();
            names
        };
        assert_eq!(
            callers(&run),
            callers(&serde_json::from_str(&recording).unwrap()),
            "{framework} {case}"
        );
    }
}

const PARCELS: &str = r#"
=== app/graph.py
from langgraph.graph import START, StateGraph
g = StateGraph(dict)
for name in ["sorter", "van", "bicycle", "clerk"]:
    g.add_node(name, lambda state: {})
g.add_edge(START, "sorter")
g.add_conditional_edges("sorter", lambda state: "van" if state["heavy"] else "bicycle")
g.add_edge(["van", "bicycle"], "clerk")
"#;

fn findings(files: &str, status: i32) -> Vec<String> {
    let report = within("check . --format json", files)
        .run()
        .exits(status)
        .json();
    let show = |finding: &serde_json::Value| {
        format!(
            "{} {} {}",
            text(&finding["level"]),
            text(&finding["kind"]),
            super::place(finding)
        )
    };
    report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(show)
        .collect()
}

#[test]
fn a_finding_points_into_the_code() {
    assert!(findings(PARCELS, 1).contains(&"error starved-join app/graph.py:7".to_owned()));
    let printed = within("check app/graph.py", PARCELS).run().exits(1).stdout;
    assert!(
        printed.contains(r#"g.add_edge(["van", "bicycle"], "clerk")"#),
        "{printed}"
    );
}

#[test]
fn what_an_unknown_part_could_explain_is_no_fault() {
    let open = format!("{PARCELS}g.add_edge('van', input())\n");
    assert_eq!(findings(&open, 0), ["warning starved-join app/graph.py:7"]);
}

#[test]
fn a_loop_is_a_fault_only_if_the_code_gives_it_no_end() {
    let chat = |more: &str| {
        format!(
            "
=== chat.py
from autogen_agentchat.agents import AssistantAgent
from autogen_agentchat.teams import RoundRobinGroupChat
RoundRobinGroupChat([AssistantAgent('a'), AssistantAgent('b')]{more})
"
        )
    };
    assert!(findings(&chat(""), 1)[0].starts_with("error endless-loop chat.py"));
    findings(&chat(", max_turns=4"), 0);
    findings(&chat(", termination_condition=done()"), 0);
}

#[test]
fn a_fixed_transition_among_handoffs_is_followed() {
    let files = "
=== hub.py
from ag2 import Agent
from ag2.network import AgentTarget, FromSpeaker, Handoff, Transition, TransitionGraph
def pass_on(): return Handoff('c')
a, b, c = Agent('a'), Agent('b', tools=[pass_on]), Agent('c')
TransitionGraph('a', [Transition(FromSpeaker('a'), AgentTarget('b'))])
";
    assert_eq!(findings(files, 0), [""; 0]);
}
