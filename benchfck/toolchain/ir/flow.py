"""Where control can go from a block."""

from collections.abc import Iterator

from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.nodes import Block


def jumps_out_of(block: Block) -> Iterator[nodes.Jump]:
    """Every `return`, and each `break` or `continue` that belongs to no loop inside the block."""
    for statement in block:
        if isinstance(statement, nodes.Jump):
            yield statement
        elif isinstance(statement, nodes.If):
            yield from jumps_out_of(statement.then + statement.otherwise)
        elif isinstance(statement, nodes.Loop):
            yield from (jump for jump in jumps_out_of(statement.body) if isinstance(jump, nodes.Return))


def falls_through(block: Block) -> bool:
    """Whether a run may reach the block's end."""
    return all(_may_finish(statement) for statement in block)


def _may_finish(statement: nodes.Statement) -> bool:
    if isinstance(statement, nodes.If):
        return falls_through(statement.then) or falls_through(statement.otherwise)
    if isinstance(statement, nodes.While) and statement.condition == nodes.Constant(1, "bool"):
        return nodes.Break() in jumps_out_of(statement.body)
    return not isinstance(statement, nodes.Jump)
