"""A 64-bit hash of one run's state, each time that a loop starts a trip.

It is the sum of each byte times a fixed random weight for its slot, and of a weight for the loop.
"""

from functools import lru_cache

import numpy as np

from benchfck.base.jit import Flags, Ints, jit
from benchfck.toolchain.ir import opcodes as op
from benchfck.toolchain.ir.engine import LOG_BEFORE, LOG_FRAME, LOG_ROW, LOG_SLOT, LOG_VALUE, Counts
from benchfck.toolchain.ir.opcodes import ACCESS, NO_UNIT, OPERATION, UNIT, Code
from benchfck.toolchain.ir.trace import Trace


def hashes_at_trips(run: Trace, among: Flags) -> tuple[Ints, Ints]:
    """For each trip, the work done before it, and the hash of the slots that are marked in `among`."""
    slots, statements = len(among), len(run.flat.statements)
    weights = _random_words(slots + statements)
    loop_weights = np.zeros(statements, np.int64)
    loop_weights[run.flat.loops] = weights[slots:][run.flat.loops]
    times, hashes = np.empty((2, run.work), np.int64)
    count = _walk(run.flat.code, run.log, weights[:slots] * among, loop_weights, times, hashes)
    return times[:count], hashes[:count]


@lru_cache(maxsize=1)  # a program is tried on one input after another
def _random_words(count: int) -> Ints:
    return np.random.PCG64(0).random_raw(count).view(np.int64)


@jit
def _walk(code: Code, log: Counts, weights: Ints, loop_weights: Ints, times: Ints, hashes: Ints) -> int:
    count = work = state = 0
    for entry in range(len(log)):
        row, value = log[entry, LOG_ROW], log[entry, LOG_VALUE]
        where = ACCESS[code[row, OPERATION], op.WRITES]
        if where != op.NOWHERE:
            slot = log[entry, LOG_SLOT] if where == op.ELEMENT else log[entry, LOG_FRAME] + code[row, where]
            state += (value - log[entry, LOG_BEFORE]) * weights[slot]
        unit = code[row, UNIT]
        if unit != NO_UNIT:
            if value and loop_weights[unit]:
                times[count], hashes[count] = work, state + loop_weights[unit]
                count += 1
            work += 1
    return count
