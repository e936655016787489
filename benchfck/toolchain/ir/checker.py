"""The type checker. A program that passes it can be run and compiled."""

from collections import ChainMap
from functools import cached_property
from typing import assert_never

from benchfck.base.errors import InputError, Source, suggest
from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.calls import CallGraph, calls_in
from benchfck.toolchain.ir.flow import falls_through
from benchfck.toolchain.ir.nodes import Block, Expression, Node, Program, Type
from benchfck.toolchain.ir.parser import MAX_ARRAY_LENGTH, MAX_TREE_DEPTH, parse

# Procedures are inlined, so these count each call's body again.
MAX_INLINED_NODES = 20_000
MAX_INPUTS = 256

_U8 = nodes.Procedure("u8", (nodes.Binding("flag", "bool"),), "u8", (), None)
_ARRAY_HINT = "declare one as in `array m[8]`, or an argument as in `m: array`"
_CONVERSIONS = {"u8": "convert it with u8(...)", "bool": "compare it, as in `x != 0`"}

# A variable's type, or an array's length.
Scope = ChainMap[str, Type | int]
_ANY_LENGTH = 0  # of an array that is an argument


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
    _Checker(program, source).check()


class _Checker:
    def __init__(self, program: Program, source: Source) -> None:
        self._program, self._source = program, source
        self._graph = CallGraph(program)
        self._constants: dict[str, Type | int] = {}
        # The size and depth, once inlined, of each procedure whose whole group has been checked.
        self._extents: dict[str, tuple[int, int]] = {}
        self._size = self._deepest = 0
        # What is being checked: the procedure, and the loops that are open in it.
        self._within: nodes.Procedure | None = None
        self._loops: list[nodes.Loop] = []
        # What can be judged only when every call is known to be sound.
        self._lengths_asked: list[tuple[str, nodes.Length]] = []
        self._updates: list[nodes.Store] = []

    def _error(self, node: Node, message: str, hint: str = "") -> InputError:
        return self._source.error_at(message, node.offset, hint)

    def check(self) -> None:
        for parameter in self._program.parameters:
            self._declare(ChainMap(self._constants), parameter, parameter.name, "u8")
        defined = {"u8"}
        for procedure in self._program.procedures:
            if procedure.name in defined:
                raise self._error(procedure, f"'{procedure.name}' is already defined")
            defined.add(procedure.name)
        for group in self._graph.groups:
            self._size = self._deepest = 0
            for name in group:
                self._procedure(self._graph.procedures[name])
            self._extents |= dict.fromkeys(group, (self._size, self._deepest))
        self._main()
        for owner, length in self._lengths_asked:
            self._require_byte(length, max(self._graph.lengths[owner, length.name], default=0))
        for store in self._updates:
            if any(call.name in self._graph.acting for call in calls_in(store.index)):
                raise self._error(store, "this would make the call in the index twice", "name it with `let`")

    def _main(self) -> None:
        self._within, self._size = None, 0
        scope: Scope = ChainMap({}, self._constants)
        for position, binding in enumerate(self._program.inputs):
            if binding.type != "u8":
                raise self._error(binding, "an input is a u8", _CONVERSIONS["bool"])
            if position == MAX_INPUTS:
                raise self._error(binding, f"the program passes the limit of {MAX_INPUTS} inputs")
            self._declare(scope, binding, binding.name, "u8")
        self._block(self._program.body, scope, 0)

    def _procedure(self, procedure: nodes.Procedure) -> None:
        self._within = procedure
        scope: Scope = ChainMap({}, self._constants)
        for argument in procedure.arguments:
            type = _ANY_LENGTH if argument.type == "array" else argument.type
            self._declare(scope, argument, argument.name, type)
        self._block(procedure.body, scope, 0)
        if procedure.result is not None:
            self._return(procedure.result, procedure.result, scope, 0)
        elif procedure.type and falls_through(procedure.body):
            message = f"'{procedure.name}' can end without a result"
            raise self._error(procedure, message, "end it with `return` and a value")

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
            self._statement(statement, scope, depth)

    def _statement(self, statement: nodes.Statement, scope: Scope, depth: int) -> None:
        match statement:
            case nodes.Let(name, declared, value):
                self._declare(scope, statement, name, self._expect(value, declared, scope, depth))
            case nodes.Assign(name, value):
                self._require_changeable(statement)
                self._expect(value, self._variable(statement, name, scope), scope, depth)
            case nodes.Array(name, values):
                self._grow(statement, len(values), depth)
                self._declare(scope, statement, name, len(values))
            case nodes.ArrayOf(name, elements):
                for element in elements:
                    self._expect(element, "u8", scope, depth)
                self._declare(scope, statement, name, len(elements))
            case nodes.Store(_, _, value):
                self._element(statement, scope, depth)
                self._expect(value, "u8", scope, depth)
                if self._graph.procedures and _is_update(statement):
                    self._updates.append(statement)
            case nodes.Output(value):
                self._expect(value, "u8", scope, depth)
            case nodes.If(condition, then, otherwise):
                self._expect(condition, "bool", scope, depth)
                self._block(then, scope.new_child(), depth + 1)
                self._block(otherwise, scope.new_child(), depth + 1)
            case nodes.While(condition):
                self._expect(condition, "bool", scope, depth)
                self._loop(statement, scope.new_child(), depth)
            case nodes.For(name, start, stop):
                self._expect(start, "u8", scope, depth)
                self._expect(stop, "u8", scope, depth)
                inner = scope.new_child()
                self._declare(inner, statement, name, "u8")
                self._loop(statement, inner, depth)
            case nodes.Break() | nodes.Continue():
                if not self._loops:
                    raise self._error(statement, "this is not inside a loop")
            case nodes.Return(result):
                self._return(statement, result, scope, depth)
            case nodes.Perform(call):
                if not isinstance(call, nodes.Call) or call.name == "u8":
                    raise self._error(
                        call, "this is a value, and not a statement", "assign it, or `output` it"
                    )
                self._call(call, scope, depth + 1)
            case _:
                assert_never(statement)

    def _require_changeable(self, assign: nodes.Assign) -> None:
        if assign.name in self._constants:
            raise self._error(assign, f"the parameter '{assign.name}' cannot change", "copy it with `let`")
        if any(isinstance(loop, nodes.For) and loop.name == assign.name for loop in self._loops):
            raise self._error(assign, f"'{assign.name}' counts a `for`, and cannot change", "use a `while`")

    def _loop(self, loop: nodes.Loop, scope: Scope, depth: int) -> None:
        self._loops.append(loop)
        self._block(loop.body, scope, depth + 1)
        self._loops.pop()

    def _return(self, node: Node, value: Expression | None, scope: Scope, depth: int) -> None:
        if self._within is None:
            raise self._error(node, "this is not inside a procedure")
        name, type = self._within.name, self._within.type
        if value is None and type:
            raise self._error(node, f"'{name}' must return a {type}")
        if value is not None:
            if not type:
                raise self._error(node, f"'{name}' has no result", "write `-> u8` after its arguments")
            self._expect(value, type, scope, depth)

    def _lookup(self, node: Node, name: str, scope: Scope) -> Type | int:
        if name not in scope:
            guess = suggest(name, scope)
            hint = guess if guess.startswith("did") else "declare it with `let`, `array`, `input` or `param`"
            raise self._error(node, f"unknown name '{name}'", hint)
        return scope[name]

    def _variable(self, node: Node, name: str, scope: Scope) -> Type:
        found = self._lookup(node, name, scope)
        if isinstance(found, int):
            raise self._error(node, f"'{name}' is an array", f"name one element, as in `{name}[0]`")
        return found

    def _array(self, node: nodes.Element | nodes.Store | nodes.Length | nodes.Name, scope: Scope) -> int:
        length = self._lookup(node, node.name, scope)
        if not isinstance(length, int):
            raise self._error(node, f"'{node.name}' is not an array", _ARRAY_HINT)
        return length

    @cached_property
    def _longest_array(self) -> int:
        arrays = (node for node in nodes.nodes_in(self._program) if isinstance(node, nodes.NewArray))
        return max((len(array.values) for array in arrays), default=0)

    def _require_byte(self, node: nodes.Length, length: int) -> None:
        if length == MAX_ARRAY_LENGTH:
            raise self._error(node, f"the length of '{node.name}' is {length}, which does not fit a u8")

    def _element(self, node: nodes.Element | nodes.Store, scope: Scope, depth: int) -> Type:
        length = self._array(node, scope)
        if not isinstance(node.index, nodes.Constant):  # its Brainfuck grows with the array
            self._grow(node, (length or self._longest_array) // 4, depth)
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
                return "u8" if operator in nodes.ARITHMETIC else "bool"
            case nodes.Length():
                length = self._array(expression, scope)
                self._require_byte(expression, length)
                if self._within and length == _ANY_LENGTH:
                    self._lengths_asked.append((self._within.name, expression))
                return "u8"
            case nodes.Call(name):
                result = self._call(expression, scope, depth)
                if result is None:
                    raise self._error(expression, f"'{name}' has no result", "call it on a line of its own")
                return result
            case _:
                assert_never(expression)

    def _call(self, call: nodes.Call, scope: Scope, depth: int) -> Type | None:
        procedure = _U8 if call.name == "u8" else self._graph.procedures.get(call.name)
        if procedure is None:
            if call.name == "len":
                raise self._error(call, "`len` takes the name of one array")
            hint = suggest(call.name, self._graph.procedures)
            raise self._error(call, f"unknown procedure '{call.name}'", hint)
        size, deepest = self._extents.get(call.name, (0, 0))
        self._grow(call, size, depth + deepest)
        wanted = len(procedure.arguments)
        if len(call.arguments) != wanted:
            raise self._error(call, f"'{call.name}' takes {wanted} argument(s), not {len(call.arguments)}")
        for binding, argument in zip(procedure.arguments, call.arguments, strict=True):
            if binding.type == "array":
                self._array_argument(call, argument, scope)
            else:
                self._expect(argument, binding.type, scope, depth)
        return procedure.type

    def _array_argument(self, call: nodes.Call, argument: Expression, scope: Scope) -> None:
        if not isinstance(argument, nodes.Name):
            raise self._error(argument, "expected the name of an array")
        is_own = self._array(argument, scope) != _ANY_LENGTH
        if is_own and call.name not in self._extents:
            message = f"'{argument.name}' is made inside the recursion, so a recursive call cannot take it"
            raise self._error(argument, message, "declare it outside, and pass it in")


def _is_update(store: nodes.Store) -> bool:
    """Whether it was written as in `m[i] += 1`, which holds its index twice."""
    old = store.value.left if isinstance(store.value, nodes.Binary) else None
    return isinstance(old, nodes.Element) and old.offset == store.offset > 0
