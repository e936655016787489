"""Measures of one run that show whether its work is real, or could be skipped by a reader.

"The data" is every variable and array element but the loop counters.
"""

from functools import lru_cache
from itertools import compress

import numpy as np

from benchfck.base.jit import Bytes, Flags, Ints
from benchfck.base.seeds import Rng
from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.counters import loop_counters
from benchfck.toolchain.ir.engine import FEW_UNITS, LOG_BEFORE, LOG_VALUE, SKIP, SLIP, find_small_runs
from benchfck.toolchain.ir.faults import unnoticed
from benchfck.toolchain.ir.flat import FlatProgram
from benchfck.toolchain.ir.liveness import liveness
from benchfck.toolchain.ir.trace import Trace

_SLIPS = 64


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
    times = [(sample * run.work + rng.below(run.work)) // _SLIPS for sample in range(_SLIPS)]
    _, live = liveness(run, _data_slots(run.flat), times)
    # The live slots of all samples, one sample after another.
    slots, first, rows = live.nonzero()[1].tolist(), 0, list[int]()
    for time, count in zip(times, live.sum(axis=1).tolist(), strict=True):
        if count:
            rows += SLIP, time, slots[first + rng.below(count)], rng.choice((1, -1))
        first += count
    slips = np.array(rows, np.int64).reshape(-1, 4)
    return 1 - int(np.count_nonzero(unnoticed(run, slips))) / len(slips) if len(slips) else 0.0


def first_repeat(run: Trace) -> int | None:
    """The work done when a loop first starts a trip with the same data as on an earlier trip, or None."""
    slot_weights, loop_weights = _hash_weights(run.flat)
    # The hash of the data is the sum of each byte times its slot's weight, so each write adds to it.
    changes = (run.log[:, LOG_VALUE] - run.log[:, LOG_BEFORE]) * slot_weights[run.written]
    loops = loop_weights[run.statements]
    (trips,) = np.logical_and(loops, run.values).nonzero()
    hashes = changes.cumsum()[run.unit_entries[trips]] + loops[trips]
    repeats = np.delete(trips, np.unique(hashes, return_index=True)[1])
    return int(repeats[0]) if len(repeats) else None


@lru_cache(maxsize=1)
def _hash_weights(flat: FlatProgram) -> tuple[Ints, Ints]:
    """Random words for the data's slots and for the loops. Other slots, slot -1 and statements have 0."""
    words = np.random.PCG64(0).random_raw(len(flat.initial) + len(flat.statements)).view(np.int64)
    slots, statements = np.split(words, [len(flat.initial)])
    is_loop = [isinstance(statement, nodes.Loop) for statement in flat.statements]
    return np.append(slots * _data_slots(flat), 0), statements * is_loop


def stays_within(flat: FlatProgram, inputs: Bytes, limit: int) -> Flags:
    """The inputs on which every value, inside an expression too, is from 0 to `limit` unwrapped."""
    frames = nodes.MAX_CALL_DEPTH if flat.recurses else 1
    state = flat.start(entries=2 * len(flat.code) * frames * FEW_UNITS)  # arrays and returns cost no work
    small = np.empty(inputs.shape[1], np.bool_)
    find_small_runs(flat.code, state, inputs, limit, small)
    return small


@lru_cache(maxsize=1)
def _data_slots(flat: FlatProgram) -> Flags:
    counters, marked = loop_counters(flat), np.zeros(len(flat.initial), np.bool_)
    marked[[slot for name, slot in flat.slots.items() if name not in counters]] = True
    return marked
