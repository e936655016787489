"""Where the order in which calls are made could change a result."""

from collections.abc import Collection

from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.calls import CallGraph, calls_in
from benchfck.toolchain.ir.nodes import Expression, Statement


def operands_of(node: Statement | Expression) -> tuple[Expression, ...]:
    """The expressions that it works out itself. A node's fields stand in the order in which that is done."""
    assert isinstance(node, Statement | Expression), node
    parts = (part if isinstance(part, tuple) else (part,) for part in nodes.parts_of(node).values())
    return tuple(each for part in parts for each in part if isinstance(each, Expression))


def has_call_of(names: Collection[str], tree: object) -> bool:
    return any(call.name in names for call in calls_in(tree))


def clash(graph: CallGraph, first: object, second: object) -> bool:
    """Whether it may matter which of the two is worked out first."""
    return any(
        has_call_of(graph.acting, one) and any(_notices(graph, node) for node in nodes.nodes_in(other))
        for one, other in ((first, second), (second, first))
    )


def _notices(graph: CallGraph, node: nodes.Node) -> bool:
    if isinstance(node, nodes.Call) and node.name != "u8":
        return node.name in graph.acting or bool(graph.arrays_passed(node))
    return isinstance(node, nodes.Element)


def depends_on_order(graph: CallGraph, node: Statement | Expression) -> bool:
    operands = operands_of(node)
    if not has_call_of(graph.acting | graph.recursive, operands):
        return False
    may_be_skipped = isinstance(node, nodes.Binary) and node.operator in ("and", "or")
    return (
        (may_be_skipped and has_call_of(graph.acting | graph.recursive, operands[1]))
        or any(clash(graph, operands[:split], operands[split]) for split in range(1, len(operands)))
        or any(depends_on_order(graph, operand) for operand in operands)
    )
