"""A codebase for `scan`."""

import operator
from typing import Annotated, TypedDict

from agents import Agent, Runner, function_tool
from elsewhere import unseen
from langgraph.graph import END, START, StateGraph


@function_tool
def lookup(order: str) -> str:
    """Finds an order."""
    return order


billing = Agent(name="billing", instructions="Refund orders.", model="small", tools=[lookup])
triage = Agent(name="triage", instructions="Sort requests.", handoffs=[billing, unseen()])
Runner.run_sync(triage, "Where is order 7?", max_turns=5)


class State(TypedDict):
    notes: Annotated[list, operator.add]


def write(state: State) -> dict:
    return {"notes": state["notes"][-1:]}


graph = StateGraph(State)
graph.add_node("writer", write)
graph.add_node("reviewer", write)
graph.add_edge(START, "writer")
graph.add_edge("writer", "reviewer")
graph.add_conditional_edges("reviewer", unseen, ["writer", END])
graph.compile()
