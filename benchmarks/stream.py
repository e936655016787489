"""Checked tasks a CPU-second, beside reasoning-gym's easiest `bf` level: python benchmarks/stream.py"""

import contextlib
import io
import time
from itertools import islice

import reasoning_gym

import benchfck

ROUNDS, SECONDS = 8, 0.25
# A spec, its encodings, and its tiers.
STREAMS = [
    ("ladder", ["python"], (1, 2, 3, 4, 5, 8)),
    ("ladder", ["E0"], (1, 3, 5, 8)),
    ("workloads", ["python"], (1, 2, 3, 5)),
    ("ladder-memory", ["python"], (5,)),
]


def make(tasks, seconds: float) -> tuple[int, float]:
    """How many tasks were made, and in how long. Four in a row are about one program."""
    started, made = time.process_time(), 0
    with contextlib.redirect_stdout(io.StringIO()):  # reasoning-gym prints as it goes
        while time.process_time() - started < seconds:
            made += len(list(islice(tasks, 4)))
    return made, time.process_time() - started


def main() -> None:
    sources = {"reasoning-gym": iter(reasoning_gym.create_dataset("bf", size=10**9, seed=1, difficulty=1))}
    for spec, encodings, tiers in STREAMS:
        for tier in tiers:
            stream = benchfck.TaskStream(spec, seed=1, difficulty=tier, encodings=encodings)
            sources[f"{spec} in {encodings[0]}, tier {tier}"] = iter(stream)
    for tasks in sources.values():
        make(tasks, 1e-6)  # loads all that is needed
        make(tasks, 2 * SECONDS)
    # They take turns, because a shared machine's speed drifts.
    rounds = [{name: make(tasks, SECONDS) for name, tasks in sources.items()} for _ in range(ROUNDS)]
    for name in sources:
        made, seconds = map(sum, zip(*(each[name] for each in rounds), strict=True))
        print(f"{name}: {made / seconds:,.0f} a second")


if __name__ == "__main__":
    main()
