"""Times agentprim side by side with SimPy, a loop compiled by hand, and three real frameworks.

    python3 benches/speed.py            Prints the tables
    python3 benches/speed.py --write    Also puts them in docs/measurements.md

It builds the release binary, and installs the peers under target/. It exits with 1 if a target is missed.
The targets are printed, and are not written to the page.
"""

import argparse
import json
import os
import platform
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
PEERS = ROOT / "benches" / "peers"
WORK = ROOT / "target" / "speed"
PAGE = ROOT / "docs" / "measurements.md"
START, END = "<!-- benches/speed.py: start -->", "<!-- benches/speed.py: end -->"
FRAMEWORKS = {"AutoGen": "pipeline_autogen.py", "LangGraph": "pipeline_langgraph.py", "Agents SDK": "pipeline_agents_sdk.py"}
MEANS = {"model_calls": 3.857, "cost_usd": 0.0505, "seconds": 9.64}
STEPPED = "agentprim, stepping every run"
NO_TELEMETRY = {
    "LANGSMITH_TRACING": "false",
    "LANGCHAIN_TRACING_V2": "false",
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "OTEL_SDK_DISABLED": "true",
    "AUTOGEN_DISABLE_RUNTIME_TRACING": "true",
}

Command = Sequence[str | Path]


@dataclass
class Timing:
    cpu_s: float
    wall_s: float
    stdout: bytes

    @property
    def json(self) -> Any:
        return json.loads(self.stdout)


def timed(command: Command) -> Timing:
    """Runs a whole process. Python may cache its bytecode, as it does for a user."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"} | NO_TELEMETRY
    before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    stdout = subprocess.run(command, check=True, stdout=subprocess.PIPE, cwd=ROOT, env=environment).stdout
    wall_s, after = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    return Timing(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, wall_s, stdout)


def peak_megabytes(command: Command) -> str:
    """Watches /proc, because the peak in `getrusage` starts from the parent's."""
    peak_kb = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=ROOT) as process:
        status = Path(f"/proc/{process.pid}/status")
        while process.poll() is None and status.exists():
            lines = status.read_text().splitlines()
            peak_kb = next((int(line.split()[1]) for line in lines if line.startswith("VmHWM")), peak_kb)
            time.sleep(0.005)
    return f"{peak_kb / 1024:.1f} MB" if peak_kb else "unknown"


def table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headers, ["---", *["--:"] * (len(headers) - 1)], *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def rounded(value: float) -> str:
    """To three significant digits."""
    return f"{float(f'{value:.3g}'):,.10g}"


def means_of(study: Any) -> dict[str, float]:
    totals = {name: summary["mean"] for name, summary in study["totals"].items()}
    return totals | {"seconds": totals["duration_ms"] / 1e3}


def line_of(agents: int) -> str:
    return f"limits: {{turns: {agents}}}\nagents:\n" + "".join(f"  a{n}: {{policy: {{say: Done.}}}}\n" for n in range(agents))


def fan_of(agents: int) -> str:
    workers = ", ".join(f"a{n}" for n in range(1, agents - 1))
    return f"graph:\n  - {{from: a0, to: [{workers}]}}\n  - {{from: [{workers}], to: a{agents - 1}}}\n" + line_of(agents)


@dataclass
class Bench:
    binary: Path
    python: Path
    floor: Path
    rounds: int
    targets: list[tuple[str, str, bool]] = field(default_factory=list)

    def study(self, scenario: str | Path, runs: int, *flags: str, jobs: int = 1) -> Command:
        return [self.binary, "simulate", scenario, "--runs", str(runs), "--jobs", str(jobs), "--format", "json", *flags]

    def in_turns(self, commands: dict[str, Command]) -> dict[str, list[Timing]]:
        """The commands take turns, so that all meet the same noise."""
        rounds = [{name: timed(command) for name, command in commands.items()} for _ in range(self.rounds)]
        return {name: [timings[name] for timings in rounds] for name in commands}

    def median(self, command: Command, of: Callable[[Timing], float] = lambda timing: timing.cpu_s) -> float:
        return statistics.median(of(timed(command)) for _ in range(self.rounds))

    def review_loop(self) -> str:
        runs, floor_runs = 2_000_000, 5_000_000
        # A condition that reads `seconds` could steer the run, so no path is remembered. This one is never reached.
        stepped, never_run = WORK / "stepped.yaml", "  idle: {agents: {never: {}}, until: seconds > 1}\n"
        stepped.write_text((ROOT / "scenarios" / "review-loop.yaml").read_text() + never_run)
        timings = self.in_turns(
            {
                "agentprim": self.study("scenarios/review-loop.yaml", runs),
                STEPPED: self.study(stepped, runs // 2),
                "SimPy": [self.python, PEERS / "review_loop_simpy.py", "100000"],
                "compiled by hand": [self.floor, str(floor_runs)],
            }
        )
        own = {name: timings.pop(name) for name in ("agentprim", STEPPED)}
        means = {name: means_of(each[0].json) for name, each in own.items()} | {name: each[0].json for name, each in timings.items()}
        rates = {name: each[0].json["runs"] / statistics.median(timing.cpu_s for timing in each) for name, each in own.items()}
        rates["SimPy"] = statistics.median(timing.json["runs_per_cpu_s"] for timing in timings["SimPy"])
        rates["compiled by hand"] = floor_runs / statistics.median(timing.cpu_s for timing in timings["compiled by hand"])
        ahead = rates["agentprim"] / rates["SimPy"]
        error = max(abs(means["agentprim"][name] / mean - 1) for name, mean in MEANS.items())
        self.targets.append(("At least 20 times SimPy", f"{ahead:.1f} times", ahead >= 20))
        self.targets.append(("Means within 0.3% of 3.857 calls, $0.0505 and 9.64 s", f"{error:.2%} off", error <= 0.003))
        rows = [
            [name, rounded(rates[name]), rounded(rates[name] / rates["SimPy"]), f"{m['model_calls']:.3f}", f"${m['cost_usd']:.4f}", f"{m['seconds']:.2f} s"]
            for name, m in means.items()
        ]
        figures = table(["", "Runs per CPU second", "Times SimPy", "Calls", "Cost", "Time"], rows)
        return f"### The review loop\n\n{figures}"

    def pipeline(self) -> str:
        once: dict[str, Command] = {"agentprim": [self.binary, "simulate", "scenarios/pipeline.yaml"]}
        once |= {name: [self.python, PEERS / script, "1"] for name, script in FRAMEWORKS.items()}
        for command in once.values():
            timed(command)  # Fills the file and bytecode caches.
        cold = self.in_turns(once)
        wall = {name: statistics.median(timing.wall_s for timing in each) for name, each in cold.items()}
        cpu = {name: statistics.median(timing.cpu_s for timing in each) for name, each in cold.items()}
        rates = {"agentprim": 500_000 / self.median(self.study("scenarios/pipeline.yaml", 500_000))}
        for name, script in FRAMEWORKS.items():
            rates[name] = timed([self.python, PEERS / script, "300"]).json["runs_per_cpu_s"]
        ratio = min(wall["AutoGen"] / wall["agentprim"], cpu["AutoGen"] / cpu["agentprim"])
        self.targets.append(("A whole process in at most 1/100 of AutoGen's time", f"1/{ratio:.0f}", ratio >= 100))
        rows = [[name, f"{rounded(wall[name] * 1e3)} ms", f"{rounded(cpu[name] * 1e3)} ms", rounded(rates[name])] for name in once]
        return "### The pipeline\n\n" + table(["", "One run, whole process", "Its CPU time", "Runs per CPU second"], rows)

    def realistic_studies(self) -> str:
        def row(label: str, scenario: str, runs: int, *flags: str) -> list[str]:
            timings = self.in_turns({label: self.study(scenario, runs, *flags)})[label]
            rate = runs / statistics.median(timing.cpu_s for timing in timings)
            calls = timings[0].json["totals"]["model_calls"]["mean"]
            return [label, rounded(calls), rounded(rate), rounded(1e9 / rate / calls)]

        rows = [
            row("`benches/research-desk.yaml`: conditions, templates, tools, parallel work", "benches/research-desk.yaml", 30_000),
            row("`scenarios/under-load.yaml --arrivals 2/s`", "scenarios/under-load.yaml", 200_000, "--arrivals", "2/s"),
        ]
        return "### Realistic studies\n\n" + table(["", "Calls in a run", "Runs per CPU second", "ns per call"], rows)

    def growth(self) -> str:
        rows = []
        for shape, text_of in {"A line": line_of, "A fan-out and join": fan_of}.items():
            for agents in (100, 1_000, 10_000):
                scenario, runs = WORK / "growth.yaml", 1_000_000 // agents
                scenario.write_text(text_of(agents))
                whole = self.median([self.binary, "simulate", scenario])
                runs_s = self.median(self.study(scenario, 1 + runs)) - self.median(self.study(scenario, 1))
                rows.append([shape, f"{agents:,}", f"{rounded(whole * 1e3)} ms", rounded(runs_s * 1e9 / runs / agents)])
        return "### More agents\n\n" + table(["", "Agents", "One run, whole process (CPU)", "ns per call in a study"], rows)

    def more_runs(self) -> str:
        rows, cores = [], os.cpu_count() or 1
        for runs, jobs in [(100_000, 1), (1_000_000, 1), (10_000_000, 1), (10_000_000, cores)]:
            command, began = self.study("scenarios/review-loop.yaml", runs, jobs=jobs), time.perf_counter()
            memory = peak_megabytes(command)
            rows.append([f"{runs:,}", str(jobs), f"{time.perf_counter() - began:.2f} s", memory])
        return "### More runs and more threads\n\n" + table(["Runs of the review loop", "Jobs", "Time", "Peak memory"], rows)

    def report(self) -> str:
        load = os.getloadavg()[0]
        sections = [measure() for measure in (self.realistic_studies, self.review_loop, self.pipeline, self.growth, self.more_runs)]
        python = timed([self.python, "--version"]).stdout.decode().strip()
        machine = f"{platform.system()} on {platform.machine()}, {os.cpu_count()} cores, load average {load:.1f} at the start"
        return "\n\n".join([f"{machine}; {python}; medians of {self.rounds} rounds.", *sections])


def release_binary() -> Path:
    subprocess.run(["cargo", "build", "--release", "--locked"], check=True, cwd=ROOT)
    return ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "release" / "agentprim"


def python_with_peers() -> Path:
    python = WORK / "venv" / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", WORK / "venv"], check=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", "-r", PEERS / "requirements.txt"], check=True, stdout=sys.stderr)
    return python


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--write", action="store_true", help="put the tables in docs/measurements.md")
    parser.add_argument("--rounds", type=int, default=5, help="how often each figure is measured (5)")
    parser.add_argument("--binary", type=Path, help="an agentprim that is already built")
    parser.add_argument("--python", type=Path, help="a Python that already has benches/peers/requirements.txt")
    options = parser.parse_args()
    WORK.mkdir(parents=True, exist_ok=True)
    floor = WORK / "review_loop_floor"
    subprocess.run(["rustc", "-C", "opt-level=3", "-o", floor, PEERS / "review_loop_floor.rs"], check=True)
    binary, python = options.binary or release_binary(), options.python or python_with_peers()
    bench = Bench(binary.absolute(), python.absolute(), floor, options.rounds)
    report = bench.report()
    targets = [[target, found, "yes" if met else "**no**"] for target, found, met in bench.targets]
    print(report, table(["Target", "Measured", "Met"], targets), sep="\n\n")
    if options.write:
        page = PAGE.read_text()
        PAGE.write_text(f"{page[: page.index(START)]}{START}\n{report}\n{page[page.index(END) :]}")
    return 0 if all(met for _, _, met in bench.targets) else 1


if __name__ == "__main__":
    sys.exit(main())
