"""How likely the model finds the key, on each rung. It varies far less from task to task than a score."""

import numpy as np

from benchfck.measuring.report.report_records import UNITS, KeyProbability
from benchfck.measuring.report.scored_rows import RunRows, numbered
from benchfck.measuring.statistics.intervals import mean_chance_interval


def key_probabilities(rows: RunRows) -> list[KeyProbability]:
    """Tasks that have no rungs give a row for each condition."""
    found = []
    for where, asked in [cell for unit in UNITS for cell in rows.conditions(unit)] or rows.conditions():
        if len(at := asked[~np.isnan(rows.key_chance[asked])]):
            mean = mean_chance_interval(rows.key_chance[at], numbered(rows.item[at]))
            found.append(
                KeyProbability(where=where, items=rows.item_count(at), responses=len(at), probability=mean)
            )
    return found
