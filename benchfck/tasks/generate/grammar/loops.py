"""Counting loops: how many trips give a wanted amount of work, and the IR that makes them.

let i = 12                  A loop costs 2 units, for its `let` and its last test,
while i != 0 {              and 2 more on each trip, for a test and a decrement.
    ...
    i = i - 1
}
"""

from math import ceil, prod, sqrt
from typing import NamedTuple

from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.nodes import Statement

COUNTERS = "ijk"
# The `let`, the `while` and the decrement.
STATEMENTS_PER_LOOP = 3
MAX_TRIPS = 255


def counter_test(counter: str) -> nodes.Binary:
    return nodes.Binary("!=", nodes.Name(counter), nodes.Constant(0))


def counter_step(counter: str) -> nodes.Assign:
    return nodes.Assign(counter, nodes.Binary("-", nodes.Name(counter), nodes.Constant(1)))


class Nest(NamedTuple):
    """The trips of each loop, outermost first. The outermost prints on each trip, or else once at its end."""

    trips: tuple[int, ...]
    prints_each_trip: bool

    @property
    def repeats(self) -> int:
        return prod(self.trips)

    def work(self, body: float) -> float:
        for trips in self.trips[:0:-1]:
            body = 2 + trips * (body + 2)
        return 2 + self.trips[0] * (body + 2 + self.prints_each_trip) + (not self.prints_each_trip)

    def around(self, body: list[Statement], output: nodes.Output) -> list[Statement]:
        for depth in reversed(range(len(self.trips))):
            counter = COUNTERS[depth]
            printed = [output] if depth == 0 and self.prints_each_trip else []
            loop = nodes.While(counter_test(counter), (*body, *printed, counter_step(counter)))
            body = [nodes.Let(counter, None, nodes.Constant(self.trips[depth])), loop]
        return body if self.prints_each_trip else [*body, output]


def nest_for(depth: int, work: float, body: float, outputs: int) -> Nest | None:
    """Loops that do about `work` units around a body of `body` units, and print at most `outputs` numbers."""
    if depth == 1:
        trips = [round((work - 2) / (body + 3))]
        if trips[0] > outputs:
            alone = round((work - 3) / (body + 2))
            return Nest((alone,), prints_each_trip=False) if alone <= MAX_TRIPS else None
    else:
        trips = [min(outputs, int((work - 2) / (2 * (body + 2) + 5)))]
        inside = (work - 2) / max(trips[0], 1) - 5
        if depth == 3:
            trips.append(ceil(sqrt(max(inside, 1) / (body + 2))))
            inside = inside / trips[1] - 4
        trips.append(round(inside / (body + 2)))
    return Nest(tuple(trips), prints_each_trip=True) if 2 <= min(trips) <= max(trips) <= MAX_TRIPS else None
