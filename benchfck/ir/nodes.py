"""The IR's syntax tree. Two trees are equal if they differ only in where they stood in the text."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

Type = Literal["u8", "bool"]


@dataclass(frozen=True)
class Node:
    offset: int = field(default=0, compare=False, repr=False, kw_only=True)


@dataclass(frozen=True)
class Constant(Node):
    value: int
    type: Type = "u8"


@dataclass(frozen=True)
class Name(Node):
    name: str


@dataclass(frozen=True)
class Unary(Node):
    operator: str
    operand: "Expression"


@dataclass(frozen=True)
class Binary(Node):
    operator: str
    left: "Expression"
    right: "Expression"


@dataclass(frozen=True)
class Call(Node):
    """A procedure, or the conversion `u8(flag)`."""

    name: str
    arguments: tuple["Expression", ...]


@dataclass(frozen=True)
class Element(Node):
    """`name[index]`. The index wraps modulo the array's length."""

    name: str
    index: "Expression"


Expression = Constant | Name | Unary | Binary | Call | Element


@dataclass(frozen=True)
class Let(Node):
    name: str
    type: Type | None
    value: Expression


@dataclass(frozen=True)
class Assign(Node):
    name: str
    value: Expression


@dataclass(frozen=True)
class Array(Node):
    """A new array of bytes, with its first values."""

    name: str
    values: tuple[int, ...]


@dataclass(frozen=True)
class Store(Node):
    name: str
    index: Expression
    value: Expression


@dataclass(frozen=True)
class Output(Node):
    value: Expression


@dataclass(frozen=True)
class If(Node):
    condition: Expression
    then: "Block"
    otherwise: "Block"


@dataclass(frozen=True)
class While(Node):
    condition: Expression
    body: "Block"


Statement = Let | Assign | Array | Store | Output | If | While
Block = tuple[Statement, ...]


@dataclass(frozen=True)
class Binding(Node):
    name: str
    type: Type = "u8"


@dataclass(frozen=True)
class Parameter(Node):
    name: str
    value: int | None


@dataclass(frozen=True)
class Procedure(Node):
    name: str
    arguments: tuple[Binding, ...]
    type: Type
    body: Block
    result: Expression


@dataclass(frozen=True)
class Program:
    parameters: tuple[Parameter, ...]
    inputs: tuple[Binding, ...]
    procedures: tuple[Procedure, ...]
    body: Block

    def bind(self, values: Mapping[str, int]) -> "Program":
        bound = tuple(replace(p, value=values.get(p.name, p.value)) for p in self.parameters)
        return replace(self, parameters=bound)


def statements_in(block: Block) -> Iterator[Statement]:
    """Every statement, nested ones included."""
    for statement in block:
        yield statement
        if isinstance(statement, If):
            yield from statements_in(statement.then + statement.otherwise)
        elif isinstance(statement, While):
            yield from statements_in(statement.body)


def names_in(tree: object) -> Iterator[str]:
    """Every variable and array that a node, or a tuple of nodes, reads or changes, each time it does."""
    match tree:
        case Name(name):
            yield name
        case Assign(name, inner) | Element(name, inner):
            yield name
            yield from names_in(inner)
        case Store(name, index, value):
            yield name
            yield from names_in((index, value))
        case Binary(_, left, right):
            yield from names_in(left)
            yield from names_in(right)
        case tuple():
            for part in tree:
                yield from names_in(part)
        case Node():
            yield from names_in(tuple(vars(tree).values()))
