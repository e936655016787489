"""The rules by which a file becomes tasks. `verify` reads a suite's source by those that compiled it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from benchfck.addons.questions import OLD_READERS
from benchfck.addons.questions.bank import RowCleaner, cleaned_row
from benchfck.addons.questions.binary import CellLooks, typed_records
from benchfck.addons.questions.cell_formats import cell_looks
from benchfck.addons.questions.rotation import Rotation
from benchfck.base.errors import InputError
from benchfck.tasks.suite.frozen_suite import FrozenSuite
from benchfck.tasks.suite.suite_records import VALIDATION


@dataclass(frozen=True)
class QuestionReader:
    """Raise `version` whenever a file that compiled would give other tasks, and keep the old in `legacy`."""

    version: int = 4
    parquet_records: Callable[[Any], list[dict[str, Any]]] = typed_records
    cell_looks: CellLooks = cell_looks
    clean_row: RowCleaner = cleaned_row
    rotation: type[Rotation] = Rotation
    # Parts of the validation report that it does not write.
    unreported: tuple[str, ...] = ()


NEWEST = QuestionReader()


def reader_of(suite: FrozenSuite) -> QuestionReader:
    version = suite.document(VALIDATION).get("reader_version", 1)
    if version > NEWEST.version:
        raise InputError(f"{suite.folder}: its questions were read by a newer benchfck")
    return OLD_READERS.get(version, NEWEST)
