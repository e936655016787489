"""A tape-level program is a string of the eight Brainfuck symbols. This is what every engine shares."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Literal

import numpy as np

from benchfck.base.jit import Bytes, Ints

TAPE_CELLS = 30_000
STEP_CAP = 8_000_000
MAX_STEP_CAP = 10**15
MAX_INSTRUCTIONS = 2_000_000

# How rows show the moves of the pointer.
Carrier = Literal["run_length", "expanded", "omitted"]

SYMBOLS = "><+-,.[]"
RIGHT, LEFT, ADD, SUBTRACT, INPUT, OUTPUT, OPEN, CLOSE = range(8)

_TO_CODES = bytes.maketrans(SYMBOLS.encode(), bytes(range(8)))
_TO_SYMBOLS = bytes.maketrans(bytes(range(8)), SYMBOLS.encode())


class Status(IntEnum):
    HALTED = 0
    OVER_STEP_CAP = 1
    LEFT_TAPE = 2


@dataclass(frozen=True)
class Outcome:
    """How a run ended. A step that would leave the tape is not taken. `cells` omits trailing zeros."""

    status: Status
    output: bytes
    steps: int
    pointer: int
    cells: bytes


class Malformed(ValueError):
    """A program that cannot run; `index` is the instruction or row at fault."""

    def __init__(self, message: str, index: int) -> None:
        super().__init__(message)
        self.index = index


def codes_of(program: str) -> Bytes:
    return np.frombuffer(bytearray(program.encode().translate(_TO_CODES)), np.uint8)


def text_of(codes: Bytes) -> str:
    return codes.astype(np.uint8).tobytes().translate(_TO_SYMBOLS).decode()


def partners_of(codes: Bytes) -> Ints:
    """For each bracket, the index of the one that matches it."""
    at = np.flatnonzero(codes >= OPEN)
    closes = codes[at] == CLOSE
    depth = np.cumsum(np.where(closes, -1, 1))
    if len(at) and depth.min() < 0:
        raise Malformed("this loop end has no start", int(at[np.argmax(depth < 0)]))
    if len(at) and depth[-1] > 0:
        raise Malformed("this loop is never closed", int(at[~closes & (depth == depth[-1])][-1]))
    # At any one depth, starts and ends alternate.
    paired = at[np.argsort(depth + closes, kind="stable")]
    partners = np.zeros(len(codes), np.int64)
    partners[paired[::2]], partners[paired[1::2]] = paired[1::2], paired[::2]
    return partners


def pointer_after_each(codes: Bytes) -> Ints:
    """Where each instruction leaves the pointer, if every loop ends on the cell where it starts."""
    return np.cumsum((codes == RIGHT).astype(np.int64) - (codes == LEFT))


def cells_used(program: str) -> int:
    return int(pointer_after_each(codes_of(program)).max(initial=0)) + 1


def arithmetic_runs(program: str) -> Ints:
    """One row for each run of `+` or of `-`: its start and its end."""
    codes = codes_of(program)
    edges = np.flatnonzero(np.diff(codes, prepend=-1, append=-1))
    return np.column_stack((edges[:-1], edges[1:]))[np.isin(codes[edges[:-1]], (ADD, SUBTRACT))]
