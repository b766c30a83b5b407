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
from collections import Counter
from pathlib import Path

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


def seconds(command: list[str], folder: Path, repeats: int) -> float:
    """The least CPU time of several runs, over all threads. A busy machine changes it less than the clock."""
    times = []
    for _ in range(repeats):
        start = cpu_used()
        subprocess.run(command, cwd=folder, env=ENVIRONMENT | {"HOME": str(folder)}, capture_output=True, check=False)
        times.append(cpu_used() - start)
    return min(times)


def scan_command(binary: str, tree: Path) -> list[str]:
    return [binary, "scan", str(tree), "--format", "json"]


def radar_framework(binary: str, tree: Path) -> str:
    scan = json.loads(subprocess.run(scan_command(binary, tree), capture_output=True, check=True).stdout)
    sizes = Counter(RADAR_NAMES.get(team["framework"]) for team in scan["orchestrators"] for _ in team["agents"])
    return next((name for name, _ in sizes.most_common() if name), "langgraph")


def compare(binary: str, radar: str, tree: Path, folder: Path, repeats: int) -> None:
    command = [radar, "scan", radar_framework(binary, tree), "-i", str(tree), "-o", "graph.json", "--export-graph-json"]
    ours, theirs = seconds(scan_command(binary, tree), folder, 3 * repeats), seconds(command, folder, repeats)
    print(f"{tree.name:40} {ours:10.3f} {theirs:14.2f} {theirs / ours:6.0f}", flush=True)


def growth(binary: str, tree: Path, folder: Path, repeats: int) -> None:
    print(f"\n{'copies of ' + tree.name:40} {'seconds':>10} {'per copy':>14}")
    for copies in COPIES:
        for number in range(copies):
            copy = folder / "copies" / f"copy{number}"
            if not copy.exists():
                shutil.copytree(tree, copy, symlinks=True, ignore=shutil.ignore_patterns(".git", "node_modules"))
        taken = seconds(scan_command(binary, folder / "copies"), folder, repeats)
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
        print(f"{'CPU seconds':40} {'agentprim':>10} {'agentic-radar':>14} {'ratio':>6}")
        for tree in args.trees:
            compare(binary, os.path.abspath(radar), tree.resolve(), Path(folder), args.repeats)
        growth(binary, args.trees[0].resolve(), Path(folder), args.repeats)


if __name__ == "__main__":
    main()
