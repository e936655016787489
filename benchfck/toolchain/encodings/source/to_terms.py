"""From the IR to terms. The program has been fitted to the syntax."""

from collections.abc import Iterator
from itertools import chain
from typing import assert_never

from benchfck.base.errors import InputError
from benchfck.toolchain.encodings.source.ops import OPERATORS, Term
from benchfck.toolchain.encodings.source.syntax import Syntax
from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.calls import CallGraph

_OPS = {operator: op for op, operator in OPERATORS.items()}
_SPARE_NAMES = 100
_ZERO = nodes.Constant(0)


class ToTerms:
    def __init__(self, program: nodes.Program, syntax: Syntax, idiomatic: bool) -> None:
        self._syntax, self._forms, self._idiomatic = syntax, syntax.forms, idiomatic
        # Otherwise a bool crosses a call as `u8(flag)`, and is used as `flag != 0`.
        self._passes_bools = idiomatic and "bool_calls" in syntax.allows
        self._graph = CallGraph(program)
        self._names: dict[tuple[str, str], str] = {}
        self._taken: set[str] = set()
        # Of the procedure at hand: its type, and the bool arguments that are printed as numbers.
        self._type: nodes.Type | None = None
        self._flags: set[str] = set()
        # The node that each expression's term stands for, by the term's id.
        self.origins: dict[int, nodes.Expression] = {}
        inputs = [Term("input", (self._name(binding.name),)) for binding in program.inputs]
        self.body = inputs + self._block(program.body)
        definitions = [self._procedure(procedure) for procedure in program.procedures]
        self.procedures = [*self._declarations(definitions), *definitions]
        self.lengths = {
            (self._name(procedure, "procedure"), self._name(argument)): lengths
            for (procedure, argument), lengths in self._graph.lengths.items()
        }

    def _name(self, name: str, kind: str = "variable") -> str:
        """The name as printed. `class` becomes `class_`, or else `v1`, where the language keeps it."""
        if (kind, name) not in self._names:
            form, count = self._syntax.variable, len(self._names)
            spare = range(count, 2 * count + _SPARE_NAMES)
            if "{number}" in form:
                choices = (form.replace("{number}", str(number)) for number in spare)
            else:
                words = chain((name, name + "_"), (f"v{number}" for number in spare))
                choices = (form.replace("{name}", word) for word in words)
            free = (c for c in choices if c not in self._taken and not self._syntax.unusable_name.match(c))
            printed = next(free, None)
            if printed is None:
                raise InputError(f"the encoding's `reserved` leaves no name for '{name}'")
            self._names[kind, name] = printed
            self._taken.add(printed)
        return self._names[kind, name]

    def _either(self, op: str, otherwise: str) -> str:
        return op if op in self._forms else otherwise

    def _procedure(self, procedure: nodes.Procedure) -> Term:
        flags = {argument.name for argument in procedure.arguments if argument.type == "bool"}
        self._type, self._flags = procedure.type, set() if self._passes_bools else flags
        array = self._either("array_argument", "argument")
        arguments = [
            Term(array if argument.type == "array" else "argument", (self._name(argument.name),))
            for argument in procedure.arguments
        ]
        body = self._block(procedure.whole)
        op = "procedure" if procedure.type else self._either("void_procedure", "procedure")
        return Term(op, (self._name(procedure.name, "procedure"), arguments, body))

    def _declarations(self, definitions: list[Term]) -> Iterator[Term]:
        """One for each procedure that is called above its definition."""
        if "declaration" not in self._forms:
            return
        called: set[str] = set()
        for (name, callees), definition in zip(self._graph.callees.items(), definitions, strict=True):
            if name in called:
                op = "void_declaration" if definition.op == "void_procedure" else "declaration"
                yield Term(op, definition.parts[:2])
            called.update(callees)

    def _block(self, block: nodes.Block) -> list[Term]:
        return [self._statement(statement) for statement in block]

    def _statement(self, statement: nodes.Statement) -> Term:
        match statement:
            case nodes.Assign(name, value):
                stored = self._crossing(value, "bool" if name in self._flags else "u8")
                return Term("assign", (self._name(name), stored))
            case nodes.Let(name, _, value):
                return Term("let", (self._name(name), self._value(value)))
            case nodes.Output(value):
                return Term("output", (self._value(value),))
            case nodes.While(condition, body):
                return Term("while", (self._value(condition), self._block(body)))
            case nodes.If():
                return self._if(statement)
            case nodes.Store(name, index, value):
                return Term("store", (self._name(name), self._value(index), self._value(value)))
            case nodes.Array(name, values):
                numbers = [Term("number", (value,)) for value in values]
                if "filled_array" in self._forms and len(values) > 1 == len(set(values)):
                    return Term("filled_array", (self._name(name), numbers[:1], len(values)))
                return Term("array", (self._name(name), numbers, len(values)))
            case nodes.ArrayOf(name, values):
                return Term("array", (self._name(name), [*map(self._value, values)], len(values)))
            case nodes.For(name, start, stop, body):
                parts = self._name(name), self._value(stop), self._block(body)
                if start == _ZERO and "for_from_zero" in self._forms:
                    return Term("for_from_zero", parts)
                return Term("for", (*parts, self._value(start)))
            case nodes.Break():
                return Term("break")
            case nodes.Continue():
                return Term("continue")
            case nodes.Return(value):
                return (
                    Term("leave") if value is None else Term("return", (self._crossing(value, self._type),))
                )
            case nodes.Perform(call):
                return Term("perform", self._call(call))
            case _:
                assert_never(statement)

    def _if(self, statement: nodes.If) -> Term:
        parts = self._value(statement.condition), self._block(statement.then)
        branches, rest = [], statement.otherwise
        if self._idiomatic and "else_if" in self._forms:
            while len(rest) == 1 and isinstance(rest[0], nodes.If):
                branches.append(Term("else_if", (self._value(rest[0].condition), self._block(rest[0].then))))
                rest = rest[0].otherwise
        return (
            Term("if_else", (*parts, self._block(rest), branches)) if rest else Term("if", (*parts, branches))
        )

    def _crossing(self, value: nodes.Expression, type: str | None) -> Term:
        """A value on its way into a procedure, or out of one."""
        term = self._value(value)
        return Term("u8", (term,)) if type == "bool" and not self._passes_bools else term

    def _call(self, call: nodes.Call) -> tuple[str, list[Term]]:
        pairs = zip(call.arguments, self._graph.procedures[call.name].arguments, strict=True)
        passed = [self._crossing(value, argument.type) for value, argument in pairs]
        return self._name(call.name, "procedure"), passed

    def _value(self, expression: nodes.Expression) -> Term:
        term = self._term(expression)
        self.origins[id(term)] = expression
        return term

    def _term(self, expression: nodes.Expression) -> Term:
        match expression:
            case nodes.Name():
                variable = Term("variable", (self._name(expression.name),))
                return _is_not_zero(variable) if expression.name in self._flags else variable
            case nodes.Binary():
                operands = self._value(expression.left), self._value(expression.right)
                return Term(_OPS[expression.operator], operands)
            case nodes.Constant() if expression.type == "u8":
                return Term("number", (expression.value,))
            case nodes.Constant(value):
                return Term("true" if value else "false")
            case nodes.Element(name, index):
                return Term("element", (self._name(name), self._value(index)))
            case nodes.Unary(operator, operand):
                return Term("not" if operator == "not" else "negate", (self._value(operand),))
            case nodes.Length(name):
                return Term("length", (self._name(name),))
            case nodes.Call(name, arguments):
                if name == "u8":
                    return Term("u8", (self._value(arguments[0]),))
                call = Term("call", self._call(expression))
                is_number = self._graph.procedures[name].type == "bool" and not self._passes_bools
                return _is_not_zero(call) if is_number else call
            case _:
                assert_never(expression)


def _is_not_zero(value: Term) -> Term:
    return Term("not_equal", (value, Term("number", (0,))))
