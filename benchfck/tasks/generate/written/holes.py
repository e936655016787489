"""Filling the holes of a written algorithm. Each is ordinary syntax, with a name that it leaves free.

small                 a number or an expression from the grammar's tables
mix(a, m[i])          an expression, with these as `this`, `last` and `other`
statement(a, m[i])    a line of the grammar's `statements`, in the same way
[repeat(n, small)]    n elements, each drawn afresh
[permutation(n)]      the numbers below n, shuffled
[rising(n)]           n different bytes, in rising order
"""

import operator
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from benchfck.base.errors import InputError, Source
from benchfck.base.seeds import Rng
from benchfck.tasks.generate.grammar.filling import Filler, pick
from benchfck.tasks.generate.grammar.grammar_spec import LAST, OTHER, THIS
from benchfck.tasks.generate.grammar.rules import STATEMENTS, GrammarRules
from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.checker import check_program
from benchfck.toolchain.ir.nodes import Block, Expression, Node, Program

STATEMENT, REPEAT, PERMUTATION, RISING = "statement", "repeat", "permutation", "rising"
_LISTS = frozenset((REPEAT, PERMUTATION, RISING))
_ARGUMENTS = (THIS, LAST, OTHER)
_MAX_ELEMENTS = 256
# A line may repeat an argument, so holes inside holes could double a program at each level.
_MAX_ARGUMENT_NODES = 200
_FOLDED = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "//": operator.floordiv,
    "%": operator.mod,
}


class ProgramWithHoles:
    """A parsed program that may have holes. `source` is its text."""

    def __init__(self, program: Program, source: Source, rules: GrammarRules | None) -> None:
        self.program, self.source, self.rules = program, source, rules
        every = list(nodes.nodes_in(program))
        known = set(_LISTS)
        if rules:
            known |= {STATEMENT, *rules.numbers, *rules.spec.expressions}
        used = {node.name for node in every if isinstance(node, nodes.Name | nodes.Call)}
        self.holes = (known & used) - {node.name for node in every if isinstance(node, nodes.Definition)}
        if not self.holes:
            check_program(program, source)

    def filled(self, values: Mapping[str, int], rng: Rng) -> Program:
        """A checked program. `values` has one for each free parameter."""
        program = self.program.bind(values)
        if not self.holes:
            return program
        filling = _Filling(self, {each.name: each.value or 0 for each in program.parameters}, rng)
        procedures, body = filling.each(program.procedures), filling.each(program.body)
        program = replace(program, procedures=procedures, body=body)
        check_program(program, self.source)
        return program


class _Filling:
    def __init__(self, template: ProgramWithHoles, parameters: Mapping[str, int], rng: Rng) -> None:
        self._template, self._holes, self._parameters, self._rng = template, template.holes, parameters, rng

    def _error(self, node: Node, message: str, hint: str = "") -> InputError:
        return self._template.source.error_at(message, node.offset, hint)

    def each(self, parts: tuple[Any, ...]) -> tuple[Any, ...]:
        filled: list[Any] = []
        for part in parts:
            if isinstance(part, nodes.Perform) and part.call.name in self._holes:
                if part.call.name != STATEMENT:
                    raise self._error(part, f"the value of '{part.call.name}' is not used", "assign it")
                filled += self._drawn(part.call, STATEMENTS)
                continue
            new = self._one(part)
            filled += new.body if _is_one_plain_trip(new, part is parts[-1]) else [new]
        return tuple(filled)

    def _one(self, tree: Any) -> Any:
        match tree:
            case nodes.Name(name) if name in self._parameters:
                return nodes.Constant(self._parameters[name], offset=tree.offset)
            case nodes.Name(name) if name in self._holes:
                return self._expression(nodes.Call(name, (), offset=tree.offset))
            case nodes.Call(name) if name in self._holes:
                return self._expression(tree)
            case nodes.ArrayOf():
                return self._array(tree)
            case nodes.Name() | nodes.Constant():
                return tree
            case nodes.Binary(symbol, left, right):
                return _folded(nodes.Binary(symbol, self._one(left), self._one(right), offset=tree.offset))
            case Node():
                parts = map(self._one, nodes.parts_of(tree).values())
                return type(tree)(*parts, offset=tree.offset)
            case tuple():
                return self.each(tree)
        return tree

    def _expression(self, hole: nodes.Call) -> Expression:
        rules = self._template.rules
        if hole.name in _LISTS:
            hint = "write `array m = [repeat(n, 0)]`, or `array m = [permutation(n)]`"
            raise self._error(hole, f"'{hole.name}' gives the elements of an array", hint)
        assert rules
        if hole.name == STATEMENT:
            raise self._error(hole, "this hole has no value", "put `statement(a, b)` on a line of its own")
        if hole.name in rules.numbers:
            if hole.arguments:
                raise self._error(hole, f"'{hole.name}' is a number, and takes no arguments")
            return nodes.Constant(self._rng.choice(rules.numbers[hole.name]), offset=hole.offset)
        (line,) = self._drawn(hole, hole.name)
        assert isinstance(line, nodes.Output)
        return line.value

    def _drawn(self, hole: nodes.Call, table: str) -> Block:
        """A line of the table, with the hole's arguments in it. An expression comes as an `output`."""
        rules = self._template.rules
        assert rules
        if len(hole.arguments) > len(_ARGUMENTS):
            raise self._error(hole, "a hole takes at most three arguments: `this`, `last` and `other`")
        given = self.each(hole.arguments)
        if sum(1 for _ in nodes.nodes_in(given)) > _MAX_ARGUMENT_NODES:
            message = f"filled in, this hole's arguments pass the limit of {_MAX_ARGUMENT_NODES} nodes"
            raise self._error(hole, message, "name a part of them with `let`")
        arguments = dict(zip(_ARGUMENTS, given, strict=False))
        tables = rules.given(frozenset(arguments))
        if not tables[table]:
            message = f"the grammar has no line for '{hole.name}' with {len(arguments)} argument(s)"
            raise self._error(hole, message, "they stand for `this`, `last` and `other`, in that order")
        choice = pick(tables[table], self._rng)
        filler = Filler(rules, self._rng, tables, {name: name for name in arguments})
        if table == STATEMENTS:
            block = filler.statements(choice.tree)
        else:
            block = (nodes.Output(filler.expression(choice.expression)),)
        placed: Block = nodes.transformed(block, lambda node: self._placed(node, hole, arguments))
        return placed

    def _placed(self, node: Node, hole: nodes.Call, arguments: Mapping[str, Expression]) -> Node:
        """A node of the grammar's as it stands in the program, where any error in it points at the hole."""
        if isinstance(node, nodes.Name):
            return arguments[node.name]
        if not isinstance(node, nodes.Assign):
            return replace(node, offset=hole.offset)
        target = arguments[node.name]
        if isinstance(target, nodes.Name):
            return nodes.Assign(target.name, node.value, offset=hole.offset)
        if isinstance(target, nodes.Element):
            return nodes.Store(target.name, target.index, node.value, offset=hole.offset)
        raise self._error(
            hole, f"the grammar changes `{node.name}`, so that must be a variable or an element"
        )

    def _array(self, array: nodes.ArrayOf) -> Node:
        elements: list[Expression] = []
        for value in array.values:
            if isinstance(value, nodes.Call) and value.name in self._holes & _LISTS:
                elements += self._elements(value)
            else:
                elements.append(self._one(value))
            if len(elements) > _MAX_ELEMENTS:
                break
        if not 1 <= len(elements) <= _MAX_ELEMENTS:
            raise self._error(array, f"an array has 1 to {_MAX_ELEMENTS} elements, not {len(elements)}")
        return nodes.new_array(array.name, elements, offset=array.offset)

    def _elements(self, hole: nodes.Call) -> list[Expression]:
        usage = "repeat(COUNT, VALUE)" if hole.name == REPEAT else f"{hole.name}(COUNT)"
        if len(hole.arguments) != (2 if hole.name == REPEAT else 1):
            raise self._error(hole, f"write {usage}")
        count = self._one(hole.arguments[0])
        if not isinstance(count, nodes.Constant):
            raise self._error(hole, f"in {usage}, COUNT is made of numbers and parameters, and is below 256")
        if hole.name == REPEAT:
            return [self._one(hole.arguments[1]) for _ in range(count.value)]
        if hole.name == RISING:
            return [nodes.Constant(value) for value in sorted(self._rng.sample(256, count.value))]
        return [nodes.Constant(value) for value in self._rng.shuffled(range(count.value))]


def _folded(expression: nodes.Binary) -> Expression:
    """`n - 1`, where n is a parameter, is shown as one number."""
    left, right = expression.left, expression.right
    if expression.operator not in _FOLDED:
        return expression
    if not (isinstance(left, nodes.Constant) and isinstance(right, nodes.Constant) and right.value):
        return expression
    value = _FOLDED[expression.operator](left.value, right.value)
    is_byte = left.type == right.type == "u8" and 0 <= value <= 255
    return nodes.Constant(value, offset=expression.offset) if is_byte else expression


def _is_one_plain_trip(part: Any, is_last: bool) -> bool:
    """Whether a loop such as `for turn in range(1)`, which nobody would write, can give way to its body."""
    if not isinstance(part, nodes.For) or (part.start, part.stop) != (nodes.Constant(0), nodes.Constant(1)):
        return False
    leaves = any(isinstance(each, nodes.Break | nodes.Continue) for each in nodes.statements_in(part.body))
    may_clash = not is_last and any(isinstance(each, nodes.Definition) for each in part.body)
    return not (leaves or may_clash or part.name in nodes.names_in(part.body))
