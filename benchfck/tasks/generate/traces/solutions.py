"""A task's worked solution. It is worked from what the prompt shows, and must arrive at the key."""

from collections.abc import Mapping
from typing import Any

from benchfck.base.errors import BenchfckError, CheckFailed
from benchfck.registries import ASKERS
from benchfck.tasks.generate.listing import read_listing
from benchfck.toolchain.encodings.encoding_spec import EncodingSpec

MAX_LINES = 3_000


class TooLong(BenchfckError):
    """The solution would have more than MAX_LINES lines."""


def line(text: str, effect: str) -> str:
    """The text that runs, a bar, and what it does. Rows on several lines are joined with `; `."""
    return "; ".join(row.strip() for row in text.splitlines()) + f" | {effect}"


def worked_solution(
    family: str, encoding: EncodingSpec, variables: Mapping[str, Any], key: str
) -> str | None:
    """`variables` are the template's. None if the family has no solutions, or this one is too long."""
    if family not in ASKERS or not ASKERS[family].has_solutions:
        return None
    try:
        lines, answer = ASKERS[family].solve(read_listing(encoding, variables), variables)
    except TooLong:
        return None
    if answer != key:
        raise CheckFailed(f"the key of a {family} task is {key}, and its worked solution gives {answer}")
    return "\n".join([*lines, answer])
