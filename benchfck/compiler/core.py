"""The core level: one operation a statement, on untyped bytes, with no procedures.

No statement reads what it writes, except that a Linear may add to its own target.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from benchfck.ir.evaluation import Bytes, Evaluation, Mask, Printed, quotient, remainder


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
class Multiply:
    target: str
    left: str
    right: str


@dataclass(frozen=True)
class Divide:
    quotient: str
    remainder: str
    dividend: str
    divisor: str | int


@dataclass(frozen=True)
class Less:
    target: str
    left: str
    right: str


@dataclass(frozen=True)
class Nonzero:
    target: str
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


Statement = Read | Write | Linear | Multiply | Divide | Less | Nonzero | Branch | Loop
Block = tuple[Statement, ...]


def reads(statement: Statement) -> list[str]:
    match statement:
        case Read():
            return []
        case Write(source) | Nonzero(_, source):
            return [source]
        case Linear(_, _, terms):
            return [name for name, _ in terms]
        case Multiply(_, left, right) | Less(_, left, right):
            return [left, right]
        case Divide(_, _, dividend, divisor):
            return [dividend, divisor] if isinstance(divisor, str) else [dividend]
        case Branch(flag, then, otherwise):
            return [flag, *(name for inner in then + otherwise for name in reads(inner))]
        case Loop(counter, body):
            return [counter, *(name for inner in body for name in reads(inner))]


def writes(statement: Statement) -> list[str]:
    match statement:
        case Write():
            return []
        case Divide():
            return [statement.quotient, statement.remainder]
        case Branch(_, then, otherwise):
            return [name for inner in then + otherwise for name in writes(inner)]
        case Loop(_, body):
            return [name for inner in body for name in writes(inner)]
        case _:
            return [statement.target]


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
            case Multiply(target, left, right):
                yield f"{target} = {left} * {right}"
            case Divide(whole, rest, dividend, divisor):
                yield f"{whole}, {rest} = divide {dividend}, {divisor}"
            case Less(target, left, right):
                yield f"{target} = {left} < {right}"
            case Nonzero(target, source):
                yield f"{target} = {source} != 0"
            case Branch(flag, then, otherwise):
                yield from (f"if {flag}", *_indented(then))
                if otherwise:
                    yield from ("else", *_indented(otherwise))
            case Loop(counter, body):
                yield from (f"while {counter}", *_indented(body))


def _indented(block: Block) -> list[str]:
    return ["    " + line for line in _lines(block)]


def run_core(block: Block, inputs: Bytes) -> Printed:
    interpreter = _Interpreter(inputs)
    interpreter.run(block, interpreter.everywhere)
    return interpreter.printed()


class _Interpreter(Evaluation):
    def __init__(self, inputs: Bytes) -> None:
        super().__init__(inputs.shape[1])
        self._unread = iter(inputs)
        self._values: dict[str, Bytes] = {}

    def _get(self, operand: str | int) -> Bytes:
        if isinstance(operand, int):
            return self.constant(operand)
        return self._values[operand] if operand in self._values else self.constant(0)

    def run(self, block: Block, active: Mask) -> None:
        get = self._get

        def store(target: str, value: Bytes | Mask) -> None:
            self._values[target] = np.where(active, value, get(target))

        for statement in block if active.any() else ():
            match statement:
                case Read(target):
                    store(target, next(self._unread, get(0)))
                case Write(source):
                    self.print(get(source), active)
                case Linear(target, constant, terms):
                    store(target, sum((get(name) * get(factor) for name, factor in terms), get(constant)))
                case Multiply(target, left, right):
                    store(target, get(left) * get(right))
                case Divide(whole, rest, dividend, divisor):
                    store(whole, quotient(get(dividend), get(divisor)))
                    store(rest, remainder(get(dividend), get(divisor)))
                case Less(target, left, right):
                    store(target, get(left) < get(right))
                case Nonzero(target, source):
                    store(target, get(source) != 0)
                case Branch(flag, then, otherwise):
                    holds = get(flag) != 0
                    self.run(then, active & holds)
                    self.run(otherwise, active & ~holds)
                case Loop(counter, body):
                    inside = active
                    while self.another_trip(inside := inside & (get(counter) != 0)):
                        self.run(body, inside)
