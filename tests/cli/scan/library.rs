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

#[test]
fn agents_are_found_by_listing_their_folder() {
    scan(
        r#"
=== team.py
from pathlib import Path
import yaml
from agents import Agent

staff = {}
for path in sorted((Path(__file__).parent / "staff").glob("*.yaml")):
    staff[path.stem] = Agent(name=yaml.safe_load(path.read_text())["title"])
staff["desk"].handoffs = [staff["cook"]]
for path in Path("elsewhere").glob("*.yaml"):
    Agent(name=path.stem)
=== staff/desk.yaml
title: Desk
=== staff/cook.yaml
title: Cook
=== staff/notes.md
title: Notes
"#,
    )
    .agents("Desk, Cook")
    .handoffs("Desk>Cook")
    .unknown("team.py:10");
}

#[test]
fn plugins_are_imported_by_name_or_made_with_type() {
    scan(
        r#"
=== team.py
import importlib, os
from agents import Agent

home = os.path.join(os.path.dirname(__file__), "roles")
for entry in os.listdir(home):
    folder = os.path.join(home, entry)
    if entry[0] == "_" or not os.path.isdir(folder):
        continue
    if any(file.endswith(".py") for file in os.listdir(folder)):
        role = importlib.import_module(f"roles.{entry}.role").Role
    else:
        role = type("Plain", (), {"title": os.path.splitext(os.listdir(folder)[0])[0][:-2]})
    Agent(name=role().title)
=== roles/cook/role.py
class Role:
    title = "chef"
=== roles/desk/clerk_1.md
=== roles/_old/porter_1.md
=== roles/readme.md
"#,
    )
    .agents("chef, clerk")
    .unknown("");
}

#[test]
fn a_membership_test_narrows_a_name_within_its_block() {
    scan(
        r#"
=== desk.py
from swarm import Agent
staff = {name: Agent(name=name) for name in ["cook", "porter", "owner"]}

def transfer(wanted):
    if wanted in ("cook", "porter"):
        return staff[wanted]

Agent(name="desk", functions=[transfer])
"#,
    )
    .handoffs("desk>cook, desk>porter");
}
