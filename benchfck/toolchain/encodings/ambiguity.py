"""Refusing an encoding whose text could be read in two ways.

With the forms `-` and `--`, the text `--` has two readings. So one form may begin another only if what comes
next in the longer can begin no form: `+` and `+{count}` are fine, as long as no form starts with a digit.
"""

import re
from itertools import permutations
from typing import NamedTuple

from benchfck.base.specs import Invalid

_OPERAND = r"\{(?:cell|count|target|row)\}"
ANGLES = "<>"
OPERAND = re.compile(r"\{(cell|count|target|row)\}")
_PIECE = re.compile(rf"{_OPERAND}|[0-9]+|.", re.DOTALL)
_NUMBER = re.compile(rf"{_OPERAND}|[0-9]")
_ADJACENT = re.compile(rf"{_OPERAND}(?:{_OPERAND}|[0-9])|[0-9]{_OPERAND}")


class Form(NamedTuple):
    op: str
    mnemonic: str
    text: str


def refuse_ambiguity(forms: list[Form], separator: str) -> None:
    numbers = any(OPERAND.search(form.text) for form in forms)
    if numbers:
        _refuse_adjacent_numbers(forms, separator)
    shapes = {
        form: _PIECE.findall(form.text + separator) if numbers else [*form.text + separator] for form in forms
    }
    for first, second in permutations(forms[::-1], 2):
        # No item gives one op two mnemonics, or two ops the same one.
        if first.mnemonic and (first.op == second.op) != (first.mnemonic == second.mnemonic):
            continue
        short, long = shapes[first], shapes[second]
        if len(short) > len(long) or not all(map(_can_match, short, long)):
            continue
        if len(short) == len(long):
            message = f"{first.text!r} reads the same as {second.text!r}, which is '{second.op}'"
            raise Invalid(message, "ops", first.op, hint="give each op a text of its own")
        rest = long[len(short)]
        if rest.isspace() or any(_can_match(rest, shape[0]) for shape in shapes.values()):
            clash = f"{first.text!r} is a prefix of {second.text!r}, which is '{second.op}'"
            hint = "change one, or use a separator that neither holds"
            raise Invalid(f"{clash}, so text is ambiguous", "ops", first.op, hint=hint)


def longest_first(text: str) -> tuple[int, int]:
    """A sort key that puts each form before those that begin it."""
    return -len(_PIECE.findall(text)), -len(text)


def _can_match(left: str, right: str) -> bool:
    if left == right:
        return True
    return bool(_NUMBER.match(left) and _NUMBER.match(right) and "{" in left + right)


def _refuse_adjacent_numbers(forms: list[Form], separator: str) -> None:
    follower = next((form.text for form in forms if _NUMBER.match(form.text)), "")
    for form in forms:
        if _ADJACENT.search(form.text):
            message = f"{form.text!r} has two adjacent numbers, which would read as one"
            raise Invalid(message, "ops", form.op, hint="put something other than a digit between them")
    for form in forms:
        joined = "".join(_PIECE.findall(form.text)[-1:]) + separator + follower
        runs_on = not separator and follower and _NUMBER.match(joined)
        if runs_on or _ADJACENT.search(joined):
            message = f"{form.text!r} and the next row would have adjacent numbers, which would read as one"
            raise Invalid(message, "separator", hint="use a separator that is not empty and has no digits")
