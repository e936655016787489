"""Every expression of one input with at most two binary operators, tried modulo 256."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray

from benchfck.base.jit import Bytes, Ints, jit

MAX_OPERATORS = 2
_OPERATORS = ("+", "-", "*", "//", "%", "&", "|", "^")
# A step combines the value so far with a literal or with x, on either side. Step 0 adds 0.
_THE_INPUT = 257
_STEPS = 2 * len(_OPERATORS) * (_THE_INPUT + 1)
_UNDEFINED = 1 << 40


@jit
def _apply(step: int, value: int, x: int) -> int:
    operator, operand = step >> 1 & 7, step >> 4
    operand = x if operand == _THE_INPUT else operand
    left, right = (operand, value) if step & 1 else (value, operand)
    if value == _UNDEFINED or (right == 0 and 3 <= operator <= 4):
        return _UNDEFINED
    if operator < 3:
        return left + right if operator == 0 else left - right if operator == 1 else left * right
    if operator < 5:
        return left // right if operator == 3 else left % right
    return left & right if operator == 5 else left | right if operator == 6 else left ^ right


@jit
def _fill_second_steps(seconds: NDArray[np.int16]) -> None:
    """At x = 0 a first step gives from -256 to 256. This is what each second step makes of each of those."""
    for value in range(-256, 257):
        for step in range(_STEPS):
            result = _apply(step, value, 0)
            seconds[value + 256, step] = -1 if result == _UNDEFINED else result & 255


@jit
def _search(
    table: Bytes, firsts: Ints, order: Ints, seconds: NDArray[np.int16], fitting: Ints
) -> tuple[int, int]:
    """`order` lists the first steps by their value at 0, so each row of `seconds` is scanned once."""
    count, scanned = 0, _UNDEFINED
    for first in order:
        if firsts[first] == _UNDEFINED:
            break
        if firsts[first] != scanned:
            scanned = firsts[first]
            row, count = seconds[scanned + 256], 0
            for step in range(_STEPS):
                if row[step] == table[0]:
                    fitting[count] = step
                    count += 1
        for second in fitting[:count]:
            x = 255
            while x:
                result = _apply(second, _apply(first, x, x), x)
                if result == _UNDEFINED or result & 255 != table[x]:
                    break
                x -= 1
            if not x:
                return first, second
    return -1, -1


@cache
def _prepared() -> tuple[Ints, Ints, NDArray[np.int16]]:
    firsts = np.array([_apply(step, 0, 0) for step in range(_STEPS)])
    seconds = np.empty((513, _STEPS), np.int16)
    _fill_second_steps(seconds)
    return firsts, np.argsort(firsts, kind="stable"), seconds


def enumerated(table: Bytes) -> Iterator[str]:
    steps = _search(np.array(table), *_prepared(), np.empty(_STEPS, np.int64))
    if steps[0] >= 0:
        text = "x"
        for step in steps:
            operator, operand = _OPERATORS[step >> 1 & 7], "x" if step >> 4 == _THE_INPUT else step >> 4
            text = f"({operand}{operator}{text})" if step & 1 else f"({text}{operator}{operand})"
        yield from (text[1:-1], f"{text}&255")
