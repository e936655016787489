"""Times `benchfck report` on a run of 100,000 responses, and fails if it passes a limit.

    python benchmarks/report_scale.py [FOLDER]

The run is the release suite, repeated, with made-up replies: about 2,000 characters of working that
compresses poorly, then an answer whose chance of being right falls with the step count. The suite and the
run are kept in FOLDER, if one is given, and are used again from there.
"""

import json
import math
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

RESPONSES = 100_000
LIMITS = {"seconds": 60, "MB of memory": 2_000, "MB of page": 20}
BENCHFCK = [sys.executable, "-m", "benchfck"]
WRONG = {
    "T1": '{"pointer": 0, "cells": []}',
    "T2": "def solve(inputs):\n    return [0]",
    "T3": '{"output": []}',
}


def write_replies(suite: Path, path: Path) -> None:
    rng = random.Random(0)
    tasks, keys = (
        list(map(json.loads, (suite / name).read_bytes().splitlines()))
        for name in ("public/index.jsonl", "private/keys.jsonl")
    )
    with path.open("w", encoding="utf-8") as file:
        for repeat in range(math.ceil(RESPONSES / len(tasks))):
            for task, key in zip(tasks, keys, strict=True):
                chance = 1 / (1 + task["step"] / 500) if task["step"] else 0.4
                answer = key["answer"] if rng.random() < chance else WRONG[task["family"]]
                working = rng.randbytes(rng.randrange(100, 1500)).hex(" ", 2)
                reply = rng.choices([answer, f"{working}\n\n{answer}", working], [1, 18, 1])[0]
                usage = {"prompt_tokens": task["prompt_tokens"], "completion_tokens": len(reply) // 3}
                line = {"task_id": task["task_id"], "repeat": repeat, "response": reply, "usage": usage}
                print(json.dumps(line), file=file)


def measure(folder: Path) -> bool:
    suite, replies, run = folder / "suite", folder / "replies.jsonl", folder / "run"
    if not (run / "summary.json").exists():
        subprocess.run([*BENCHFCK, "compile", "release", "-o", suite], check=True, stdout=sys.stderr)
        write_replies(suite, replies)
        subprocess.run([*BENCHFCK, "score", suite, replies, "-o", run], check=True, stdout=subprocess.DEVNULL)

    print(f"{json.loads((run / 'summary.json').read_bytes())['responses']:,} responses")
    return reports_within(run, LIMITS)


def reports_within(folder: Path, limits: dict[str, int]) -> bool:
    """Runs `benchfck report`, and prints what it took."""
    start = time.perf_counter()
    report = subprocess.Popen([*BENCHFCK, "report", folder], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(report.pid, 0)
    if status:
        return False
    measured = {
        "seconds": time.perf_counter() - start,
        "seconds of CPU": usage.ru_utime + usage.ru_stime,
        "MB of memory": usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6,
        "MB of page": (folder / "report.html").stat().st_size / 1e6,
    }
    for name, value in measured.items():
        print(f"{value:8.1f} {name}" + (f" (limit {limits[name]:,})" if name in limits else ""))
    return all(measured[name] < limit for name, limit in limits.items())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if measure(Path(sys.argv[1] if sys.argv[1:] else scratch)) else 1)
