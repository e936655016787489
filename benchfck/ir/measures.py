"""Measures of one run that show whether its work is real, or could be skipped by a reader.

"The data" is every variable and array element but the named loop counters. A byte is live while its value
will still reach a printed number, or a test that is made before the last number is printed.
"""

from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import compress

import numpy as np

from benchfck.base.jit import Bytes, Flags, Ints, jit
from benchfck.base.seeds import Rng
from benchfck.ir import nodes
from benchfck.ir import opcodes as op
from benchfck.ir.counters import loop_counters as loop_counters
from benchfck.ir.engine import (
    LOG_BEFORE,
    LOG_COLUMNS,
    LOG_FRAME,
    LOG_ROW,
    LOG_SLOT,
    LOG_VALUE,
    NEXT,
    NO_LIMIT,
    NOBODY,
    REGISTERS,
    ROWS,
    SKIP,
    SLIP,
    TOO_DEEP,
    WORK,
    Counts,
    advance,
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
    times = (np.arange(samples) * run.work + rng.below_each([run.work] * samples)) // samples
    _, live = _liveness(run, _data_slots(run, counters), times)
    counts = live.sum(axis=1)
    times, counts = times[counts > 0], counts[counts > 0]
    if not len(times):
        return 0.0
    draws = np.array(rng.below_each(bound for count in counts.tolist() for bound in (count, 2)))
    which, is_down = draws[0::2], draws[1::2]
    live_slots, firsts = live.nonzero()[1], counts.cumsum() - counts  # each time's slots, end to end
    slots = live_slots[firsts + which]
    slips = np.column_stack((np.full(len(times), SLIP), times, slots, 1 - 2 * is_down))
    return 1 - int(np.count_nonzero(unnoticed(run, slips))) / len(slips)


def first_repeat(run: Trace, counters: Collection[str] = ()) -> int | None:
    """The work done when a loop first starts a trip with the same data as on an earlier trip, or None.

    States are compared by a 64-bit hash: the sum of each byte times a fixed random weight for its slot.
    """
    log, is_data = run.log, _data_slots(run, counters)
    words = np.random.PCG64(0).random_raw(len(is_data) + len(run.flat.statements)).view(np.int64)
    weights, by_statement = np.where(is_data, words[: len(is_data)], 0), words[len(is_data) :]
    writes = np.flatnonzero(run.written >= 0)
    slots = run.written[writes]
    changes = np.zeros(len(log), np.int64)
    changes[writes] = (log[writes, LOG_VALUE] - log[writes, LOG_BEFORE]) * weights[slots]
    trips = np.flatnonzero(np.isin(run.statements, run.flat.numbers_of(nodes.Loop)) & (run.values != 0))
    states = changes.cumsum()[run.unit_entries[trips]] + by_statement[run.statements[trips]]
    repeats = np.delete(trips, np.unique(states, return_index=True)[1])
    return int(repeats[0]) if len(repeats) else None


def stays_within(flat: FlatProgram, inputs: Bytes, limit: int) -> Flags:
    """The inputs on which every value, inside an expression too, is from 0 to `limit` unwrapped."""
    within: Flags = inputs.max(axis=0, initial=0) <= limit
    frames = nodes.MAX_CALL_DEPTH if flat.recurses else 1
    _find_large_values(flat.code, flat.initial, inputs, len(flat.statements), frames, limit, within)
    return within


@jit
def _find_large_values(
    code: Code, initial: Ints, inputs: Bytes, statements: int, frames: int, limit: int, within: Flags
) -> None:
    slots, registers = initial.copy(), np.zeros(REGISTERS, np.int64)
    output, tally, anything = (
        np.zeros((0, 2), np.int64),
        np.zeros((statements, 2), np.int64),
        np.zeros(0, np.int64),
    )
    # Room for one unit of work, with any arrays and returns before it.
    log = np.zeros((2 * len(code) * frames, LOG_COLUMNS), np.int32)
    for lane in range(inputs.shape[1]):
        for slot in range(len(inputs)):
            slots[slot] = inputs[slot, lane]
        registers[:] = 0
        while within[lane] and registers[NEXT] < len(code):
            registers[ROWS] = 0
            until = registers[WORK] + 1
            reason = advance(
                code, slots, registers, output, tally, log, anything, until, NO_LIMIT, NOBODY, NOBODY
            )
            within[lane] = reason != TOO_DEEP
            for entry in range(min(registers[ROWS], len(log))):
                within[lane] &= 0 <= log[entry, LOG_VALUE] <= limit


def _data_slots(run: Trace, counters: Collection[str]) -> Flags:
    is_data = np.zeros(len(run.flat.initial), np.bool_)
    is_data[[slot for name, slot in run.flat.slots.items() if name not in counters]] = True
    return is_data


def _liveness(run: Trace, is_data: Flags, times: Sequence[int] | Ints) -> tuple[int, Flags]:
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
