"""The loops that a trace shows in one line, because they stand for one operation of the source.

Those are loops that only count, and the compiler's loops that compare, divide, multiply, combine bits
or find an element. A prompt does not say which these are, so they are known by their shape.
"""

from functools import cache

from benchfck.toolchain.machine.lane_plan import Plan
from benchfck.toolchain.machine.program import ADD, INPUT, OPEN, OUTPUT

_MOST_TRIPS = 256
# Besides loops that only move a value: a test for zero, the branch on it, and a copy inside that.
_MOST_INNER_LOOPS = 3


class Folder:
    def __init__(self, plan: Plan) -> None:
        self._kinds, self._cells = plan.kinds.tolist(), plan.cells.tolist()
        self._amounts, self._partners = plan.amounts.tolist(), plan.partners.tolist()
        self._costs = plan.costs.tolist()
        self._is_operation = cache(self._has_shape_of_operation)
        self._parts = cache(self._find_parts)

    def trips(self, loop: int, cells: list[int]) -> list[int]:
        """The steps of each trip, if the loop that starts at this op is folded, and else nothing."""
        if self._amounts[loop]:
            return [self._costs[loop]] * self._counted_trips(loop, cells)
        trips = self._run(loop, list(cells)) if self._is_operation(loop) else None
        return trips if trips and (len(trips) > 1 or self._is_no_branch(loop)) else []

    def _is_no_branch(self, loop: int) -> bool:
        """After one trip, only a test for zero tells an operation from an `if` of the source."""
        return any(map(self._tests_for_zero, [loop, *self._parts(loop)]))

    def _counted_trips(self, loop: int, cells: list[int]) -> int:
        trips: int = cells[self._cells[loop]] * self._amounts[loop] % 256
        return trips

    def _body(self, loop: int) -> range:
        return range(loop + 1, self._partners[loop])

    def _find_parts(self, loop: int) -> list[int]:
        """The ops of the body, less the insides and ends of its loops."""
        parts, op = [], loop + 1
        while op < self._partners[loop]:
            parts.append(op)
            op = self._partners[op] + 1 if self._kinds[op] == OPEN else op + 1
        return parts

    def _has_shape_of_operation(self, loop: int) -> bool:
        if any(self._kinds[op] in (INPUT, OUTPUT) for op in self._body(loop)):
            return False
        inner = [op for op in self._body(loop) if self._kinds[op] == OPEN and not self._moves(op)]
        if any(map(self._tests_for_zero, self._parts(loop))):
            return len(inner) <= _MOST_INNER_LOOPS
        return (len(inner) <= 1 and all(map(self._copies, inner))) or self._combines_bits(loop)

    def _combines_bits(self, loop: int) -> bool:
        """It halves two numbers on each trip, and holds nothing but operations."""
        loops = [op for op in self._parts(loop) if self._kinds[op] == OPEN and not self._amounts[op]]
        return sum(map(self._halves, loops)) == 2 and all(map(self._is_operation, loops))

    def _halves(self, loop: int) -> bool:
        """A division sets its timer to the divisor."""
        has_two = any(self._kinds[op] == ADD and self._amounts[op] in (2, 254) for op in self._body(loop))
        return has_two and any(map(self._tests_for_zero, self._parts(loop)))

    def _copies(self, loop: int) -> bool:
        return all(self._kinds[op] == ADD and self._amounts[op] in (1, 255) for op in self._body(loop))

    def _moves(self, loop: int) -> bool:
        return len(self._body(loop)) <= 2 and self._copies(loop)

    def _tests_for_zero(self, op: int) -> bool:
        """As in `[[->+<]...]`, which runs once unless its cell is 0."""
        starts_twice = self._kinds[op] == OPEN and self._kinds[op + 1] == OPEN
        return bool(starts_twice and self._cells[op] == self._cells[op + 1] and self._moves(op + 1))

    def _run(self, loop: int, cells: list[int]) -> list[int] | None:
        """Changes `cells`, and gives each trip's steps. None if a loop repeats as no operation does."""
        trips: list[int] = []
        while cells[self._cells[loop]]:
            if len(trips) == (_MOST_TRIPS if self._is_operation(loop) else 1):
                return None
            trips.append(self._costs[loop])
            for op in self._parts(loop):
                steps = self._run_part(op, cells)
                if steps is None:
                    return None
                trips[-1] += steps
        return trips

    def _run_part(self, op: int, cells: list[int]) -> int | None:
        """The steps that it adds to those of a trip."""
        if self._kinds[op] == ADD:
            self._add(op, 1, cells)
            return 0
        if not self._amounts[op]:
            trips = self._run(op, cells)
            return None if trips is None else sum(trips)
        count = self._counted_trips(op, cells)
        for inner in self._body(op):
            self._add(inner, count, cells)
        return int(count * self._costs[op])

    def _add(self, op: int, times: int, cells: list[int]) -> None:
        cells[self._cells[op]] = (cells[self._cells[op]] + times * self._amounts[op]) % 256
