"""How far the default token estimate is from o200k on some text files. Prints JSON.

Usage: token_error.py AGENTPRIM FILE...

The files are cut into messages of about 1,000 characters, and each is sized both ways.
"""

import json
import statistics
import subprocess
import sys
from pathlib import Path

MESSAGE_CHARACTERS = 1000
MOST_MESSAGES = 1000


def messages(paths: list[str]) -> list[str]:
    """Whole lines, from evenly spaced places."""
    found: list[str] = []
    for path in paths:
        current = ""
        for line in Path(path).read_text(errors="ignore").splitlines(keepends=True):
            current += line
            if len(current) >= MESSAGE_CHARACTERS:
                found.append(current)
                current = ""
    return found[:: len(found) // MOST_MESSAGES + 1]


def sizes(binary: str, texts: list[str], tokenizer: str) -> list[int]:
    scenario = {
        "tokenizer": tokenizer,
        "params": {f"t{n}": text for n, text in enumerate(texts)},
        "input": [f"{{{{ params.t{n} }}}}" for n in range(len(texts))],
        "agents": {"reader": {}},
    }
    command = [binary, "simulate", "-", "--format", "json"]
    text = json.dumps(scenario, ensure_ascii=False)
    run = json.loads(subprocess.run(command, input=text, text=True, stdout=subprocess.PIPE, check=True).stdout)
    return [message["tokens"] for message in run["pool"]["messages"] if message["kind"] == "request"]


def main() -> None:
    binary, texts = sys.argv[1], messages(sys.argv[2:])
    estimated, exact = sizes(binary, texts, "estimate"), sizes(binary, texts, "o200k")
    errors = sorted(abs(a / b - 1) for a, b in zip(estimated, exact))
    figures = {
        "messages": len(texts),
        "error_of_total": round(sum(estimated) / sum(exact) - 1, 3),
        "median_error": round(statistics.median(errors), 3),
        "p95_error": round(errors[int(0.95 * len(errors))], 3),
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
