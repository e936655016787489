"""The IR's syntax tree. Two trees are equal if they differ only in where they stood in the text."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import field, fields, replace
from functools import cache
from typing import Any, Literal, TypeVar, cast

from benchfck.base.plain import record

Type = Literal["u8", "bool"]
Tree = TypeVar("Tree")

# The operators that give a u8. The others give a bool.
ARITHMETIC = ("+", "-", "*", "//", "%", "&", "|", "^", "<<", ">>")
# The most calls of recursive procedures that may be under way at once.
MAX_CALL_DEPTH = 64


@record(slots=True, unsafe_hash=True)
class Node:
    offset: int = field(default=0, compare=False, repr=False, kw_only=True)


@record(slots=True, unsafe_hash=True)
class Constant(Node):
    value: int
    type: Type = "u8"


@record(slots=True, unsafe_hash=True)
class Name(Node):
    name: str


@record(slots=True, unsafe_hash=True)
class Unary(Node):
    operator: str
    operand: "Expression"


@record(slots=True, unsafe_hash=True)
class Binary(Node):
    operator: str
    left: "Expression"
    right: "Expression"


@record(slots=True, unsafe_hash=True)
class Call(Node):
    """A procedure, or the conversion `u8(flag)`."""

    name: str
    arguments: tuple["Expression", ...]


@record(slots=True, unsafe_hash=True)
class Element(Node):
    """`name[index]`. The index wraps modulo the array's length."""

    name: str
    index: "Expression"


@record(slots=True, unsafe_hash=True)
class Length(Node):
    """`len(name)`."""

    name: str


Expression = Constant | Name | Unary | Binary | Call | Element | Length


@record(slots=True, unsafe_hash=True)
class Let(Node):
    name: str
    type: Type | None
    value: Expression


@record(slots=True, unsafe_hash=True)
class Assign(Node):
    name: str
    value: Expression


@record(slots=True, unsafe_hash=True)
class Array(Node):
    """A new array of bytes, with its first values."""

    name: str
    values: tuple[int, ...]


@record(slots=True, unsafe_hash=True)
class ArrayOf(Node):
    """A new array of which some first value is not a plain number."""

    name: str
    values: tuple[Expression, ...]


@record(slots=True, unsafe_hash=True)
class Store(Node):
    name: str
    index: Expression
    value: Expression


@record(slots=True, unsafe_hash=True)
class Output(Node):
    value: Expression


@record(slots=True, unsafe_hash=True)
class If(Node):
    condition: Expression
    then: "Block"
    otherwise: "Block"


@record(slots=True, unsafe_hash=True)
class While(Node):
    condition: Expression
    body: "Block"


@record(slots=True, unsafe_hash=True)
class For(Node):
    """`for name in range(start, stop)`. The bounds are read once."""

    name: str
    start: Expression
    stop: Expression
    body: "Block"


@record(slots=True, unsafe_hash=True)
class Break(Node):
    pass


@record(slots=True, unsafe_hash=True)
class Continue(Node):
    pass


@record(slots=True, unsafe_hash=True)
class Return(Node):
    value: Expression | None


@record(slots=True, unsafe_hash=True)
class Perform(Node):
    """A call as a statement. Any result is dropped."""

    call: Call


Loop = While | For
NewArray = Array | ArrayOf
Jump = Break | Continue | Return
Statement = Let | Assign | NewArray | Store | Output | If | Loop | Jump | Perform
Block = tuple[Statement, ...]


@record(slots=True, unsafe_hash=True)
class Binding(Node):
    name: str
    type: Type | Literal["array"] = "u8"


@record(slots=True, unsafe_hash=True)
class Parameter(Node):
    name: str
    value: int | None


@record(slots=True, unsafe_hash=True)
class Procedure(Node):
    name: str
    arguments: tuple[Binding, ...]
    type: Type | None
    body: Block
    # What the last line returns, if that is a `return` with a value. It is not a statement of `body`.
    result: Expression | None

    @property
    def whole(self) -> Block:
        """The body, with its closing `return`."""
        if self.result is None:
            return self.body
        return (*self.body, Return(self.result, offset=self.result.offset))


@record(slots=True, unsafe_hash=True)
class Program(Node):
    parameters: tuple[Parameter, ...]
    inputs: tuple[Binding, ...]
    procedures: tuple[Procedure, ...]
    body: Block

    def bind(self, values: Mapping[str, int]) -> "Program":
        bound = tuple(replace(p, value=values.get(p.name, p.value)) for p in self.parameters)
        return replace(self, parameters=bound)


Declaration = Let | NewArray | For | Binding
# What reads or changes a variable or an array.
Use = Name | Assign | Element | Store | Length
# What brings any name into a program.
Definition = Declaration | Parameter | Procedure


def new_array(name: str, values: Sequence[Expression], *, offset: int = 0) -> NewArray:
    numbers = [value.value for value in values if isinstance(value, Constant) and value.type == "u8"]
    if len(numbers) == len(values):
        return Array(name, tuple(numbers), offset=offset)
    return ArrayOf(name, tuple(values), offset=offset)


def new_procedure(
    name: str, arguments: tuple[Binding, ...], type: Type | None, whole: Block, *, offset: int = 0
) -> Procedure:
    last = whole[-1] if whole else None
    if isinstance(last, Return) and last.value is not None:
        return Procedure(name, arguments, type, whole[:-1], last.value, offset=offset)
    return Procedure(name, arguments, type, whole, None, offset=offset)


def statements_in(block: Block) -> Iterator[Statement]:
    """Every statement, nested ones included."""
    for statement in block:
        yield statement
        if isinstance(statement, If):
            yield from statements_in(statement.then + statement.otherwise)
        elif isinstance(statement, Loop):
            yield from statements_in(statement.body)


def parts_of(node: Node) -> dict[str, Any]:
    """Its fields in order, less the offset."""
    names: tuple[str, ...] = node.__match_args__
    return {name: getattr(node, name) for name in names}


@cache
def _branches(kind: type) -> tuple[str, ...]:
    """The fields that may hold nodes, last first."""
    plain = (str, int, Type, tuple[int, ...])
    return tuple(each.name for each in reversed(fields(kind)) if each.type not in plain)


def nodes_in(tree: object) -> Iterator[Node]:
    """Every node in a node, or in a tuple of them, in the order of the text. A node precedes its parts."""
    pending = [tree]
    while pending:
        part = pending.pop()
        if isinstance(part, Node):
            yield part
            kind: type = type(part)
            for name in _branches(kind):
                pending.append(getattr(part, name))
        elif isinstance(part, tuple):
            pending += reversed(part)


def names_in(tree: object) -> Iterator[str]:
    """Every variable and array that a node, or a tuple of nodes, reads or changes, each time it does."""
    return (node.name for node in nodes_in(tree) if isinstance(node, Use))


def transformed(tree: Tree, change: Callable[[Any], Any]) -> Tree:
    """The tree with `change` applied to each node, its parts first. A statement may become several."""
    if isinstance(tree, Node):
        kind: type = type(tree)
        parts = parts_of(tree)
        for name in reversed(_branches(kind)):
            parts[name] = transformed(parts[name], change)
        return cast(Tree, change(kind(*parts.values(), offset=tree.offset)))
    if not isinstance(tree, tuple):
        return tree
    changed: list[object] = []
    for part in tree:
        new = transformed(part, change)
        changed += new if isinstance(new, tuple) else [new]
    return cast(Tree, tuple(changed))
