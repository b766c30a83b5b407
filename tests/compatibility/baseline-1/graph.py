from typing import TypedDict
from langgraph.graph import START, StateGraph

class State(TypedDict):
    notes: list

def web(state):
    return {"notes": ["web"]}

def papers(state):
    return {"notes": ["papers"]}

builder = StateGraph(State)
builder.add_node(web)
builder.add_node(papers)
builder.add_edge(START, "web")
builder.add_edge(START, "papers")
graph = builder.compile()
