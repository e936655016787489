"""The variables of a group of recursive procedures, once that is one loop, and the arrays that save them."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import assert_never

from benchfck.base.domain import MAX_LISTED_INPUTS, domain
from benchfck.base.errors import InputError
from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.calls import CallGraph
from benchfck.toolchain.ir.evaluation import Unfinished
from benchfck.toolchain.ir.interpreter import interpret
from benchfck.toolchain.ir.nodes import MAX_CALL_DEPTH, Constant, Element, Expression, Name, Statement, Type
from benchfck.toolchain.ir.rewrites.editing import FreshNames

MAX_STACK_BYTES = 4096


def as_byte(value: Expression, type: Type) -> Expression:
    return value if type == "u8" else nodes.Call("u8", (value,))


def from_byte(value: Expression, type: Type) -> Expression:
    return value if type == "u8" else nodes.Binary("!=", value, Constant(0))


def room_for(program: nodes.Program) -> int:
    """How many calls may be waiting at once. On the tape, every access pays for the whole of an array."""
    if len(program.inputs) > MAX_LISTED_INPUTS:
        return MAX_CALL_DEPTH
    try:
        deepest = int(interpret(program, domain(len(program.inputs))).depth.max())
    except Unfinished:
        return MAX_CALL_DEPTH
    return max(1, deepest - 1)


class Stack:
    """Each variable or element that is ever saved has an array of its own, indexed by the depth."""

    def __init__(self, graph: CallGraph, names: FreshNames, room: int) -> None:
        self._graph, self._names, self._room = graph, names, room
        self.depth = names.new("depth")
        self.types: dict[str, Type] = {}
        self._lengths: dict[str, int] = {}
        # What must now be declared before the loop, and the array that saves each.
        self._shared: dict[str, Statement] = {}
        self._arrays: dict[tuple[str, int | None], str] = {}

    def adopted(self, procedure: nodes.Procedure) -> nodes.Procedure:
        """The procedure with a name for each declaration that nothing else in the group has."""
        current: dict[str, str] = {}

        def rename(node: nodes.Node) -> nodes.Node:
            if isinstance(node, nodes.Use):
                return replace(node, name=current.get(node.name, node.name))
            if not isinstance(node, nodes.Binding | nodes.Let | nodes.Array):
                return node
            name = current[node.name] = self._names.new(node.name)
            if isinstance(node, nodes.Array):
                self._lengths[name] = len(node.values)
            elif isinstance(node, nodes.Let):
                self.types[name] = self._type_of(node.value)
            elif node.type != "array":
                self.types[name] = node.type
                self._share(name)
            return replace(node, name=name)

        return nodes.transformed(procedure, rename)

    def _type_of(self, value: Expression) -> Type:
        match value:
            case Constant():
                return value.type
            case Name():
                return self.types.get(value.name, "u8")  # else it is a parameter
            case Element() | nodes.Length():
                return "u8"
            case nodes.Unary() | nodes.Binary():
                return "u8" if value.operator in nodes.ARITHMETIC else "bool"
            case nodes.Call():
                return "u8" if value.name == "u8" else self._graph.procedures[value.name].type or "u8"
            case _:
                assert_never(value)

    def _share(self, name: str) -> None:
        if name in self._lengths:
            self._shared[name] = nodes.Array(name, (0,) * self._lengths[name])
        else:
            self._shared[name] = nodes.Let(name, None, Constant(0, self.types[name]))

    def in_place_of(self, declaration: nodes.Let | nodes.Array) -> list[Statement]:
        """Its variable must outlive one turn of the loop, so here it is only given its value."""
        name = declaration.name
        self._share(name)
        if isinstance(declaration, nodes.Let):
            return [nodes.Assign(name, declaration.value)]
        return [
            nodes.Store(name, Constant(at), Constant(value)) for at, value in enumerate(declaration.values)
        ]

    def declarations(self, besides: Collection[str]) -> Iterator[Statement]:
        yield from (declaration for name, declaration in self._shared.items() if name not in besides)
        yield from (nodes.Array(name, (0,) * self._room) for name in self._arrays.values())
        yield nodes.Let(self.depth, None, Constant(0))

    def top(self, name: str, index: int | None = None) -> Element:
        if (name, index) not in self._arrays:
            if (len(self._arrays) + 1) * self._room > MAX_STACK_BYTES:
                raise InputError(f"the stack of a recursion passes the limit of {MAX_STACK_BYTES:,} bytes")
            self._arrays[name, index] = self._names.new(f"saved_{name}")
        return Element(self._arrays[name, index], Name(self.depth))

    def put(self, name: str, value: Expression, index: int | None = None) -> nodes.Store:
        return nodes.Store(self.top(name, index).name, Name(self.depth), value)

    def save(self, names: list[str]) -> Iterator[Statement]:
        for name in names:
            for index in range(self._lengths.get(name, 0)):
                yield self.put(name, Element(name, Constant(index)), index)
            if name in self.types:
                yield self.put(name, as_byte(Name(name), self.types[name]))

    def restore(self, names: list[str]) -> Iterator[Statement]:
        for name in names:
            for index in range(self._lengths.get(name, 0)):
                yield nodes.Store(name, Constant(index), self.top(name, index))
            if name in self.types:
                yield nodes.Assign(name, from_byte(self.top(name), self.types[name]))
