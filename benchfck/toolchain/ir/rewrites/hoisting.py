"""Giving chosen calls a statement each: `output m[0] + pop(m)` becomes three.

let value = m[0]
let result = pop(m)
output value + result
"""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import TypeVar

from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.call_order import clash, has_call_of, operands_of
from benchfck.toolchain.ir.calls import CallGraph
from benchfck.toolchain.ir.nodes import Block, Expression, Statement
from benchfck.toolchain.ir.rewrites.editing import TRUE, FreshNames

SomeNode = TypeVar("SomeNode", bound=nodes.Node)


def _with_operands(node: SomeNode, operands: list[Expression]) -> SomeNode:
    unused = iter(operands)
    parts = nodes.parts_of(node)
    for field, part in parts.items():
        if isinstance(part, Expression):
            parts[field] = next(unused)
        elif isinstance(node, nodes.Call | nodes.ArrayOf) and isinstance(part, tuple):
            parts[field] = tuple(operands)
    return type(node)(**parts, offset=node.offset)


class Hoister:
    """Afterwards, each call of a `chosen` procedure is a statement, or all of a `let`'s value."""

    def __init__(self, graph: CallGraph, chosen: Collection[str], names: FreshNames) -> None:
        self._graph, self._chosen, self._names = graph, chosen, names
        self._lets: list[Statement] = []

    def block(self, block: Block, only_where: Callable[[Statement], bool] = lambda _: True) -> Block:
        def hoist(node: nodes.Node) -> nodes.Node | Block:
            if not isinstance(node, Statement) or not has_call_of(self._chosen, operands_of(node)):
                return node
            return self._statement(node) if only_where(node) else node

        return nodes.transformed(block, hoist)

    def _statement(self, statement: Statement) -> Block:
        self._lets = []
        match statement:
            case nodes.Let(_, _, nodes.Call() as call) | nodes.Perform(call):
                statement = _with_operands(statement, [_with_operands(call, self._in_order(call.arguments))])
            case nodes.While(condition, body):
                leave = nodes.If(nodes.Unary("not", self._expression(condition)), (nodes.Break(),), ())
                return (replace(statement, condition=TRUE, body=(*self._lets, leave, *body)),)
            case _:
                statement = _with_operands(statement, self._in_order(operands_of(statement)))
        return *self._lets, statement

    def _in_order(self, operands: tuple[Expression, ...]) -> list[Expression]:
        """A call moves ahead of the operands before it, so any that could tell must move too."""
        left = []
        for position, operand in enumerate(operands):
            value, later = self._expression(operand), operands[position + 1 :]
            must_move = has_call_of(self._chosen, later) and clash(self._graph, value, later)
            left.append(self._named("value", value) if must_move else value)
        return left

    def _expression(self, expression: Expression) -> Expression:
        if not has_call_of(self._chosen, expression):
            return expression
        rest = _with_operands(expression, self._in_order(operands_of(expression)))
        is_chosen = isinstance(rest, nodes.Call) and rest.name in self._chosen
        return self._named("result", rest) if is_chosen else rest

    def _named(self, wish: str, value: Expression) -> nodes.Name:
        name = self._names.new(wish)
        self._lets.append(nodes.Let(name, None, value))
        return nodes.Name(name)
