"""Measures of one run that show whether its work is real, or could be skipped by a reader.

"The data" is every variable and array element but the named loop counters. A byte is live while its value
will still reach a printed number, or a test that is made before the last number is printed.
"""

from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from benchfck.base.jit import Bytes, Flags, Ints, jit
from benchfck.base.seeds import Rng
from benchfck.ir import nodes
from benchfck.ir import opcodes as op
from benchfck.ir.counters import loop_counters as loop_counters
from benchfck.ir.engine import (
    LOG_BEFORE,
    LOG_FRAME,
    LOG_ROW,
    LOG_SLOT,
    LOG_VALUE,
    SKIP,
    SLIP,
    Counts,
    find_small_runs,
)
from benchfck.ir.faults import unnoticed
from benchfck.ir.flat import FlatProgram
from benchfck.ir.opcodes import ACCESS, NO_UNIT, OPERATION, UNIT, Code
from benchfck.ir.trace import Trace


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


def memory(run: Trace, counters: Collection[str] = ()) -> int:
    """The most bytes of data that are live at once."""
    return _liveness(run, _data_slots(run, counters), [])[0]


def live_data(run: Trace, counters: Collection[str], times: list[int]) -> list[list[str]]:
    """The names of the live data after each of `times` units of work. The times are in rising order."""
    _, live = _liveness(run, _data_slots(run, counters), times)
    names, found = run.flat.names, [list[str]() for _ in times]
    samples, slots = live.nonzero()
    for sample, slot in zip(samples.tolist(), slots.tolist(), strict=True):
        found[sample].append(names[slot])
    return found


def slip_share(run: Trace, counters: Collection[str], rng: Rng, samples: int = 64) -> float:
    """How often adding or taking 1 from a live byte of data changes what is printed later.

    The slips are spread evenly over the run, each at a random time in its own part. No live data gives 0.
    """
    words = np.array(rng.words(3 * samples), np.uint64)
    slips = _draw_slips(run.flat.code, run.log, run.work, _data_slots(run, counters), words)
    return 1 - int(np.count_nonzero(unnoticed(run, slips))) / len(slips) if len(slips) else 0.0


def first_repeat(run: Trace, counters: Collection[str] = ()) -> int | None:
    """The work done when a loop first starts a trip with the same data as on an earlier trip, or None.

    States are compared by a 64-bit hash: the sum of each byte times a fixed random weight for its slot.
    """
    is_data, statements = _data_slots(run, counters), len(run.flat.statements)
    words = np.random.PCG64(0).random_raw(len(is_data) + statements).view(np.int64)
    weights = np.where(is_data, words[: len(is_data)], 0)
    marks = np.zeros(statements, np.int64)
    marks[run.flat.loops] = words[len(is_data) :][run.flat.loops]
    trips, states = _states_at_trips(run.flat.code, run.log, weights, marks)
    repeats = np.delete(trips, np.unique(states, return_index=True)[1])
    return int(repeats[0]) if len(repeats) else None


def stays_within(flat: FlatProgram, inputs: Bytes, limit: int) -> Flags:
    """The inputs on which every value, inside an expression too, is from 0 to `limit` unwrapped."""
    frames = nodes.MAX_CALL_DEPTH if flat.recurses else 1
    return find_small_runs(flat.code, flat.initial, inputs, len(flat.statements), frames, limit)


def _data_slots(run: Trace, counters: Collection[str]) -> Flags:
    return _all_named_but(run.flat, frozenset(counters))


@lru_cache(maxsize=1)
def _all_named_but(flat: FlatProgram, names: frozenset[str]) -> Flags:
    marked = np.zeros(len(flat.initial), np.bool_)
    marked[[slot for name, slot in flat.slots.items() if name not in names]] = True
    return marked


def _liveness(run: Trace, is_data: Flags, times: Sequence[int]) -> tuple[int, Flags]:
    live = np.zeros((len(times), len(is_data)), np.bool_)
    return _walk_back(run.flat.code, run.log, run.work, is_data, np.array(times, np.int64), live), live


@jit
def _slot(where: int, element: int, frame: int, columns: tuple[int, int, int]) -> int:
    """The slot that an access names, or -1. `columns` are the row's target, left and right."""
    if where == op.NOWHERE:
        return -1
    return element if where == op.ELEMENT else frame + columns[where - op.TARGET]


@jit
def _walk_back(code: Code, log: Counts, work: int, is_data: Flags, times: Ints, samples: Flags) -> int:
    """Follow the run backward. Returns the most live data, and marks in `samples` what is live at `times`."""
    live = np.zeros(len(is_data), np.bool_)
    count = most = 0
    sample, will_print = int(np.searchsorted(times, work)) - 1, False
    for entry in range(len(log) - 1, -1, -1):
        row = log[entry, LOG_ROW]
        if code[row, UNIT] != NO_UNIT:
            work -= 1
        operation, element, frame = code[row, OPERATION], log[entry, LOG_SLOT], log[entry, LOG_FRAME]
        columns = code[row, op.TARGET], code[row, op.LEFT], code[row, op.RIGHT]
        will_print |= operation == op.PRINT
        matters = will_print
        target = _slot(ACCESS[operation, op.WRITES], element, frame, columns)
        if target >= 0:
            matters, live[target] = live[target], False
            count -= matters and is_data[target]
        if matters:
            for access in (op.READS, op.ALSO_READS):
                slot = _slot(ACCESS[operation, access], element, frame, columns)
                if slot >= 0:
                    count += is_data[slot] and not live[slot]
                    live[slot] = True
        most = max(most, count)
        if entry == 0 or code[log[entry - 1, LOG_ROW], UNIT] != NO_UNIT:  # the start of a unit
            while sample >= 0 and times[sample] == work:
                for each in range(len(live)):
                    samples[sample, each] = live[each] and is_data[each]
                sample -= 1
    return most


@jit
def _below(word: np.uint64, bound: int) -> int:
    """`word * bound >> 64`, as Rng.below draws, in halves that fit. The bound is below 2**31."""
    high, low = np.int64(word >> np.uint64(32)), np.int64(word & np.uint64(2**32 - 1))
    return int(high * bound + (low * bound >> 32) >> 32)


@jit
def _draw_slips(code: Code, log: Counts, work: int, is_data: Flags, words: NDArray[np.uint64]) -> Ints:
    """A fault for each sample that has live data. Its time takes a word, its byte one, and its sign one."""
    samples = len(words) // 3
    times, live = np.empty(samples, np.int64), np.zeros((samples, len(is_data)), np.bool_)
    for sample in range(samples):
        times[sample] = (sample * work + _below(words[sample], work)) // samples
    _walk_back(code, log, work, is_data, times, live)
    slips, slots, drawn = np.empty((samples, 4), np.int64), np.empty(len(is_data), np.int64), 0
    for sample in range(samples):
        count = 0
        for slot in range(len(is_data)):
            slots[count] = slot
            count += live[sample, slot]
        if count:
            which, sign = words[samples + 2 * drawn], words[samples + 2 * drawn + 1]
            slips[drawn, 0], slips[drawn, 1] = SLIP, times[sample]
            slips[drawn, 2], slips[drawn, 3] = slots[_below(which, count)], 1 - 2 * _below(sign, 2)
            drawn += 1
    return slips[:drawn]


@jit
def _states_at_trips(code: Code, log: Counts, weights: Ints, marks: Ints) -> tuple[Ints, Ints]:
    """As each trip starts, the work done and the hash. `marks` has a number for each loop, and else 0."""
    trips, states = np.empty(len(log), np.int64), np.empty(len(log), np.int64)
    count = work = state = 0
    for entry in range(len(log)):
        row, value = log[entry, LOG_ROW], log[entry, LOG_VALUE]
        columns = code[row, op.TARGET], code[row, op.LEFT], code[row, op.RIGHT]
        where = ACCESS[code[row, OPERATION], op.WRITES]
        slot = _slot(where, log[entry, LOG_SLOT], log[entry, LOG_FRAME], columns)
        if slot >= 0:
            state += (value - log[entry, LOG_BEFORE]) * weights[slot]
        if code[row, UNIT] != NO_UNIT:
            if value and marks[code[row, UNIT]]:
                trips[count], states[count] = work, state + marks[code[row, UNIT]]
                count += 1
            work += 1
    return trips[:count], states[:count]
