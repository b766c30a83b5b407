//! ADK's agents in YAML.

use serde_json::json;

use super::{place, runs_and_is_sound, scan};

const PRESS: &str = r#"
=== press/root_agent.yaml
# The front desk.
name: desk
model: gemini-2.5-flash
instruction: Route the order.
sub_agents:
  - config_path: ./parts/polish.yaml
  - code: press.legal.agent
tools:
  - name: google_search
  - name: press.legal.quote
  - name: AgentTool
    args: {agent: {config_path: parts/archive.yaml}}
=== press/parts/polish.yaml
agent_class: LoopAgent
name: polish
max_iterations: 3
sub_agents: [{config_path: write.yaml}, {config_path: judge.yaml}]
=== press/parts/write.yaml
name: write
output_key: draft
=== press/parts/judge.yaml
name: judge
tools: [{name: exit_loop}]
=== press/parts/archive.yaml
name: archive
=== press/parts/unused.yaml
name: unused
=== press/legal.py
from google.adk.agents import Agent
agent = Agent(name="legal")
def quote(tool_context):
    tool_context.state["price"] = 1
"#;

#[test]
fn files_and_code_make_one_team() {
    let found = scan(PRESS)
        .agents("desk, polish, write, judge, archive, legal")
        .handoffs("desk>polish, desk>legal, desk>archive, write>judge, judge>write")
        .state("draft, price")
        .unknown("");
    let desk = &found.0["agents"][0];
    assert_eq!(place(desk), "press/root_agent.yaml:2");
    assert_eq!(desk["model"], "gemini-2.5-flash");
    assert_eq!(desk["tools"], json!(["google_search", "quote"]));
    runs_and_is_sound(PRESS);
}

#[test]
fn a_missing_broken_or_circular_file_is_unknown() {
    scan(
        r#"
=== root_agent.yaml
name: top
agent_class: SequentialAgent
sub_agents:
  - config_path: a.yaml
  - config_path: gone.yaml
  - config_path: broken.yaml
  - config_path: b.yaml
=== a.yaml
name: a
sub_agents: [{config_path: root_agent.yaml}]
=== b.yaml
name: b
=== broken.yaml
name: [
"#,
    )
    .agents("top, a, b")
    .handoffs("")
    .unknown("a.yaml:1, root_agent.yaml:1")
    .has("warnings", "broken.yaml:1", place);
}

#[test]
fn a_workflow_that_code_loads_has_its_edges() {
    scan(
        r#"
=== steps.py
from google.adk.agents import config_agent_utils
def sort(node_input): ...
flow = config_agent_utils.from_config("flow.yaml")
=== flow.yaml
agent_class: Workflow
name: flow
edges:
  - [START, write.yaml, .steps.sort, {again: write.yaml}]
=== write.yaml
name: write
"#,
    )
    .agents("write, sort")
    .handoffs("write>sort, sort>write");
}
