//! LangGraph and LangChain.

use super::scan;

#[test]
fn routers_give_their_targets_by_map_list_annotation_or_returns() {
    scan(
        r#"
=== graph.py
from typing import Literal
from langgraph.graph import END, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.types import Send

def noop(state): return {}
def typed(state) -> Literal["d", "__end__"]: return state["next"]
def returned(state):
    target = "a"
    if state["late"]:
        target = END
    return target

g = StateGraph(dict)
g.add_edge(["a", "b"], "c")
for name in ["a", "b", "c", "d", "e", "f"]:
    g.add_node(name, noop)
g.add_node(ToolNode([]))
g.add_conditional_edges("a", typed, {"label": "b", "other": END})
g.add_conditional_edges("b", typed, ["e"])
g.add_conditional_edges("c", typed)
g.add_conditional_edges("d", returned)
g.add_conditional_edges("e", lambda state: [Send("f", item) for item in state["items"]])
g.add_conditional_edges("f", tools_condition, "tools")
"#,
    )
    .handoffs("a>c, b>c, a>b, b>e, c>d, d>a, e>f, f>tools")
    .unknown("");
}

#[test]
fn commands_are_read_from_annotations_bodies_and_helpers() {
    scan(
        r#"
=== nodes.py
from typing import Literal
from langgraph.types import Command, Send

def give_up():
    return Command(goto="report")

def plan(state) -> Command[Literal["search"]]:
    if state["tired"]:
        return give_up()
    return Command(goto=state["choice"])

class Steps:
    tries = 0
    def search(self, state):
        goto = "plan" if self.tries < 3 else [Send("report", {})]
        return Command(goto=goto)
=== graph.py
from langgraph.graph import StateGraph
import nodes

def wire(builder):
    builder.set_entry_point("plan")
    builder.add_node(nodes.plan)
    builder.add_node("search", nodes.Steps().search)

def build():
    builder = StateGraph(dict)
    wire(builder)
    builder.add_node("report", lambda state: {})
    return builder.compile()
"#,
    )
    .handoffs("plan>search, plan>report, search>plan, search>report")
    .unknown("");
}

#[test]
fn a_table_of_optional_steps_is_chained_without_mixing_positions() {
    scan(
        r#"
=== graph.py
from langgraph.graph import StateGraph
def build(wanted):
    steps = [step for step in ["wash", "dry", "fold"] if step in wanted]
    g = StateGraph(dict)
    for i, step in enumerate(steps):
        g.add_node(step, lambda state: {})
        if i < len(steps) - 1:
            g.add_edge(step, steps[i + 1])
"#,
    )
    .handoffs("wash>dry, dry>fold")
    .unknown("graph.py:6, graph.py:8");
}

#[test]
fn an_agent_that_a_node_wraps_is_that_node() {
    scan(
        r#"
=== graph.py
from langchain.agents import create_agent
from langgraph.graph import StateGraph
def research(state):
    inner = create_agent("openai:gpt-4.1", [])
    return inner.invoke(state)
g = StateGraph(dict)
g.add_sequence([research, ("write", create_agent("openai:gpt-4.1", [], name="scribe"))])
"#,
    )
    .agents("research, write")
    .handoffs("research>write");
}

#[test]
fn swarms_supervisors_and_subagents() {
    scan(r#"
=== teams.py
from langchain.agents import create_agent
from langchain.tools import tool
from langgraph_supervisor import create_supervisor
from langgraph_swarm import create_handoff_tool, create_swarm
def agent(name, *tools): return create_agent("m", list(tools), name=name)

create_swarm([agent("ann", create_handoff_tool(agent_name="bob")), agent("bob")], default_active_agent="ann")
inner = create_supervisor([agent("cy")], model="m", supervisor_name="foreman").compile(name="yard").with_config(tags=[])
create_supervisor([inner, agent("di")], model="m")

expert = agent("expert")
@tool
def ask(question): return expert.invoke(question)
agent("asker", ask)
"#).handoffs("ann>bob, foreman>cy, supervisor>yard, supervisor>di, asker>expert").unknown("");
}

#[test]
fn typescript_chains_commands_and_annotations() {
    scan(r#"
=== src/state.ts
import { Annotation, MessagesAnnotation } from "@langchain/langgraph";
export const State = Annotation.Root({
  ...MessagesAnnotation.spec,
  notes: Annotation<string[]>({ reducer: (a, b) => a.concat(b) }),
  topic: Annotation<string>,
});
export enum Step { Draft = "draft" }
=== src/nodes/index.ts
export * from "./review.js";
=== src/nodes/review.ts
import { Command, END } from "@langchain/langgraph";
export async function review({ ok }: { ok: boolean }) {
  switch (ok) {
    case true: return new Command({ goto: "publish" });
    default: return new Command({ goto: END });
  }
}
=== src/graph.ts
import { Send, START, StateGraph } from "@langchain/langgraph";
import { review } from "./nodes/index.js";
import { State, Step } from "@/state";
export const graph = new StateGraph(State)
  .addNode("plan", async () => ({}))
  // .addNode("old", old)
  .addNode(Step.Draft, async () => ({}), { ends: ["plan"] })
  .addNode("review", review)
  .addNode("publish", () => ({}))
  .addEdge(START, "plan")
  .addConditionalEdges("plan", spread)
  .addEdge("draft", "review")
  .compile();
await graph.invoke({}, { recursionLimit: 9 });
function spread(state: typeof State.State) { return state.notes.map((note) => new Send("draft", { note })); }
"#)
    .handoffs("plan>draft, draft>plan, draft>review, review>publish")
    .state("messages:add_messages, notes:lambda, topic")
    .limits("recursion_limit=9")
    .unknown("");
}
