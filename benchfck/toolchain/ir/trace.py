"""Running a program on one input, and keeping every unit of work."""

from collections.abc import Sequence

import numpy as np

from benchfck.base.jit import Ints
from benchfck.base.plain import lazy, record
from benchfck.toolchain.ir import engine
from benchfck.toolchain.ir.engine import LOG_ROW, LOG_VALUE, NO_LIMIT, Counts
from benchfck.toolchain.ir.evaluation import TooDeep, Unfinished
from benchfck.toolchain.ir.flat import FlatProgram
from benchfck.toolchain.ir.interpreter import MAX_OPERATIONS
from benchfck.toolchain.ir.opcodes import NO_UNIT, UNIT


@record(eq=False)
class Trace:
    flat: FlatProgram
    data: tuple[int, ...]
    output: list[int]
    # The work done when each number has been printed.
    work_at: list[int]
    work: int
    # For each statement, how often it ran, and how many were tests that held.
    tally: Ints
    # An entry for each instruction that ran. engine.py names the columns.
    log: Counts

    @lazy
    def unit_entries(self) -> Ints:
        """The entries of the log that complete a unit of work."""
        return np.flatnonzero(self.flat.code[self.log[:, LOG_ROW], UNIT] != NO_UNIT)

    @lazy
    def statements(self) -> Ints:
        """For each unit, the number of its statement."""
        return np.asarray(self.flat.code[self.log[self.unit_entries, LOG_ROW], UNIT], np.int64)

    @lazy
    def values(self) -> Counts:
        return self.log[:, LOG_VALUE][self.unit_entries]


def trace(flat: FlatProgram, data: Sequence[int], *, max_work: int | None = None) -> Trace:
    """`data` has a byte for each input. Raises Unfinished as `interpret` does."""
    most = NO_LIMIT if max_work is None else int(max_work)
    numbers, entries = 16, 1024
    while True:
        state = flat.start(data, numbers=numbers, entries=entries)
        reason = engine.advance(flat.code, state, most + 1, MAX_OPERATIONS, engine.NOBODY, engine.BYTE)
        _, registers, output, tally, log, _ = state
        _, work, numbers, entries, *_ = registers.tolist()
        if reason == engine.TOO_DEEP:
            raise TooDeep([*map(int, data)])
        if reason != engine.ENDED or work > most:
            raise Unfinished
        if numbers <= len(output) and entries <= len(log):  # else it runs again, with room for all
            printed, work_at = output[:numbers].T.tolist()
            return Trace(flat, tuple(map(int, data)), printed, work_at, work, tally, log[:entries])
