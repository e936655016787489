"""The values that an expression can take: from those of its operands, or from running every input."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from benchfck.base.jit import Ints, inner, jit
from benchfck.toolchain.ir import engine, nodes
from benchfck.toolchain.ir import opcodes as op
from benchfck.toolchain.ir.calls import calls_in
from benchfck.toolchain.ir.engine import BYTE, LOG_ROW, LOG_VALUE, NOBODY, Counts, advance
from benchfck.toolchain.ir.flat import FlatProgram, flatten

# The lowest value and the highest.
Range = tuple[int, int]

# `observed` gives up past this many values on one input. That is a work of about 250,000.
MAX_OBSERVED_VALUES = 2_000_000

_WRAPPING = {"+": op.ADD, "-": op.SUBTRACT, "*": op.MULTIPLY, "<<": op.SHIFT_LEFT}
# The columns of the table that has a row for each node. The first three are given, and the rest found.
_OPERATION, _LEFT, _RIGHT, _LATEST, _LOW, _HIGH, _WRAPS = range(7)
_NONE = -1
# The units of work whose log is read at a time, so that it stays in the processor's cache.
_STRETCH = 1000
_FIRST_LOG_ENTRIES = 32 * _STRETCH
_BYTE = "the input"  # no name in a program has a space


def bounds(operator: str, left: Range, right: Range) -> Range:
    """For exact arithmetic, which does not wrap. To divide or shift, neither operand may be negative."""
    match operator:
        case "+":
            return left[0] + right[0], left[1] + right[1]
        case "-":
            return left[0] - right[1], left[1] - right[0]
        case "*":
            corners = [a * b for a in left for b in right]
            return min(corners), max(corners)
        case "//":
            return 0, left[1] // max(right[0], 1)
        case "%":
            return 0, min(left[1], right[1] - 1) if right[0] else left[1]
        case "<<":
            return left[0] << right[0], left[1] << right[1]
        case ">>":
            return left[0] >> right[1], left[1] >> right[0]
        case "&" if max(left[0], right[0]) >= 0:
            return 0, min(high for low, high in (left, right) if low >= 0)
        case "&" | "|" | "^":
            size = 1 << max(end.bit_length() for end in (*left, *right))
            return -size if min(left[0], right[0]) < 0 else 0, size - 1
        case _:
            raise AssertionError(f"'{operator}' has no bounds")


class Seen(NamedTuple):
    """The bytes that a node gave. If it never ran, `low` is above `high`."""

    low: int
    high: int
    # Whether its own operation may have wrapped.
    wraps: bool


def observed(program: nodes.Program, patience: int = 1) -> dict[int, Seen] | None:
    """For each expression, by its id, what it gave on all inputs. None for several inputs or a long run.

    The expressions of a procedure that is never called are left out.
    """
    if len(program.inputs) > 1:
        return None
    watched: dict[int, nodes.Expression] = {}
    flat = flatten(_on_every_input(program), watched)
    expressions = {id(node): node for node in watched.values()}
    numbers = {identity: number for number, identity in enumerate(expressions)}
    node_of_row = np.full(len(flat.code), _NONE, np.int64)
    node_of_row[[*watched]] = [numbers[id(node)] for node in watched.values()]
    table = np.array([_first_entry(node, numbers) for node in expressions.values()], np.int64).reshape(-1, 7)
    if not _observe(flat, node_of_row, table, patience * MAX_OBSERVED_VALUES, _FIRST_LOG_ENTRIES):
        return None
    found = table[:, _LOW:].tolist()
    return {
        identity: Seen(low, high, bool(wraps))
        for identity, (low, high, wraps) in zip(numbers, found, strict=True)
    }


def _first_entry(node: nodes.Expression, numbers: dict[int, int]) -> list[int]:
    operation, left, right, wraps = _NONE, 0, 0, isinstance(node, nodes.Unary)
    if isinstance(node, nodes.Binary) and node.operator in _WRAPPING:
        operation, left, right = _WRAPPING[node.operator], numbers[id(node.left)], numbers[id(node.right)]
        # A call on the right may recurse, and so replace the latest value on the left.
        wraps = node.operator in ("*", "<<") and any(calls_in(node.right))
    return [operation, left, right, 0, 256, -1, wraps]


def _on_every_input(program: nodes.Program) -> nodes.Program:
    """A program with no input that runs this one on each byte in turn, so that one run covers all."""
    if not program.inputs:
        return program
    byte, one, zero = nodes.Name(_BYTE), nodes.Constant(1), nodes.Constant(0)
    read = nodes.Let(program.inputs[0].name, None, byte)
    following = nodes.Assign(_BYTE, nodes.Binary("+", byte, one))
    finish = nodes.If(nodes.Binary("==", byte, zero), (nodes.Break(),), ())
    loop = nodes.While(nodes.Constant(1, "bool"), (read, *program.body, following, finish))
    return replace(program, inputs=(), body=(nodes.Let(_BYTE, None, zero), loop))


def _observe(flat: FlatProgram, node_of_row: Ints, table: Ints, most: int, room: int) -> bool:
    """Fill in the table, a stretch of the run at a time. False past `most` values on one input."""
    state = flat.start(entries=room)
    slots, registers, log = state.slots, state.registers, state.log
    byte_slot = flat.slots.get(_BYTE)
    reason, byte, values = engine.PAUSED, 0, 0
    while reason == engine.PAUSED and values <= most:
        registers[engine.ROWS], until = 0, registers[engine.WORK] + _STRETCH
        reason = advance(flat.code, state, until, most, NOBODY, BYTE)
        entries = int(registers[engine.ROWS])
        if entries > room:
            return entries <= most and _observe(flat, node_of_row, table, most, 2 * entries)
        _take_in(log[:entries], node_of_row, table)
        values += entries
        if byte_slot is not None and slots[byte_slot] != byte:
            byte, values = slots[byte_slot], 0
    return reason == engine.ENDED


@jit
def _take_in(log: Counts, node_of_row: Ints, table: Ints) -> None:
    for entry in range(len(log)):
        number, value = node_of_row[np.uint64(log[entry, LOG_ROW])], log[entry, LOG_VALUE]
        if number == _NONE:
            continue
        node = np.uint64(number)  # numba tests a signed index for being negative
        operation = table[node, _OPERATION]
        if operation != _NONE and not table[node, _WRAPS]:
            left, right = table[table[node, _LEFT], _LATEST], table[table[node, _RIGHT], _LATEST]
            table[node, _WRAPS] = _has_wrapped(operation, left, right, value)
        table[node, _LATEST] = value
        table[node, _LOW], table[node, _HIGH] = min(table[node, _LOW], value), max(table[node, _HIGH], value)


@inner
def _has_wrapped(operation: int, left: int, right: int, value: int) -> bool:
    if operation == op.ADD:
        return value < right
    if operation == op.SUBTRACT:
        return value + right > 255
    exact = left * right if operation == op.MULTIPLY else left << min(right, 8)
    return exact != value
