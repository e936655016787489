"""Where accuracy falls along steps or a dial, what limits bear on that, and how two horizons compare."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np

from benchfck.families.reading.scoring import OUTCOMES, PARSERS, Parser
from benchfck.report.records import Cause, Horizon, HorizonRatio, Limit, RunReport, Where
from benchfck.report.rows import Mask, Numbers, Rows
from benchfck.run.usage import output_limit
from benchfck.statistics.horizon import Crossing, fit_decline, ratio_of
from benchfck.statistics.logistic import fit_logistic
from benchfck.suite.records import STEPS

LEVELS = (0.5, 0.8)
# A limit bears on a horizon if it stopped this share of the requests within a doubling of the interval.
_TELLING_SHARE = 0.05


class _Stopped(NamedTuple):
    """The rows that one limit stopped."""

    cause: Cause
    rows: Mask
    setting: float | None


def horizons(rows: Rows, method: int) -> list[Horizon]:
    stopped = _stopped(rows)
    found = []
    for parser in PARSERS:
        for where, asked in rows.cells("family", "encoding"):
            if rows.answered[asked].any():
                for unit in rows.units(asked):
                    found.append(_horizon(rows, parser, where, unit, asked, stopped, method))
    return found


def _horizon(
    rows: Rows,
    parser: Parser,
    where: Where,
    unit: str,
    asked: Numbers,
    stopped: Sequence[_Stopped],
    method: int,
) -> Horizon:
    at = asked[rows.answered[asked]]
    difficulty, correct = rows.difficulty[unit][at], rows.correct(parser, at)
    fitter = fit_logistic if method == 1 else fit_decline
    fit = fitter(difficulty.astype(float), correct.astype(float), rows.item[at], LEVELS)
    near = asked[_near(fit.crossings[0], rows.difficulty[unit][asked], difficulty)]
    return Horizon(
        parser=parser,
        where=where,
        unit=unit,
        items=rows.item_count(at),
        responses=len(at),
        first_step=int(difficulty.min()),
        last_step=int(difficulty.max()),
        intercept=fit.intercept,
        slope=fit.slope,
        crossings=fit.crossings,
        ceiling=fit.ceiling.value if fit.ceiling else None,
        ceiling_low=fit.ceiling.low if fit.ceiling else None,
        ceiling_high=fit.ceiling.high if fit.ceiling else None,
        curve=fit.curve,
        limits=list(_limits(rows, near, stopped)),
        work_per_1k_tokens=None if unit == STEPS else _work_per_1k_tokens(rows, at[correct]),
    )


def _stopped(rows: Rows) -> list[_Stopped]:
    info = rows.run.info
    # A request's last failure is the one that stands, unless a reply came after all.
    failures = {(failure.task_id, failure.repeat): failure for failure in rows.run.failures()}
    timed_out, too_long = np.zeros((2, len(rows.tasks)), bool)
    seconds = []
    for row in np.flatnonzero(~rows.answered):
        if failure := failures.get((rows.tasks[row].task_id, int(rows.repeat[row]))):
            too_long[row] = failure.kind == "too_long"
            if failure.timeout_seconds is not None:
                timed_out[row] = True
                seconds.append(failure.timeout_seconds)
    truncated = rows.outcome[PARSERS[0]] == OUTCOMES.index("truncated")
    return [
        _Stopped("output_limit", truncated, output_limit(info.settings)),
        _Stopped("timeout", timed_out, max(seconds, default=None)),
        _Stopped("context", too_long, info.context),
    ]


def _near(half: Crossing, asked: Numbers, answered: Numbers) -> Mask:
    """The requests that decide where the horizon is. If it was not placed, they all do."""
    low, high = 0.0, np.inf
    if half.status == "within_range":
        low, high = half.low or low, half.high or high
    elif half.status == "above_range":
        low = half.low or answered.max()
    elif half.status == "below_range":
        high = half.high or answered.min()
    mask: Mask = (asked >= low / 2) & (asked <= high * 2)
    return mask


def _limits(rows: Rows, near: Numbers, stopped: Sequence[_Stopped]) -> Iterator[Limit]:
    sent = int(np.any([rows.answered[near], *(limit.rows[near] for limit in stopped)], axis=0).sum())
    for limit in stopped:
        count = int(limit.rows[near].sum())
        if count and count >= _TELLING_SHARE * sent:
            yield Limit(cause=limit.cause, requests=count, of=sent, setting=limit.setting)


def _work_per_1k_tokens(rows: Rows, correct: Numbers) -> float | None:
    """Only a correct reply shows that the work was done."""
    at = correct[rows.amounts["output_tokens"][correct] > 0]
    if not len(at):
        return None
    return float(1000 * rows.difficulty["work"][at].sum() / rows.amounts["output_tokens"][at].sum())


def ratios_within(found: Sequence[Horizon]) -> list[HorizonRatio]:
    return [
        _ratio("encoding", {"family": a.where["family"]}, a, b, [str(h.where["encoding"]) for h in (a, b)])
        for a, b in combinations(found, 2)
        if (a.parser, a.unit, a.where["family"]) == (b.parser, b.unit, b.where["family"])
    ]


def ratios_between(runs: Sequence[RunReport]) -> list[HorizonRatio]:
    """`measure` draws a fresh suite for each run, so suites of one name count as comparable."""
    found = []
    for first, second in combinations(runs, 2):
        if first.identity.suite_name == second.identity.suite_name:
            same_suite = first.identity.suite_id == second.identity.suite_id
            found += [
                _ratio("run", a.where, a, b, [first.name, second.name], same_suite)
                for a in first.horizons
                for b in second.horizons
                if (a.parser, a.unit, a.where) == (b.parser, b.unit, b.where)
            ]
    return found


def _ratio(
    kind: Literal["encoding", "run"],
    where: Where,
    first: Horizon,
    second: Horizon,
    names: Sequence[str],
    same_suite: bool = True,
) -> HorizonRatio:
    return HorizonRatio(
        parser=first.parser,
        where=where,
        unit=first.unit,
        kind=kind,
        first=names[0],
        second=names[1],
        ratio=ratio_of(first.crossings[0], second.crossings[0]),
        same_suite=same_suite,
        limited=bool(first.limits or second.limits),
    )
