"""Times `agentprim scan` beside agentic-radar on a tree, and shows how its time grows with the tree's size.

    cargo build --release && pip install agentic-radar==0.14.1
    python benches/scan.py TREE [TREE ...]

agentic-radar reads one framework a run. It is given the one with most agents in the tree, and only exports its
graph, which is its quickest mode. Neither tool runs the scanned code.
"""

import argparse
import json
import os
import resource
import shutil
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

RADAR_NAMES = {"langgraph": "langgraph", "crewai": "crewai", "agents-sdk": "openai-agents", "autogen": "autogen", "ag2": "autogen"}
# No API key reaches either tool, and telemetry is off.
ENVIRONMENT = {
    "PATH": os.environ["PATH"],
    "OTEL_SDK_DISABLED": "true",
    "CREWAI_DISABLE_TELEMETRY": "true",
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
}
COPIES = (1, 4, 16)


def cpu_used() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class Timing(NamedTuple):
    cpu: float
    wall: float
    succeeded: bool


def timed(command: list[str], folder: Path, repeats: int) -> Timing:
    """The least CPU time, over all threads, and the least clock time of several runs."""
    runs = []
    for _ in range(repeats):
        cpu, wall = cpu_used(), time.perf_counter()
        done = subprocess.run(command, cwd=folder, env=ENVIRONMENT | {"HOME": str(folder)}, capture_output=True, check=False)
        runs.append(Timing(cpu_used() - cpu, time.perf_counter() - wall, done.returncode == 0))
    return min(runs)._replace(wall=min(run.wall for run in runs))


def scan_command(binary: str, tree: Path) -> list[str]:
    return [binary, "scan", str(tree), "--format", "json"]


def radar_framework(binary: str, tree: Path) -> str:
    scan = json.loads(subprocess.run(scan_command(binary, tree), capture_output=True, check=True).stdout)
    sizes = Counter(RADAR_NAMES.get(team["framework"]) for team in scan["orchestrators"] for _ in team["agents"])
    return next((name for name, _ in sizes.most_common() if name), "langgraph")


def compare(binary: str, radar: str, tree: Path, folder: Path, repeats: int) -> None:
    command = [radar, "scan", radar_framework(binary, tree), "-i", str(tree), "-o", "graph.json", "--export-graph-json"]
    ours, theirs = timed(scan_command(binary, tree), folder, 3 * repeats), timed(command, folder, repeats)
    cpu = f"{ours.cpu:10.3f} {theirs.cpu:14.2f} {theirs.cpu / ours.cpu:10.0f}"
    note = "" if theirs.succeeded else "  agentic-radar ended with an error"
    print(f"{tree.name:40} {cpu} {theirs.wall / ours.wall:11.0f}{note}", flush=True)


def growth(binary: str, tree: Path, folder: Path, repeats: int) -> None:
    print(f"\n{'copies of ' + tree.name:40} {'seconds':>10} {'per copy':>14}")
    for copies in COPIES:
        for number in range(copies):
            copy = folder / "copies" / f"copy{number}"
            if not copy.exists():
                shutil.copytree(tree, copy, symlinks=True, ignore=shutil.ignore_patterns(".git", "node_modules"))
        taken = timed(scan_command(binary, folder / "copies"), folder, repeats).cpu
        print(f"{copies:<40} {taken:10.3f} {taken / copies:14.4f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("trees", nargs="+", type=Path, help="growth is measured on the first")
    parser.add_argument("--binary", type=Path, default=Path(__file__).parent.parent / "target/release/agentprim")
    parser.add_argument("--radar", default="agentic-radar")
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    binary, radar = str(args.binary.resolve()), shutil.which(args.radar)
    if radar is None:
        parser.error("agentic-radar was not found; install it, or pass --radar")
    with tempfile.TemporaryDirectory() as folder:
        print(f"{'CPU seconds':40} {'agentprim':>10} {'agentic-radar':>14} {'CPU ratio':>10} {'wall ratio':>11}")
        for tree in args.trees:
            compare(binary, os.path.abspath(radar), tree.resolve(), Path(folder), args.repeats)
        growth(binary, args.trees[0].resolve(), Path(folder), args.repeats)


if __name__ == "__main__":
    main()
