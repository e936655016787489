"""Running many copies of a program on one input, each copy with one op changed."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from benchfck.base.jit import Bytes, Flags, Ints, jit
from benchfck.toolchain.machine.lane_plan import Plan, mark_counting_loops
from benchfck.toolchain.machine.program import ADD, CLOSE, INPUT, OPEN, OUTPUT, SYMBOLS


class End(IntEnum):
    HALTED = 0
    OVER_STEP_CAP = 1
    TOO_MUCH_OUTPUT = 2
    CYCLE = 3


_HALTED, _OVER_STEP_CAP, _TOO_MUCH_OUTPUT, _CYCLE = map(int, End)


@dataclass(frozen=True)
class Variant:
    end: End
    output: bytes
    # For a cycle: a step count that lies within it, and its length in steps.
    steps: int
    period: int


@jit
def _run(
    kinds: Bytes,
    cells: Ints,
    amounts: Ints,
    partners: Ints,
    costs: Ints,
    data: Bytes,
    step_cap: int,
    tapes: Bytes,
    output: Bytes,
    outlast_output: bool,
    entered: Flags,
) -> tuple[int, int, int, int]:
    tape, saved_tape, width = tapes[0], tapes[1], tapes.shape[1]
    steps, op, read, written = costs[-1], 0, 0, 0
    # Brent's search for a cycle: save the state at backward jumps 1, 2, 4, ... and see if it comes again.
    saved_op, saved_read, saved_steps, jumps, next_save = -1, 0, 0, 0, 1
    while op < len(kinds):
        kind, cell = kinds[op], np.uint64(cells[op])
        if kind == ADD:
            tape[cell] += amounts[op]
        elif kind == OPEN:
            if tape[cell] == 0:
                op = partners[op]
            else:
                entered[op] = True
                if amounts[op]:
                    trips = tape[cell] * amounts[op] & 255
                    steps += trips * costs[op]
                    for inner in range(op + 1, partners[op]):
                        tape[np.uint64(cells[inner])] += trips * amounts[inner]
                    op = partners[op]
        elif kind == CLOSE:
            steps += costs[partners[op]]
            if tape[cell]:
                if steps > step_cap:
                    break
                if op == saved_op and read == saved_read and tape[cell] == saved_tape[cell]:
                    same = 0
                    while same < width and tape[same] == saved_tape[same]:
                        same += 1
                    if same == width:
                        return _CYCLE, written, saved_steps, steps - saved_steps
                jumps += 1
                if jumps == next_save:
                    saved_op, saved_read, saved_steps, next_save = op, read, steps, 2 * next_save
                    for same in range(width):
                        saved_tape[same] = tape[same]
                op = partners[op]
        elif kind == INPUT:
            tape[cell] = data[read] if read < len(data) else 0
            read = min(read + 1, len(data))
        else:
            if written < len(output):
                output[written] = tape[cell]
            elif not outlast_output:
                return _TOO_MUCH_OUTPUT, written, steps, 0
            written += 1
        op += 1
    if steps > step_cap:
        return _OVER_STEP_CAP, written, steps, 0
    return (_HALTED if written <= len(output) else _TOO_MUCH_OUTPUT), written, steps, 0


class Variants:
    """Runs of one plan on one input."""

    def __init__(self, plan: Plan, data: Sequence[int], step_cap: int) -> None:
        self._plan = plan
        self._kinds, self._amounts = plan.kinds.copy(), plan.amounts.copy()
        ops = self._kinds, plan.cells, self._amounts, plan.partners, plan.costs
        self._arguments = (*ops, np.array(data, np.uint8), step_cap)
        self._loops = np.flatnonzero(plan.kinds == OPEN)
        self._entered = np.zeros(len(plan.kinds), np.bool_)

    def unchanged(self, max_output: int = 0, *, find_cycles: bool = True) -> Variant:
        """With `find_cycles`, too much output does not end the run: it might be printing forever."""
        output = np.empty(max_output, np.uint8)
        tapes = np.zeros((2, self._plan.width), np.uint8)
        end, written, steps, period = _run(*self._arguments, tapes, output, find_cycles, self._entered)
        if end == _CYCLE:
            # Steps are charged when a trip ends, so the true count is ahead by less than the whole program.
            steps += int(self._plan.costs.sum())
        return Variant(End(end), output[:written].tobytes(), steps, period)

    def changed(self, offset: int, text: str, max_output: int, *, find_cycles: bool) -> Variant:
        """The run with the op at `offset` replaced by `text`, which is as long as it."""
        op = int(self._plan.offsets.searchsorted(offset))
        kind = SYMBOLS.index(text[0]) if text[0] in (SYMBOLS[INPUT], SYMBOLS[OUTPUT]) else ADD
        self._replace(op, kind, (len(text) if text[0] == "+" else -len(text)) & 255)
        variant = self.unchanged(max_output, find_cycles=find_cycles)
        self._replace(op, self._plan.kinds[op], self._plan.amounts[op])
        return variant

    def _replace(self, op: int, kind: int, amount: int) -> None:
        self._kinds[op], self._amounts[op] = kind, amount
        if earlier := self._loops.searchsorted(op):  # the nearest loop may have begun or ceased to count
            loop = slice(self._loops[earlier - 1], self._plan.partners[self._loops[earlier - 1]] + 1)
            mark_counting_loops(self._kinds[loop], self._plan.cells[loop], self._amounts[loop])

    def enters_every_loop(self) -> bool:
        self._entered[:] = False
        self.unchanged()
        return bool(self._entered[self._loops].all())
