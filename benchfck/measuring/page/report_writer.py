"""Writing a report's numbers, page and figures, without replacing any file that benchfck did not write."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from benchfck.base.errors import InputError
from benchfck.base.files import replacing
from benchfck.base.hashing import json_document, sha256, sha256_file
from benchfck.measuring.page.examples import Comment
from benchfck.measuring.page.render import ParserPage, render_page
from benchfck.measuring.report import report_records as records
from benchfck.measuring.report import wording
from benchfck.measuring.report.contents import Contents
from benchfck.measuring.report.report_records import UNITS, Accuracy, Report, RunReport
from benchfck.measuring.report.run_labels import RunLabel, labels_of, names_of
from benchfck.measuring.report.scored_rows import Explain, RunRows
from benchfck.measuring.report.summary import compare, summarize
from benchfck.measuring.report.tidy import tidy_csv
from benchfck.measuring.report.views import RunView
from benchfck.measuring.run.store.stored_run import StoredRun
from benchfck.tasks.answers.scoring import PARSERS, Parser

_TOO_MANY_TO_SEARCH = 20
# Figures get edited for a paper, so their folder lists the hash that each had when it was written.
FIGURE_LIST = ".benchfck-figures.json"

# How the page and the numbers begin, in this release and in earlier ones.
_PAGE = rb"\s*<!doctype html>.*?<title>[^<]* \xc2\xb7 benchfck report</title>"
_BEGINNINGS = {
    ".html": _PAGE,
    ".htm": _PAGE,
    ".json": rb'\{\s*"format_version": \d+,\s*("method": \d+,\s*)?"runs": \[',
    ".csv": rb"format_version,run,suite_id,",
}
_BEGINNING_BYTES = 100_000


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

    rows = [RunRows(run, explain) for run in runs]
    singles = [summarize(run) for run in rows]
    named = labels or labels_of(runs)
    report = compare(names_of(named), rows, singles)
    numbers: dict[Path, bytes] = {}
    for run, single in zip(runs, singles, strict=True):
        numbers |= _data_files(run.folder / records.FOLDER / records.ONE_RUN, Report(runs=[single]))
    if len(runs) > 1 and not labels:
        paths = [Path(os.path.relpath(run.folder.resolve(), first.resolve())).as_posix() for run in runs]
        stem = first / records.FOLDER / records.SEVERAL_RUNS
        numbers |= _data_files(stem, replace(report, run_paths=paths))
    for path in numbers:
        _check_replaceable(path)

    shown = report if keys else without_keys(report)
    parsers_differ = any((run.outcome[PARSERS[0]] != run.outcome[PARSERS[1]]).any() for run in rows)
    pages = {
        name: ParserPage(shown, [RunView(*run, name) for run in zip(shown.runs, rows, named, strict=True)])
        for name in (PARSERS if parsers_differ else [parser])
    }
    exports = pages[parser].exports() if figures else {}
    files = numbers | (_figure_files(figures, exports, keys=keys) if figures else {})
    downloads = {path.name: content for path, content in _data_files(Path(records.ONE_RUN), shown).items()}
    files[page] = render_page(pages, parser, downloads, comment, keys=keys)
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            file.write(content)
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
    _check_replaceable(page)


def _data_files(stem: Path, report: Report) -> dict[Path, bytes]:
    return {
        stem.with_suffix(".json"): json_document(asdict(report)),
        stem.with_suffix(".csv"): tidy_csv(report),
    }


def without_keys(report: Report) -> Report:
    """Without the numbers from which a key could be worked out."""
    return replace(report, runs=[_run_without_keys(run) for run in report.runs])


def _run_without_keys(run: RunReport) -> RunReport:
    """If a model always chose B and got a group's one question right, that question's key is B."""
    has_labels = any("key_label" in cell.where for cell in run.accuracy)
    cells = [
        _without_baseline(cell) if has_labels or cell.where.keys() & UNITS else cell
        for cell in run.accuracy
        if not cell.where.keys() & {"group", "key_label"}
    ]
    # Every set of keys of a small exam can be tried against the hash of its replies or its scores.
    identity = replace(run.identity, files={})
    # Whoever has the model can search for the few keys that give a mean chance.
    chances = [rung for rung in run.key_probabilities if rung.items >= _TOO_MANY_TO_SEARCH]
    return replace(run, identity=identity, accuracy=cells, chosen_labels=[], key_probabilities=chances)


def _without_baseline(cell: Accuracy) -> Accuracy:
    """A baseline that scores 100% on a few tasks names their key."""
    return replace(cell, baseline=None, baseline_name=None)


def _check_replaceable(path: Path) -> None:
    """For the page, or a file of numbers."""
    if path.is_file() and not path.is_symlink():
        with path.open("rb") as file:
            if re.match(_BEGINNINGS[path.suffix.lower()], file.read(_BEGINNING_BYTES), re.DOTALL):
                return
    _check_free(path, "benchfck did not write this")


def _figure_files(folder: Path, figures: Mapping[str, bytes], *, keys: bool) -> dict[Path, bytes]:
    """What to write in `folder`: the figures, and the list."""
    listed, keyless = _listed(folder / FIGURE_LIST)
    left = [name for name in listed if name not in (*figures, *keyless) and (folder / name).exists()]
    if left and not keys:
        raise InputError(
            f"{folder}: an earlier report left files here that may tell keys: {wording.listed(left)}"
            "\n  hint: move them away, or choose another folder"
        )
    files = {}
    for name, content in figures.items():
        path = folder / name
        present = sha256_file(path) if path.is_file() and not path.is_symlink() else None
        if present is None or present not in (listed.get(name), sha256(content)):
            _check_free(path, "this was edited" if name in listed else "benchfck did not write this")
        listed[name] = sha256(content)
        files[path] = content
    keyless = keyless - figures.keys() if keys else keyless | figures.keys()
    return files | {folder / FIGURE_LIST: json_document({"figures": listed, "without_keys": sorted(keyless)})}


def _listed(path: Path) -> tuple[dict[str, str], set[str]]:
    """Each figure's hash, and the figures that were written under --no-keys."""
    try:
        document = json.loads(path.read_bytes())
        return dict(document["figures"]), set(document.get("without_keys", ()))
    except (OSError, ValueError, KeyError, TypeError):
        _check_free(path, "benchfck did not write this")
        return {}, set()


def _check_free(path: Path, cause: str) -> None:
    if path.exists() or path.is_symlink():
        raise InputError(f"{path}: {cause}, so it is not replaced\n  hint: move it away, or write elsewhere")
    if not (nearest := next(folder for folder in path.absolute().parents if folder.exists())).is_dir():
        raise InputError(f"{nearest}: this is a file, and a folder is needed here")
