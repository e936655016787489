"""Which option an answer cell names. A 2 can be read as the second option, the third, or the text "2"."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from benchfck.addons.questions.question_spec import LABELS, Reading, fold
from benchfck.base.errors import Source

_UNMIXED: tuple[Reading, ...] = ("label", "number", "index", "text", "column")
DESCRIPTIONS: dict[Reading, str] = {
    "label": "a label",
    "number": "a number from 1",
    "index": "an index from 0",
    "text": "an option's text",
    "column": "an option column's name",
    "label_or_number": "a label or a number from 1",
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
    # The options as prompts show them: without labels of their own, such as the (A) of "(A) Paris".
    shown: list[str]


def places_named(row: UnreadRow, reading: Reading) -> list[int]:
    """The filled options that the answer can mean under `reading`."""
    if reading == "text":
        places = _places_of_text(row.answer, row.options) or _places_of_text(row.answer, row.shown)
    elif reading == "label_or_number":
        places = places_named(row, "label") or places_named(row, "number")
    elif reading == "column":
        places = [
            place for place, column in enumerate(row.columns) if column and fold(column) == fold(row.answer)
        ]
    else:
        place = _counted_place(row.answer, reading)
        places = [place] if 0 <= place < len(row.options) else []
    return [place for place in places if row.options[place]]


def _places_of_text(answer: str, options: list[str]) -> list[int]:
    exact = [place for place, option in enumerate(options) if option == answer]
    return exact or [place for place, option in enumerate(options) if _plain(option) == _plain(answer)]


def place_of_label(label: str) -> int:
    """0 for A, أ or 1; -1 for what is no label."""
    return max(_counted_place(label, "label"), _counted_place(label, "number"))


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
    """The reading that fits every row. It is an error if another fits nearly as well and disagrees."""
    misfits = {reading: [row for row in rows if not places_named(row, reading)] for reading in _UNMIXED}
    best, *others = sorted(_UNMIXED, key=lambda reading: len(misfits[reading]))
    if misfits[best] and all(places_named(row, "number") for row in misfits["label"]):
        best = "label_or_number"
        misfits[best] = []
        # A 2 among letters may also be an option's text.
        if _is_rival(best, "text", misfits["label"]):
            _refuse_disagreement(source, misfits["label"], best, "text")
        others = ["text", "column"]
    for other in sorted(others, key=lambda reading: reading != "text"):  # the one that is easiest to overlook
        if _is_rival(best, other, rows):
            _refuse_disagreement(source, rows, best, other)
    if misfits[best]:
        row, fitting = misfits[best][0], len(rows) - len(misfits[best])
        message = f"the answer {row.answer!r:.60} names no option of this row"
        if not fitting:
            raise source.error(
                message, row.line, hint="an answer is " + " or ".join(DESCRIPTIONS[r] for r in _UNMIXED)
            )
        raise source.error(
            f"{message} as {DESCRIPTIONS[best]}, which is how {fitting:,} of {len(rows):,} answers read",
            row.line,
            hint=f'mend it, or set answer_is = "{best}" and skip_invalid = true under [questions]',
        )
    if best not in ("text", "column"):
        _refuse_counting_past_gaps(source, rows, best)
    return best


def _is_rival(best: Reading, other: Reading, rows: Sequence[UnreadRow]) -> bool:
    """Whether the rows that `other` does not fit are so few that they may be the mistakes."""
    misfits = sum(not places_named(row, other) for row in rows)
    if {best, other} != {"number", "index"}:
        return misfits <= len(rows) / 2
    # These two always share most rows. Counted from 0, a quarter of the answers to four options are 0, and
    # only those do not fit counting from 1. So the doubt is whether there are too few of them.
    expected = sum(1 / sum(map(bool, row.options)) for row in rows)
    return misfits < expected / 2 or (misfits == 1 and expected > 1)


def _refuse_disagreement(source: Source, rows: Sequence[UnreadRow], one: Reading, other: Reading) -> None:
    for row in rows:
        meant = [row.options[place] for reading in (one, other) for place in places_named(row, reading)[:1]]
        if len(set(meant)) == 2:
            raise source.error(
                f"the answer {row.answer!r:.60} means {meant[0]!r:.60} as {DESCRIPTIONS[one]}, "
                f"but {meant[1]!r:.60} as {DESCRIPTIONS[other]}",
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
