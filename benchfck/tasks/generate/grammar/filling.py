"""Filling in the placeholders of a grammar's choices."""

from collections.abc import Mapping, Sequence

from benchfck.base.seeds import Rng
from benchfck.tasks.generate.grammar.grammar_spec import TABLE
from benchfck.tasks.generate.grammar.rules import Choice, GrammarRules, Tables
from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.nodes import Block, Expression, Statement

ARRAY = "m"


class NoFit(Exception):
    """This try cannot meet the dials. Another may."""


def pick(choices: Sequence[Choice], rng: Rng) -> Choice:
    if not choices:
        raise NoFit
    return rng.weighted(choices, [choice.weight for choice in choices])


class Filler:
    """`bound` gives the variable that each placeholder stands for. Other names are drawn from `tables`."""

    def __init__(self, rules: GrammarRules, rng: Rng, tables: Tables, bound: Mapping[str, str]) -> None:
        self._numbers, self._rng, self._tables, self._bound = rules.numbers, rng, tables, bound
        self._array = bound.get(TABLE, ARRAY)

    def statements(self, block: Block) -> Block:
        return tuple(map(self._statement, block))

    def _statement(self, statement: Statement) -> Statement:
        match statement:
            case nodes.Assign():
                return nodes.Assign(self._bound[statement.name], self.expression(statement.value))
            case nodes.Store(_, index, value):
                return nodes.Store(self._array, self.expression(index), self.expression(value))
            case nodes.If(condition, then, otherwise):
                return nodes.If(self.expression(condition), self.statements(then), self.statements(otherwise))
        raise TypeError(f"a grammar's choice cannot hold {statement!r}")

    def expression(self, expression: Expression) -> Expression:
        match expression:
            case nodes.Name():
                name = expression.name
                if name in self._bound:
                    return nodes.Name(self._bound[name])
                if name in self._numbers:
                    return nodes.Constant(self._rng.choice(self._numbers[name]))
                return self.expression(pick(self._tables[name], self._rng).expression)
            case nodes.Binary():
                left, right = self.expression(expression.left), self.expression(expression.right)
                return nodes.Binary(expression.operator, left, right)
            case nodes.Constant():
                return expression
            case nodes.Unary(operator, operand):
                return nodes.Unary(operator, self.expression(operand))
            case nodes.Element(_, index):
                return nodes.Element(self._array, self.expression(index))
            case nodes.Call(name, arguments):
                return nodes.Call(name, tuple(map(self.expression, arguments)))
        raise TypeError(f"a grammar's choice cannot hold {expression!r}")
