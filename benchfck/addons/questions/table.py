"""What every kind of question file is read into: rows of text, under the spec's names for the columns."""

from collections.abc import Sequence
from dataclasses import dataclass

from benchfck.addons.questions.question_spec import Questions, fold
from benchfck.base.errors import Source, suggest

MAX_SOURCE_BYTES = 100_000_000
MAX_QUESTIONS = 200_000
HEADER_WITHIN_LINES = 50


@dataclass(frozen=True)
class Row:
    """The wanted cells of one record. A cell holds several texts only when it is a list."""

    line: int
    cells: dict[str, list[str]]
    # Why the record cannot be trusted, if it cannot.
    fault: str = ""


@dataclass(frozen=True)
class QuestionTable:
    source: Source
    columns: set[str]
    rows: list[Row]


def numbered_columns(count: int) -> list[str]:
    """The names of the columns of a file that has no header."""
    return [str(number) for number in range(1, count + 1)]


def locate(source: Source, line: int, names: Sequence[str], settings: Questions) -> dict[str, int]:
    """Where each wanted column stands. If both "a" and "A" exist, the exact spelling is taken."""
    folded = [fold(name) for name in names]
    places = {}
    for column in (*settings.required_columns, *settings.optional_columns):
        key = fold(column)
        near = [place for place, name in enumerate(folded) if name == key]
        found = [place for place in near if names[place].strip() == column] or near
        if len(found) > 1:
            raise source.error(f"{len(found)} columns are named {column!r}", line, hint="rename all but one")
        if found:
            places[column] = found[0]
    if len(set(places.values())) < len(places):
        raise source.error("the spec spells one column in two ways", line, hint="give each column one role")
    return places


def require(source: Source, line: int, names: Sequence[str], settings: Questions, hint: str = "") -> None:
    required = settings.required_columns
    present, claimed = set(map(fold, names)), set(map(fold, required))
    unclaimed = [name for name in names if name.strip() and fold(name) not in claimed]
    for column in required:
        if fold(column) not in present:
            hint = hint or suggest(column, [f"{name!r:.60}".strip("'") for name in unclaimed])
            raise source.error(f"there is no column {column!r}", line, hint=hint or "remove it from the spec")


def locate_in_header(source: Source, line: int, header: Sequence[str], settings: Questions) -> dict[str, int]:
    hint = ""
    if not settings.header:
        hint = f"with header = false, the columns of this file are named 1 to {len(header)}"
    elif settings.question.isdigit():
        hint = "if the file has no header row, set header = false under [questions]"
    elif not settings.share_found(header):
        hint = suggest(settings.question, [f"{name!r:.60}".strip("'") for name in header])
        hint += ' (with no header row, set header = false and name the columns "1", "2", ...)'
    require(source, line, header, settings, hint)
    return locate(source, line, header, settings)
