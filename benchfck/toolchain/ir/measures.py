"""Measures of one run that show whether its work is real, or could be skipped by a reader.

"The data" is every variable and array element but the named loop counters.
"""

from collections.abc import Collection
from functools import lru_cache
from itertools import compress

import numpy as np

from benchfck.base.jit import Bytes, Flags, Ints
from benchfck.base.seeds import Rng
from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.counters import loop_counters as loop_counters
from benchfck.toolchain.ir.engine import FEW_UNITS, SKIP, SLIP, find_small_runs
from benchfck.toolchain.ir.faults import unnoticed
from benchfck.toolchain.ir.flat import FlatProgram
from benchfck.toolchain.ir.liveness import liveness
from benchfck.toolchain.ir.state_hashes import hashes_at_trips
from benchfck.toolchain.ir.trace import Trace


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
    return liveness(run, _data_slots(run, counters))[0]


def live_data(run: Trace, counters: Collection[str], times: list[int]) -> list[list[str]]:
    """The names of the live data after each of `times` units of work. The times are in rising order."""
    _, live = liveness(run, _data_slots(run, counters), times)
    return [[run.flat.names[slot] for slot in np.flatnonzero(sample).tolist()] for sample in live]


def slip_share(run: Trace, counters: Collection[str], rng: Rng, samples: int = 64) -> float:
    """How often adding or taking 1 from a live byte of data changes what is printed later.

    The slips are spread evenly over the run, each at a random time in its own part. No live data gives 0.
    """
    times = [(sample * run.work + rng.below(run.work)) // samples for sample in range(samples)]
    _, live = liveness(run, _data_slots(run, counters), times)
    # The live slots of all samples, one sample after another.
    slots, first, rows = live.nonzero()[1].tolist(), 0, list[int]()
    for time, count in zip(times, live.sum(axis=1).tolist(), strict=True):
        if count:
            rows += SLIP, time, slots[first + rng.below(count)], rng.choice((1, -1))
        first += count
    slips = np.array(rows, np.int64).reshape(-1, 4)
    return 1 - int(np.count_nonzero(unnoticed(run, slips))) / len(slips) if len(slips) else 0.0


def first_repeat(run: Trace, counters: Collection[str] = ()) -> int | None:
    """The work done when a loop first starts a trip with the same data as on an earlier trip, or None."""
    times, hashes = hashes_at_trips(run, _data_slots(run, counters))
    repeats = np.delete(times, np.unique(hashes, return_index=True)[1])
    return int(repeats[0]) if len(repeats) else None


def stays_within(flat: FlatProgram, inputs: Bytes, limit: int) -> Flags:
    """The inputs on which every value, inside an expression too, is from 0 to `limit` unwrapped."""
    frames = nodes.MAX_CALL_DEPTH if flat.recurses else 1
    state = flat.start(entries=2 * len(flat.code) * frames * FEW_UNITS)  # arrays and returns cost no work
    small = np.empty(inputs.shape[1], np.bool_)
    find_small_runs(flat.code, state, inputs, limit, small)
    return small


def _data_slots(run: Trace, counters: Collection[str]) -> Flags:
    return _all_named_but(run.flat, frozenset(counters))


@lru_cache(maxsize=1)
def _all_named_but(flat: FlatProgram, names: frozenset[str]) -> Flags:
    marked = np.zeros(len(flat.initial), np.bool_)
    marked[[slot for name, slot in flat.slots.items() if name not in names]] = True
    return marked
