"""How likely the model finds the key, on each rung. It varies far less from task to task than a score."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from benchfck.measuring.report.report_records import UNITS, KeyProbability
from benchfck.measuring.report.scored_rows import RunRows, numbered
from benchfck.measuring.statistics.intervals import mean_chance_interval
from benchfck.tasks.suite.conditions import condition_of


def key_probabilities(rows: RunRows) -> Iterator[KeyProbability]:
    """Tasks that have no rungs give a row for each condition."""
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
