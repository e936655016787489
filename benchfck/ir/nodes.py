"""The IR's syntax tree. Two trees are equal if they differ only in where they stood in the text."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeVar, cast

Type = Literal["u8", "bool"]
Tree = TypeVar("Tree")

# The operators that give a u8. The others give a bool.
ARITHMETIC = ("+", "-", "*", "//", "%", "&", "|", "^", "<<", ">>")
# The most calls of recursive procedures that may be under way at once.
MAX_CALL_DEPTH = 64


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


@dataclass(frozen=True)
class Length(Node):
    """`len(name)`."""

    name: str


Expression = Constant | Name | Unary | Binary | Call | Element | Length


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
class ArrayOf(Node):
    """A new array of which some first value is not a plain number."""

    name: str
    values: tuple[Expression, ...]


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


@dataclass(frozen=True)
class For(Node):
    """`for name in range(start, stop)`. The bounds are read once."""

    name: str
    start: Expression
    stop: Expression
    body: "Block"


@dataclass(frozen=True)
class Break(Node):
    pass


@dataclass(frozen=True)
class Continue(Node):
    pass


@dataclass(frozen=True)
class Return(Node):
    value: Expression | None


@dataclass(frozen=True)
class Perform(Node):
    """A call as a statement. Any result is dropped."""

    call: Call


Loop = While | For
NewArray = Array | ArrayOf
Jump = Break | Continue | Return
Statement = Let | Assign | NewArray | Store | Output | If | Loop | Jump | Perform
Block = tuple[Statement, ...]


@dataclass(frozen=True)
class Binding(Node):
    name: str
    type: Type | Literal["array"] = "u8"


@dataclass(frozen=True)
class Parameter(Node):
    name: str
    value: int | None


@dataclass(frozen=True)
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


@dataclass(frozen=True)
class Program(Node):
    parameters: tuple[Parameter, ...]
    inputs: tuple[Binding, ...]
    procedures: tuple[Procedure, ...]
    body: Block

    def bind(self, values: Mapping[str, int]) -> "Program":
        bound = tuple(replace(p, value=values.get(p.name, p.value)) for p in self.parameters)
        return replace(self, parameters=bound)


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


def nodes_in(tree: object) -> Iterator[Node]:
    """Every node in a node, or in a tuple of them, in the order of the text. A node precedes its parts."""
    pending = [tree]
    while pending:
        part = pending.pop()
        if isinstance(part, Node):
            yield part
            pending += reversed(vars(part).values())
        elif isinstance(part, tuple):
            pending += reversed(part)


def names_in(tree: object) -> Iterator[str]:
    """Every variable and array that a node, or a tuple of nodes, reads or changes, each time it does."""
    return (node.name for node in nodes_in(tree) if isinstance(node, (Name, Assign, Element, Store, Length)))


def transformed(tree: Tree, change: Callable[[Any], Any]) -> Tree:
    """The tree with `change` applied to each node, its parts first. A statement may become several."""
    if isinstance(tree, Node):
        parts = {name: transformed(part, change) for name, part in vars(tree).items()}
        return cast(Tree, change(type(tree)(**parts)))
    if not isinstance(tree, tuple):
        return tree
    changed: list[object] = []
    for part in tree:
        new = transformed(part, change)
        changed += new if isinstance(new, tuple) else [new]
    return cast(Tree, tuple(changed))
