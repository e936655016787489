"""What is measured in each cell: accuracy beside the best baseline, the chance of the key, and the cost."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from benchfck.measuring.report.method import Scores
from benchfck.measuring.report.report_records import UNITS, Accuracy, Amount, KeyProbability, ReplyCost, Where
from benchfck.measuring.report.scored_rows import MISSING, RunRows, numbered
from benchfck.measuring.statistics.intervals import Floats, Numbers, mean_chance_interval
from benchfck.tasks.answers.scoring import OUTCOMES, PARSERS, Parser, outcome_counts
from benchfck.tasks.suite.conditions import condition_of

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


def key_probabilities(rows: RunRows) -> Iterator[KeyProbability]:
    """A row for each rung, or else for each condition. It varies far less from task to task than a score."""
    if np.isnan(rows.key_chance).all():
        return
    suite, answers = rows.run.suite, defaultdict[object, Counter[str]](Counter)
    for task, key in zip(suite.index(), suite.keys(), strict=True):
        answers[task.tier, *condition_of(suite, task).values()][key.answer] += 1
    for where, asked in [cell for unit in UNITS for cell in rows.conditions(unit)] or rows.conditions():
        if len(at := asked[~np.isnan(rows.key_chance[asked])]):
            first = rows.tasks[at[0]]
            counts = answers[first.tier, *condition_of(suite, first).values()]
            pairs = counts.total() * (counts.total() - 1)
            yield KeyProbability(
                where=where,
                items=rows.item_count(at),
                responses=len(at),
                probability=mean_chance_interval(rows.key_chance[at], numbered(rows.item[at])),
                baseline=sum(n * (n - 1) for n in counts.values()) / pairs if pairs else None,
            )


def costs(rows: RunRows) -> Iterator[ReplyCost]:
    groupings = [("family", "encoding"), ("family", "encoding", "twin")]
    groupings += [("family", factor) for factor in ("template", "tier") if rows.varies(factor)]
    for names in groupings:
        for where, at in rows.answered_of(rows.cells(*names)):
            known = {name: column[at][~np.isnan(column[at])] for name, column in rows.amounts.items()}
            amounts = {name: _amount(values) for name, values in known.items() if len(values)}
            yield ReplyCost(where=where, responses=len(at), amounts=amounts)


def _amount(values: Floats) -> Amount:
    median, p95 = np.percentile(values, [50, 95]).tolist()
    return Amount(
        responses=len(values), total=float(values.sum()), mean=float(values.mean()), median=median, p95=p95
    )
