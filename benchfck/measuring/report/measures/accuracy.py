"""Accuracy in every cell, beside the best baseline."""

from collections.abc import Iterator

import numpy as np

from benchfck.measuring.report.measures.baselines import Scores
from benchfck.measuring.report.report_records import UNITS, Accuracy, Where
from benchfck.measuring.report.scored_rows import MISSING, RunRows
from benchfck.measuring.statistics.intervals import Numbers
from benchfck.tasks.answers.scoring import OUTCOMES, PARSERS, Parser, outcome_counts

BREAKDOWNS = ("template", "tier", "constructor", "group", "key_label")


def groupings(rows: RunRows) -> Iterator[tuple[str, ...]]:
    """Every one starts with the family, because families are never blended."""
    yield ("family",)
    yield ("family", "encoding")
    for factor in BREAKDOWNS:
        if rows.factors[factor].values != [""]:
            yield ("family", factor)
            if rows.varies("encoding"):
                yield ("family", "encoding", factor)
    for unit in UNITS:
        yield ("family", "encoding", unit)
    yield ("family", "encoding", "twin")


def accuracies(rows: RunRows) -> list[Accuracy]:
    blind = rows.method.baselines(rows.run.suite)
    cells = [cell for names in groupings(rows) for cell in rows.cells(*names)]
    # Every horizon has its own rungs and its own cell, which the groupings may lack.
    listed = {frozenset(where.items()) for where, _ in cells}
    of_horizons = [cell for unit in UNITS for cell in rows.conditions(unit)] + list(rows.conditions())
    cells += [(where, at) for where, at in of_horizons if frozenset(where.items()) not in listed]
    return [_accuracy(rows, parser, where, at, blind(where)) for parser in PARSERS for where, at in cells]


def _accuracy(rows: RunRows, parser: Parser, where: Where, expected: Numbers, blind: Scores) -> Accuracy:
    outcome = rows.outcome[parser][expected]
    counts = dict(zip(OUTCOMES, np.bincount(outcome, minlength=len(OUTCOMES)).tolist(), strict=True))
    at = expected[outcome != MISSING]
    unit = next((unit for unit in UNITS if unit in where), None)
    best = max(blind, key=blind.__getitem__, default=None)
    # An adaptive run seeks out tasks that the model gets right half of the time, whatever the model.
    is_score = len(at) > 0 and (not rows.adaptive or unit in rows.units(expected))
    measured = at if len(at) else expected
    return Accuracy(
        parser=parser,
        where=where,
        items=rows.item_count(at),
        expected=len(expected),
        responses=len(at),
        correct=counts["correct"],
        accuracy=rows.share(at, rows.correct(parser, at)) if is_score else None,
        coverage=len(at) / len(expected),
        unparsed=counts["unparsed"] / len(at) if len(at) else None,
        truncated=counts["truncated"] / len(at) if len(at) else None,
        outcomes=outcome_counts(counts),
        baseline=None if best is None else blind[best],
        baseline_name=best,
        mean_step=float(2 ** np.log2(rows.difficulty[unit][measured]).mean()) if unit else None,
    )
