"""The cell level: adds, loops, input and output on numbered cells, with no pointer yet."""

from itertools import chain
from typing import NamedTuple

import numpy as np

from benchfck.toolchain.machine.lane_plan import Plan, plan_ops
from benchfck.toolchain.machine.program import ADD, CLOSE, INPUT, OPEN, OUTPUT


class Op(NamedTuple):
    kind: int  # ADD, INPUT, OUTPUT, OPEN or CLOSE
    cell: int
    amount: int = 0  # for ADD, from -128 to 127


Ops = list[Op]

_WORDS = {INPUT: "read", OUTPUT: "write", OPEN: "while"}


def print_cells(ops: Ops) -> str:
    lines, depth = [], 0
    for kind, cell, amount in ops:
        if kind == ADD:
            lines.append(f"{'    ' * depth}c{cell} {'+' if amount > 0 else '-'}= {abs(amount)}")
        elif kind != CLOSE:
            lines.append(f"{'    ' * depth}{_WORDS[kind]} c{cell}")
        depth += (kind == OPEN) - (kind == CLOSE)
    return "\n".join(lines)


def plan_cells(ops: Ops) -> Plan:
    """There is no pointer yet, so each op costs one step."""
    ones = np.ones(len(ops), np.int64)
    kinds, cells, amounts = np.fromiter(chain.from_iterable(ops), np.int64).reshape(-1, 3).T
    return plan_ops(kinds.astype(np.uint8), cells.copy(), amounts & 255, ones, ones, np.arange(len(ops)))


def loop_ends(ops: Ops) -> dict[int, int]:
    """Each loop's start, to its end."""
    ends, starts = {}, []
    for index, (kind, _, _) in enumerate(ops):
        if kind == OPEN:
            starts.append(index)
        elif kind == CLOSE:
            ends[starts.pop()] = index
    return ends


def dirtied_by_loops(ops: Ops) -> dict[int, set[int]]:
    """For each loop's start, the cells that a trip may leave nonzero although they were zero before it."""
    dirtied: dict[int, set[int]] = {}
    around: list[set[int]] = [set()]
    for index, (kind, cell, _) in enumerate(ops):
        if kind == OPEN:
            around.append(dirtied.setdefault(index, set()))
        elif kind == CLOSE:
            inner = around.pop()
            around[-1] |= inner
            around[-1].discard(cell)
        elif kind != OUTPUT:
            around[-1].add(cell)
    return dirtied
