"""Reading CSV, TSV and JSON Lines as people save them. Every cell stays text."""

import csv
import io
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from benchfck.base.errors import Source, suggest

JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_HEADER_WITHIN_LINES = 50
_LONGEST_HEADER_IN_LINES = 20
_SEPARATORS = ",\t;|،؛"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\W*', re.IGNORECASE)
_BETWEEN_OBJECTS = re.compile(r"[\s\ufeff,\[\]]*")
_QUOTING_HINT = (
    'put a cell in "double quotes" if it holds the separator or a quote, and write its quotes twice'
)


@dataclass(frozen=True)
class Row:
    """The wanted cells of one record. A cell holds several texts only when it is a JSON list."""

    line: int
    cells: dict[str, list[str]]


@dataclass(frozen=True)
class Table:
    columns: set[str]
    rows: list[Row]


def fold(name: str) -> str:
    """A column's name without what people vary: case, spacing and invisible direction marks."""
    letters = unicodedata.normalize("NFKC", name).casefold()
    return "".join(c for c in letters if not (c.isspace() or c in "_-" or unicodedata.category(c) == "Cf"))


def read_table(source: Source, required: Sequence[str], optional: Sequence[str]) -> Table:
    read = _read_json if source.name.lower().endswith(JSON_SUFFIXES) else _read_delimited
    return read(source, required, optional)


def _match(source: Source, line: int, names: Sequence[str], wanted: Sequence[str]) -> dict[str, int]:
    """Where each wanted column stands. If both "a" and "A" exist, the exact spelling is taken."""
    folded = [fold(name) for name in names]
    places = {}
    for column in wanted:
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


def _require(source: Source, line: int, names: Sequence[str], required: Sequence[str]) -> None:
    present = set(map(fold, names))
    unclaimed = [name for name in names if name.strip() and fold(name) not in map(fold, required)]
    for column in required:
        if fold(column) not in present:
            hint = suggest(column, [f"{name!r:.60}".strip("'") for name in unclaimed])
            raise source.error(f"there is no column {column!r}", line, hint=hint or "remove it from the spec")


def _read_delimited(source: Source, required: Sequence[str], optional: Sequence[str]) -> Table:
    start, separator, header = _find_header(source, required)
    _require(source, start + 1, header, required)
    places = _match(source, start + 1, header, [*required, *optional])
    records = [
        (line, cells)
        for line, cells in islice(_records(source, start, separator), 1, None)
        # Joined files repeat their header.
        if any(map(str.strip, cells)) and cells != header and cells != ["\ufeff" + header[0], *header[1:]]
    ]
    # An unquoted separator can push an empty last cell past the header, so even that is refused,
    # unless every row ends in a separator.
    width = max(len(header), min((len(cells) for _, cells in records), default=0))
    rows = []
    for line, cells in records:
        if len(cells) > width or any(map(str.strip, cells[len(header) :])):
            message = f"this row has {len(cells)} cells, and the header has {len(header)}"
            raise source.error(message, line, hint=_QUOTING_HINT)
        cells += [""] * (len(header) - len(cells))
        rows.append(Row(line, {column: [cells[place].strip()] for column, place in places.items()}))
    return Table(set(places), rows)


def _find_header(source: Source, required: Sequence[str]) -> tuple[int, str, list[str]]:
    """The first line, and the separator, that give the most of the columns that the spec names."""
    lines = list(islice(io.StringIO(source.text), _HEADER_WITHIN_LINES + _LONGEST_HEADER_IN_LINES))
    if not source.text.strip():
        raise source.error("the file is empty", 1)
    declared = _SEPARATOR_LINE.fullmatch(lines[0])
    separators = declared[1] if declared and declared[1] != '"' else _SEPARATORS
    wanted = set(map(fold, required))
    candidates = []
    for start in range(min(len(lines), _HEADER_WITHIN_LINES)):
        for separator in separators:
            try:
                header = next(csv.reader(lines[start:], delimiter=separator, skipinitialspace=True))
            except csv.Error:
                continue
            found = len(wanted.intersection(map(fold, header)))
            if found == len(wanted):
                return start, separator, header
            candidates.append(((found, len(header) > 1, -start, len(header)), (start, separator, header)))
    if not candidates:
        raise source.error("there is no header row", 1)
    return max(candidates)[1]


def _records(source: Source, start: int, separator: str) -> Iterator[tuple[int, list[str]]]:
    lines = islice(io.StringIO(source.text), start, None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = start + 1
    try:
        for cells in reader:
            yield line, cells
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise source.error(
            f"cannot read the row that starts here: {error}", line, hint=_QUOTING_HINT
        ) from None


def _read_json(source: Source, required: Sequence[str], optional: Sequence[str]) -> Table:
    rows = []
    layouts: dict[tuple[str, ...], dict[str, int]] = {}
    for line, record in _objects(source):
        names = tuple(record)
        if names not in layouts:
            layouts[names] = _match(source, line, names, [*required, *optional])
        cells = {column: [""] for column in (*required, *optional)}
        for column, place in layouts[names].items():
            value = record[names[place]]
            parts = value if isinstance(value, list) else [value]
            cells[column] = [_text(source, line, column, part) for part in parts]
        rows.append(Row(line, cells))
    if rows:
        _require(source, rows[0].line, list({name: 0 for names in layouts for name in names}), required)
    return Table({column for places in layouts.values() for column in places}, rows)


def _objects(source: Source) -> Iterator[tuple[int, dict[str, Any]]]:
    """One object a line, though objects laid out over several lines, or in one array, read as well."""
    # Numbers keep their spelling. A bare NaN is how pandas writes an empty cell.
    decoder = json.JSONDecoder(
        parse_int=str, parse_float=str, parse_constant=_constant, object_pairs_hook=_without_repeats
    )
    text, line, start, end = source.text, 1, 0, 0
    while (gap := _BETWEEN_OBJECTS.match(text, end)) and gap.end() < len(text):
        line += text.count("\n", start, gap.end())
        start = gap.end()
        try:
            record, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise source.error(f"the record that starts here is not valid JSON: {error.msg}", line) from None
        except ValueError as error:
            raise source.error(str(error), line) from None
        except RecursionError:
            raise source.error("this record is nested too deeply", line) from None
        if not isinstance(record, dict):
            raise source.error("expected one {JSON object} a line", line)
        if record:
            yield line, record


def _constant(name: str) -> str:
    return "" if name == "NaN" else name


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        [(name, _)] = Counter(name for name, _ in pairs).most_common(1)
        raise ValueError(f"the field {name!r:.60} is given twice")
    return record


def _text(source: Source, line: int, column: str, value: object) -> str:
    if isinstance(value, dict | list):
        raise source.error(f"{column!r} holds nested data", line, hint="use text, or a flat list of options")
    text = value if isinstance(value, str) else "" if value is None else json.dumps(value)
    try:
        text.encode()
    except UnicodeEncodeError:
        raise source.error(f"{column!r} holds half of a surrogate pair, which is not text", line) from None
    return text.strip()
