"""Accuracy in every cell, beside the best baseline."""

from collections.abc import Iterator

import numpy as np

from benchfck.families.reading.scoring import OUTCOMES, PARSERS, Parser, outcome_counts
from benchfck.report.measures.baselines import Baselines, Scores
from benchfck.report.records import UNITS, Accuracy, Where
from benchfck.report.rows import MISSING, Numbers, Rows

BREAKDOWNS = ("template", "tier", "constructor", "group", "key_label")


def groupings(rows: Rows) -> Iterator[tuple[str, ...]]:
    """Every one starts with the family, because families are never blended."""
    yield ("family",)
    yield ("family", "encoding")
    for factor in BREAKDOWNS:
        if factor != "group" or rows.factors[factor].values != [""]:
            yield ("family", factor)
            if rows.varies("encoding"):
                yield ("family", "encoding", factor)
    for unit in UNITS:
        yield ("family", "encoding", unit)
    yield ("family", "encoding", "twin")


def _by_template(rows: Rows) -> Iterator[tuple[Where, Numbers]]:
    """The cells that go with each template's own horizon, where `groupings` lacks them."""
    groups: list[tuple[str, ...]] = [("family", "encoding", "template", unit) for unit in UNITS]
    if not rows.varies("encoding"):
        groups.append(("family", "encoding", "template"))
    for names in groups:
        yield from (cell for cell in rows.cells(*names) if cell[0]["family"] in rows.families_by_template)


def accuracies(rows: Rows) -> list[Accuracy]:
    baselines = Baselines(rows)
    cells = [cell for names in groupings(rows) for cell in rows.cells(*names)]
    cells += _by_template(rows)
    return [
        _accuracy(rows, parser, where, at, baselines.at(where)) for parser in PARSERS for where, at in cells
    ]


def _accuracy(rows: Rows, parser: Parser, where: Where, expected: Numbers, blind: Scores) -> Accuracy:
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
