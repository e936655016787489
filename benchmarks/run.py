"""The cost of commands, for docs/performance.md: python benchmarks/run.py [--parts] [--scale 1000 10000]

--parts needs a C compiler and bfi. --scale needs Dask, and 1.4 MB of disk an item in the temporary folder.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import machine
import scoring

# What one accepted item costs the Rust implementation, in steps of a plain C interpreter.
BASELINE_STEPS = 3.3e9


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.wall:.2f} s, {self.cpu:.2f} s of CPU, {self.megabytes:.0f} MB"


def command(*arguments: object) -> Cost:
    """CPU time includes workers. Memory is the peak of the largest process."""
    line = [sys.executable, "-m", "benchfck", *map(str, arguments)]
    started = time.perf_counter()
    with subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"failed: {line}")
    megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, megabytes)


def median(*arguments: object) -> Cost:
    return sorted((command(*arguments) for _ in range(3)), key=lambda cost: cost.cpu)[1]


def commands(scratch: Path) -> None:
    command("compile", "quick", "-o", scratch / "quick")  # fills numba's cache
    print("--help:", median("--help"))
    for name in ("quick", "release", "ladder", "depth-profile", "workloads"):
        cost = command("compile", name, "--jobs", 1, "-o", scratch / name)
        megabytes = sum(path.stat().st_size for path in (scratch / name).rglob("*")) / 1e6
        print(f"compile {name} --jobs 1: {cost}; {megabytes:.0f} MB on disk")
    print("verify release:", command("verify", scratch / "release"))


def parts(scratch: Path) -> None:
    """The stages of `compile release`, scoring, and the VM."""
    release = scratch / "release"
    build = median("compile", "release", "--jobs", 1, "-o", release)
    stages = subprocess.check_output([sys.executable, Path(__file__).with_name("stages.py")])
    for stage, milliseconds in json.loads(stages).items():
        print(f"  {milliseconds:5.1f} ms an item: {stage}")
    print("scoring: " + ", ".join(f"{name} {value:,.1f}" for name, value in scoring.measure(release).items()))
    vm = machine.measure(release)
    print(f"256 inputs: {vm['vm_ms']:.2f} ms on the VM, {vm['c_ms']:.0f} ms in C")
    print(f"  {vm['against_c']:.0f} times C (least: {vm['least_against_c']:.0f})")
    print(f"  {vm['against_bfi']:,.0f} times bfi")
    baseline = BASELINE_STEPS / vm["c_steps_per_second"]
    per_item = build.cpu / json.loads((release / "manifest.json").read_bytes())["items"]
    print(f"an item: {1000 * per_item:.0f} ms of CPU")
    print(f"  {baseline / per_item:.0f} times the baseline, which takes {baseline:.2f} s here")


def scale(scratch: Path, count: int) -> None:
    suite = scratch / "large"
    print(
        f"{count:,} items, --jobs 2:",
        command("compile", "release", "--count", count, "--jobs", 2, "-o", suite),
    )
    print(f"  {sum(path.stat().st_size for path in suite.rglob('*')) / 1e9:.2f} GB on disk")
    print("  verify:", command("verify", suite))
    print("  scoring: " + ", ".join(f"{name} {value:,.1f}" for name, value in scoring.measure(suite).items()))
    shutil.rmtree(suite)


def cores(scratch: Path, count: int) -> None:
    """Three rounds, as a shared machine's speed drifts. Two separate builds show what its cores allow."""

    def build(jobs: int, name: str) -> Cost:
        cost = command("compile", "release", "--count", count, "--jobs", jobs, "-o", scratch / name)
        shutil.rmtree(scratch / name)
        return cost

    for _ in range(3):
        one, two = build(1, "one"), build(2, "two")
        with ThreadPoolExecutor(2) as threads:
            ceiling = sum(one.wall / cost.wall for cost in threads.map(build, (1, 1), ("left", "right")))
        print(f"{count:,} items: --jobs 1 {one}; --jobs 2 {two}")
        print(f"  {one.wall / two.wall:.2f} times one core; two separate builds reach {ceiling:.2f}")


def coordinator(scratch: Path, count: int) -> None:
    """With Dask workers, the command's own CPU time is the coordinator's alone."""
    from distributed import LocalCluster

    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": scratch}
    with LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster:
        where = ("--scheduler", cluster.scheduler_address, "-o", scratch / "far")
        started = time.process_time()
        cost = command("compile", "release", "--count", count, *where)
        scheduler = time.process_time() - started
    print(f"{count:,} items on two Dask workers, the coordinator: {cost}")
    print(f"  the scheduler: {scheduler:.2f} s of CPU")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", action="store_true", help="also time the stages, scoring and the VM")
    parser.add_argument("--scale", type=int, nargs="*", default=[], help="item counts for large builds")
    options = parser.parse_args()
    counts = options.scale
    sys.stdout.reconfigure(line_buffering=True)
    with tempfile.TemporaryDirectory() as folder:
        commands(Path(folder))
        if options.parts:
            parts(Path(folder))
        for count in counts:
            scale(Path(folder), count)
        if counts:
            cores(Path(folder), min(counts))
            coordinator(Path(folder), min(counts))
