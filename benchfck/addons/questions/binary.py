"""Reading Parquet and .xlsx files, with the libraries of the extra `tables`."""

import io
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from benchfck.addons.questions.cell_formats import Look, column_number
from benchfck.addons.questions.objects import parents_of_columns, table_of_objects
from benchfck.addons.questions.question_spec import Questions, fold
from benchfck.addons.questions.table import (
    HEADER_WITHIN_LINES,
    MAX_QUESTIONS,
    MAX_SOURCE_BYTES,
    QuestionTable,
    Row,
    locate_in_header,
    numbered_columns,
    require,
)
from benchfck.base.errors import InputError, Source, hint_line, suggest
from benchfck.base.files import read_bytes

_MAX_UNPACKED_BYTES = 500_000_000
_MAX_CELLS = 20_000_000
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c (?:[^<>]*? )?r="([A-Za-z]+)(\d{1,10})"[^<>/]*+>')
_NARROW_FLOATS = {"float": np.float32, "halffloat": np.float16}

Grid = list[list[Any]]
# From a workbook, a sheet's name and the columns that matter: by row and column, how a cell looks.
CellLooks = Callable[[bytes, str, set[int]], dict[tuple[int, int], Look]]


@contextmanager
def _library_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except ImportError:
        hint = hint_line("pip install 'benchfck[tables]', or save the file as CSV in UTF-8")
        raise InputError(f"{path}: reading {path.suffix} files needs the extra `tables`{hint}") from None
    except (InputError, KeyboardInterrupt):
        raise
    except BaseException as error:  # a damaged file raises many kinds, and a panic in Rust is no Exception
        raise InputError(f"{path}: this is not a readable {path.suffix} file: {error!s:.200}") from None


def _refuse_over(path: Path, size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise InputError(f"{path}: it holds {size:,} {unit}, over the limit of {limit:,}")


def read_parquet(
    path: Path, settings: Questions, records_of: Callable[[Any], list[dict[str, Any]]]
) -> QuestionTable:
    """Where an error would give a line, it gives the number of the row."""
    source = Source("", str(path))
    parents = parents_of_columns(settings)
    wanted = parents.union(map(fold, settings.required_columns + settings.optional_columns))
    with _library_errors(path):
        from pyarrow.parquet import ParquetFile

        file = ParquetFile(io.BytesIO(read_bytes(path, MAX_SOURCE_BYTES)))
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        _refuse_over(path, file.metadata.num_rows, MAX_QUESTIONS, "rows")
        _refuse_over(
            path, sum(group.total_byte_size for group in groups), _MAX_UNPACKED_BYTES, "bytes unpacked"
        )
        names = file.schema_arrow.names
        if not parents:
            require(source, 1, names, settings)
        columns = [name for name in names if fold(name) in wanted] or names
        records = records_of(file.read(columns, use_threads=False))
    return table_of_objects(source, enumerate(records, 1), settings)


def typed_records(table: Any) -> list[dict[str, Any]]:
    """The rows of an Arrow table, with its floats as they were typed."""
    records: list[dict[str, Any]] = table.to_pylist()
    for field in table.schema:
        for record in records if "float" in str(field.type) else ():
            record[field.name] = _shortest_floats(record[field.name], field.type)
    return records


def _shortest_floats(value: Any, kind: Any) -> Any:
    """A float32 that was typed as 0.1 is 0.10000000149011612 in 64 bits. `kind` is the value's Arrow type."""
    if isinstance(value, dict):
        return {name: _shortest_floats(part, kind.field(name).type) for name, part in value.items()}
    if isinstance(value, list) and hasattr(kind, "value_type"):
        return [_shortest_floats(part, kind.value_type) for part in value]
    if value is not None and str(kind) in _NARROW_FLOATS:
        return float(str(_NARROW_FLOATS[str(kind)](value)))
    return value


def read_xlsx(path: Path, settings: Questions, cell_looks: CellLooks) -> QuestionTable:
    """Where an error would give a line, it gives the sheet's number for the row."""
    source = Source("", str(path))
    with _library_errors(path):
        from python_calamine import CalamineWorkbook

        data = read_bytes(path, MAX_SOURCE_BYTES)
        _refuse_huge_workbook(path, data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [
            name for name in book.sheet_names if settings.sheet is None or fold(name) == fold(settings.sheet)
        ]
        if not names:
            hint = hint_line(suggest(settings.sheet or "", book.sheet_names))
            raise InputError(f"{path}: there is no sheet {settings.sheet!r}{hint}")
        sheets = {name: book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in names}
    headers = {name: _header(grid, settings) for name, grid in sheets.items()}
    found = {name: settings.share_found(header) for name, (_, header) in headers.items()}
    if len(whole := [name for name in found if found[name] == 1]) > 1:
        hint = hint_line(f"set sheet to one of {whole!r:.200} under [questions]")
        raise InputError(f"{path}: {len(whole)} sheets have the spec's columns{hint}")
    name = max(found, key=lambda name: found[name])
    (start, header), grid = headers[name], sheets[name]
    places = locate_in_header(source, start or 1, header, settings)
    with _library_errors(path):
        looks = cell_looks(data, name, set(places.values()))
    rows = [
        _row(line, cells, places, looks)
        for line, cells in enumerate(grid[start:], start + 1)
        if any(texts := list(map(_text, cells))) and not (settings.header and texts == header)
    ]
    return QuestionTable(source, set(places), rows)


def _refuse_huge_workbook(path: Path, data: bytes) -> None:
    """A sheet is loaded as one rectangle, so a single value in its far corner would take all the memory."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    _refuse_over(
        path, sum(part.file_size for part in archive.infolist()), _MAX_UNPACKED_BYTES, "bytes unpacked"
    )
    cells = 0
    for part in archive.infolist():
        last_row, columns = 0, {b"A"}
        for cell in _FILLED_CELL.finditer(archive.read(part)):
            last_row = max(last_row, int(cell[2]))
            columns.add(cell[1].upper()[:7])
        cells += last_row * max(column_number(letters.decode()) for letters in columns)
    _refuse_over(path, cells, _MAX_CELLS, "cells up to its last row and column")


def _header(grid: Grid, settings: Questions) -> tuple[int, list[str]]:
    """How many rows precede the questions, and the names of the columns."""
    if not (settings.header and grid):
        return 0, numbered_columns(len(grid[0]) if grid else 0)
    top = [list(map(_text, cells)) for cells in grid[:HEADER_WITHIN_LINES]]
    return max(enumerate(top, 1), key=lambda row: (settings.share_found(row[1]), sum(map(bool, row[1])) > 1))


def _row(line: int, cells: list[Any], places: dict[str, int], looks: dict[tuple[int, int], Look]) -> Row:
    texts, faults = {}, []
    for column, place in places.items():
        value, look = cells[place], looks.get((line, place))
        texts[column] = [_text(value)]
        if not isinstance(value, str | int | float):
            # A spreadsheet turns a typed 1/2 into a date, and what was typed is then lost.
            cell = f" (cell {look.cell})" if look else ""
            faults.append(f"{column!r} holds a date or a time{cell}")
        elif look and look.doubt:
            faults.append(f"{column!r} holds {look.doubt} (cell {look.cell})")
        elif look:
            texts[column] = [look.text]
    return Row(line, texts, f"{faults[0]}; format the cell as text and type it again" if faults else "")


def _text(value: object) -> str:
    """As a spreadsheet shows a cell that has no format: 7 for 7.0, and at most 15 digits."""
    if isinstance(value, bool):
        return str(value).upper()
    return f"{value:.15g}" if isinstance(value, float) else str(value).replace("\r\n", "\n").strip()
