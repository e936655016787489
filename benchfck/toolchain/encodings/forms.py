"""An encoding's forms as a table, and the two loops that write and read text by it.

A table has a row for each form, holding its UTF-8 bytes, a code for each operand, and then the separator.
"""

from collections.abc import Sequence

import numpy as np

from benchfck.base.jit import Bytes, Ints, jit
from benchfck.toolchain.encodings.ambiguity import OPERAND as IN_BRACES

MAX_DIGITS = 9
# The rows of a `fields` array, which has a column for each unit.
FORM, CELL, OPERAND, ROW, DEPTH = range(5)
_FIELDS = {"cell": CELL, "count": OPERAND, "target": OPERAND, "row": ROW}
_END, _FIRST_FIELD, _ZERO = -1, 256, ord("0")


def table_of(forms: Sequence[str], separator: str) -> Ints:
    rows = []
    for form in forms:
        row: list[int] = []
        for position, part in enumerate(IN_BRACES.split(form)):
            row += [_FIRST_FIELD + _FIELDS[part]] if position % 2 else part.encode()
        rows.append([*row, *separator.encode()])
    width = max(map(len, rows)) + 1
    return np.array([row + [_END] * (width - len(row)) for row in rows], np.int64)


def write(table: Ints, fields: Ints) -> bytes:
    """Every unit, each followed by the separator."""
    longest = table.shape[1] + MAX_DIGITS * (table >= _FIRST_FIELD).sum(axis=1).max()
    text = np.empty(fields.shape[1] * longest, np.uint8)
    return text[: _write(table, np.ascontiguousarray(fields), text)].tobytes()


@jit
def _write(table: Ints, fields: Ints, text: Bytes) -> int:
    at = 0
    for unit in range(fields.shape[1]):
        form, piece = fields[FORM, unit], 0
        while table[form, piece] != _END:
            code, piece = table[form, piece], piece + 1
            if code < _FIRST_FIELD:
                text[at] = code
                at += 1
                continue
            value, digits, bound = fields[code - _FIRST_FIELD, unit], 1, 10
            while value >= bound:
                digits, bound = digits + 1, 10 * bound
            for place in range(at + digits - 1, at - 1, -1):
                text[place] = _ZERO + value % 10
                value //= 10
            at += digits
    return at


def read(table: Ints, text: Bytes, most: int) -> tuple[Ints, bool]:
    """The fields of up to `most` units, and whether the text was all units.

    The first form that fits is taken, so a form must come before any that begins it. An operand that a form
    repeats must have one value. An absent cell reads as 0, an absent count as 1, and a row number as right.
    """
    fields = np.empty((4, min(most, len(text))), np.int64)
    units, is_whole = _read(table, text, fields)
    return fields[:, :units], is_whole


@jit
def _read(table: Ints, text: Bytes, fields: Ints) -> tuple[int, bool]:
    start = unit = 0
    while start < len(text) and unit < fields.shape[1]:
        for form in range(len(table)):
            if table[form, 0] < _FIRST_FIELD and table[form, 0] != text[start]:
                continue
            fields[FORM, unit], fields[CELL, unit] = form, 0
            fields[OPERAND, unit], fields[ROW, unit] = 1, unit
            at, piece, seen = start, 0, 0
            while table[form, piece] != _END and at < len(text):
                code = table[form, piece]
                if code >= _FIRST_FIELD:
                    first, value = at, 0
                    while at < min(len(text), first + MAX_DIGITS) and _ZERO <= text[at] <= _ZERO + 9:
                        value, at = 10 * value + text[at] - _ZERO, at + 1
                    field = code - _FIRST_FIELD
                    if at == first or (seen >> field & 1 and fields[field, unit] != value):
                        break
                    fields[field, unit], seen = value, seen | 1 << field
                elif text[at] == code:
                    at += 1
                else:
                    break
                piece += 1
            if table[form, piece] == _END:
                start, unit = at, unit + 1
                break
        else:
            return unit, False
    return unit, True
