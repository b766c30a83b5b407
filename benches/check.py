"""Measures `check`: designs of real size, states per second, and its slowest shipped scenario.

It exits with 1 if a design of real size is not searched completely within 2 s and 300 MB, or if the time for a
fan-out grows faster than the square of its width.

Times are processor time, from the operating system. The peer is the Storm model checker, on the same
three counters written in PRISM. Its state is four numbers, where ours is a whole conversation.

    pip install stormpy
    python benches/check.py target/release/agentprim
"""

import json
import math
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import check_shapes

ROOT = Path(__file__).parent.parent
EACH = 30
MOST_SECONDS = 2
MOST_BYTES = 300_000_000
FAN_OUT_WIDTHS = (40, 80, 160, 320)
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


def real_sizes_hold(binary: str) -> bool:
    holds = True
    for name, shape in check_shapes.SHAPES.items():
        run = measure(binary, json.dumps(shape.make(shape.size)))
        assert run, name
        is_met = (
            run.report["complete"] and run.seconds <= MOST_SECONDS and run.peak_bytes <= MOST_BYTES
        )
        holds &= is_met
        print(
            f"{name}, {shape.size} agents: {run.report['states']:,} states, {run.seconds:.2f} s, "
            f"{run.peak_bytes / 1e6:.0f} MB{'' if is_met else ' MISSED'}"
        )
    return holds


def fan_out_growth(binary: str) -> float:
    """The exponent by which the time grows with the width, from the narrowest to the widest."""
    seconds = []
    for width in FAN_OUT_WIDTHS:
        runs = [measure(binary, json.dumps(check_shapes.fan_out(width))) for _ in range(3)]
        assert all(run and run.report["complete"] for run in runs), width
        seconds.append(min(run.seconds for run in runs if run))
    exponent = math.log(seconds[-1] / seconds[0], FAN_OUT_WIDTHS[-1] / FAN_OUT_WIDTHS[0])
    times = ", ".join(f"{each:.2f}" for each in seconds)
    print(f"fan-outs of {FAN_OUT_WIDTHS}: {times} s; the exponent is {exponent:.2f}")
    return exponent


def print_rate(binary: str) -> None:
    baseline, run = measure(binary, "agents: {a: }"), measure(binary, counters(EACH))
    assert baseline and run and run.report["complete"]
    states = run.report["states"]
    memory = (run.peak_bytes - baseline.peak_bytes) / states
    share = states / run.seconds / storm_states_per_second(EACH)
    print(
        f"three counters: {states:,} states in {run.seconds:.2f} s, "
        f"{states / run.seconds:,.0f} a second, {memory:,.0f} bytes each; "
        f"{share:.2f} times Storm's rate"
    )


def print_shipped(binary: str) -> None:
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


def main() -> int:
    binary = sys.argv[1]
    holds = real_sizes_hold(binary)
    holds &= fan_out_growth(binary) <= 2
    print_shipped(binary)
    print_rate(binary)
    return int(not holds)


if __name__ == "__main__":
    sys.exit(main())
