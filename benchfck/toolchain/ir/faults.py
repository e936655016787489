"""Running a program on one input many times, each time with one fault."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from benchfck.base.jit import Flags, Ints
from benchfck.toolchain.ir import engine
from benchfck.toolchain.ir.flat import FlatProgram
from benchfck.toolchain.ir.trace import Trace

DEFAULT_MAX_WORK = 4_000_000
_MAX_NUMBERS = 256


class Fault(NamedTuple):
    """Made by the methods below. `at` is the work done before the fault, and a statement is its number."""

    kind: int
    at: int = 0
    subject: int | str = 0
    amount: int = 0

    @classmethod
    def skip(cls, statement: int) -> Self:
        """The statement is deleted, with any inside it. What it would have declared starts at 0."""
        return cls(engine.SKIP, 0, statement)

    @classmethod
    def slip(cls, at: int, variable: str, delta: int = 1) -> Self:
        """`delta` is added to a variable, or to an element such as "m[3]"."""
        return cls(engine.SLIP, at, variable, delta)

    @classmethod
    def wrong_branch(cls, at: int) -> Self:
        """The next unit of work, if it is a test, goes the other way."""
        return cls(engine.WRONG_BRANCH, at)

    @classmethod
    def extra_trip(cls, loop: int, at: int | None = None) -> Self:
        """The loop makes one more trip when it should end: the first time after `at`, or else every time."""
        return cls(engine.EXTRA_TRIP, at or 0, loop, engine.NO_LIMIT if at is None else 1)

    @classmethod
    def missed_trip(cls, loop: int, at: int | None = None) -> Self:
        """The loop leaves out its last trip: the first time after `at`, or else every time."""
        return cls(engine.MISSED_TRIP, at or 0, loop, engine.NO_LIMIT if at is None else 1)

    @classmethod
    def no_wrap(cls) -> Self:
        """Values are signed 64-bit integers, so 200 + 100 is 300 and 3 - 5 is -2."""
        return cls(engine.NO_WRAP)

    @classmethod
    def loops_once(cls) -> Self:
        """Every loop is read as an `if`."""
        return cls(engine.LOOPS_ONCE)

    @classmethod
    def stop(cls, at: int) -> Self:
        return cls(engine.STOP, at)


def outputs_with(
    flat: FlatProgram, data: Sequence[int], faults: Sequence[Fault], max_work: int = DEFAULT_MAX_WORK
) -> list[list[int] | None]:
    """What each run prints. None if it needs more than `max_work`, or prints more than 256 numbers."""
    rows = [(kind, at, flat.slots[who] if isinstance(who, str) else who, by) for kind, at, who, by in faults]
    in_time = sorted(range(len(rows)), key=lambda place: rows[place][1])
    table = np.array([rows[place] for place in in_time], np.int64).reshape(-1, 4)
    once = flat.with_loops_once if any(row[0] == engine.LOOPS_ONCE for row in rows) else flat
    outputs, lengths = _run(flat, once, data, table, max_work, [], _MAX_NUMBERS)
    as_given = sorted(zip(in_time, lengths.tolist(), range(len(rows)), strict=True))
    return [outputs[row, :n].tolist() if 0 <= n <= _MAX_NUMBERS else None for _, n, row in as_given]


def unnoticed(run: Trace, table: Ints) -> Flags:
    """For each skip or slip, whether the run still prints the same. `table` has their rows in order of time.

    A run stops at its first other number. One that takes far longer than the sound one is no shortcut, so it
    is cut off and counts as noticed.
    """
    _, lengths = _run(run.flat, run.flat, run.data, table, 2 * run.work + 1000, run.output, 0)
    same: Flags = lengths == len(run.output)
    return same


def _run(
    flat: FlatProgram,
    once: FlatProgram,
    data: Sequence[int],
    table: Ints,
    max_work: int,
    expected: Sequence[int],
    room: int,
) -> tuple[Ints, Ints]:
    outputs, lengths = np.empty((len(table), room), np.int64), np.empty(len(table), np.int64)
    state = flat.start(data, numbers=room, expected=expected)
    codes = flat.code, once.code, flat.code.copy()
    snapshots = (state.slots.copy(), state.registers.copy()), (state.slots.copy(), state.registers.copy())
    engine.run_faults(codes, flat.spans, state, snapshots, table, int(max_work) + 1, outputs, lengths)
    return outputs, lengths
