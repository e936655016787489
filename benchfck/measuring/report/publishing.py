"""A report without the numbers from which a key could be worked out."""

from dataclasses import replace

from benchfck.measuring.report.report_records import UNITS, Accuracy, Report, RunReport

_TOO_MANY_TO_SEARCH = 20


def without_keys(report: Report) -> Report:
    return replace(report, runs=[_run(run) for run in report.runs])


def _run(run: RunReport) -> RunReport:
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
