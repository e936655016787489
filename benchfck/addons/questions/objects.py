"""Reading JSON Lines and Parquet, whose records may be nested. `a.b` names the field b inside a."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date, time
from decimal import Decimal
from pathlib import Path
from typing import Any

from benchfck.addons.questions.question_spec import Questions, fold
from benchfck.addons.questions.table import MAX_SOURCE_BYTES, QuestionTable, Row, locate, require
from benchfck.base.errors import InputError, Source
from benchfck.base.files import read_source

_LONGEST_LIST = 100
_BETWEEN_OBJECTS = re.compile(r"[\s\ufeff,\[\]]*")


def read_json(path: Path, settings: Questions) -> QuestionTable:
    source = read_source(path, MAX_SOURCE_BYTES)
    objects = list(_objects(source))
    if len(objects) == 1:
        _refuse_wrapped_list(source, *objects[0], settings)
    return table_of_objects(source, objects, settings)


def _refuse_wrapped_list(source: Source, line: int, record: dict[str, Any], settings: Questions) -> None:
    column = settings.question.split(".")[0]
    for name, value in record.items() if fold(column) not in map(fold, record) else ():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            hint = "save that list alone as the file, or write one question a line"
            raise source.error(f"the questions are in a list inside the field {name!r:.60}", line, hint=hint)


def parents_of_columns(settings: Questions) -> set[str]:
    """For a column a.b.c, the folded names a and a.b."""
    paths = [fold(column).split(".") for column in settings.required_columns]
    return {".".join(path[:end]) for path in paths for end in range(1, len(path))}


def table_of_objects(
    source: Source, objects: Iterable[tuple[int, dict[str, Any]]], settings: Questions
) -> QuestionTable:
    if not settings.header:
        raise InputError(f"{source.name}: its fields have names, so remove header = false from the spec")
    columns, parents = settings.required_columns + settings.optional_columns, parents_of_columns(settings)
    rows = []
    layouts: dict[tuple[str, ...], dict[str, int]] = {}
    for line, nested in objects:
        record = _flattened(nested, parents) if parents else nested
        names = tuple(record)
        if names not in layouts:
            layouts[names] = locate(source, line, names, settings)
        cells = {column: [""] for column in columns}
        for column, place in layouts[names].items():
            value = record[names[place]]
            parts = value if isinstance(value, list) else [value]
            cells[column] = [_text(source, line, column, part) for part in parts]
        rows.append(Row(line, cells))
    if rows:
        require(source, rows[0].line, list({name: 0 for names in layouts for name in names}), settings)
    return QuestionTable(source, {column for places in layouts.values() for column in places}, rows)


def _flattened(record: dict[str, Any], parents: set[str]) -> dict[str, Any]:
    """The record, and the fields inside `parents` under dotted names. [{b: 1}, {b: 2}] gives b = [1, 2]."""
    flat, pending = dict(record), list(record.items())
    while pending:
        name, value = pending.pop()
        if fold(name) not in parents:
            continue
        is_short_list = isinstance(value, list) and len(value) <= _LONGEST_LIST
        if is_short_list and all(isinstance(part, dict) for part in value):
            value = {field: [part.get(field) for part in value] for field in {f: 0 for v in value for f in v}}
        if isinstance(value, dict):
            inner = {f"{name}.{field}": content for field, content in value.items()}
            flat = inner | flat
            pending += inner.items()
    return flat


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
    if isinstance(value, dict | list | tuple):
        fields = [f"{column}.{field}" for field in value] if isinstance(value, dict) else []
        hint = f"name a field inside it: {fields!r:.200}" if fields else "use text, or a flat list of options"
        raise source.error(f"{column!r} holds nested data", line, hint=hint)
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if not isinstance(value, str | int | float | Decimal | date | time):
        raise source.error(f"{column!r} holds {type(value).__name__}, where text is expected", line)
    text = json.dumps(value) if isinstance(value, bool) else str(value)
    try:
        text.encode()
    except UnicodeEncodeError:
        raise source.error(f"{column!r} holds half of a surrogate pair, which is not text", line) from None
    return text.strip()
