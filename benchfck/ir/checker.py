"""The type checker. A program that passes it can be run and compiled."""

from collections import ChainMap

from benchfck.base.errors import InputError, Source, suggest
from benchfck.ir import nodes
from benchfck.ir.nodes import Block, Expression, Node, Program, Type
from benchfck.ir.parser import MAX_TREE_DEPTH, parse

# Procedures are inlined, so these count each call's body again.
MAX_INLINED_NODES = 20_000
MAX_INPUTS = 256

_ARITHMETIC = ("+", "-", "*", "//", "%")
_CONVERSIONS = {"u8": "convert it with u8(...)", "bool": "compare it, as in `x != 0`"}

# A variable's type, or an array's length.
Scope = ChainMap[str, Type | int]


def load_program(source: Source, *, free_parameters: bool = False) -> Program:
    """Parse and check. With `free_parameters`, a `param` may lack a value: a constructor draws it."""
    program = parse(source)
    check_program(program, source)
    for parameter in program.parameters:
        if parameter.value is None and not free_parameters:
            hint = f"write `param {parameter.name} = 5`"
            raise source.error_at(f"the parameter '{parameter.name}' has no value", parameter.offset, hint)
    return program


def check_program(program: Program, source: Source) -> None:
    """`source` is the text that the nodes' offsets point into."""
    _Checker(source).program(program)


class _Checker:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._constants: dict[str, Type | int] = {}
        # Each procedure so far, with its size and depth once inlined.
        self._procedures: dict[str, tuple[nodes.Procedure, int, int]] = {}
        self._declared: list[str] = []
        self._in_procedure = False
        self._size = self._deepest = 0

    def _error(self, node: Node, message: str, hint: str = "") -> InputError:
        return self._source.error_at(message, node.offset, hint)

    def program(self, program: Program) -> None:
        for parameter in program.parameters:
            self._declare(ChainMap(self._constants), parameter, parameter.name, "u8")
        self._declared = [procedure.name for procedure in program.procedures]
        for procedure in program.procedures:
            self._procedure(procedure)
        self._in_procedure, self._size = False, 0
        scope: Scope = ChainMap({}, self._constants)
        for position, binding in enumerate(program.inputs):
            if binding.type != "u8":
                raise self._error(binding, "an input is a u8", _CONVERSIONS["bool"])
            if position == MAX_INPUTS:
                raise self._error(binding, f"the program passes the limit of {MAX_INPUTS} inputs")
            self._declare(scope, binding, binding.name, "u8")
        self._block(program.body, scope, 0)

    def _procedure(self, procedure: nodes.Procedure) -> None:
        if procedure.name in (*self._procedures, "u8"):
            raise self._error(procedure, f"'{procedure.name}' is already defined")
        self._in_procedure, self._size, self._deepest = True, 0, 0
        scope: Scope = ChainMap({}, self._constants)
        for argument in procedure.arguments:
            self._declare(scope, argument, argument.name, argument.type)
        self._block(procedure.body, scope, 0)
        self._expect(procedure.result, procedure.type, scope, 0)
        self._procedures[procedure.name] = procedure, self._size, self._deepest

    def _declare(self, scope: Scope, node: Node, name: str, type: Type | int) -> None:
        if name in scope:
            raise self._error(node, f"'{name}' is already defined", f"to change it, write `{name} = ...`")
        scope[name] = type

    def _grow(self, node: Node, size: int, depth: int) -> None:
        self._size += size
        self._deepest = max(self._deepest, depth)
        if self._size > MAX_INLINED_NODES:
            raise self._error(
                node, f"with calls inlined, this passes the limit of {MAX_INLINED_NODES:,} nodes"
            )
        if depth > MAX_TREE_DEPTH:
            raise self._error(
                node, f"with calls inlined, this is deeper than the limit of {MAX_TREE_DEPTH} levels"
            )

    def _block(self, block: Block, scope: Scope, depth: int) -> None:
        for statement in block:
            self._grow(statement, 1, depth)
            match statement:
                case nodes.Let(name, declared, value):
                    self._declare(scope, statement, name, self._expect(value, declared, scope, depth))
                case nodes.Assign(name, value):
                    if name in self._constants:
                        raise self._error(
                            statement, f"the parameter '{name}' cannot change", "copy it with `let`"
                        )
                    self._expect(value, self._variable(statement, name, scope), scope, depth)
                case nodes.Array(name, values):
                    self._grow(statement, len(values), depth)
                    self._declare(scope, statement, name, len(values))
                case nodes.Store(_, _, value):
                    self._element(statement, scope, depth)
                    self._expect(value, "u8", scope, depth)
                case nodes.Output(value):
                    if self._in_procedure:
                        raise self._error(statement, "a procedure cannot output", "return the value instead")
                    self._expect(value, "u8", scope, depth)
                case nodes.If(condition, then, otherwise):
                    self._expect(condition, "bool", scope, depth)
                    self._block(then, scope.new_child(), depth + 1)
                    self._block(otherwise, scope.new_child(), depth + 1)
                case nodes.While(condition, body):
                    self._expect(condition, "bool", scope, depth)
                    self._block(body, scope.new_child(), depth + 1)

    def _lookup(self, node: Node, name: str, scope: Scope) -> Type | int:
        if name not in scope:
            guess = suggest(name, scope)
            hint = guess if guess.startswith("did") else "declare it with `let`, `array`, `input` or `param`"
            raise self._error(node, f"unknown name '{name}'", hint)
        return scope[name]

    def _variable(self, node: Node, name: str, scope: Scope) -> Type:
        if isinstance(found := self._lookup(node, name, scope), int):
            raise self._error(node, f"'{name}' is an array", f"name one element, as in `{name}[0]`")
        return found

    def _element(self, node: nodes.Element | nodes.Store, scope: Scope, depth: int) -> Type:
        if not isinstance(length := self._lookup(node, node.name, scope), int):
            raise self._error(node, f"'{node.name}' is not an array", "declare one as in `array m[8]`")
        if not isinstance(node.index, nodes.Constant):
            self._grow(node, length // 4, depth)  # its Brainfuck grows with the array
        return self._expect(node.index, "u8", scope, depth)

    def _expect(self, expression: Expression, wanted: Type | None, scope: Scope, depth: int) -> Type:
        self._grow(expression, 1, depth + 1)
        found = self._type_of(expression, scope, depth + 1)
        if wanted not in (None, found):
            raise self._error(expression, f"expected a {wanted}, found a {found}", _CONVERSIONS[wanted])
        return found

    def _type_of(self, expression: Expression, scope: Scope, depth: int) -> Type:
        match expression:
            case nodes.Constant():
                return expression.type
            case nodes.Name(name):
                return self._variable(expression, name, scope)
            case nodes.Element():
                return self._element(expression, scope, depth)
            case nodes.Unary(operator, operand):
                return self._expect(operand, "bool" if operator == "not" else "u8", scope, depth)
            case nodes.Binary(operator, left, right):
                operands: Type | None = "bool" if operator in ("and", "or") else "u8"
                operands = self._expect(left, None if operator in ("==", "!=") else operands, scope, depth)
                self._expect(right, operands, scope, depth)
                return "u8" if operator in _ARITHMETIC else "bool"
            case nodes.Call():
                return self._call(expression, scope, depth)

    def _call(self, call: nodes.Call, scope: Scope, depth: int) -> Type:
        wanted: list[Type] = ["bool"]
        result: Type = "u8"
        if call.name in self._procedures:
            procedure, size, deepest = self._procedures[call.name]
            self._grow(call, size, depth + deepest)
            wanted, result = [argument.type for argument in procedure.arguments], procedure.type
        elif call.name in self._declared:
            raise self._error(
                call, f"'{call.name}' is not defined yet", "a procedure calls only those above it"
            )
        elif call.name != "u8":
            raise self._error(call, f"unknown procedure '{call.name}'", suggest(call.name, self._declared))
        if len(call.arguments) != len(wanted):
            raise self._error(
                call, f"'{call.name}' takes {len(wanted)} argument(s), not {len(call.arguments)}"
            )
        for argument, type in zip(call.arguments, wanted, strict=True):
            self._expect(argument, type, scope, depth)
        return result
