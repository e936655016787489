"""Writing a report: each run's numbers into its folder, and one page."""

import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path

from benchfck.base.errors import InputError
from benchfck.base.hashing import json_document
from benchfck.families.reading.scoring import PARSERS, Parser
from benchfck.report import records
from benchfck.report.entries import Entry, entries_of, names_of
from benchfck.report.figures.drawing import draw
from benchfck.report.figures.export import exported
from benchfck.report.figures.outline import Outline, outline
from benchfck.report.files import check_replaceable, figure_files, write_files
from benchfck.report.page.examples import Comment
from benchfck.report.page.render import render_page
from benchfck.report.publishing import refuse_leaky_suites, without_keys
from benchfck.report.records import Report
from benchfck.report.rows import Explain, load_rows
from benchfck.report.shared_suites import open_many
from benchfck.report.summary import compare, run_names, summarize
from benchfck.report.tidy import tidy_csv
from benchfck.run.store.reader import StoredRun

MAX_RUNS = 500


@dataclass(frozen=True)
class Written:
    report: Report
    page: Path
    data_files: list[Path]
    figure_files: list[Path]
    runs: list[StoredRun]
    # Under the parser that was asked for, and without keys if they were left out.
    outline: Outline


def write_report(
    folders: Sequence[Path],
    page: Path | None = None,
    *,
    suites: Sequence[Path] = (),
    keys: bool = True,
    figures: Path | None = None,
    parser: Parser = "permissive_extract",
    explain: Explain | None = None,
    comment: Comment | None = None,
    study: Sequence[Entry] = (),
) -> Written:
    """`parser` is the one that the page opens at, and that the files in `figures` are under.

    A `study` names the runs. Its cells each get their own numbers, and none holds those of the others.
    """
    if len(folders) > MAX_RUNS:
        raise InputError(f"{len(folders)} runs pass the limit of {MAX_RUNS} in one report")
    places = [folder.resolve() for folder in folders]
    for folder, place in zip(folders, places, strict=True):
        if places.count(place) > 1:
            raise InputError(f"{folder}: this run is named twice")
    page = page or folders[0] / ("report.html" if len(folders) == 1 else "comparison.html")
    runs = open_many(folders, suites)
    _check_destinations(page, figures, list({run.suite.folder for run in runs}))
    if not keys:
        refuse_leaky_suites({run.suite for run in runs})

    rows = [load_rows(run, explain) for run in runs]
    singles = [summarize(run) for run in rows]
    by_folder = [replace(single, name=name) for single, name in zip(singles, run_names(runs), strict=True)]
    entries = study or entries_of(by_folder)
    report = compare(names_of(entries), rows, singles)
    numbers: dict[Path, bytes] = {}
    for folder, single in zip(folders, singles, strict=True):
        numbers |= _data_files(folder / records.FOLDER / records.ONE_RUN, Report(runs=[single]))
    if len(runs) > 1 and not study:
        paths = [Path(os.path.relpath(place, places[0])).as_posix() for place in places]
        stem = folders[0] / records.FOLDER / records.SEVERAL_RUNS
        numbers |= _data_files(stem, replace(report, run_paths=paths))
    for path in numbers:
        check_replaceable(path)

    shown, drawn = report if keys else without_keys(report), cache(draw)
    outlines = {name: outline(shown, name, entries) for name in PARSERS}
    exports = {} if figures is None else exported(outlines[parser].sections(), drawn)
    files = numbers if figures is None else numbers | figure_files(figures, exports, keys=keys)
    downloads = {path.name: content for path, content in _data_files(Path(records.ONE_RUN), shown).items()}
    text = render_page(shown, outlines, rows, downloads, drawn, comment, keys=keys, parser=parser)
    write_files(files | {page: text})
    figure_paths = [figures / name for name in exports] if figures else []
    return Written(report, page, list(numbers), figure_paths, runs, outlines[parser])


def _check_destinations(page: Path, figures: Path | None, suites: Sequence[Path]) -> None:
    if page.suffix.lower() not in (".html", ".htm") or page.is_dir():
        raise InputError(f"{page}: the page needs a file name that ends in .html")
    for path, option in (page, "-o"), (figures, "--figures"):
        if path and any(path.resolve().is_relative_to(suite.resolve()) for suite in suites):
            raise InputError(
                f"{path}: this is inside the frozen suite\n  hint: choose another place with {option}"
            )
    check_replaceable(page)


def _data_files(stem: Path, report: Report) -> dict[Path, bytes]:
    return {
        stem.with_suffix(".json"): json_document(asdict(report)),
        stem.with_suffix(".csv"): tidy_csv(report),
    }
