"""Cells to tape: walk the pointer to each op, and write adds that meet on one cell as a single run."""

from benchfck.toolchain.compiler.cells import Op, Ops
from benchfck.toolchain.compiler.context import Context
from benchfck.toolchain.compiler.core import signed
from benchfck.toolchain.machine.program import ADD, SYMBOLS


def emit(ops: Ops, context: Context) -> str:
    merged: Ops = []
    for op in ops:
        if op.kind == ADD and merged and merged[-1].cell == op.cell and merged[-1].kind == ADD:
            if amount := signed(merged.pop().amount + op.amount):
                merged.append(Op(ADD, op.cell, amount))
        else:
            merged.append(op)
    parts, pointer = [], 0
    for kind, cell, amount in merged:
        parts.append(">" * (cell - pointer) if cell > pointer else "<" * (pointer - cell))
        parts.append(SYMBOLS[kind] if kind != ADD else "+" * amount if amount > 0 else "-" * -amount)
        pointer = cell
    return "".join(parts)
