"""Checking a study's file, and verifying its folder."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from benchfck.addons.study import folder as stored
from benchfck.addons.study.horizon_table import horizons_csv, rows_of, view_of
from benchfck.addons.study.study_spec import StudySpec, load_study
from benchfck.base.columns import columns
from benchfck.base.errors import CheckFailed, InputError
from benchfck.base.toml import read_toml
from benchfck.measuring.report import report_records as records
from benchfck.measuring.report.opening import open_runs
from benchfck.measuring.report.wording import counted, printable
from benchfck.tasks.suite.suite_records import from_line


def is_study_file(reference: str) -> bool:
    path = Path(reference)
    return path.suffix.lower() == ".toml" and path.is_file() and "models" in read_toml(path).data


def study_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **StudySpec.model_json_schema()}


def check_study(reference: str) -> Iterator[str]:
    study = load_study(Path(reference))
    yield from columns([printable(cell.name), f"{stored.RUNS}/{cell.folder}"] for cell in study.cells)
    yield f"ok: {reference} is a valid study of {counted(len(study.cells), 'cell')} on {study.suite}"


def verify_study(
    folder: Path, suite: Path | None, verify: Callable[[Path, Path | None], list[str]]
) -> list[str]:
    """A line for each thing that was checked. `verify` checks a suite, or a run and where its suite lies."""
    entries = stored.scored_cells(folder)
    runs = open_runs(list(entries), [suite] if suite else [])
    if not runs:
        raise InputError(
            f"{folder}: no cell of this study is scored yet\n  hint: the same command resumes it"
        )
    if len({run.suite.suite_id for run in runs}) > 1:
        raise CheckFailed(f"{folder}: its cells are not all runs of one suite")
    lines = verify(runs[0].suite.folder, None)
    for run in runs:
        lines.append(f"{run.folder.name}: {'; '.join(verify(run.folder, run.suite.folder))}")
    table, views = folder / stored.HORIZONS, []
    hint = "\n  hint: the study's own command brings it up to date"
    for run in runs:
        numbers = run.folder / records.FOLDER / f"{records.ONE_RUN}.json"
        if not numbers.is_file():
            raise CheckFailed(f"{numbers} is missing{hint}")
        # These numbers have just been derived again, by the method that wrote them.
        [report] = from_line(records.Report, numbers.read_bytes()).runs
        views.append(view_of(run, entries[run.folder], "permissive_extract", report))
    rows = rows_of(views)
    without_groups = [{key: row[key] for key in row if key != "groups"} for row in rows]  # as first released
    if not table.is_file() or table.read_bytes() not in map(horizons_csv, (rows, without_groups)):
        raise CheckFailed(f"{table}: it is missing, or differs from what the cells give{hint}")
    unscored = len(stored.read_study(folder).cells) - len(runs)
    more = f"; {counted(unscored, 'more cell')} without scores" if unscored else ""
    return [*lines, f"{table.name} matches the {counted(len(rows), 'horizon')} of {len(runs):,} cells{more}"]
