"""From the IR to terms, and back.

The text shows no types. So that they can be told when it is read, a procedure takes and returns only
numbers: a bool crosses as `u8(flag)`, and is used as `flag != 0`. Parameters are replaced by their values.
"""

from collections import ChainMap
from collections.abc import Mapping, Sequence
from itertools import chain

from benchfck.base.errors import InputError
from benchfck.encodings.source.ops import ARITHMETIC, COMPARISONS, LOGIC, Term, Unreadable
from benchfck.encodings.source.syntax import Syntax
from benchfck.ir import nodes

_OPERATORS = ARITHMETIC | COMPARISONS | LOGIC
_OPS = {operator: op for op, operator in _OPERATORS.items()}
_SPARE_NAMES = 100


class ToTerms:
    def __init__(self, program: nodes.Program, syntax: Syntax) -> None:
        self._syntax = syntax
        self._parameters = {parameter.name: parameter.value for parameter in program.parameters}
        self._signatures = {procedure.name: procedure for procedure in program.procedures}
        self._names: dict[tuple[str, str], str] = {}
        self._taken: set[str] = set()
        self._flags: set[str] = set()
        inputs = [Term("input", (self._name(binding.name),)) for binding in program.inputs]
        self.body = inputs + self._block(program.body)
        self.procedures = [self._procedure(procedure) for procedure in program.procedures]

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
            if (printed := next(free, None)) is None:
                raise InputError(f"the encoding's `reserved` leaves no name for '{name}'")
            self._names[kind, name] = printed
            self._taken.add(printed)
        return self._names[kind, name]

    def _procedure(self, procedure: nodes.Procedure) -> Term:
        self._flags = {argument.name for argument in procedure.arguments if argument.type == "bool"}
        arguments = [self._name(argument.name) for argument in procedure.arguments]
        body = [
            *self._block(procedure.body),
            Term("return", (self._as_byte(procedure.result, procedure.type),)),
        ]
        return Term("procedure", (self._name(procedure.name, "procedure"), arguments, body))

    def _block(self, block: nodes.Block) -> list[Term]:
        return [self._statement(statement) for statement in block]

    def _statement(self, statement: nodes.Statement) -> Term:
        match statement:
            case nodes.Assign(name, value):
                stored = self._as_byte(value, "bool" if name in self._flags else "u8")
                return Term("assign", (self._name(name), stored))
            case nodes.Let(name, _, value):
                return Term("let", (self._name(name), self._value(value)))
            case nodes.Output(value):
                return Term("output", (self._value(value),))
            case nodes.While(condition, body):
                return Term("while", (self._value(condition), self._block(body)))
            case nodes.If(condition, then, otherwise):
                parts = self._value(condition), self._block(then)
                return Term("if_else", (*parts, self._block(otherwise))) if otherwise else Term("if", parts)
            case nodes.Store(name, index, value):
                return Term("store", (self._name(name), self._value(index), self._value(value)))
            case nodes.Array(name, values):
                if "filled_array" in self._syntax.forms and len(values) > 1 == len(set(values)):
                    return Term("filled_array", (self._name(name), values[:1], len(values)))
                return Term("array", (self._name(name), values, len(values)))

    def _as_byte(self, value: nodes.Expression, type: nodes.Type) -> Term:
        return self._value(value) if type == "u8" else Term("u8", (self._value(value),))

    def _value(self, expression: nodes.Expression) -> Term:
        match expression:
            case nodes.Name(name):
                if name in self._parameters:
                    return Term("number", (self._parameters[name],))
                variable = Term("variable", (self._name(name),))
                return _is_not_zero(variable) if name in self._flags else variable
            case nodes.Binary(operator, left, right):
                return Term(_OPS[operator], (self._value(left), self._value(right)))
            case nodes.Constant(value, type):
                return Term("number", (value,)) if type == "u8" else Term("true" if value else "false")
            case nodes.Element(name, index):
                return Term("element", (self._name(name), self._value(index)))
            case nodes.Unary(operator, operand):
                return Term("not" if operator == "not" else "negate", (self._value(operand),))
            case nodes.Call(name, arguments):
                if name == "u8":
                    return self._as_byte(arguments[0], "bool")
                signature = self._signatures[name]
                passed = [
                    self._as_byte(a, b.type) for a, b in zip(arguments, signature.arguments, strict=True)
                ]
                call = Term("call", (self._name(name, "procedure"), passed))
                return call if signature.type == "u8" else _is_not_zero(call)


def _is_not_zero(value: Term) -> Term:
    return Term("not_equal", (value, Term("number", (0,))))


# Each name that has been made, with its length if it is an array.
Scope = ChainMap[str, int | None]


class ToProgram:
    """The program is not yet type-checked."""

    def __init__(self, terms: Sequence[Term], syntax: Syntax, meanings: Mapping[str, str]) -> None:
        """`meanings` gives, for a shuffled form, the op that it stands for."""
        self._let_is_assign, self._meanings = syntax.let_is_assign, meanings
        procedures = tuple(self._procedure(term) for term in terms if term.op == "procedure")
        rest = [term for term in terms if term.op not in ("procedure", "pass")]
        first = next((index for index, term in enumerate(rest) if term.op != "input"), len(rest))
        inputs = tuple(nodes.Binding(term.parts[0], offset=term.offset) for term in rest[:first])
        body = self._block(rest[first:], ChainMap({binding.name: None for binding in inputs}))
        self.program = nodes.Program((), inputs, procedures, body)

    def _procedure(self, term: Term) -> nodes.Procedure:
        name, arguments, body = term.parts
        if not body or body[-1].op != "return":
            raise Unreadable("a function must end by returning its result", term.offset)
        scope: Scope = ChainMap(dict.fromkeys(arguments))
        bindings = tuple(nodes.Binding(argument, offset=term.offset) for argument in arguments)
        block = self._block(body[:-1], scope)
        return nodes.Procedure(
            name, bindings, "u8", block, self._value(body[-1].parts[0], scope), offset=term.offset
        )

    def _block(self, block: Sequence[Term], scope: Scope) -> nodes.Block:
        return tuple([self._statement(term, scope) for term in block if term.op != "pass"])

    def _statement(self, term: Term, scope: Scope) -> nodes.Statement:
        op, parts, at = term
        match op:
            case "let" | "assign":
                name, value = parts[0], self._value(parts[1], scope)
                if op == "assign" and (name in scope or not self._let_is_assign):
                    return nodes.Assign(name, value, offset=at)
                scope[name] = None
                return nodes.Let(name, None, value, offset=at)
            case "output":
                return nodes.Output(self._value(parts[0], scope), offset=at)
            case "while":
                return nodes.While(
                    self._value(parts[0], scope), self._block(parts[1], scope.new_child()), offset=at
                )
            case "if" | "if_else":
                otherwise = self._block(parts[2], scope.new_child()) if op == "if_else" else ()
                then = self._block(parts[1], scope.new_child())
                return nodes.If(self._value(parts[0], scope), then, otherwise, offset=at)
            case "store":
                index = self._index(parts[0], parts[1], scope)
                return nodes.Store(parts[0], index, self._value(parts[2], scope), offset=at)
            case "array" | "filled_array":
                name, values, length = parts
                values = values * length if op == "filled_array" else values
                if length not in (None, len(values)) or not 1 <= len(values) <= 256:
                    raise Unreadable("an array holds 1 to 256 values, as many as its length says", at)
                scope[name] = len(values)
                return nodes.Array(name, tuple(values), offset=at)
            case "input":
                raise Unreadable("input is read only at the start of the program", at)
        place = "at the end of a function" if op == "return" else "outside every block"
        raise Unreadable(f"a '{op}' belongs {place}", at)

    def _index(self, array: str, index: Term, scope: Scope) -> nodes.Expression:
        """The IR takes an index modulo the length by itself, so `m[i % 8]` is its `m[i]`."""
        is_remainder = self._meanings.get(index.op, index.op) == "remainder"
        wraps = is_remainder and index.parts[1][:2] == ("number", (scope.get(array),))
        return self._value(index.parts[0] if wraps else index, scope)

    def _value(self, term: Term, scope: Scope) -> nodes.Expression:
        op, parts, at = term
        match op:
            case "variable":
                return nodes.Name(parts[0], offset=at)
            case "number":
                return nodes.Constant(parts[0], offset=at)
            case "wrap":
                return self._value(parts[0], scope)
            case "element":
                return nodes.Element(parts[0], self._index(parts[0], parts[1], scope), offset=at)
            case "true" | "false":
                return nodes.Constant(int(op == "true"), "bool", offset=at)
            case "not" | "negate":
                return nodes.Unary("not" if op == "not" else "-", self._value(parts[0], scope), offset=at)
            case "u8":
                return nodes.Call("u8", (self._value(parts[0], scope),), offset=at)
            case "call":
                return nodes.Call(parts[0], tuple(self._value(part, scope) for part in parts[1]), offset=at)
        left, right = self._value(parts[0], scope), self._value(parts[1], scope)
        return nodes.Binary(
            _OPERATORS[self._meanings.get(op, op).removeprefix("safe_")], left, right, offset=at
        )
