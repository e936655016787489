"""Cells to cells: grow a program to its size with detours, which run but leave every cell as it was.

A detour adds to nearby cells in counting loops, notes each cell's total (its excess), and subtracts that at
the end. Those cells include ones that the program needs, so an edit to a detour changes the result.
"""

from collections import Counter
from dataclasses import dataclass

from benchfck.base.seeds import Rng
from benchfck.base.tokens import count_tokens
from benchfck.toolchain.compiler.cells import Op, Ops, dirtied_by_loops, loop_ends
from benchfck.toolchain.compiler.context import Context
from benchfck.toolchain.compiler.core import signed
from benchfck.toolchain.compiler.passes.emit import emit
from benchfck.toolchain.machine.lane_plan import TRIPS
from benchfck.toolchain.machine.program import ADD, CLOSE, INPUT, OPEN, OUTPUT

# Measured on padding; the size gate checks the real count.
_TOKENS_PER_OP = 1.63
_SETTLING_OPS = 12
_AMOUNTS = (*range(-9, 0), *range(1, 10), -2, -1, 1, 2)
_STRIDES = (1, 1, 1, 1, 1, 3, 5)
_TRIPS: list[int] = TRIPS.tolist()


@dataclass(frozen=True)
class _Gap:
    """A place between two top-level ops, the cells that are certainly zero there, and those read later."""

    index: int
    zero: list[int]
    live: list[int]


def pad(ops: Ops, context: Context) -> Ops:
    if not context.size:
        return ops
    budget = int((context.size - count_tokens(emit(ops, context))) / _TOKENS_PER_OP)
    rng, gaps = context.rng, _gaps(ops)
    detours: dict[int, Ops] = {}
    while budget > _SETTLING_OPS // 2:
        # A short detour comes first, so that programs begin in different ways and soon reach their input.
        gap, length = (rng.choice(gaps), rng.between(20, 90)) if detours else (gaps[0], 1)
        detour = _Detour(gap, rng).write(min(length, budget - _SETTLING_OPS))
        detours.setdefault(gap.index, []).extend(detour)
        budget -= len(detour)
    return [op for index in range(len(ops) + 1) for op in (*detours.get(index, ()), *ops[index : index + 1])]


def _gaps(ops: Ops) -> list[_Gap]:
    """Those before the last output, after which nothing would matter."""
    ends, dirtied = loop_ends(ops), dirtied_by_loops(ops)
    width = max((cell + 1 for _, cell, _ in ops), default=0)
    last_use = {cell: index for index, (_, cell, _) in enumerate(ops)}
    last_output = max((index for index, op in enumerate(ops) if op.kind == OUTPUT), default=len(ops) - 1)
    gaps: list[_Gap] = []
    index = 0
    dirty: set[int] = set()
    while not gaps or index <= last_output:
        zero = [cell for cell in range(width + 2) if cell not in dirty]
        inside = max(2, len(zero) - 2)  # cells past the program's own serve only where it has too few
        gaps.append(_Gap(index, zero[:inside], sorted(cell for cell in dirty if last_use[cell] >= index)))
        for kind, cell, _ in ops[index : index + 1]:
            if kind == OPEN:
                dirty = (dirty | dirtied[index]) - {cell}
            elif kind in (ADD, INPUT):
                dirty.add(cell)
        index = ends.get(index, index) + 1
    return gaps


class _Detour:
    def __init__(self, gap: _Gap, rng: Rng) -> None:
        self._rng = rng
        self._ops: Ops = []
        # A known cell holds exactly its excess. A live one holds its own value plus its excess.
        self._known, self._live = list(gap.zero), list(gap.live)
        self._excess: Counter[int] = Counter()
        self._near: dict[int, list[int]] = {}
        self._cells = sorted(gap.zero + gap.live)

    def write(self, length: int) -> Ops:
        while not self._ops or len(self._ops) < length:
            roll = self._rng.below(12) if length - len(self._ops) > _SETTLING_OPS else 11
            if roll == 0 and self._live:
                self._excursion()
            elif roll < 3:
                self._nested_loop()
            else:
                self._counting_loop(self._rng.choice(self._known))
        self._settle()
        return self._ops

    def _neighbours(self, cell: int) -> list[int]:
        if cell not in self._near:
            self._near[cell] = sorted(self._cells, key=lambda other: abs(other - cell))[1:5]
        return self._near[cell]

    def _emptiest(self) -> int:
        """Setting any other known cell to a small count could take a run of a hundred."""
        return min(self._known, key=lambda cell: abs(signed(self._excess[cell])))

    def _draw_adds(self, cell: int) -> dict[int, int]:
        choice, near = self._rng.choice, self._neighbours(cell)
        return {choice(near): choice(_AMOUNTS) for _ in range(choice((1, 2, 2, 3)))}

    def _add(self, cell: int, amount: int) -> None:
        if amount := signed(amount):
            self._ops.append(Op(ADD, cell, amount))
            self._excess[cell] += amount

    def _loop(self, cell: int, stride: int, adds: dict[int, int], trips: int) -> None:
        """`trips` is the part of the trip count that does not depend on the input."""
        body = [Op(ADD, target, adds[target]) for target in sorted(adds)]
        body.insert(self._rng.choice((0, len(body))), Op(ADD, cell, stride))
        self._ops += [Op(OPEN, cell), *body, Op(CLOSE, cell)]
        for target, amount in adds.items():
            self._excess[target] += trips * amount
        self._excess[cell] = 0

    def _counting_loop(self, cell: int) -> None:
        while not (value := signed(self._excess[cell])):
            self._add(cell, self._rng.choice(_AMOUNTS) + self._rng.choice(_AMOUNTS))
        stride = self._rng.choice(_STRIDES) * (-1 if value > 0 else 1)
        self._loop(cell, stride, self._draw_adds(cell), value * _TRIPS[stride] % 256)

    def _nested_loop(self) -> None:
        outer = self._emptiest()
        inner = min((cell for cell in self._known if cell != outer), key=lambda cell: abs(cell - outer))
        if self._excess[inner] % 256:
            self._counting_loop(inner)
        outer_trips, inner_trips = self._rng.between(2, 7), self._rng.between(2, 9)
        adds = {cell: amount for cell, amount in self._draw_adds(inner).items() if cell != outer}
        self._add(outer, outer_trips - self._excess[outer])
        self._ops += [Op(OPEN, outer), Op(ADD, inner, inner_trips)]
        self._loop(inner, -1, adds, outer_trips * inner_trips)
        self._ops += [Op(ADD, outer, -1), Op(CLOSE, outer)]
        self._excess[outer] = 0

    def _excursion(self) -> None:
        """Carry a live value to a known cell and back, mixing it into another live value meanwhile."""
        home = self._rng.choice(self._live)
        away = min(self._known, key=lambda cell: abs(cell - home))
        witnesses = [cell for cell in self._neighbours(home) if cell in self._live][:1]
        factor = self._rng.choice(_AMOUNTS)
        for source, target, sign in ((home, away, 1), (away, home, -1)):
            self._loop(
                source, -1, {target: 1} | dict.fromkeys(witnesses, sign * factor), self._excess[source]
            )
            self._known[self._known.index(target)] = source
            if source == home:
                self._counting_loop(self._rng.choice(self._known))

    def _settle(self) -> None:
        counter = self._emptiest()
        trips = self._rng.between(7, 13)
        owed = {cell: signed(-excess) for cell, excess in self._excess.items() if cell != counter}
        if shares := {cell: round(debt / trips) for cell, debt in owed.items() if abs(debt) > 2 * trips}:
            self._add(counter, trips - self._excess[counter])
            self._loop(counter, -1, shares, trips)
        for cell in sorted(self._excess):
            self._add(cell, -self._excess[cell])
