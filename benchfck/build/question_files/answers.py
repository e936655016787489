"""Which option an answer cell names. A 2 can be read as the second option, the third, or the text "2"."""

import re
import typing
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from benchfck.base.errors import Source
from benchfck.build.question_files.spec import LABELS, Reading
from benchfck.build.question_files.table import fold

READINGS: tuple[Reading, ...] = typing.get_args(Reading)
DESCRIPTIONS: dict[Reading, str] = {
    "label": "a label",
    "number": "a number from 1",
    "index": "an index from 0",
    "text": "an option's text",
    "column": "an option column's name",
}
_PLACE_OF_LABEL = {fold(label): place for labels in LABELS.values() for place, label in enumerate(labels)}
_PLACE_OF_LABEL |= {"ا": 0, "إ": 0, "ه": 4}
_FIRST_NUMBER = {"number": 1, "index": 0}
_DECORATED = re.compile(r"[(\[]?(\w+?)[)\].:]?")
# Spreadsheets and pandas save 2 as 2.0 in a column that has a gap.
_WHOLE_NUMBER = re.compile(r"(\d{1,4})(?:\.0+)?")


@dataclass(frozen=True)
class UnreadRow:
    """A row before its answer is read. Unused options are still in place, as empty texts."""

    line: int
    answer: str
    options: list[str]
    columns: list[str]


def places_named(row: UnreadRow, reading: Reading) -> list[int]:
    """The filled options that the answer can mean under `reading`."""
    if reading == "text":
        exact = [place for place, option in enumerate(row.options) if option == row.answer]
        near = (place for place, option in enumerate(row.options) if _plain(option) == _plain(row.answer))
        places = exact or list(near)
    elif reading == "column":
        places = [place for place, column in enumerate(row.columns) if fold(column) == fold(row.answer)]
    else:
        place = _counted_place(row.answer, reading)
        places = [place] if 0 <= place < len(row.options) else []
    return [place for place in places if row.options[place]]


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def _counted_place(answer: str, reading: Reading) -> int:
    visible = "".join(c for c in answer if not c.isspace() and unicodedata.category(c) != "Cf")
    if reading == "label":
        label = _DECORATED.fullmatch(unicodedata.normalize("NFKC", visible).casefold())
        return _PLACE_OF_LABEL.get(label[1], -1) if label else -1
    number = _WHOLE_NUMBER.fullmatch(visible)
    return int(number[1]) - _FIRST_NUMBER[reading] if number else -1


def infer_reading(source: Source, rows: Sequence[UnreadRow]) -> Reading:
    misfits = {reading: [row for row in rows if not places_named(row, reading)] for reading in READINGS}
    best, *others = sorted(READINGS, key=lambda reading: len(misfits[reading]))
    if misfits[best]:
        row, fitting = misfits[best][0], len(rows) - len(misfits[best])
        message = f"the answer {row.answer!r:.60} names no option of this row"
        if not fitting:
            raise source.error(message, row.line, hint="an answer is " + " or ".join(DESCRIPTIONS.values()))
        raise source.error(
            f"{message} as {DESCRIPTIONS[best]}, which is how {fitting:,} of {len(rows):,} answers read",
            row.line,
            hint=f'mend it, or set answer_is = "{best}" and skip_invalid = true under [questions]',
        )
    for other in others:
        if not misfits[other]:
            _refuse_disagreement(source, rows, best, other)
    if best in ("label", "number", "index"):
        _refuse_counting_past_gaps(source, rows, best)
    return best


def _refuse_disagreement(source: Source, rows: Sequence[UnreadRow], one: Reading, other: Reading) -> None:
    for row in rows:
        first, second = (row.options[places_named(row, reading)[0]] for reading in (one, other))
        if first != second:
            raise source.error(
                f"the answer {row.answer!r:.60} means {first!r:.60} as {DESCRIPTIONS[one]}, "
                f"but {second!r:.60} as {DESCRIPTIONS[other]}",
                row.line,
                hint=f'set answer_is = "{one}" or answer_is = "{other}" under [questions]',
            )


def _refuse_counting_past_gaps(source: Source, rows: Sequence[UnreadRow], reading: Reading) -> None:
    for row in rows:
        [place] = places_named(row, reading)
        filled = [option for option in row.options if option]
        if place < len(filled) and filled[place] != row.options[place]:
            raise source.error(
                f"the answer {row.answer!r:.60} means {row.options[place]!r:.60} if the empty option "
                f"before it counts, but {filled[place]!r:.60} if not",
                row.line,
                hint=f'close the gap, or set answer_is = "{reading}" under [questions] to count it',
            )
