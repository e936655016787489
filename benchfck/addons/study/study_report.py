"""A study's report is that of its cells, under the labels that its file gave them."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from benchfck.addons.study.folder import PAGE, scored_cells
from benchfck.api.write_report import report_runs
from benchfck.base.errors import InputError

if TYPE_CHECKING:
    from benchfck.measuring.page.report_writer import WrittenReport


def report_study(folder: Path, page: Path | None = None, **options: Any) -> "WrittenReport":
    cells = scored_cells(folder)
    if not cells:
        raise InputError(f"{folder}: no cell of this study has replies yet")
    return report_runs(list(cells), page or folder / PAGE, labels=list(cells.values()), **options)
