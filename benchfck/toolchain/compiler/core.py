"""The core level: one operation a statement, on untyped bytes, with no procedures.

No statement reads what it writes, except that a Linear may add to its own target, and a Store keeps the
rest of its array.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, assert_never

from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.nodes import Assign, Binary, Constant, Name


@dataclass(frozen=True)
class Read:
    target: str


@dataclass(frozen=True)
class Write:
    source: str


@dataclass(frozen=True)
class Linear:
    target: str
    constant: int
    terms: tuple[tuple[str, int], ...]


@dataclass(frozen=True)
class Combine:
    target: str
    operator: Literal["*", "<"]
    left: str
    right: str


@dataclass(frozen=True)
class Divide:
    quotient: str
    remainder: str
    dividend: str
    divisor: str | int


@dataclass(frozen=True)
class Nonzero:
    target: str
    source: str


@dataclass(frozen=True)
class Fill:
    """A new array. Reading or writing one element counts as reading or writing the whole array."""

    array: str
    values: tuple[int, ...]


@dataclass(frozen=True)
class Load:
    """A variable index wraps modulo the length. A constant one is in range."""

    target: str
    array: str
    index: str | int


@dataclass(frozen=True)
class StoreElement:
    array: str
    index: str | int
    source: str


@dataclass(frozen=True)
class Branch:
    """`flag` is 0 or 1."""

    flag: str
    then: "Block"
    otherwise: "Block"


@dataclass(frozen=True)
class Loop:
    """Repeats while `counter` is not 0."""

    counter: str
    body: "Block"


Statement = Read | Write | Linear | Combine | Divide | Nonzero | Fill | Load | StoreElement | Branch | Loop
Block = tuple[Statement, ...]


def reads(statement: Statement) -> list[str]:
    match statement:
        case Read() | Fill():
            return []
        case Write(source) | Nonzero(_, source):
            return [source]
        case Linear(_, _, terms):
            return [name for name, _ in terms]
        case Combine(_, _, left, right):
            return [left, right]
        case Divide(_, _, dividend, divisor):
            return [dividend, divisor] if isinstance(divisor, str) else [dividend]
        case Load(_, array, index):
            return [array, index] if isinstance(index, str) else [array]
        case StoreElement(array, index, source):
            return [array, source, index] if isinstance(index, str) else [array, source]
        case Branch(flag, then, otherwise):
            return [flag, *(name for inner in then + otherwise for name in reads(inner))]
        case Loop(counter, body):
            return [counter, *(name for inner in body for name in reads(inner))]
        case _:
            assert_never(statement)


def writes(statement: Statement) -> list[str]:
    match statement:
        case Write():
            return []
        case Fill() | StoreElement():
            return [statement.array]
        case Divide():
            return [statement.quotient, statement.remainder]
        case Branch(_, then, otherwise):
            return [name for inner in then + otherwise for name in writes(inner)]
        case Loop(_, body):
            return [name for inner in body for name in writes(inner)]
        case Read() | Linear() | Combine() | Nonzero() | Load():
            return [statement.target]
        case _:
            assert_never(statement)


def signed(byte: int) -> int:
    """The number from -128 to 127 that equals `byte` modulo 256."""
    return (byte + 128) % 256 - 128


def print_core(block: Block) -> str:
    return "\n".join(_lines(block))


def _lines(block: Block) -> Iterator[str]:
    for statement in block:
        match statement:
            case Read(target):
                yield f"{target} = read"
            case Write(source):
                yield f"write {source}"
            case Linear(target, constant, terms):
                parts = [name if factor == 1 else f"{signed(factor)}*{name}" for name, factor in terms]
                yield f"{target} = " + " + ".join([*parts, str(constant)] if constant or not terms else parts)
            case Combine(target, operator, left, right):
                yield f"{target} = {left} {operator} {right}"
            case Divide(whole, rest, dividend, divisor):
                yield f"{whole}, {rest} = divide {dividend}, {divisor}"
            case Nonzero(target, source):
                yield f"{target} = {source} != 0"
            case Fill(array, values):
                yield f"{array} = {list(values)}"
            case Load(target, array, index):
                yield f"{target} = {array}[{index}]"
            case StoreElement(array, index, source):
                yield f"{array}[{index}] = {source}"
            case Branch(flag, then, otherwise):
                yield from (f"if {flag}", *_indented(then))
                if otherwise:
                    yield from ("else", *_indented(otherwise))
            case Loop(counter, body):
                yield from (f"while {counter}", *_indented(body))
            case _:
                assert_never(statement)


def _indented(block: Block) -> list[str]:
    return ["    " + line for line in _lines(block)]


def as_program(block: Block, input_count: int) -> nodes.Program:
    """Each statement means the IR that it is turned into here."""
    names = [f"input {number}" for number in range(input_count)]
    return nodes.Program((), tuple(map(nodes.Binding, names)), (), tuple(_as_ir(block, iter(names))))


def _as_ir(block: Block, unread: Iterator[str]) -> Iterator[nodes.Statement]:
    def value(operand: str | int) -> nodes.Expression:
        return Name(operand) if isinstance(operand, str) else Constant(operand)

    for statement in block:
        match statement:
            case Read(target):
                yield Assign(target, value(next(unread, 0)))
            case Write(source):
                yield nodes.Output(Name(source))
            case Linear(target, constant, terms):
                parts = [value(n) if k == 1 else Binary("*", Name(n), Constant(k)) for n, k in terms]
                yield Assign(target, _total([*parts, Constant(constant)]))
            case Combine(target, operator, left, right):
                yield Assign(target, Binary(operator, Name(left), Name(right)))
            case Divide(quotient, remainder, dividend, divisor):
                yield Assign(quotient, Binary("//", Name(dividend), value(divisor)))
                yield Assign(remainder, Binary("%", Name(dividend), value(divisor)))
            case Nonzero(target, source):
                yield Assign(target, Binary("!=", Name(source), Constant(0)))
            case Fill(array, values):
                yield nodes.Array(array, values)
            case Load(target, array, index):
                yield Assign(target, nodes.Element(array, value(index)))
            case StoreElement(array, index, source):
                yield nodes.Store(array, value(index), Name(source))
            case Branch(flag, then, otherwise):
                yield nodes.If(Name(flag), tuple(_as_ir(then, unread)), tuple(_as_ir(otherwise, unread)))
            case Loop(counter, body):
                yield nodes.While(Name(counter), tuple(_as_ir(body, unread)))
            case _:
                assert_never(statement)


def _total(parts: list[nodes.Expression]) -> nodes.Expression:
    """Summed by halves, so that a long sum is not a deep tree."""
    half = len(parts) // 2
    return Binary("+", _total(parts[:half]), _total(parts[half:])) if half else parts[0]
