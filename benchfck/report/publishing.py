"""A report without the numbers from which a key could be worked out."""

from collections.abc import Iterable
from dataclasses import replace

from benchfck.audit.guessable_keys import key_leak
from benchfck.base.errors import InputError
from benchfck.report.records import UNITS, Accuracy, Report, RunReport
from benchfck.suite.reader import FrozenSuite


def refuse_leaky_suites(suites: Iterable[FrozenSuite]) -> None:
    """Even without keys, a page shows each task's id and group."""
    for suite in suites:
        leak = key_leak(suite) if suite.manifest.kind == "questions" else ""
        if leak:
            raise InputError(
                f"{suite.folder}: --no-keys cannot hide this suite's keys: {leak}"
                "\n  hint: compile its spec again with rotate = true under [questions], and run that suite"
            )


def without_keys(report: Report) -> Report:
    return replace(report, runs=[_run(run) for run in report.runs])


def _run(run: RunReport) -> RunReport:
    """If a model always chose B and got a group's one question right, that question's key is B."""
    is_choice = run.identity.suite_kind == "questions"
    cells = [
        _without_baseline(cell) if is_choice or cell.where.keys() & UNITS else cell
        for cell in run.accuracy
        if not cell.where.keys() & {"group", "key_label"}
    ]
    return replace(run, accuracy=cells, chosen_labels=[])


def _without_baseline(cell: Accuracy) -> Accuracy:
    """A baseline that scores 100% on a few tasks names their key."""
    return replace(cell, baseline=None, baseline_name=None)
