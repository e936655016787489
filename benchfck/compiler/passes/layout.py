"""Cells to cells: place the cells on the tape, then order each run of adds so the pointer sweeps once."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable
from itertools import groupby, pairwise

from benchfck.base.seeds import Rng
from benchfck.compiler.cells import Op, Ops
from benchfck.compiler.context import Context
from benchfck.machine.program import ADD, CLOSE, OPEN

_TRIPS_PER_LOOP = 8


def _first_use(ops: Ops, rng: Rng) -> list[int]:
    return list(dict.fromkeys(cell for _, cell, _ in ops))


def _mirrored(ops: Ops, rng: Rng) -> list[int]:
    return _first_use(ops, rng)[::-1]


def _scattered(ops: Ops, rng: Rng) -> list[int]:
    return rng.shuffled(_first_use(ops, rng))


def _clustered(ops: Ops, rng: Rng) -> list[int]:
    """Place the most visited cell first, then each other at the end of the row nearer the cells it meets."""
    traffic: defaultdict[int, Counter[int]] = defaultdict(Counter)
    depth = 0
    for (kind, here, _), (_, there, _) in pairwise(ops):
        depth += (kind == OPEN) - (kind == CLOSE)
        if here != there:
            traffic[here][there] += _TRIPS_PER_LOOP**depth
            traffic[there][here] += _TRIPS_PER_LOOP**depth
    row: deque[int] = deque()
    for cell in sorted(_scattered(ops, rng), key=lambda cell: -traffic[cell].total()):
        pull_right = sum(traffic[cell][other] * (2 * place + 1 - len(row)) for place, other in enumerate(row))
        (row.append if pull_right > 0 else row.appendleft)(cell)
    return list(row)


LAYOUTS: dict[str, Callable[[Ops, Rng], list[int]]] = {
    "first_use": _first_use,
    "mirrored": _mirrored,
    "clustered": _clustered,
    "scattered": _scattered,
}


def layout(ops: Ops, context: Context) -> Ops:
    row = LAYOUTS[context.rng.choice(context.layouts)](ops, context.rng)
    place = {cell: position for position, cell in enumerate(row)}
    placed = [Op(kind, place[cell], amount) for kind, cell, amount in ops]
    swept: Ops = []
    for are_adds, group in groupby(placed, key=lambda op: op.kind == ADD):
        run = list(group)
        if are_adds:
            start = swept[-1].cell if swept else 0
            end = placed[min(len(swept) + len(run), len(placed) - 1)].cell
            first = run[0].cell == start  # a loop's own step keeps its place, first or last
            last = len(run) - (run[-1].cell == end)
            run[first:last] = sorted(run[first:last], key=lambda op: op.cell, reverse=end < start)
        swept += run
    return swept
