"""The values that an expression can take: from those of its operands, or from running every input."""

from typing import NamedTuple

import numpy as np

from benchfck.base.domain import domain
from benchfck.base.jit import Bytes, Ints, jit
from benchfck.ir import engine, nodes
from benchfck.ir import opcodes as op
from benchfck.ir.calls import calls_in
from benchfck.ir.engine import BYTE, LOG_ROW, LOG_VALUE, NO_LIMIT, NOBODY, Counts, advance
from benchfck.ir.flat import flatten
from benchfck.ir.opcodes import Code

# The lowest value and the highest.
Range = tuple[int, int]

MAX_OBSERVED_INPUTS = 1
# `observed` gives up past this many values on one input. That is a work of about 250,000.
MAX_OBSERVED_VALUES = 2_000_000

_WRAPPING = {"+": op.ADD, "-": op.SUBTRACT, "*": op.MULTIPLY, "<<": op.SHIFT_LEFT}
# The columns of the table that has a row for each node. The first three are given, and the rest found.
_OPERATION, _LEFT, _RIGHT, _LATEST, _LOW, _HIGH, _WRAPS = range(7)
_NONE = -1
_FIRST_LOG_ENTRIES = 4096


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
    """For each expression, by its id, what it gave on all inputs. None if that takes too long to find.

    The expressions of a procedure that is never called are left out.
    """
    if len(program.inputs) > MAX_OBSERVED_INPUTS:
        return None
    watched: dict[int, nodes.Expression] = {}
    flat = flatten(program, watched)
    expressions = {id(node): node for node in watched.values()}
    numbers = {identity: number for number, identity in enumerate(expressions)}
    node_of_row = np.full(len(flat.code), _NONE, np.int64)
    node_of_row[[*watched]] = [numbers[id(node)] for node in watched.values()]
    table = np.array([_first_entry(node, numbers) for node in expressions.values()], np.int64).reshape(-1, 7)
    inputs, most = domain(len(program.inputs)), patience * MAX_OBSERVED_VALUES
    if not _observe(flat.code, flat.initial, len(flat.statements), inputs, node_of_row, table, most):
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


@jit
def _observe(
    code: Code, initial: Ints, statements: int, inputs: Bytes, node_of_row: Ints, table: Ints, most: int
) -> bool:
    slots, registers = initial.copy(), np.zeros(engine.REGISTERS, np.int64)
    output, tally = np.zeros((0, 2), np.int64), np.zeros((statements, 2), np.int64)
    log, anything = np.empty((_FIRST_LOG_ENTRIES, engine.LOG_COLUMNS), np.int32), np.zeros(0, np.int64)
    lane = 0
    while lane < inputs.shape[1]:
        for slot in range(len(inputs)):
            slots[slot] = inputs[slot, lane]
        registers[:] = 0
        reason = advance(code, slots, registers, output, tally, log, anything, NO_LIMIT, most, NOBODY, BYTE)
        if reason != engine.ENDED:
            return False
        entries = registers[engine.ROWS]
        if entries > len(log):  # the same input again, with room for all
            log = np.empty((2 * entries, engine.LOG_COLUMNS), np.int32)
        else:
            _take_in(log[:entries], node_of_row, table)
            lane += 1
    return True


@jit
def _take_in(log: Counts, node_of_row: Ints, table: Ints) -> None:
    for entry in range(len(log)):
        node, value = node_of_row[log[entry, LOG_ROW]], log[entry, LOG_VALUE]
        if node == _NONE:
            continue
        operation = table[node, _OPERATION]
        if operation != _NONE and not table[node, _WRAPS]:
            left, right = table[table[node, _LEFT], _LATEST], table[table[node, _RIGHT], _LATEST]
            table[node, _WRAPS] = _has_wrapped(operation, left, right, value)
        table[node, _LATEST] = value
        table[node, _LOW], table[node, _HIGH] = min(table[node, _LOW], value), max(table[node, _HIGH], value)


@jit
def _has_wrapped(operation: int, left: int, right: int, value: int) -> bool:
    if operation == op.ADD:
        return value < right
    if operation == op.SUBTRACT:
        return value + right > 255
    exact = left * right if operation == op.MULTIPLY else left << min(right, 8)
    return exact != value
