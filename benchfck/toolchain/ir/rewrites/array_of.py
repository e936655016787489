"""`array m = [x, 7]` becomes `array m = [0, 7]; m[0] = x`."""

from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.nodes import Program


def remove(program: Program) -> Program:
    return nodes.transformed(program, _filled_by_stores)


def _filled_by_stores(array: nodes.Node) -> nodes.Node | nodes.Block:
    if not isinstance(array, nodes.ArrayOf):
        return array
    numbers = tuple(value.value if isinstance(value, nodes.Constant) else 0 for value in array.values)
    stores = [
        nodes.Store(array.name, nodes.Constant(index), value)
        for index, value in enumerate(array.values)
        if not isinstance(value, nodes.Constant)
    ]
    return nodes.Array(array.name, numbers), *stores
