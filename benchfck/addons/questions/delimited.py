"""Reading CSV and TSV as people save them. Every cell stays text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from benchfck.addons.questions.question_spec import Questions
from benchfck.addons.questions.table import (
    HEADER_WITHIN_LINES,
    MAX_SOURCE_BYTES,
    QuestionTable,
    Row,
    locate_in_header,
    numbered_columns,
)
from benchfck.base.errors import Source
from benchfck.base.files import read_source

_LONGEST_HEADER_IN_LINES = 20
_SEPARATORS = ",\t;|،؛"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\W*', re.IGNORECASE)
_QUOTING_HINT = (
    'put a cell in "double quotes" if it holds the separator or a quote, and write its quotes twice'
)


class _Record(NamedTuple):
    line: int
    last_line: int
    cells: list[str]


def read_delimited(path: Path, settings: Questions) -> QuestionTable:
    source = read_source(path, MAX_SOURCE_BYTES)
    if not source.text.strip():
        raise source.error("the file is empty", 1)
    lines = io.StringIO(source.text).readlines()
    top = lines[: HEADER_WITHIN_LINES + _LONGEST_HEADER_IN_LINES]
    declared = _SEPARATOR_LINE.fullmatch(lines[0])
    separators = declared[1] if declared and declared[1] != '"' else _SEPARATORS
    if settings.header:
        start, separator, header = _find_header(source, top, separators, settings)
    else:
        start = 1 if declared else 0
        separator, header = _find_layout(top[start:], separators, settings)
    places = locate_in_header(source, start + 1, header, settings)
    records = [
        record for record in _records(source, lines, start, separator) if any(map(str.strip, record.cells))
    ]
    if settings.header:  # joined files repeat it
        records = [r for r in records[1:] if r.cells not in (header, ["\ufeff" + header[0], *header[1:]])]
    # An unquoted separator can push an empty last cell past the header, so even that is refused,
    # unless every row ends in a separator.
    width = max(len(header), min((len(record.cells) for record in records), default=0))
    for line, _, cells in records:
        if len(cells) > width or any(map(str.strip, cells[len(header) :])):
            others = "the header has" if settings.header else "others have"
            message = f"this row has {len(cells)} cells, and {others} {len(header)}"
            raise source.error(message, line, hint=_QUOTING_HINT)
    answer_place = places[settings.answer]
    answers = {_cell(record.cells, answer_place) for record in records}
    rows = []
    for line, last_line, cells in records:
        fault = ""
        if last_line > line:
            first, last = lines[line - 1].split(separator), lines[last_line - 1].split(separator)
            # Without its quotes, the first line would be a whole question with a plausible answer.
            answer = _cell(first, answer_place)
            plausible = answer in answers or [cell.strip() for cell in first].count(answer) > 1
            if len(first) == width <= len(last) and plausible:
                fault = (
                    f"a stray quote makes one cell of lines {line} to {last_line}, which look like whole rows"
                )
        rows.append(Row(line, {column: [_cell(cells, place)] for column, place in places.items()}, fault))
    return QuestionTable(source, set(places), rows)


def _cell(cells: list[str], place: int) -> str:
    return cells[place].strip() if place < len(cells) else ""


def _find_header(
    source: Source, lines: list[str], separators: str, settings: Questions
) -> tuple[int, str, list[str]]:
    """The first line, and the separator, that give the most of the columns that the spec names."""
    candidates = []
    for start in range(min(len(lines), HEADER_WITHIN_LINES)):
        for separator in separators:
            try:
                header = next(csv.reader(lines[start:], delimiter=separator, skipinitialspace=True))
            except csv.Error:
                continue
            found = settings.share_found(header)
            if found == 1:
                return start, separator, header
            candidates.append(((found, len(header) > 1, -start, len(header)), (start, separator, header)))
    if not candidates:
        raise source.error("there is no header row", 1)
    return max(candidates)[1]


def _find_layout(lines: list[str], separators: str, settings: Questions) -> tuple[str, list[str]]:
    """With no header: the separator that cuts the most rows into the same number of cells, and enough."""
    layouts: Counter[tuple[str, int]] = Counter()
    for separator in separators:
        with suppress(csv.Error):
            for cells in csv.reader(lines, delimiter=separator, skipinitialspace=True):
                if any(map(str.strip, cells)):
                    layouts[separator, len(cells)] += 1

    def merit(layout: tuple[str, int]) -> tuple[float, int, int]:
        return settings.share_found(numbered_columns(layout[1])), layouts[layout], -layout[1]

    separator, width = max(layouts, key=merit, default=(separators[0], 0))
    return separator, numbered_columns(width)


def _records(source: Source, lines: list[str], start: int, separator: str) -> Iterator[_Record]:
    reader = csv.reader(islice(lines, start, None), delimiter=separator, skipinitialspace=True, strict=True)
    line = start + 1
    try:
        for cells in reader:
            yield _Record(line, start + reader.line_num, cells)
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise source.error(
            f"cannot read the row that starts here: {error}", line, hint=_QUOTING_HINT
        ) from None
