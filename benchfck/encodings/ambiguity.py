"""Refusing an encoding whose text could be read in two ways.

No form, followed by the separator, may begin another. With the forms `-` and `--`, `---` has three readings.
"""

import re
from itertools import permutations
from typing import NamedTuple

from benchfck.base.specs import Invalid

_OPERAND = r"\{(?:cell|count|target|row)\}"
_PIECE = re.compile(rf"{_OPERAND}|[0-9]+|.", re.DOTALL)
_NUMBER = re.compile(rf"{_OPERAND}|[0-9]")
_ADJACENT = re.compile(rf"{_OPERAND}(?:{_OPERAND}|[0-9])|[0-9]{_OPERAND}")


class Form(NamedTuple):
    op: str
    mnemonic: str
    text: str


def refuse_ambiguity(forms: list[Form], separator: str, *, numbers: bool) -> None:
    """`numbers` says whether forms hold operands, which are runs of digits."""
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
        message = (
            f"{first.text!r} is a prefix of {second.text!r}, which is '{second.op}', so text is ambiguous"
        )
        raise Invalid(message, "ops", first.op, hint="change one, or use a separator that neither holds")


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
