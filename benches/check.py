"""Measures `check`: states per second, memory per state, and its slowest shipped scenario.

Times are processor time, from the operating system. The peer is the Storm model checker, on the same
three counters written in PRISM. Its state is four numbers, where ours is a whole conversation.

    pip install stormpy
    python benches/check.py target/release/agentprim
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parent.parent
EACH = 30
BYTES_PER_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


@dataclass
class Measured:
    report: dict[str, Any]
    seconds: float
    peak_bytes: int


def measure(binary: str, scenario: str, *flags: str) -> Measured | None:
    """None where the framework cannot run the scenario."""
    with tempfile.TemporaryFile("w+") as source, tempfile.TemporaryFile("w+") as output:
        source.write(scenario)
        source.seek(0)
        command = [binary, "check", "-", "--format", "json", *flags]
        child = subprocess.Popen(
            command, stdin=source, stdout=output, stderr=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(child.pid, 0)
        if os.waitstatus_to_exitcode(status) == 2:
            return None
        output.seek(0)
        seconds = usage.ru_utime + usage.ru_stime
        return Measured(
            json.load(output), seconds, usage.ru_maxrss * BYTES_PER_RSS_UNIT
        )


def fan_out(policy: list[dict[str, Any]]) -> str:
    workers = [f"w{number}" for number in range(12)]
    return json.dumps(
        {
            "start": workers,
            "tools": {"search": {}},
            "agents": {**{name: {"policy": policy} for name in workers}, "clerk": {}},
            "graph": [{"from": workers, "to": "clerk"}],
        }
    )


def counters(each: int) -> str:
    """Three counts that conditions read, in every combination."""
    names = ["a", "b", "c"]
    until = " or ".join(f"turns.{name} >= {each}" for name in names)
    return json.dumps(
        {
            "until": until,
            "limits": {"turns": 3 * each},
            "agents": {name: {} for name in names},
            "graph": [{"from": name, "one_of": names} for name in names],
        }
    )


def storm_states_per_second(each: int) -> float:
    """Builds the states of `counters`, and works out their mean number of calls."""
    # Not before the memory is measured: a child's peak starts at its parent's.
    import stormpy

    lines = ["dtmc", "module run", "next : [0..2];"]
    lines += [f"n{agent} : [0..{each}];" for agent in range(3)]
    goes_on = " & ".join(f"n{agent}<{each}" for agent in range(3))
    for agent in range(3):
        moves = (f"1/3:(n{agent}'=n{agent}+1) & (next'={to})" for to in range(3))
        lines.append(f"[call] next={agent} & {goes_on} -> {' + '.join(moves)};")
    lines += [f"[] !({goes_on}) -> true;", "endmodule"]
    lines.append("rewards [call] true : 1; endrewards")
    with tempfile.NamedTemporaryFile("w", suffix=".prism") as file:
        file.write("\n".join(lines))
        file.flush()
        program = stormpy.parse_prism_program(file.name)
    properties = stormpy.parse_properties(f"R=? [F !({goes_on})]", program)
    start = time.process_time()
    model = stormpy.build_model(program, properties)
    stormpy.model_checking(model, properties[0])
    return float(model.nr_states / (time.process_time() - start))


def main() -> None:
    binary = sys.argv[1]
    baseline = measure(binary, "agents: {a: }")
    assert baseline
    cases = {
        "three counters": counters(EACH),
        "12 agents": fan_out([]),
        "12 agents with tools": fan_out([{"chance": 0.5, "call": "search"}] * 2),
    }
    for name, scenario in cases.items():
        run = measure(binary, scenario)
        assert run and run.report["complete"], name
        states = run.report["states"]
        line = f"{name}: {states:,} states in {run.seconds:.2f} s"
        if states > 10_000:
            memory = (run.peak_bytes - baseline.peak_bytes) / states
            line += f", {states / run.seconds:,.0f} a second, {memory:,.0f} bytes each"
            share = states / run.seconds / storm_states_per_second(EACH)
            line += f"; {share:.2f} times Storm's rate"
        print(line)

    frameworks = ["none", *(path.stem for path in sorted(ROOT.glob("mappings/*.yaml")))]
    runs = [
        (f"{path.stem} as {framework}", run)
        for path in sorted(ROOT.glob("scenarios/*.yaml"))
        for framework in frameworks
        if (run := measure(binary, path.read_text(), "--as", framework))
    ]
    incomplete = [name for name, run in runs if not run.report["complete"]]
    print(f"{len(runs)} shipped scenarios and frameworks; not complete: {incomplete}")
    for name, run in sorted(runs, key=lambda pair: -pair[1].seconds)[:8]:
        print(f"  {name}: {run.report['states']:,} states in {run.seconds:.2f} s")


if __name__ == "__main__":
    main()
