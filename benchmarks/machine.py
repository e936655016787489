"""The full-domain VM against a C interpreter and against `bfi`, on a suite's own programs."""

import ctypes
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from benchfck.base.domain import domain
from benchfck.tasks.suite.frozen_suite import FrozenSuite
from benchfck.tasks.suite.suite_records import Item
from benchfck.toolchain.machine.lane_plan import plan_program
from benchfck.toolchain.machine.lanes import run_plan
from benchfck.toolchain.machine.program import codes_of, partners_of

_REPEATS = 5


def _lanes_seconds(item: Item) -> float:
    """From the program's text to every output, the best of several runs."""
    times = []
    for _ in range(_REPEATS):
        started = time.process_time()
        runs = run_plan(plan_program(item.brainfuck), domain(1))
        times.append(time.process_time() - started)
    if runs.output[0].tobytes().hex() != item.details.table:
        raise RuntimeError(f"the VM is wrong on {item.item_id}")
    return min(times)


def _c_run(library: ctypes.CDLL, item: Item) -> tuple[float, int]:
    partners, outputs = partners_of(codes_of(item.brainfuck)), np.zeros(256, np.uint8)
    started = time.process_time()
    steps = library.run_domain(
        item.brainfuck.encode(), ctypes.c_long(len(partners)), partners.ctypes, outputs.ctypes
    )
    seconds = time.process_time() - started
    if outputs.tobytes().hex() != item.details.table:
        raise RuntimeError(f"the C interpreter is wrong on {item.item_id}")
    return seconds, steps


def _bfi_seconds(item: Item) -> float:
    import bfi

    outputs: list[int] = []
    started = time.process_time()
    opcodes = bfi.parse(item.brainfuck)
    for value in range(256):
        bfi.execute(opcodes, write_byte=outputs.append, read_byte=lambda value=value: value)
    seconds = time.process_time() - started
    if bytes(outputs).hex() != item.details.table:
        raise RuntimeError(f"bfi is wrong on {item.item_id}")
    return seconds


def measure(suite: Path) -> dict[str, float]:
    items = list(FrozenSuite(suite).items())
    with tempfile.TemporaryDirectory() as scratch:
        built = Path(scratch, "stepper.so")
        subprocess.run(
            ["cc", "-O2", "-shared", "-fPIC", Path(__file__).with_name("stepper.c"), "-o", built], check=True
        )
        library = ctypes.CDLL(str(built))
    library.run_domain.restype = ctypes.c_long
    lanes = [_lanes_seconds(item) for item in items]
    c_seconds, steps = zip(*(_c_run(library, item) for item in items), strict=True)
    sample = 10  # bfi is slow, so it gets one item of each tier
    return {
        "vm_ms": 1000 * sum(lanes) / len(items),
        "c_ms": 1000 * sum(c_seconds) / len(items),
        "c_steps_per_second": sum(steps) / sum(c_seconds),
        "against_c": sum(c_seconds) / sum(lanes),
        "least_against_c": min(c / vm for c, vm in zip(c_seconds, lanes, strict=True)),
        "against_bfi": sum(map(_bfi_seconds, items[:sample])) / sum(lanes[:sample]),
    }
