"""How two horizons compare: between encodings, templates or runs."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import TypeVar

from benchfck.measuring.report.method import ReportMethod
from benchfck.measuring.report.report_records import Horizon, HorizonRatio, RatioKind, RunReport, Where
from benchfck.measuring.statistics.horizon import ratio_of

T = TypeVar("T")

_MOST_RUNS_PAIRED = 20
_FACTORS: tuple[RatioKind, ...] = ("encoding", "template")


def pairs_of_runs(runs: Sequence[T]) -> Iterator[tuple[T, T]]:
    """Every pair. A hundred runs have 4,950 of them, so many runs are each set against the first only."""
    if len(runs) <= _MOST_RUNS_PAIRED:
        return combinations(runs, 2)
    return ((runs[0], other) for other in runs[1:])


def ratios_within(found: Sequence[Horizon]) -> list[HorizonRatio]:
    """Of the horizons that differ in just one factor."""
    return [
        _ratio(factor, a, b, [str(a.where[factor]), str(b.where[factor])])
        for factor in _FACTORS
        for a, b in combinations(found, 2)
        if (a.parser, a.unit, _without(factor, a)) == (b.parser, b.unit, _without(factor, b))
    ]


def _without(factor: str, horizon: Horizon) -> Where:
    return {name: value for name, value in horizon.where.items() if name != factor}


def ratios_between(runs: Sequence[RunReport], method: ReportMethod) -> list[HorizonRatio]:
    return [
        _ratio("run", a, b, [first.name, second.name], first.identity.suite_id == second.identity.suite_id)
        for first, second in pairs_of_runs(runs)
        for a, b in product(first.horizons, second.horizons)
        if (a.parser, a.unit) == (b.parser, b.unit)
        and method.has_ratio(first.identity, second.identity, a.where, b.where)
    ]


def _ratio(
    kind: RatioKind, first: Horizon, second: Horizon, names: Sequence[str], same_suite: bool = True
) -> HorizonRatio:
    return HorizonRatio(
        parser=first.parser,
        where={name: value for name, value in first.where.items() if second.where[name] == value},
        unit=first.unit,
        kind=kind,
        first=names[0],
        second=names[1],
        ratio=ratio_of(first.crossing, second.crossing),
        same_suite=same_suite,
        limited=bool(first.limits or second.limits),
    )
