"""Writing a report: each run's numbers into its folder, and one page."""

import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from benchfck.base.errors import InputError
from benchfck.base.hashing import json_document
from benchfck.measuring.page.examples import Comment
from benchfck.measuring.page.output_files import check_replaceable, figure_files, write_files
from benchfck.measuring.page.render import ParserPage, render_page
from benchfck.measuring.report import report_records as records
from benchfck.measuring.report.contents import Contents
from benchfck.measuring.report.publishing import without_keys
from benchfck.measuring.report.report_records import Report
from benchfck.measuring.report.run_labels import RunLabel, labels_of, names_of
from benchfck.measuring.report.scored_rows import Explain, load_rows
from benchfck.measuring.report.summary import compare, summarize
from benchfck.measuring.report.tidy import tidy_csv
from benchfck.measuring.report.views import RunView
from benchfck.measuring.run.store.stored_run import StoredRun
from benchfck.tasks.answers.scoring import PARSERS, Parser


@dataclass(frozen=True)
class WrittenReport:
    report: Report
    page: Path
    data_files: list[Path]
    figure_files: list[Path]
    # Under the parser that was asked for, and without keys if they were left out.
    contents: Contents


def write_report(
    runs: Sequence[StoredRun],
    page: Path | None = None,
    *,
    keys: bool = True,
    figures: Path | None = None,
    parser: Parser = "permissive_extract",
    explain: Explain | None = None,
    comment: Comment | None = None,
    labels: Sequence[RunLabel] = (),
) -> WrittenReport:
    """`parser` is the one that the page opens at, and that the files in `figures` are under.

    Runs that come with `labels` each get their own numbers, and none holds those of the others.
    """
    first = runs[0].folder
    page = page or first / ("report.html" if len(runs) == 1 else "comparison.html")
    _check_destinations(page, figures, list({run.suite.folder for run in runs}))

    rows = [load_rows(run, explain) for run in runs]
    singles = [summarize(run) for run in rows]
    named = labels or labels_of(runs)
    report = compare(names_of(named), rows, singles)
    numbers: dict[Path, bytes] = {}
    for run, single in zip(runs, singles, strict=True):
        numbers |= _data_files(run.folder / records.FOLDER / records.ONE_RUN, Report(runs=[single]))
    if len(runs) > 1 and not labels:
        paths = [Path(os.path.relpath(run.folder.resolve(), first.resolve())).as_posix() for run in runs]
        numbers |= _data_files(
            first / records.FOLDER / records.SEVERAL_RUNS, replace(report, run_paths=paths)
        )
    for path in numbers:
        check_replaceable(path)

    shown = report if keys else without_keys(report)
    parsers_differ = any((run.outcome[PARSERS[0]] != run.outcome[PARSERS[1]]).any() for run in rows)
    pages = {
        name: ParserPage(shown, [RunView(*run, name) for run in zip(shown.runs, rows, named, strict=True)])
        for name in (PARSERS if parsers_differ else [parser])
    }
    exports = pages[parser].exports() if figures else {}
    files = numbers | (figure_files(figures, exports, keys=keys) if figures else {})
    downloads = {path.name: content for path, content in _data_files(Path(records.ONE_RUN), shown).items()}
    write_files(files | {page: render_page(pages, parser, downloads, comment, keys=keys)})
    figure_paths = [figures / name for name in exports] if figures else []
    return WrittenReport(report, page, list(numbers), figure_paths, pages[parser].contents)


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
