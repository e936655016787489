"""Where accuracy falls along steps or a dial, and what bears on that."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from benchfck.measuring.report.measures.failures import Stopped, endings, stopped_by_limits
from benchfck.measuring.report.method import ReportMethod
from benchfck.measuring.report.report_records import Horizon, HorizonPart, Limit, Where
from benchfck.measuring.report.scored_rows import WITNESSES, RunRows
from benchfck.measuring.statistics.horizon import Decline, ratio_of
from benchfck.measuring.statistics.intervals import Numbers
from benchfck.tasks.answers.scoring import PARSERS, Parser
from benchfck.tasks.suite.conditions import condition_of
from benchfck.tasks.suite.suite_records import SET_DIALS, STEPS

# A limit bears on a horizon if it stopped this share of the requests within a doubling of the interval.
_TELLING_SHARE = 0.05
# With fewer replies, a kind's interval is too wide to say anything.
_REPLIES_FOR_A_KIND = 30


def horizons(rows: RunRows) -> Iterator[Horizon]:
    stopped, mixes = stopped_by_limits(rows), _mixes(rows)
    for parser in PARSERS:
        failures = endings(rows, parser, stopped)
        for where, asked in rows.conditions():
            for unit in rows.units(asked) if rows.answered[asked].any() else ():
                horizon = horizon_of(rows, parser, where, unit, asked[rows.answered[asked]])
                near = _near(horizon, rows, asked)
                horizon.limits = list(_limits(rows, near, stopped))
                counts = Counter(failures[row] for row in near.tolist() if row in failures)
                horizon.endings = dict(counts.most_common())
                mix = mixes[unit, *condition_of(rows.run.suite, rows.tasks[asked[0]]).values()]
                horizon.partial_mix = _partial_mix(horizon, mix)
                yield horizon


def horizon_of(rows: RunRows, parser: Parser, where: Where, unit: str, at: Numbers) -> Horizon:
    fit, first, last = _fit(rows, parser, unit, at)

    def parts(groups: dict[str, Numbers]) -> list[HorizonPart]:
        return [_part(rows, parser, unit, label, some, fit) for label, some in groups.items()]

    witnesses = {name: int(rows.witness.equals(name)[at].sum()) for name in WITNESSES}
    in_work = unit not in (STEPS, *SET_DIALS)
    return Horizon(
        parser=parser,
        where=where,
        unit=unit,
        items=rows.item_count(at),
        responses=len(at),
        first_step=first,
        last_step=last,
        intercept=fit.intercept,
        slope=fit.slope,
        crossings=fit.crossings,
        ceiling=fit.ceiling.value if fit.ceiling else None,
        ceiling_low=fit.ceiling.low if fit.ceiling else None,
        ceiling_high=fit.ceiling.high if fit.ceiling else None,
        curve=fit.curve,
        work_per_1k_tokens=_work_per_1k_tokens(rows, at[rows.correct(parser, at)]) if in_work else None,
        two_falls=fit.two_falls,
        dip=fit.dip,
        misfit=fit.misfit,
        witnesses=witnesses if any(witnesses.values()) else {},
        subsets=parts(_subsets(rows, at)),
        kinds=parts(_kinds(rows, at)),
    )


def _fit(rows: RunRows, parser: Parser, unit: str, at: Numbers) -> tuple[Decline, int, int]:
    """With the difficulty of the easiest and the hardest task that it covers."""
    difficulty = rows.difficulty[unit][at]
    replies = np.stack([difficulty, rows.correct(parser, at), rows.item[at]])
    fit = _fit_replies(replies.tobytes(), rows.method, unit)
    fitted = difficulty[difficulty > fit.dip[1]] if fit.dip else difficulty
    return fit, int(fitted.min()), int(fitted.max())


# The two parsers often agree on every reply, and then one fit serves both.
@lru_cache(maxsize=64)
def _fit_replies(replies: bytes, method: ReportMethod, unit: str) -> Decline:
    difficulty, correct, items = np.frombuffer(replies, np.intp).reshape(3, -1)
    return method.fit(difficulty.astype(float), correct.astype(float), items, unit)


def _part(rows: RunRows, parser: Parser, unit: str, label: str, at: Numbers, whole: Decline) -> HorizonPart:
    fit, first, last = _fit(rows, parser, unit, at)
    return HorizonPart(
        label=label,
        items=rows.item_count(at),
        responses=len(at),
        first_step=first,
        last_step=last,
        crossing=fit.crossings[0],
        ratio=ratio_of(whole.crossings[0], fit.crossings[0]),
    )


def _subsets(rows: RunRows, at: Numbers) -> dict[str, Numbers]:
    clean, not_reasoned = at[rows.witness.equals("clean")[at]], at[~rows.witness.equals("reasoned")[at]]
    subsets = {}
    if 0 < len(clean) < len(at):
        subsets["clean"] = clean
    if len(clean) < len(not_reasoned) < len(at):
        subsets["not_reasoned"] = not_reasoned
    return subsets


def _kinds(rows: RunRows, at: Numbers) -> dict[str, Numbers]:
    kinds = rows.factors["kind"]
    own = {str(kind): at[kinds.equals(kind)[at]] for kind in kinds.values}
    return {kind: some for kind, some in own.items() if _REPLIES_FOR_A_KIND <= len(some) < len(at)}


def _near(horizon: Horizon, rows: RunRows, asked: Numbers) -> Numbers:
    """The requests that decide where the horizon is. If it was not placed, they all do."""
    half, difficulty = horizon.crossing, rows.difficulty[horizon.unit][asked]
    low, high = 0.0, np.inf
    if half.status == "within_range":
        low, high = half.low or low, half.high or high
    elif half.status == "above_range":
        low = half.low or horizon.last_step
    elif half.status == "below_range":
        high = half.high or horizon.first_step
    return asked[(difficulty >= low / 2) & (difficulty <= high * 2)]


def _limits(rows: RunRows, near: Numbers, stopped: Sequence[Stopped]) -> Iterator[Limit]:
    sent = int(np.any([rows.answered[near], *(limit.rows[near] for limit in stopped)], axis=0).sum())
    unexplained = ~rows.answered[near]
    for limit in stopped:
        count = int(limit.rows[near].sum())
        if count and count >= _TELLING_SHARE * sent:
            yield Limit(cause=limit.cause, requests=count, of=sent, setting=limit.setting)
            unexplained &= ~limit.rows[near]
    # Whatever the reason: a gateway that gives up takes the longest replies.
    if rows.method.flags_missing and unexplained.any() and unexplained.mean() >= _TELLING_SHARE:
        yield Limit(cause="missing", requests=int(unexplained.sum()), of=len(near), setting=None)


def _mixes(rows: RunRows) -> dict[tuple[str, ...], dict[int, set[str]]]:
    """By dial and condition: the algorithms on each rung of the suite, whether or not the run got there."""
    suite, any_tier = rows.run.suite, replace(rows.run.info.selection, tiers=[])
    tiers = {tier["tier"]: tier for tier in suite.validation.get("tiers", ())}
    mixes: dict[tuple[str, ...], dict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
    for task in filter(any_tier.holds, suite.index()):
        for dial in suite.validation.get("dials", ()):
            mixes[dial, *condition_of(suite, task).values()][tiers[task.tier][dial]].add(task.constructor)
    return mixes


def _partial_mix(horizon: Horizon, mix: dict[int, set[str]]) -> list[int] | None:
    if not mix or not (place := horizon.place):
        return None
    below = max((rung for rung in mix if rung <= place), default=min(mix))
    above = min((rung for rung in mix if rung >= place), default=max(mix))
    fewest, most = min(len(mix[below]), len(mix[above])), max(map(len, mix.values()))
    return [fewest, most] if fewest < most else None


def _work_per_1k_tokens(rows: RunRows, correct: Numbers) -> float | None:
    """Only a correct reply shows that the work was done."""
    at = correct[rows.amounts["output_tokens"][correct] > 0]
    if not len(at):
        return None
    return float(1000 * rows.difficulty["work"][at].sum() / rows.amounts["output_tokens"][at].sum())
