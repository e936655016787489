"""Writing a report: each run's numbers into its folder, and one page."""

import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from benchfck.base.errors import InputError
from benchfck.base.files import replacing
from benchfck.base.hashing import json_document
from benchfck.report import records
from benchfck.report.page.render import render_page
from benchfck.report.records import Report
from benchfck.report.rows import load_rows
from benchfck.report.summary import compare, open_runs, run_names, summarize
from benchfck.report.tidy import tidy_csv

MAX_RUNS = 20


@dataclass(frozen=True)
class Written:
    report: Report
    page: Path
    data_files: list[Path]


def write_report(
    folders: Sequence[Path], page: Path | None = None, *, suites: Sequence[Path] = (), keys: bool = True
) -> Written:
    if len(folders) > MAX_RUNS:
        raise InputError(f"{len(folders)} runs pass the limit of {MAX_RUNS} in one report")
    places = [folder.resolve() for folder in folders]
    for folder, place in zip(folders, places, strict=True):
        if places.count(place) > 1:
            raise InputError(f"{folder}: this run is named twice")
    page = page or folders[0] / ("report.html" if len(folders) == 1 else "comparison.html")
    runs = open_runs(folders, suites)
    _check_destination(page, [run.suite.folder for run in runs])

    rows = [load_rows(run) for run in runs]
    singles = [summarize(run) for run in rows]
    report = compare(run_names(runs), rows, singles)
    files: dict[Path, bytes] = {}
    for folder, single in zip(folders, singles, strict=True):
        files |= _data_files(folder / records.FOLDER / records.ONE_RUN, Report(runs=[single]))
    if len(runs) > 1:
        paths = [Path(os.path.relpath(place, places[0])).as_posix() for place in places]
        stem = folders[0] / records.FOLDER / records.SEVERAL_RUNS
        files |= _data_files(stem, replace(report, run_paths=paths))
    # The page's own copy of a comparison leaves out where the runs are.
    shown = _data_files(Path(records.ONE_RUN), report) if len(runs) > 1 else files
    downloads = {path.name: content for path, content in shown.items()}
    for path, content in {**files, page: render_page(report, rows, downloads, keys=keys)}.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            file.write(content)
    return Written(report, page, list(files))


def _check_destination(page: Path, suites: Sequence[Path]) -> None:
    if page.suffix.lower() not in (".html", ".htm") or page.is_dir():
        raise InputError(f"{page}: the page needs a file name that ends in .html")
    if any(page.resolve().is_relative_to(suite.resolve()) for suite in suites):
        raise InputError(f"{page}: this is inside the frozen suite\n  hint: choose another place with -o")


def _data_files(stem: Path, report: Report) -> dict[Path, bytes]:
    return {
        stem.with_suffix(".json"): json_document(asdict(report)),
        stem.with_suffix(".csv"): tidy_csv(report),
    }
