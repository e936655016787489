"""Digests of the prompts and keys that shipped specs give.

Run with a release on the path, it prints that release's file for tests/cases. It uses only the public API.
"""

import hashlib
import json
import tempfile
from itertools import islice
from pathlib import Path

import benchfck

# Enough items to reach every tier.
SLICES = {
    "quick": 8,
    "release": 10,
    "two-inputs": 3,
    "grown": 10,
    "ladder": 16,
    "ladder-short": 20,
    "ladder-memory": 6,
    "ladder-held-out": 16,
    "ladder-depth": 22,
    "ladder-depth-same-size": 18,
    "ladder-search": 8,
    "ladder-size": 4,
    "workloads": 22,
    "workloads-held-out": 11,
}
# A spec, its tiers, its encodings, and how many tasks.
STREAMS = {
    "ladder in python": ("ladder", [1, 2, 3, 4, 5, 6, 8], ["python"], 160),
    "ladder-memory in python": ("ladder-memory", [1, 5], ["python"], 16),
    "ladder": ("ladder", [1, 3, 5, 7], None, 80),
    "grown": ("grown", [1, 3, 5, 6], None, 40),
    "release": ("release", 1, None, 8),
    "ladder-depth": ("ladder-depth", [1, 3, 8], None, 24),
    "workloads": ("workloads", [1, 2, 3], None, 40),
}
KEY_FIELDS = ("answer", "table", "token_cap", "work_at", "inputs")


def digest(tasks):
    rows = []
    for task in tasks:
        key = json.loads(task.key)
        rows.append([task.prompt, task.tier, task.work, task.size, task.memory, *map(key.get, KEY_FIELDS)])
    return f"{len(rows)} tasks, {hashlib.sha256(json.dumps(rows).encode()).hexdigest()[:16]}"


def suite_digest(name, folder):
    return digest(benchfck.compile_suite(name, folder / name, count=SLICES[name]))


def stream_digest(name):
    spec, tiers, encodings, count = STREAMS[name]
    return digest(islice(benchfck.TaskStream(spec, seed=1, difficulty=tiers, encodings=encodings), count))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        suites = {name: suite_digest(name, Path(scratch)) for name in SLICES}
    print(
        json.dumps({"suites": suites, "streams": {name: stream_digest(name) for name in STREAMS}}, indent=2)
    )
