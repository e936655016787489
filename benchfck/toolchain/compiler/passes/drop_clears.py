"""Cells to cells: remove each loop on a cell that is certainly zero. Nearly all of them are clears."""

from benchfck.toolchain.compiler.cells import Ops, dirtied_by_loops, loop_ends
from benchfck.toolchain.compiler.context import Context
from benchfck.toolchain.machine.program import CLOSE, OPEN, OUTPUT


def drop_clears(ops: Ops, context: Context) -> Ops:
    ends, dirtied = loop_ends(ops), dirtied_by_loops(ops)
    dirty: set[int] = set()
    at_loop_heads = []
    kept, index = [], 0
    while index < len(ops):
        kind, cell, _ = ops[index]
        if kind == OPEN and cell not in dirty:
            index = ends[index] + 1
            continue
        if kind == OPEN:
            dirty |= dirtied[index]
            at_loop_heads.append(dirty - {cell})
        elif kind == CLOSE:
            dirty = at_loop_heads.pop()
        elif kind != OUTPUT:
            dirty.add(cell)
        kept.append(ops[index])
        index += 1
    return kept
