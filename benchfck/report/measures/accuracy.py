"""Accuracy in every cell, and the step counts at which it falls."""

from collections.abc import Iterator, Mapping

import numpy as np

from benchfck.families.scoring import OUTCOMES, PARSERS, Parser
from benchfck.report.records import Accuracy, Horizon, Where
from benchfck.report.rows import MISSING, Numbers, Rows
from benchfck.statistics.horizon import fit_decline

HORIZON_LEVELS = (0.5, 0.8)
BREAKDOWNS = ("template", "tier", "constructor", "group", "key_label")

Baselines = Mapping[str, Mapping[str, float]]


def groupings(rows: Rows) -> Iterator[tuple[str, ...]]:
    """Every one starts with the family, because families are never blended."""
    yield ("family",)
    yield ("family", "encoding")
    for factor in BREAKDOWNS:
        if factor != "group" or rows.factors[factor].values != [""]:
            yield ("family", factor)
            if rows.varies("encoding"):
                yield ("family", "encoding", factor)
    yield ("family", "encoding", "steps")
    yield ("family", "encoding", "twin")


def accuracies(rows: Rows, baselines: Baselines) -> list[Accuracy]:
    cells = [cell for names in groupings(rows) for cell in rows.cells(*names)]
    return [_accuracy(rows, parser, where, at, baselines) for parser in PARSERS for where, at in cells]


def _accuracy(rows: Rows, parser: Parser, where: Where, expected: Numbers, baselines: Baselines) -> Accuracy:
    outcome = rows.outcome[parser][expected]
    counts = dict(zip(OUTCOMES, np.bincount(outcome, minlength=len(OUTCOMES)).tolist(), strict=True))
    at = expected[outcome != MISSING]
    blind = baselines.get(str(where["family"]), {})
    best = max(blind, key=blind.__getitem__, default=None)
    steps = rows.step[at if len(at) else expected]
    return Accuracy(
        parser=parser,
        where=where,
        items=rows.item_count(at),
        expected=len(expected),
        responses=len(at),
        correct=counts["correct"],
        accuracy=rows.share(at, rows.correct(parser, at)) if len(at) else None,
        coverage=len(at) / len(expected),
        unparsed=counts["unparsed"] / len(at) if len(at) else None,
        truncated=counts["truncated"] / len(at) if len(at) else None,
        outcomes=counts,
        baseline=None if best is None else blind[best],
        baseline_name=best,
        mean_step=float(2 ** np.log2(steps).mean()) if "steps" in where else None,
    )


def horizons(rows: Rows) -> list[Horizon]:
    found = []
    for parser in PARSERS:
        for where, at in rows.answered_cells("family", "encoding"):
            if rows.step[at].any():
                steps, correct = rows.step[at], rows.correct(parser, at)
                fit = fit_decline(steps.astype(float), correct.astype(float), rows.item[at], HORIZON_LEVELS)
                found.append(
                    Horizon(
                        parser=parser,
                        where=where,
                        items=rows.item_count(at),
                        responses=len(at),
                        first_step=int(steps.min()),
                        last_step=int(steps.max()),
                        intercept=fit.intercept,
                        slope=fit.slope,
                        crossings=fit.crossings,
                    )
                )
    return found
