"""Cells to cells: place the cells on the tape, then order each run of adds so the pointer sweeps once."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable
from itertools import groupby, pairwise

from benchfck.base.seeds import Rng
from benchfck.toolchain.compiler.cells import Op, Ops
from benchfck.toolchain.compiler.context import Context
from benchfck.toolchain.machine.program import ADD, CLOSE, OPEN

_TRIPS_PER_LOOP = 8
# These bound the time that `short` takes on a program of thousands of cells.
_MAX_ROUNDS, _REACH = 8, 300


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


def _short(ops: Ops, rng: Rng) -> list[int]:
    """Move one cell at a time to the place that saves the most `<` and `>` in the text, while any does."""
    cells = [op.cell for op in ops]
    row = sorted(set(cells))
    moves: dict[int, dict[int, int]] = {cell: {} for cell in row}
    # How many more of a cell's moves go to or from its left than its right. The pointer starts on the left.
    pull = dict.fromkeys(row, 0) | dict.fromkeys(cells[:1], 1)
    for (here, there), count in Counter(pairwise(cells)).items():
        if here != there:
            moves[here][there] = moves[there][here] = moves[here].get(there, 0) + count
            pull[max(here, there)] += count
            pull[min(here, there)] -= count
    for _ in range(_MAX_ROUNDS):
        if not sum(_move_to_best_place(cell, row, moves[cell], pull) for cell in list(row)):
            break
    return row


def _move_to_best_place(cell: int, row: list[int], moves: dict[int, int], pull: dict[int, int]) -> int:
    """Returns how many moves that saves."""
    place = row.index(cell)
    most, best = 0, place
    for direction, stop in ((1, min(len(row), place + _REACH)), (-1, max(-1, place - _REACH))):
        saved, own_pull = 0, pull[cell]
        for other in range(place + direction, stop, direction):  # swap it with each next cell in turn
            between = 2 * moves.get(row[other], 0)
            saved += direction * (pull[row[other]] - own_pull) - between
            own_pull += direction * between
            if saved > most:
                most, best = saved, other
    direction = 1 if best > place else -1
    for other in range(place + direction, best + direction, direction):
        change = 2 * direction * moves.get(row[other], 0)
        pull[cell] += change
        pull[row[other]] -= change
    row.insert(best, row.pop(place))
    return most


LAYOUTS: dict[str, Callable[[Ops, Rng], list[int]]] = {
    "first_use": _first_use,
    "mirrored": _mirrored,
    "clustered": _clustered,
    "scattered": _scattered,
    "short": _short,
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
