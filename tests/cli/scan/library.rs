//! Names and agents that come through the standard libraries.

use super::scan;

#[test]
fn node_names_come_from_enums_literals_and_classes() {
    scan(
        r#"
=== graph.py
from enum import StrEnum, auto
from typing import Literal, get_args
from langgraph.graph import StateGraph

class Step(StrEnum):
    SORT = auto()
class Seal: ...
Lane = Literal["air", "sea"]

graph = StateGraph(dict)
graph.add_node(Step.SORT, lambda state: {})
graph.add_node(type(Seal()).__name__, lambda state: {})
for lane in get_args(Lane):
    graph.add_node(lane, lambda state: {})
    graph.add_conditional_edges(lane, pick, dict.fromkeys(["late", "done"], "Seal"))
graph.add_conditional_edges(Step.SORT, pick, list(get_args(Lane)))
"#,
    )
    .agents("sort, Seal, air, sea")
    .handoffs("sort>air, sort>sea, air>Seal, sea>Seal");
}

#[test]
fn a_path_map_is_built_with_reduce() {
    scan(
        r#"
=== graph.ts
import { StateGraph } from "@langchain/langgraph";
const lanes = ["air", "sea"];
const graph = lanes.reduce((g, lane) => g.addNode(lane, () => ({})), new StateGraph(State));
graph.addNode("sort", () => ({}));
graph.addConditionalEdges("sort", pick, lanes.reduce((all, lane) => ({ ...all, [lane]: lane }), {}));
"#,
    )
    .agents("sort, air, sea")
    .handoffs("sort>air, sort>sea");
}

#[test]
fn a_copy_of_an_agent_is_an_agent() {
    scan(
        r#"
=== sdk.py
from dataclasses import replace
from agents import Agent
day = Agent(name="day", handoffs=[Agent(name="nurse")])
night = replace(day, name="night")
=== adk.py
from google.adk.agents import Agent
left = Agent(name="left")
Agent(name="head", sub_agents=[left.model_copy(update={"name": "right"})])
"#,
    )
    .agents("day, night, nurse, left, right, head")
    .handoffs("day>nurse, night>nurse, head>right");
}
