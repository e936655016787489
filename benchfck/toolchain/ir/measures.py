"""Measures of one run that show whether its work is real, or could be skipped by a reader.

"The data" is every variable and array element but the loop counters.
"""

from functools import lru_cache
from itertools import compress

import numpy as np

from benchfck.base.jit import Bytes, Flags, Ints, jit
from benchfck.base.seeds import Rng
from benchfck.toolchain.ir import engine, nodes
from benchfck.toolchain.ir import opcodes as op
from benchfck.toolchain.ir.counters import loop_counters
from benchfck.toolchain.ir.engine import (
    LOG_BEFORE,
    LOG_FRAME,
    LOG_ROW,
    LOG_SLOT,
    LOG_VALUE,
    SKIP,
    SLIP,
    Counts,
)
from benchfck.toolchain.ir.faults import unnoticed
from benchfck.toolchain.ir.flat import FlatProgram
from benchfck.toolchain.ir.liveness import liveness
from benchfck.toolchain.ir.trace import Trace

_SLIPS = 64
_HALF = 2**32 - 1


def idle_statements(run: Trace) -> list[int]:
    """The numbers of the statements that can each be deleted without changing what is printed.

    An array's declaration cannot be deleted, so it is not tried.
    """
    skips = _skips(run.flat)
    return list(compress(skips[:, 2].tolist(), unnoticed(run, skips).tolist()))


@lru_cache(maxsize=1)  # a program is tried on one input after another
def _skips(flat: FlatProgram) -> Ints:
    rows = [(SKIP, 0, n, 0) for n, each in enumerate(flat.statements) if not isinstance(each, nodes.NewArray)]
    return np.array(rows, np.int64).reshape(-1, 4)


def branch_shares(run: Trace) -> dict[int, float]:
    """For each `if` that ran, by its number, the share of its tests that held."""
    tally = run.tally.tolist()
    return {n: tally[n][1] / tally[n][0] for n in run.flat.numbers_of(nodes.If) if tally[n][0]}


def memory(run: Trace) -> int:
    """The most bytes of data that are live at once."""
    return liveness(run, _data_slots(run.flat))[0]


def live_data(run: Trace, times: list[int]) -> list[list[str]]:
    """The names of the live data after each of `times` units of work. The times are in rising order."""
    _, live = liveness(run, _data_slots(run.flat), times)
    return [[run.flat.names[slot] for slot in np.flatnonzero(sample).tolist()] for sample in live]


def slip_share(run: Trace, rng: Rng) -> float:
    """How often adding or taking 1 from a live byte of data changes what is printed later.

    The slips are spread evenly over the run, each at a random time in its own part. No live data gives 0.
    """
    words = np.fromiter(rng.words, np.uint64, 3 * _SLIPS).view(np.int64)
    times = (np.arange(_SLIPS) * run.work + _below(words[:_SLIPS], run.work)) // _SLIPS
    _, live = liveness(run, _data_slots(run.flat), times)
    counts = live.sum(axis=1)
    times, counts = times[counts > 0], counts[counts > 0]
    # Each slip takes two more words: for which of the live bytes, and for whether it goes down.
    which, sign = words[_SLIPS : _SLIPS + 2 * len(times)].reshape(-1, 2).T
    slots = live.nonzero()[1][counts.cumsum() - counts + _below(which, counts)]
    slips = np.array((np.full(len(times), SLIP), times, slots, sign >> 63 | 1)).T.copy()
    return 1 - int(np.count_nonzero(unnoticed(run, slips))) / len(slips) if len(slips) else 0.0


def _below(words: Ints, bounds: Ints | int) -> Ints:
    """As `Rng.below`, in halves that fit 64 bits."""
    high, low = words >> 32 & _HALF, words & _HALF
    drawn: Ints = high * bounds + (low * bounds >> 32) >> 32
    return drawn


def first_repeat(run: Trace) -> int | None:
    """The work done when a loop first starts a trip with the same data as on an earlier trip, or None."""
    found = np.empty((2, run.work), np.int64)
    trips, hashes = found[:, : _hash_at_trips(run.flat.code, run.log, *_hash_weights(run.flat), found)]
    repeats = np.delete(trips, np.unique(hashes, return_index=True)[1])
    return int(repeats[0]) if len(repeats) else None


@jit
def _hash_at_trips(code: op.Code, log: Counts, slot_weights: Ints, loop_weights: Ints, found: Ints) -> int:
    """Note the work and the data's hash as each trip starts. The hash sums each byte times its weight."""
    count = work = total = 0
    for entry in range(len(log)):
        row, value = log[entry, LOG_ROW], log[entry, LOG_VALUE]
        where, unit = op.ACCESS[code[row, op.OPERATION], op.WRITES], code[row, op.UNIT]
        if where != op.NOWHERE:
            slot = log[entry, LOG_SLOT] if where == op.ELEMENT else log[entry, LOG_FRAME] + code[row, where]
            total += (value - log[entry, LOG_BEFORE]) * slot_weights[slot]
        if unit != op.NO_UNIT and value and loop_weights[unit]:
            found[0, count], found[1, count] = work, total + loop_weights[unit]
            count += 1
        work += unit != op.NO_UNIT
    return count


@lru_cache(maxsize=1)
def _hash_weights(flat: FlatProgram) -> tuple[Ints, Ints]:
    """Random words for the data's slots and for the loops. Other slots and statements have 0."""
    words = np.random.PCG64(0).random_raw(len(flat.initial) + len(flat.statements)).view(np.int64)
    slots, statements = np.split(words, [len(flat.initial)])
    is_loop = [isinstance(statement, nodes.Loop) for statement in flat.statements]
    return slots * _data_slots(flat), statements * is_loop


def stays_within(flat: FlatProgram, inputs: Bytes, limit: int) -> Flags:
    """The inputs on which every value, inside an expression too, is from 0 to `limit` unwrapped."""
    frames = nodes.MAX_CALL_DEPTH if flat.recurses else 1
    state = flat.start(entries=2 * len(flat.code) * frames * engine.FEW_UNITS)  # some rows cost no work
    small = np.empty(inputs.shape[1], np.bool_)
    engine.find_small_runs(flat.code, state, inputs, limit, small)
    return small


@lru_cache(maxsize=1)
def _data_slots(flat: FlatProgram) -> Flags:
    counters, marked = loop_counters(flat), np.zeros(len(flat.initial), np.bool_)
    marked[[slot for name, slot in flat.slots.items() if name not in counters]] = True
    return marked
