"""Telling the types of procedures from their use, since a source text need not show them.

Whatever must have the same type is joined into one set. A set that no use settles holds numbers. Uses that
conflict are left for the checker to report.
"""

from collections import ChainMap
from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any, assert_never

from benchfck.toolchain.encodings.source.ops import ARITHMETIC, BITWISE, LOGIC
from benchfck.toolchain.ir import nodes

_TYPES = ("u8", "bool", "array")
_NUMERIC = {*ARITHMETIC.values(), *BITWISE.values()}
_RESULT = -1

# A type, or a place whose type is not yet known: a procedure's name, and an argument's number or _RESULT.
Known = Hashable
Scope = ChainMap[str, Known]


def with_types(program: nodes.Program) -> nodes.Program:
    if not program.procedures:
        return program
    types = _Types()
    for procedure in program.procedures:
        types.visit_procedure(procedure)
    types.visit(program.body, ChainMap({binding.name: "u8" for binding in program.inputs}), "u8")
    return replace(program, procedures=tuple(map(types.typed, program.procedures)))


class _Types:
    def __init__(self) -> None:
        self._same_as: dict[Known, Known] = {}

    def _find(self, known: Known) -> Known:
        while known in self._same_as:
            known = self._same_as[known]
        return known

    def _join(self, first: Known, second: Known) -> None:
        first, second = self._find(first), self._find(second)
        if first in _TYPES:
            first, second = second, first
        if first != second and first not in _TYPES:
            self._same_as[first] = second

    def _settled(self, place: Known) -> Any:
        found = self._find(place)
        return found if found in _TYPES else "u8"

    def typed(self, procedure: nodes.Procedure) -> nodes.Procedure:
        arguments = tuple(
            replace(argument, type=self._settled((procedure.name, number)))
            for number, argument in enumerate(procedure.arguments)
        )
        gives_flag = procedure.type and self._settled((procedure.name, _RESULT)) == "bool"
        return replace(procedure, arguments=arguments, type="bool" if gives_flag else procedure.type)

    def visit_procedure(self, procedure: nodes.Procedure) -> None:
        scope: Scope = ChainMap()
        for number, argument in enumerate(procedure.arguments):
            scope[argument.name] = procedure.name, number
            if argument.type == "array":
                self._join(scope[argument.name], "array")
        self.visit(procedure.whole, scope, (procedure.name, _RESULT))

    def visit(self, block: nodes.Block, outer: Scope, result: Known) -> None:
        scope = outer.new_child()
        for statement in block:
            match statement:
                case nodes.Let(name, _, value):
                    scope[name] = self._type_of(value, scope)
                case nodes.Assign(name, value):
                    self._expect([value], scope.get(name, "u8"), scope)
                case nodes.Array(name):
                    scope[name] = "array"
                case nodes.ArrayOf(name, values):
                    self._expect(values, "u8", scope)
                    scope[name] = "array"
                case nodes.Store(name, index, value):
                    self._expect([nodes.Element(name, index), value], "u8", scope)
                case nodes.Output(value):
                    self._expect([value], "u8", scope)
                case nodes.If(condition, then, otherwise):
                    self._expect([condition], "bool", scope)
                    self.visit(then, scope, result)
                    self.visit(otherwise, scope, result)
                case nodes.While(condition, body):
                    self._expect([condition], "bool", scope)
                    self.visit(body, scope, result)
                case nodes.For(name, start, stop, body):
                    self._expect([start, stop], "u8", scope)
                    self.visit(body, scope.new_child({name: "u8"}), result)
                case nodes.Return(value):
                    self._expect([value] if value else [], result, scope)
                case nodes.Perform(call):
                    self._type_of(call, scope)
                case nodes.Break() | nodes.Continue():
                    pass
                case _:
                    assert_never(statement)

    def _expect(self, expressions: Iterable[nodes.Expression], wanted: Known, scope: Scope) -> None:
        for expression in expressions:
            self._join(self._type_of(expression, scope), wanted)

    def _type_of(self, expression: nodes.Expression, scope: Scope) -> Known:
        match expression:
            case nodes.Constant(_, type):
                return type
            case nodes.Name(name):
                return scope.get(name, "u8")
            case nodes.Length(name):
                self._join(scope.get(name, "array"), "array")
                return "u8"
            case nodes.Element(name, index):
                self._expect([nodes.Length(name), index], "u8", scope)
                return "u8"
            case nodes.Unary(operator, operand):
                own = "bool" if operator == "not" else "u8"
                self._expect([operand], own, scope)
                return own
            case nodes.Binary("==" | "!=", left, right):
                self._expect([right], self._type_of(left, scope), scope)
                return "bool"
            case nodes.Binary(operator, left, right):
                self._expect([left, right], "bool" if operator in LOGIC else "u8", scope)
                return "u8" if operator in _NUMERIC else "bool"
            case nodes.Call("u8", arguments):
                self._expect(arguments, "bool", scope)
                return "u8"
            case nodes.Call(name, arguments):
                for number, argument in enumerate(arguments):
                    self._expect([argument], (name, number), scope)
                return name, _RESULT
            case _:
                assert_never(expression)
