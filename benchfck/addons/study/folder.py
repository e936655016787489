"""A study's folder: the list of its cells, its report, and checking both."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from pydantic import ValidationError

from benchfck.base.errors import InputError
from benchfck.base.files import read_bytes, replacing
from benchfck.base.hashing import json_document
from benchfck.measuring.report.run_labels import RunLabel
from benchfck.measuring.run.store.run_records import SUMMARY
from benchfck.tasks.suite.suite_records import from_line

RECORD = "study.json"
HORIZONS = "horizons.csv"
PAGE = "report.html"
RUNS = "runs"
FORMAT_VERSION = 1
_MAX_RECORD_BYTES = 10_000_000


@dataclass(kw_only=True)
class StoredCell:
    entry: RunLabel
    # Its run's folder, under runs/.
    folder: str


@dataclass(kw_only=True)
class StoredStudy:
    """The cells of the study's file when it was last started. It holds no address and no key."""

    format_version: int = FORMAT_VERSION
    cells: list[StoredCell]


def is_study(folder: Path) -> bool:
    return (folder / RECORD).is_file()


def read_study(folder: Path) -> StoredStudy:
    path = folder / RECORD
    try:
        stored = from_line(StoredStudy, read_bytes(path, _MAX_RECORD_BYTES))
    except ValidationError:
        raise InputError(f"{path}: benchfck did not write this file\n  hint: choose another folder") from None
    if stored.format_version > FORMAT_VERSION:
        raise InputError(f"{path}: format version {stored.format_version} needs a newer benchfck")
    if any(Path(cell.folder).name != cell.folder or cell.folder in ("", "..") for cell in stored.cells):
        raise InputError(f"{path}: it names a folder outside {folder / RUNS}")
    return stored


def write_study(folder: Path, cells: Sequence[StoredCell]) -> None:
    with replacing(folder / RECORD) as file:
        file.write(json_document(asdict(StoredStudy(cells=list(cells)))))


def scored_cells(folder: Path) -> dict[Path, RunLabel]:
    """The runs that have something to report."""
    runs = {folder / RUNS / cell.folder: cell.entry for cell in read_study(folder).cells}
    return {run: entry for run, entry in runs.items() if (run / SUMMARY).is_file()}
