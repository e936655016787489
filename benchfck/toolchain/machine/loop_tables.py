"""Tables that stand in for small, busy loops, such as those of `<`, `%` and `*`.

A loop's trips depend only on the cells that it and its inner loops test; to the others it only adds. If all
but two tested cells hold the same value each time that the loop starts, those two decide everything, and are
the table's key. The entries come from running the loop itself, and the VM checks the fixed values at every
use, so a table can make a run faster but never different.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from benchfck.base.jit import Bytes, Ints
from benchfck.toolchain.machine.lane_plan import Plan
from benchfck.toolchain.machine.program import INPUT, OPEN, OUTPUT

Words = NDArray[np.uint64]

# What a loop adds to its cells is packed in one word, a byte for each.
TABLE_CELLS = 8
FREE = -1
# A table is made once its loop has made about as many trips as filling it would, by the cells in its key.
_TRIPS_BEFORE = {1: 1_000, 2: 30_000}
_MAX_ENTRIES = 64 * 65_536
_NEVER = 2**62


class LoopTables:
    def __init__(self, plan: Plan, run_loop: Callable[[int, Bytes], Ints | None]) -> None:
        self._plan, self._run_loop = plan, run_loop
        # For each op that starts a loop, the trips that it may make before `consider` is called.
        self._patience = np.full(len(plan.kinds), _TRIPS_BEFORE[1], np.int64)
        # For each op, its table's number, first entry and end. The end is 0 if it has none.
        self._extents = np.zeros((len(plan.kinds), 3), np.int64)
        # For each table, its cells with the key first, and the value that each must hold or else FREE.
        self._layouts = np.zeros((0, 2, TABLE_CELLS), np.int64)
        # For each entry, what the loop adds to the cells, and its steps.
        self._changes, self._costs = np.zeros(0, np.uint64), np.zeros(0, np.int64)
        # For each loop, what each tested cell has held at the start, or FREE once it has been seen to vary.
        self._seen: dict[int, dict[int, int]] = {}
        self._waited: set[int] = set()

    def arrays(self, *, patient: bool = False) -> tuple[Ints, Ints, Ints, Words, Ints]:
        """What the VM takes. With `patient`, no loop will ask for a table."""
        patience = np.full_like(self._patience, _NEVER) if patient else self._patience
        return patience, self._extents, self._layouts, self._changes, self._costs

    def consider(self, loop: int, tape: Bytes) -> None:
        """Give a busy loop a table if it can have one. `tape` has the lanes that are about to enter it."""
        self._patience[loop] = _NEVER
        body = slice(loop, self._plan.partners[loop])
        kinds, cells = self._plan.kinds[body], self._plan.cells[body]
        touched = np.unique(cells).tolist()
        if len(touched) > TABLE_CELLS or np.isin(kinds, (INPUT, OUTPUT)).any():
            return
        seen = self._seen.setdefault(loop, {int(cells[0]): FREE})
        for cell in cells[kinds == OPEN].tolist():
            if (tape[cell] != seen.setdefault(cell, int(tape[cell, 0]))).any():
                seen[cell] = FREE
        key = [cell for cell, value in seen.items() if value == FREE]
        if len(key) > 2 or len(self._changes) > _MAX_ENTRIES:
            return
        if len(key) == 2 and loop not in self._waited:
            self._waited.add(loop)
            self._patience[loop] = _TRIPS_BEFORE[2]
        elif self._fill(loop, key + [cell for cell in touched if cell not in key], len(key)):
            self._patience[loop] = _TRIPS_BEFORE[1]  # in case a cell that seemed fixed is not

    def _fill(self, loop: int, cells: list[int], key_length: int) -> bool:
        required = [self._seen[loop].get(cell, FREE) for cell in cells]
        rows = 256 ** (key_length - 1)
        # One row of the table at a time. Within a row, the lane is the value of the loop's own cell.
        before = np.zeros((rows, len(cells), 256), np.uint8)
        before[:] = np.maximum(required, 0)[:, None]
        before[:, 0] = np.arange(256)
        if key_length == 2:
            before[:, 1] = np.arange(256)[:, None]
        changes, costs = np.zeros((rows, 256, TABLE_CELLS), np.uint8), np.zeros((rows, 256), np.int64)
        tape = np.zeros((self._plan.width, 256), np.uint8)
        for row in range(rows):
            tape[cells] = before[row]
            if (steps := self._run_loop(loop, tape)) is None:
                return False
            changes[row, :, : len(cells)], costs[row] = (tape[cells] - before[row]).T, steps
        layout = np.full((1, 2, TABLE_CELLS), FREE)
        layout[0, :, : len(cells)] = cells, required
        self._extents[loop] = len(self._layouts), len(self._costs), len(self._costs) + costs.size
        self._layouts = np.concatenate((self._layouts, layout))
        self._changes = np.concatenate((self._changes, changes.view("<u8").ravel()))
        self._costs = np.concatenate((self._costs, costs.ravel()))
        return True
