"""Compares the probabilities and means of `check` with Storm's, on looping models written twice.

Each PRISM model is written from the scenario's meaning, and takes one step for each model call.

    pip install stormpy
    python benches/check_storm.py target/release/agentprim
"""

import json
import math
import subprocess
import sys
import tempfile
from dataclasses import dataclass

import stormpy


@dataclass
class Case:
    name: str
    scenario: str
    outcome: str
    # The inside of a module with `s`: 8 is completed, and 9 is `outcome`.
    commands: str


def review_loop(framework: str | None, most_calls: int) -> Case:
    return Case(
        f"review loop, {framework or 'no framework'}",
        f"""
framework: {framework or "null"}
orchestrator: handoff
agents:
  researcher: {{policy: {{handoff: writer}}}}
  writer: {{policy: {{handoff: reviewer}}}}
  reviewer: {{policy: {{chance: 0.8, handoff: writer}}}}
""",
        "limit",
        f"""
n : [0..{most_calls}];
[call] s<2 & n<{most_calls} -> (s'=s+1) & (n'=n+1);
[call] s=2 & n<{most_calls} -> 0.8:(s'=1) & (n'=n+1) + 0.2:(s'=8);
[] s<8 & n={most_calls} -> (s'=9);
""",
    )


CASES = [
    review_loop(None, 50),
    review_loop("agents-sdk", 10),
    Case(
        "retry until the turn's limit",
        """
limits: {calls_per_turn: 6}
tools: {fetch: {fails: 0.6}}
agents:
  a: {policy: [{call: fetch}, {when: result.failed, call: fetch, repeat: true}]}
""",
        "limit",
        """
n : [0..6];
[call] s=0 & n<6 -> 0.6:(n'=n+1) + 0.4:(s'=1) & (n'=n+1);
[call] s=1 & n<6 -> (s'=8);
[] s<8 & n=6 -> (s'=9);
""",
    ),
    Case(
        "random walk on a graph",
        """
limits: {turns: 12}
agents: {a: , b: , c: }
graph:
  - {from: a, one_of: {b: 0.7, c: 0.3}}
  - {from: b, one_of: {a: 0.5, c: 0.4, end: 0.1}}
  - {from: c, one_of: {a: 0.2, b: 0.5, end: 0.3}}
""",
        "limit",
        """
n : [0..12];
[call] s=0 & n<12 -> 0.7:(s'=1) & (n'=n+1) + 0.3:(s'=2) & (n'=n+1);
[call] s=1 & n<12 -> 0.5:(s'=0) & (n'=n+1) + 0.4:(s'=2) & (n'=n+1) + 0.1:(s'=8);
[call] s=2 & n<12 -> 0.2:(s'=0) & (n'=n+1) + 0.5:(s'=1) & (n'=n+1) + 0.3:(s'=8);
[] s<8 & n=12 -> (s'=9);
""",
    ),
    Case(
        "a loop inside a loop",
        """
limits: {turns: 7, calls_per_turn: 4}
orchestrator: handoff
tools: {search: }
agents:
  a: {policy: [{chance: 0.5, call: search, repeat: true}, {handoff: b}]}
  b: {policy: {chance: 0.6, handoff: a}}
""",
        "limit",
        """
turns : [0..7];
n : [0..4];
[call] s=0 & n<4 & turns<7 -> 0.5:(n'=n+1) + 0.5:(s'=1) & (n'=0) & (turns'=turns+1);
[call] s=1 & turns<7 -> 0.6:(s'=0) & (turns'=turns+1) + 0.4:(s'=8);
[] s<8 & (n=4 | turns=7) -> (s'=9);
""",
    ),
    Case(
        "no limit, and a call that raises",
        """
framework: {name: agents-sdk, settings: {max_turns: null}}
orchestrator: handoff
agents:
  a: {policy: [{chance: 0.05, invent: teleport}, {handoff: b}]}
  b: {policy: {chance: 0.9, handoff: a}}
""",
        "error",
        """
[call] s=0 -> 0.05:(s'=9) + 0.95:(s'=1);
[call] s=1 -> 0.9:(s'=0) + 0.1:(s'=8);
""",
    ),
]


def by_storm(case: Case) -> list[float]:
    text = f"""dtmc
module run
s : [0..9];
{case.commands}
[] s>=8 -> true;
endmodule
rewards [call] true : 1; endrewards
"""
    with tempfile.NamedTemporaryFile("w", suffix=".prism") as file:
        file.write(text)
        file.flush()
        program = stormpy.parse_prism_program(file.name)
    properties = stormpy.parse_properties("P=? [F s=9]; R=? [F s>=8]", program)
    model = stormpy.build_model[stormpy.Rational](program, properties)
    start = model.initial_states[0]
    return [float(stormpy.model_checking(model, each)[start]) for each in properties]


def by_check(binary: str, case: Case) -> list[float]:
    command = [binary, "check", "-", "--format", "json"]
    done = subprocess.run(
        command, input=case.scenario, stdout=subprocess.PIPE, text=True, check=False
    )
    report = json.loads(done.stdout)
    return [report["outcomes"][case.outcome], report["totals"]["model_calls"]["mean"]]


def main() -> int:
    disagreements = 0
    for case in CASES:
        figures = zip(by_check(sys.argv[1], case), by_storm(case), strict=True)
        for label, (ours, exact) in zip([case.outcome, "mean calls"], figures):
            agrees = ours is not None and math.isclose(ours, exact, rel_tol=1e-9)
            disagreements += not agrees
            verdict = "agrees" if agrees else "DIFFERS"
            print(f"{case.name:34} {label:11} {ours!s:18} {exact:<18.12g} {verdict}")
    return int(disagreements > 0)


if __name__ == "__main__":
    sys.exit(main())
