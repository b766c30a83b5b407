"""Scores agentprim's request sizes and input cost against the usage that providers reported.

    cargo build --release
    python3 benches/billing.py USAGE.json [--fit]

docs/measurements.md describes USAGE.json. Its sequences are split in two by a hash of their file names, so that the
recordings of one task stay together. `--fit` prints the constants of src/billing/providers.yaml that suit the first
part, and needs numpy. Without it, each conversation of the second part becomes a scenario with texts of the recorded sizes, and the
binary simulates it. Exit status: 1 if a target is missed.
"""

import argparse
import json
import re
import statistics
import subprocess
import sys
import zlib
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from billing_fit import Call, Constants, family, hit_shares, print_fit, text_tokens

Json = dict[str, Any]
# Such a request holds billed input whose size is not recorded.
UNRECORDED = {"output_schema", "reasoning_replayed"}
SIZE_TARGET, COST_TARGET = 0.05, 0.10
RUNS = 2000
TOGETHER = "GPT and Claude together"


@dataclass
class Conversation:
    """Calls to one model, each of which begins with the whole of the one before."""

    calls: list[Call]
    # Its tools and prompt have been sent before, in this recording or in one that is not known.
    is_warm: bool
    is_start_known: bool


@dataclass
class Prediction:
    conversation: Conversation
    sizes: list[int]
    # In fresh input tokens, over all calls and over those after the first.
    cost: float
    later_cost: float


def conversations(sequence: Json) -> list[Conversation]:
    found: list[Conversation] = []
    ends: dict[int, Conversation] = {}
    for index, call in enumerate(sequence["calls"]):
        if UNRECORDED & set(call["flags"]) or (call["tool_calls"] and not call["tools"]):
            continue
        best, sizes = call["best_earlier"], call["o200k"]
        earlier = sequence["calls"][best["call"]] if best else None
        is_longer = earlier and call["messages"] > earlier["messages"] and best["o200k"] >= text_tokens(earlier) - 2
        if is_longer and best["call"] in ends:
            ends[index] = ends.pop(best["call"])
            ends[index].calls.append(call)
            continue
        is_left_over = not best and bool(call["reported"]["cache_read"])
        is_warm = is_left_over or bool(best and best["o200k"] >= sizes["tools"] + sizes["system"] > 0)
        ends[index] = Conversation([call], is_warm, not is_left_over)
        found.append(ends[index])
    return found


def rates(call: Call) -> tuple[float, float]:
    """What a read and a write cost, as multiples of fresh input."""
    read = 0.5 if call["model"].startswith("gpt-4o") else 0.25 if call["model"].startswith("gpt-4.1") else 0.1
    return read, 1.25 if call["provider"] == "anthropic" or family(call) == "GPT 5.6 and later" else 1


def real_cost(call: Call) -> float:
    reported, (read, write) = call["reported"], rates(call)
    return reported["input"] + (read - 1) * (reported["cache_read"] or 0) + (write - 1) * (reported["cache_write"] or 0)


def words(count: int) -> str:
    """A text of this many tokens."""
    return " ".join(["the"] * max(count, 0))


class Simulator:
    def __init__(self, binary: Path, hits: Constants) -> None:
        self.binary, self.hits = binary, hits
        empty = '{"name":"t0","description":"the","input_schema":{"type":"object"}}'
        self.tool_frame = {"tools": self.count(empty) - 1, "tools_typescript": self.count("// the\ntype t0 = () => any;\n\n") - 1}
        assert self.count(words(1000)) == 1000

    def run(self, scenario: Json, *flags: str) -> Json:
        command = [str(self.binary), "simulate", "-", "--format", "json", *flags]
        done = subprocess.run(command, input=json.dumps(scenario), capture_output=True, text=True, check=False)
        if done.returncode:
            sys.exit(done.stderr or done.stdout)
        return json.loads(done.stdout)

    def count(self, text: str) -> int:
        return self.run({"input": "{% raw %}" + text + "{% endraw %}", "agents": {"a": None}})["totals"]["input_tokens"]

    def scenario(self, conversation: Conversation, length: int) -> Json:
        """Code steps write the history of the first call. After each call come tool results, or a new request."""
        first, *later = conversation.calls[:length]
        sizes, uses = first["o200k"], first["tool_calls"]
        notes = max(first["messages"] - bool(sizes["system"]) - 1 - 2 * uses, 0)
        agents: Json = {f"note{number}": {"model": "none", "policy": {"say": "the"}} for number in range(notes)}
        agents |= {f"use{number}": {"model": "none", "policy": [{"call": "t0"}, {"say": ""}]} for number in range(uses)}
        requests: list[Json] = [{"text": words(max(sizes["messages"] - notes - 3 * uses, 1))}]
        results, policy = [1] * uses, []
        for number, (old, new) in enumerate(zip(conversation.calls, later), 1):
            grown, uses = text_tokens(new) - text_tokens(old), new["tool_calls"] - old["tool_calls"]
            if uses > 0:
                results += [max(grown // uses - 2, 1)] * uses
                policy.append({"when": f"nth == {number}", "call": ["t0"] * uses})
            else:
                requests.append({"text": words(max(grown - 1, 1)), "start": "agent"})
        form = "tools" if first["provider"] == "anthropic" else "tools_typescript"
        description = words(max(round(sizes[form] / max(first["tools"], 1)) - self.tool_frame[form], 1))
        tool = {"description": description, "parameters": {"type": "object"}, "returns": f"{{{{ ' the' * {results}[nth - 1] }}}}"}
        tools = {f"t{number}": tool for number in range(first["tools"])}
        # Where another recording has left the cache warm, it was made with the same tools and another prompt.
        prompt = words(sizes["system"]) if conversation.is_start_known else "{{ input[:3] }} " + words(sizes["system"] - 1)
        agents["agent"] = {"prompt": prompt, "tools": list(tools), "policy": [*policy, {"say": "the"}]}
        read, write = rates(first)
        model: Json = {"name": first["model"], "price": {"input": 1e6, "output": 0, "cache_read": read * 1e6, "cache_write": write * 1e6}}
        if first["provider"] != "anthropic" or first["breakpoints"]:
            model["cache"] = {"start": "warm" if conversation.is_warm else "cold", "hits": self.hits.get(first["provider"])}
        limits = {"calls_per_turn": 1000, "turns": 1000}
        scenario = {"input": requests, "agents": agents, "tools": tools, "models": {"default": model}, "limits": limits}
        # This is the only difference between OpenAI's two APIs, and the API is a fact about a framework.
        return scenario | ({"framework": "langgraph"} if first["api"] == "chat" and first["model"].startswith("gpt-5") else {})

    def cost(self, scenario: Json) -> float:
        return self.run(scenario, "--runs", str(RUNS), "--jobs", "1")["totals"]["cost_usd"]["mean"]

    def predict(self, conversation: Conversation) -> Prediction:
        scenario = self.scenario(conversation, len(conversation.calls))
        sizes = [call["input_tokens"] for call in self.run(scenario)["calls"] if call["agent"] == "agent"]
        assert len(sizes) == len(conversation.calls)
        cost = self.cost(scenario)
        first = 0 if conversation.is_start_known else self.cost(self.scenario(conversation, 1))
        return Prediction(conversation, sizes, cost, cost - first)


def rows(predictions: list[Prediction]) -> Iterator[tuple[str, int, float, float, float, float]]:
    by_family = defaultdict(list)
    for prediction in predictions:
        name = family(prediction.conversation.calls[0])
        by_family[name].append(prediction)
        if not name.startswith("Gemini"):
            by_family[TOGETHER].append(prediction)
    for name, group in sorted(by_family.items(), key=lambda item: (item[0] == TOGETHER, item[0])):
        pairs = [pair for it in group for pair in zip(it.conversation.calls, it.sizes)]
        errors = [(abs(size / call["reported"]["input"] - 1), call["tools"]) for call, size in pairs]
        with_tools = [error for error, tools in errors if tools]
        later = [call for it in group for call in it.conversation.calls[not it.conversation.is_start_known :]]
        yield (
            name,
            len(pairs),
            statistics.median(error for error, _ in errors),
            statistics.median(with_tools) if with_tools else float("nan"),
            sum(it.later_cost for it in group) / sum(map(real_cost, later)) - 1,
            sum(it.cost for it in group) / sum(real_cost(call) for call, _ in pairs) - 1,
        )


def is_for_fitting(sequence: Json) -> bool:
    return zlib.crc32(re.split(r"[/\\]", sequence["source"]["path"])[-1].encode()) % 2 == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("usage", type=Path, metavar="USAGE.json")
    parser.add_argument("--binary", type=Path, default=Path(__file__).resolve().parents[1] / "target/release/agentprim")
    parser.add_argument("--fit", action="store_true", help="print the constants that suit the first part")
    options = parser.parse_args()
    sequences = json.loads(options.usage.read_text(encoding="utf-8"))["sequences"]
    first, second = ([it for each in sequences if is_for_fitting(each) == side for it in conversations(each)] for side in (True, False))
    hits = hit_shares([it.calls for it in first])
    if options.fit:
        print_fit([it.calls for it in first])
        print("hits in the first part:", hits, "\nhits in both:", hit_shares([it.calls for it in first + second]))
        return 0
    with ThreadPoolExecutor() as pool:
        predictions = list(pool.map(Simulator(options.binary, hits).predict, second))
    print("| Models | Calls | Median size error | With tools | Input cost, start known | Input cost, all calls |\n|---|--:|--:|--:|--:|--:|")
    is_met = True
    for name, calls, size, with_tools, cost, whole in rows(predictions):
        print(f"| {name} | {calls} | {size:.1%} | {with_tools:.1%} | {cost:+.1%} | {whole:+.1%} |")
        is_met &= name.startswith("Gemini") or (size <= SIZE_TARGET and abs(cost) <= COST_TARGET)
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
