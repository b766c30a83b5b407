"""scenarios/pipeline.yaml in LangGraph, with plain functions as nodes. Usage: RUNS. Prints JSON."""

import json
import os
import sys
import time
from collections.abc import Callable

from langchain_core.messages import AIMessage
from langgraph.graph import START, MessagesState, StateGraph

os.environ["LANGSMITH_TRACING"] = os.environ["LANGCHAIN_TRACING_V2"] = "false"
NAMES = ("researcher", "writer", "reviewer")


def node(name: str) -> Callable[..., object]:
    return lambda _: {"messages": [AIMessage(name)]}


runs = int(sys.argv[1])
graph = StateGraph(MessagesState).add_sequence([(name, node(name)) for name in NAMES]).add_edge(START, NAMES[0]).compile()
start = time.process_time()
for _ in range(runs):
    assert len(graph.invoke({"messages": [("user", "go")]})["messages"]) == 4
print(json.dumps({"runs_per_cpu_s": runs / (time.process_time() - start)}))
