"""A study's folder: the list of its cells, its own study file, and its own copy of the suite."""

import os
import shutil
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import count
from pathlib import Path

import tomli_w
from pydantic import ValidationError

from benchfck.base.errors import InputError
from benchfck.base.files import read_bytes, replacing
from benchfck.base.hashing import json_document
from benchfck.base.toml import Document
from benchfck.measuring.report.run_labels import RunLabel
from benchfck.measuring.run.store.run_records import RUN, SUMMARY
from benchfck.measuring.run.store.stored_run import StoredRun
from benchfck.tasks.suite.frozen_suite import FrozenSuite, read_manifest
from benchfck.tasks.suite.suite_records import MANIFEST, from_line

RECORD = "study.json"
FILE = "study.toml"
SUITE = "suite"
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
    options_sha256: str | None = None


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


def every_run(folder: Path, suite: FrozenSuite) -> list[StoredRun]:
    """Those of the cells that have been taken out of the file too."""
    return [StoredRun(path.parent, suite) for path in sorted((folder / RUNS).glob(f"*/{RUN}"))]


def own_suite(folder: Path, suite: FrozenSuite) -> FrozenSuite:
    """The folder's copy of a suite that was compiled elsewhere. If its place is taken, the original."""
    own, partial = folder / SUITE, folder / f".{SUITE}.partial"
    if not own.exists():
        for half in ("public", "private") if suite.has_private else ("public",):
            shutil.copytree(suite.folder / half, partial / half, dirs_exist_ok=True)
        shutil.copyfile(suite.folder / MANIFEST, partial / MANIFEST)
        partial.rename(own)
    is_same = (own / MANIFEST).is_file() and read_manifest(own).suite_id == suite.suite_id
    return FrozenSuite(own) if is_same and own != suite.folder else suite


def write_file(folder: Path, document: Document, suite: FrozenSuite) -> None:
    """The study's file, naming the compiled suite. One that it replaces is kept under a number."""
    path = folder / FILE
    if path.exists() and path.samefile(document.origins[0][0].name):
        return
    top = {key: value for key, value in document.data.items() if key not in ("seed", "count", "models")}
    top["suite"] = Path(os.path.relpath(suite.folder.resolve(), folder.resolve())).as_posix()
    # tomli_w would write short models as one inline list, to which no [[models]] table can be added.
    models = (
        tomli_w.dumps({"models": model}).removeprefix("[models]\n") for model in document.data["models"]
    )
    text = "\n[[models]]\n".join([tomli_w.dumps(top), *models]).encode()
    if path.exists() and path.read_bytes() != text:
        numbered = (path.with_stem(f"{path.stem}-{number}") for number in count(1))
        shutil.copyfile(path, next(name for name in numbered if not name.exists()))
    with replacing(path) as file:
        file.write(text)
