"""Recomputing the reports in a run's folder from its rows."""

import json
import math
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from benchfck.base.errors import BenchfckError, CheckFailed, InputError
from benchfck.measuring.report import report_records as records
from benchfck.measuring.report.method import NEWEST_METHOD, ReportMethod
from benchfck.measuring.report.report_records import Report
from benchfck.measuring.report.scored_rows import Explain, RunRows
from benchfck.measuring.report.summary import compare, summarize
from benchfck.measuring.report.tidy import tidy_csv
from benchfck.measuring.report.wording import printable
from benchfck.measuring.run.store.stored_run import StoredRun
from benchfck.registries import EARLIER_METHODS
from benchfck.tasks.suite.frozen_suite import FrozenSuite
from benchfck.tasks.suite.suite_records import from_line

# Another machine's maths library may differ in the last bits.
_TOLERANCE = 1e-6
# The keys of these are data, and not fields.
_MAPS = (".where", ".outcomes", ".amounts", ".settings", ".wrong_fields", ".endings", ".witnesses")


def verify_reports(
    run_folder: Path, suite: Path | FrozenSuite | None = None, explain: Explain | None = None
) -> str:
    """One line on what was checked, or "" if there is no report. Raises CheckFailed at a difference."""
    own = run_folder / records.FOLDER / f"{records.ONE_RUN}.json"
    comparison = own.with_stem(records.SEVERAL_RUNS)
    has_own, has_comparison = (p.exists() or p.with_suffix(".csv").exists() for p in (own, comparison))
    if not (has_own or has_comparison):
        return ""
    run = StoredRun(run_folder, suite)
    document, recorded = _read(own)
    rows = RunRows(run, explain, _method_of(recorded))
    summary = summarize(rows)
    if recorded.runs[0].identity.files != summary.identity.files:
        hint = f"`benchfck report {run_folder}` brings it up to date"
        raise CheckFailed(f"{own}: the run has changed since this report\n  hint: {hint}")
    line = f"{_check(own, document, recorded, Report(runs=[summary])):,} reported numbers match the rows"
    if has_comparison:
        line += "; " + _verify_comparison(comparison, rows, explain)
    return line


def _verify_comparison(path: Path, rows: RunRows, explain: Explain | None) -> str:
    document, recorded = _read(path)
    if len(recorded.run_paths) != len(recorded.runs):
        raise CheckFailed(f"{path}: it does not say where its runs are")
    method = _method_of(recorded)
    runs = [rows if rows.method is method else RunRows(rows.run, explain, method)]
    for place, other in zip(recorded.run_paths[1:], recorded.runs[1:], strict=True):
        folder = rows.run.folder.resolve() / place
        suite = rows.run.suite if other.identity.suite_id == rows.run.suite.suite_id else None
        try:
            runs.append(RunRows(StoredRun(folder, suite), explain, method))
        except BenchfckError:
            # A run stays verifiable when it is handed on without the ones that it was compared with.
            return f"{path.name} is not checked, because the run at {place!r} cannot be opened"
    for run, report in zip(runs, recorded.runs, strict=True):
        if run.run.summary.files != report.identity.files:
            hint = f"report on the runs again, or delete {path.name} and {path.stem}.csv"
            raise CheckFailed(f"{path}: {run.run.folder} has changed since this report\n  hint: {hint}")
    summaries = [summarize(run) for run in runs]
    derived = compare([run.name for run in recorded.runs], runs, summaries)
    count = _check(path, document, recorded, replace(derived, run_paths=recorded.run_paths))
    return f"so do the {count:,} of {path.name}"


def _read(path: Path) -> tuple[Any, Report]:
    if not path.is_file():
        raise CheckFailed(f"{path} is missing")
    data = path.read_bytes()
    try:
        document = json.loads(data)
        if document["format_version"] > records.FORMAT_VERSION:
            raise InputError(f"{path}: format version {document['format_version']} needs a newer benchfck")
        method = document.get("method", 1)
        if method > records.METHOD:
            raise InputError(f"{path}: method {method} needs a newer benchfck")
        if document["runs"] and method in (*EARLIER_METHODS, records.METHOD):
            return document, replace(from_line(Report, data), method=method)
    except (ValueError, KeyError, TypeError, RecursionError):
        pass
    raise CheckFailed(f"{path}: this is not a benchfck report")


def _method_of(report: Report) -> ReportMethod:
    return EARLIER_METHODS.get(report.method, NEWEST_METHOD)


def _check(path: Path, document: Any, recorded: Report, derived: Report) -> int:
    count = _compare(path, "", document, asdict(replace(derived, method=recorded.method)))
    table = path.with_suffix(".csv")
    if not table.is_file() or table.read_bytes() != tidy_csv(recorded, _method_of(recorded)):
        raise CheckFailed(f"{table}: it is missing, or differs from {path.name}")
    return count


def _compare(path: Path, place: str, recorded: Any, derived: Any) -> int:
    """Counts the numbers compared. A field that was added after the report was written is skipped."""
    if isinstance(recorded, dict) and isinstance(derived, dict):
        is_map = place.endswith(_MAPS)
        if recorded.keys() == derived.keys() or (not is_map and recorded.keys() < derived.keys()):
            return sum(_compare(path, f"{place}.{key}", recorded[key], derived[key]) for key in recorded)
    elif isinstance(recorded, list) and isinstance(derived, list):
        if len(recorded) == len(derived):
            pairs = enumerate(zip(recorded, derived, strict=True))
            return sum(_compare(path, f"{place}[{n}]", old, new) for n, (old, new) in pairs)
        recorded, derived = f"{len(recorded)} rows", f"{len(derived)} rows"
    elif recorded == derived:
        return 1 if type(derived) in (int, float) else 0
    elif type(recorded) is type(derived) is float:
        # A p-value may be tiny and still wrong, where any other number that small is a rounded zero.
        floor = 0 if place.endswith((".p", ".p_holm")) else 1e-9
        if math.isclose(recorded, derived, rel_tol=_TOLERANCE, abs_tol=floor):
            return 1
    raise CheckFailed(
        f"{path}: {printable(place[1:])} is {recorded!a:.80}, and the rows give {derived!a:.80}"
    )
