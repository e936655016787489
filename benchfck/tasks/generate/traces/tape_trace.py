"""A run on the tape, one op a line. A loop that folding.py picks takes one line for all its trips.

    ,         | read c0=5
    >+++      | c1=3
    <[->++<]  | 5 trips, c0=0 c1=13
    >.        | print c1=13

The values come from the stepper, which defines the machine. This file only chooses where to pause it.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate

from benchfck.base.errors import CheckFailed
from benchfck.tasks.generate.traces.folding import Folder
from benchfck.tasks.generate.traces.solutions import MAX_LINES, TooLong, line
from benchfck.toolchain.encodings.row_codec import RowCodec
from benchfck.toolchain.machine.lane_plan import plan_program
from benchfck.toolchain.machine.program import ADD, CLOSE, INPUT, OPEN, OUTPUT, cells_used
from benchfck.toolchain.machine.stepper import Machine

_NO_STOP = 2**62


class TapeTrace:
    def __init__(self, codec: RowCodec, program: str, data: list[int]) -> None:
        if (plan := plan_program(program)) is None:
            raise CheckFailed("this program's pointer depends on its input, so it has no worked solution")
        self.machine = Machine(program, bytes(data))
        self.halts = True
        self._plan, self._program, self._width = plan, program, cells_used(program)
        self._codec, self._units, self._unit_ends = codec, codec.units(program), codec.unit_ends(program)
        self._folder = Folder(plan)
        self._states_at_repeats: set[object] = set()

    def lines(self, stop: int | None = None) -> list[str]:
        """To the end of the run, or to step `stop`, in which case each line gives the steps so far."""
        lines = []
        for text, effect in self._ops(_NO_STOP if stop is None else stop):
            lines.append(line(text, effect if stop is None else f"{effect}, step {self.machine.steps}"))
            if len(lines) > MAX_LINES:
                raise TooLong
        return lines

    def _ops(self, stop: int) -> Iterator[tuple[str, str]]:
        """An op's line takes in the moves that lead to it."""
        machine, plan = self.machine, self._plan
        while not machine.halted and machine.steps < stop and self.halts:
            start, left = machine.position, stop - machine.steps
            op = bisect_left(plan.offsets, start)
            moves = (int(plan.offsets[op]) if op < len(plan.offsets) else len(self._program)) - start
            if op == len(plan.offsets) or moves >= left:
                machine.run_to(machine.steps + min(moves, left))
                yield self._passage(start, machine.position), f"pointer {machine.pointer}"
            elif folded := self._fold(op, start, moves, left):
                yield folded
            else:
                end = min(self._end_of(op), start + left)
                machine.run_to(machine.steps + end - start)
                yield self._passage(start, end), self._effect(op, stop)

    def _fold(self, op: int, start: int, moves: int, left: int) -> tuple[str, str] | None:
        """Run as many whole trips of a folded loop as `left` steps allow."""
        machine, plan = self.machine, self._plan
        if plan.kinds[op] != OPEN:
            return None
        close = int(plan.partners[op])
        before = machine.cells(self._width)
        trip_ends = list(accumulate(self._folder.trips(op, before)))
        trips, taken = len(trip_ends), bisect_right(trip_ends, left - moves - 1)
        if not taken:
            return None
        machine.run_to(machine.steps + moves + 1 + trip_ends[taken - 1])
        cells = machine.cells(self._width)
        shown = list(dict.fromkeys(plan.cells[op:close].tolist()))
        if not plan.amounts[op]:  # an operation leaves most of its cells as they were
            shown = [cell for cell in shown if cells[cell] != before[cell]] or shown
        changed = " ".join(f"c{cell}={cells[cell]}" for cell in shown)
        count = str(trips) if taken == trips else f"{taken} of {trips}"
        passage = self._passage(start, self._end_of(close))
        return passage, f"{count} {'trip' if trips == 1 else 'trips'}, {changed}"

    def _effect(self, op: int, stop: int) -> str:
        machine, kind = self.machine, self._plan.kinds[op]
        cells = machine.cells(self._width)
        value = cells[machine.pointer]
        cell = f"c{machine.pointer}={value}"
        if kind == OPEN:
            return f"{cell}, {'enter' if value else 'skip'}"
        if kind == CLOSE and value and stop == _NO_STOP:
            state = (*machine.configuration()[:3], *cells)
            if state in self._states_at_repeats:
                self.halts = False
                return f"{cell}, repeat for ever: the machine has been in this state before"
            self._states_at_repeats.add(state)
        if kind == CLOSE:
            return f"{cell}, {'repeat' if value else 'leave'}"
        return {INPUT: f"read {cell}", OUTPUT: f"print {cell}", ADD: cell}[kind]

    def _end_of(self, op: int) -> int:
        start = int(self._plan.offsets[op])
        end = start + 1
        while self._plan.kinds[op] == ADD and self._program[end : end + 1] == self._program[start]:
            end += 1
        return end

    def _passage(self, start: int, end: int) -> str:
        """The tokens or rows that hold these instructions, as the prompt writes them."""
        first, last = bisect_right(self._unit_ends, start), bisect_left(self._unit_ends, end)
        return self._codec.write(self._units[:, first : last + 1])
