"""Checked tasks a CPU-second, beside reasoning-gym's `bf` data set: python benchmarks/stream.py"""

import resource
import tempfile
import time
from itertools import islice
from pathlib import Path

import reasoning_gym
from run import command

import benchfck

SECONDS, ROUNDS = 1.5, 3


def rate(tasks) -> float:
    """The median of a few rounds, after the first tasks have loaded all that is needed."""
    tasks, rates = iter(tasks), []
    list(islice(tasks, 8))
    for _ in range(ROUNDS):
        started, made = time.process_time(), 0
        while (spent := time.process_time() - started) < SECONDS:
            made += len(list(islice(tasks, 4)))
        rates.append(made / spent)
    return sorted(rates)[ROUNDS // 2]


def main() -> None:
    for spec, tiers in {"ladder": (1, 2, 3, 4, 5, 8, 12), "grown": (1, 3, 5)}.items():
        for tier in tiers:
            made = rate(benchfck.TaskStream(spec, seed=1, difficulty=tier))
            megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
            print(f"{spec}, tier {tier}: {made:,.0f} a second; {megabytes:.0f} MB so far")
    for level in (1, 2, 3):
        made = rate(reasoning_gym.create_dataset("bf", size=10**9, seed=1, difficulty=level))
        print(f"reasoning-gym bf, level {level}: {made:,.1f} a second")
    with tempfile.TemporaryDirectory() as scratch:
        for count, jobs in ((4_000, 1), (40_000, 1), (40_000, 2)):
            options = ("--difficulty", "1-5", "--count", count, "--jobs", jobs)
            cost = command("export", "tasks", "ladder", "-o", Path(scratch, "tasks.jsonl"), *options)
            print(f"export {count:,} tasks, --jobs {jobs}: {cost}")


if __name__ == "__main__":
    main()
