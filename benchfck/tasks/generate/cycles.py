"""Looking for a part of the state that cycles by itself, which would let a reader jump ahead."""

from collections.abc import Iterator

import numpy as np

from benchfck.base.jit import Ints
from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.counters import loop_counters
from benchfck.toolchain.ir.engine import Counts
from benchfck.toolchain.ir.trace import Trace

# Fewer trips, or fewer writes, could repeat by chance.
_MIN_TRIPS, _MIN_WRITES = 16, 8
_WRITES = nodes.Let | nodes.Assign | nodes.Store


def cycling_part(run: Trace) -> str | None:
    """A variable or array whose values, over the last quarter of a loop's trips, repeat an earlier stretch.

    If some variables cycle among themselves, then each of them repeats, so each is looked at alone.
    """
    long_loops = list(_trips(run))
    if not long_loops:
        return None
    for name, numbers in _writers(run).items():
        writes = np.flatnonzero(np.isin(run.statements, numbers))
        for trips in long_loops:
            if _repeats(run.values[writes], np.searchsorted(writes, trips)):
                return name
    return None


def _trips(run: Trace) -> Iterator[Ints]:
    """For each long loop, the units of work that begin its trips. In a recursion, any test may mark one."""
    for number in run.flat.loops:
        if run.tally[number, 1] >= 2 * _MIN_TRIPS:
            yield np.flatnonzero((run.statements == number) & (run.values != 0))
    for number in run.flat.numbers_of(nodes.If) if run.flat.recurses else ():
        if run.tally[number, 0] >= 2 * _MIN_TRIPS:
            yield np.flatnonzero(run.statements == number)


def _writers(run: Trace) -> dict[str, list[int]]:
    """The statements that write each name. One that only a `let` writes carries nothing from trip to trip."""
    writers: dict[str, list[int]] = {}
    carried = set()
    for number, statement in enumerate(run.flat.statements):
        if isinstance(statement, _WRITES):
            writers.setdefault(statement.name, []).append(number)
            if not isinstance(statement, nodes.Let):
                carried.add(statement.name)
    carried -= {counter.rpartition(".")[2] for counter in loop_counters(run.flat)}
    return {name: numbers for name, numbers in writers.items() if name in carried}


def _repeats(written: Counts, writes_before: Ints) -> bool:
    """`writes_before` says how many of the values had been written as each trip began."""
    writes_before = writes_before[writes_before > 0]
    stretch = max(_MIN_TRIPS, len(writes_before) // 4)
    if len(writes_before) <= stretch or writes_before[-1] - writes_before[-stretch] < _MIN_WRITES:
        return False
    seen = written[writes_before - 1].astype(np.uint8).tobytes()
    # A flag that has been reset whenever a trip begins is no state.
    return len(set(seen)) > 1 and seen.find(seen[-stretch:]) < len(seen) - stretch
