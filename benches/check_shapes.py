"""Designs of real size, for `check.py`. `python benches/check_shapes.py DIR` writes them as files."""

import json
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]
REPLY: Json = {"say": "Done.", "tokens": {"between": [200, 800]}}
SEARCHES: list[Json] = [{"call": "search"}, {"when": "result.failed", "call": "search"}]


def design(size: int, agents: Json, **more: Any) -> Json:
    price = {"input": 3, "output": 15}
    return {
        "models": {"default": {"price": price, "latency": {"median": "2s", "p95": "6s"}}},
        "tools": {"search": {"fails": 0.05, "tokens": {"between": [500, 2000]}}},
        "limits": {"turns": 10 * size},
        "agents": agents,
        **more,
    }


def line(size: int, may_go_back: str = "true") -> Json:
    """Every second agent is a reviewer, which sends one piece of work in five back."""
    agents = {}
    for index in range(size):
        back = {"chance": 0.2, "when": may_go_back, "handoff": f"a{index - 1}"}
        onward = {"handoff": f"a{index + 1}"} if index + 1 < size else {"done": True}
        reviews = [REPLY | back] if index > 0 and index % 2 == 0 else []
        agents[f"a{index}"] = {"policy": [*SEARCHES, *reviews, REPLY | onward]}
    return design(size, agents, orchestrator="handoff")


def fan_out(size: int, last_rule: Json = REPLY, **more: Any) -> Json:
    workers = [f"w{index}" for index in range(size)]
    agents = {name: {"policy": [*SEARCHES, last_rule]} for name in workers}
    return design(
        size,
        {"planner": {"policy": [REPLY]}, **agents, "writer": {"policy": [REPLY]}},
        graph=[{"from": "planner", "to": workers}, {"from": workers, "to": "writer"}],
        **more,
    )


def appending(size: int) -> Json:
    appends = REPLY | {"set": {"artifacts.notes": "{{ agent }}"}}
    return fan_out(size, appends, artifacts={"notes": {"initial": [], "merge": "append"}})


def selector(size: int) -> Json:
    agents = {f"a{index}": {"policy": [*SEARCHES, REPLY]} for index in range(size)}
    pick = {"chance": 0.8, "handoff": {"one_of": dict.fromkeys(agents, 1 / size)}}
    lead = {"policy": [pick, {"say": "Finished."}]}
    return design(size, agents, orchestrator="selector", lead=lead)


def with_model(scenario: Json, **fields: Any) -> Json:
    return scenario | {"models": {"default": scenario["models"]["default"] | fields}}


def run_by(scenario: Json, model: str) -> Json:
    agents = {name: agent | {"model": model} for name, agent in scenario["agents"].items()}
    return scenario | {"agents": agents}


def with_limits(scenario: Json, **limits: Any) -> Json:
    return scenario | {"limits": scenario["limits"] | limits}


@dataclass
class Shape:
    make: Callable[[int], Json]
    size: int = 40


SHAPES = {
    "line with counted reviews": Shape(lambda size: line(size, "visit < 3")),
    "line with free reviews": Shape(line),
    "line, window in reach": Shape(lambda size: with_model(line(size), context=128_000)),
    "line, window out of reach": Shape(lambda size: with_model(line(size), context=4_000_000)),
    "counted line, window in reach": Shape(
        lambda size: with_model(line(size, "visit < 3"), context=200_000)
    ),
    "line, built-in window": Shape(lambda size: run_by(line(size), "gpt-4o")),
    "line, budget in reach": Shape(lambda size: with_limits(line(size), cost=20)),
    "counted line, budget out of reach": Shape(
        lambda size: with_limits(line(size, "visit < 3"), cost=1_000)
    ),
    "fan-out": Shape(fan_out),
    "fan-out as LangGraph": Shape(lambda size: fan_out(size, framework="langgraph")),
    "fan-out as AutoGen": Shape(lambda size: fan_out(size, framework="autogen")),
    "appending fan-out": Shape(appending, size=20),
    "selector": Shape(selector),
    "selector as AutoGen": Shape(lambda size: selector(size) | {"framework": "autogen"}),
}

if __name__ == "__main__":
    Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
    for name, shape in SHAPES.items():
        stem = name.replace(",", "").replace(" ", "-").lower()
        Path(sys.argv[1], f"{stem}.yaml").write_text(json.dumps(shape.make(shape.size), indent=1))
