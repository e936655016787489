"""Tokens and latency by condition."""

import numpy as np

from benchfck.measuring.report.report_records import Amount, ReplyCost
from benchfck.measuring.report.scored_rows import RunRows
from benchfck.measuring.statistics.intervals import Floats


def costs(rows: RunRows) -> list[ReplyCost]:
    groupings = [("family", "encoding"), ("family", "encoding", "twin")]
    groupings += [("family", factor) for factor in ("template", "tier") if rows.varies(factor)]
    found = []
    for names in groupings:
        for where, at in rows.answered_of(rows.cells(*names)):
            known = {name: column[at][~np.isnan(column[at])] for name, column in rows.amounts.items()}
            amounts = {name: _amount(values) for name, values in known.items() if len(values)}
            found.append(ReplyCost(where=where, responses=len(at), amounts=amounts))
    return found


def _amount(values: Floats) -> Amount:
    median, p95 = np.percentile(values, [50, 95]).tolist()
    return Amount(
        responses=len(values), total=float(values.sum()), mean=float(values.mean()), median=median, p95=p95
    )
