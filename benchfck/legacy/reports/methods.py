"""Each earlier method of a report, by how it differs from the one after it."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import brentq, minimize, root
from scipy.special import expit, logit, stdtrit

from benchfck.measuring.report.method import LEVELS, ReportMethod, Scores, prior_for
from benchfck.measuring.report.report_records import Identity, Where
from benchfck.measuring.run.store.run_records import Response, ScoreRow
from benchfck.measuring.statistics.horizon import Crossing, Decline, Status, fit_curves, fit_past_any_dip
from benchfck.measuring.statistics.intervals import UPPER_TAIL, Floats, IntervalEstimate, Numbers
from benchfck.measuring.statistics.posterior import Posterior, quantiles
from benchfck.measuring.statistics.priors import LONG_LADDER
from benchfck.tasks.suite.frozen_suite import FrozenSuite

_ONE_FALL = replace(LONG_LADDER, chance_of_two_falls=0)
# The natural logs of the gentlest and the steepest fall, in logits a doubling, that an interval considers.
_LOG_STEEPNESS = (-10.0, 10.0)
_ZOOM = np.linspace(0, 1, 41)
_ZOOMS = 3
_TINY = 1e-200


def _columns_up_to(last: str) -> Sequence[str]:
    return ReportMethod.csv_columns[: ReportMethod.csv_columns.index(last) + 1]


class Method3(ReportMethod):
    """A model that is right at an even rate is undetermined, and missing replies raise no flag."""

    flags_missing = False
    csv_columns = _columns_up_to("forks")

    def fit(self, difficulty: Floats, correct: Floats, items: Numbers, unit: str) -> Decline:
        return fit_past_any_dip(difficulty, correct, items, LEVELS, prior_for(unit))

    def has_ratio(self, first: Identity, second: Identity, a: Where, b: Where) -> bool:
        return first.suite_name == second.suite_name and a == b


class Method2(Method3):
    """It pools templates, and its curves fall only once."""

    pooled_factors = ("template",)
    mistake_parsers = ("permissive_extract",)
    csv_columns = _columns_up_to("memory")

    def fit(self, difficulty: Floats, correct: Floats, items: Numbers, unit: str) -> Decline:
        return fit_curves(difficulty, correct, items, LEVELS, _ONE_FALL, _plateau)

    def tokens(self, response: Response) -> Sequence[object]:
        usage = response.usage or {}
        details = usage.get("completion_tokens_details")
        reasoning = details.get("reasoning_tokens") if isinstance(details, dict) else None
        return usage.get("prompt_tokens"), usage.get("completion_tokens"), reasoning

    def mistake(self, score: ScoreRow, explained: str | None) -> str | None:
        return explained


def _plateau(posterior: Posterior, effect: float, fitted: float) -> IntervalEstimate:
    """The accuracy that the curves tend to on easier tasks, even where no task lies on it."""
    low, middle, high = quantiles(_ONE_FALL.curves.ceiling, posterior.weights(effect).sum(axis=1))
    return IntervalEstimate(middle, low, high)


class Method1(Method2):
    """It fits a logistic from 100% to 0%, and has one baseline for a whole family."""

    csv_columns = _columns_up_to("note")

    def fit(self, difficulty: Floats, correct: Floats, items: Numbers, unit: str) -> Decline:
        return _fit_logistic(difficulty, correct, items, LEVELS)

    def baselines(self, suite: FrozenSuite) -> Callable[[Where], Scores]:
        return lambda where: suite.validation.get("baselines", {}).get(where["family"], {})


def _fit_logistic(steps: Floats, correct: Floats, items: Numbers, levels: tuple[float, ...]) -> Decline:
    """Fits logit(accuracy) = intercept + slope * log2(steps), given one entry for each reply."""
    doublings = np.log2(steps)
    if doublings.min() == doublings.max() or items.min() == items.max():
        return Decline([Crossing(level, "too_few_probes") for level in levels])
    if correct.min() == correct.max():
        side: Status = "above_range" if correct[0] else "below_range"
        return Decline([Crossing(level, side) for level in levels])
    first, last = float(doublings.min()), float(doublings.max())
    cliff = _cliff(doublings, correct)
    # A perfect fit cannot show whether repeats of a probe are independent, so they count as one.
    copies = len(steps) / len(np.unique(np.column_stack([items, steps]), axis=0)) if cliff else 1
    rungs = _Rungs(doublings, correct, 1 / copies)
    intercept, slope = rungs.fit()
    crossings = []
    for level in levels:
        gaps = [intercept + slope * end - logit(level) for end in (first, last)]
        if min(gaps) > 0 or max(gaps) < 0:
            crossings.append(Crossing(level, "above_range" if gaps[0] > 0 else "below_range"))
        elif slope >= 0:
            crossings.append(Crossing(level, "no_decline"))
        else:
            at = float((logit(level) - intercept) / slope)
            effect = max(1, _design_effect(doublings - at, correct, items, level, slope) / copies)
            drop = effect * stdtrit(len(np.unique(items)) - 1, UPPER_TAIL) ** 2 / 2
            floor = rungs.likelihood(intercept + slope * rungs.doublings) - drop
            low, high = (rungs.bound(level, at, end, float(floor)) for end in (first, last))
            bounds = (
                None if low is None else 2 ** min([low, *cliff]),
                None if high is None else 2 ** max([high, *cliff]),
            )
            crossings.append(Crossing(level, "within_range", 2**at, *bounds))
    return Decline(crossings, intercept, slope)


class _Rungs:
    """The trials and hits at each probed step."""

    def __init__(self, doublings: Floats, correct: Floats, weight: float) -> None:
        self.doublings, rung = np.unique(doublings, return_inverse=True)
        self._trials, self._hits = np.bincount(rung) * weight, np.bincount(rung, correct) * weight

    def likelihood(self, logits: Floats) -> Floats:
        """With Firth's penalty, which keeps the fit finite when all is right up to a step and wrong after.

        The last axis of `logits` runs over the rungs.
        """
        weights = self._trials * expit(logits) * expit(-logits) + _TINY
        total = weights.sum(axis=-1)
        centred = self.doublings - (weights @ self.doublings / total)[..., None]
        penalty = (np.log(total) + np.log((weights * centred**2).sum(axis=-1))) / 2
        value: Floats = logits @ self._hits - np.logaddexp(0, logits) @ self._trials + penalty
        return value

    def fit(self) -> tuple[float, float]:
        design = np.column_stack([np.ones_like(self.doublings), self.doublings])

        def gradient(line: Floats) -> Floats:
            fitted = expit(design @ line)
            weights = self._trials * fitted * (1 - fitted)
            leverage = weights * (design @ np.linalg.pinv(design.T * weights @ design) * design).sum(axis=1)
            return np.asarray(design.T @ (self._hits - self._trials * fitted + leverage * (0.5 - fitted)))

        # `minimize` stops some digits short of what `verify` compares, so `root` finishes the job.
        near = minimize(lambda line: -self.likelihood(design @ line), [0, 0], jac=lambda b: -gradient(b))
        intercept, slope = root(gradient, near.x, tol=1e-12).x.tolist()
        return intercept, slope

    def bound(self, level: float, estimate: float, end: float, floor: float) -> float | None:
        """The crossing towards `end` at which the profile likelihood falls to `floor`, if it does.

        A Wald interval would be boundless just where the fall is sharpest.
        """

        def excess(crossing: float) -> float:
            low, high = _LOG_STEEPNESS
            for _ in range(_ZOOMS):
                tried = low + (high - low) * _ZOOM
                values = self.likelihood(logit(level) - np.outer(np.exp(tried), self.doublings - crossing))
                best = int(values.argmax())
                low, high = tried[max(best - 1, 0)], tried[min(best + 1, len(tried) - 1)]
            return float(values[best]) - floor

        return None if excess(end) >= 0 else float(brentq(excess, estimate, end, xtol=1e-7))


def _design_effect(offsets: Floats, correct: Floats, items: Numbers, level: float, slope: float) -> float:
    """How much clustering by item multiplies the fit's variance at the crossing, where `offsets` is 0."""
    design = np.column_stack([np.ones_like(offsets), offsets])
    fitted = expit(logit(level) + slope * offsets)
    plain = np.linalg.pinv(design.T * (fitted * (1 - fitted)) @ design)[0]
    influence = np.bincount(np.unique(items, return_inverse=True)[1], design @ plain * (correct - fitted))
    return float(influence @ influence * len(influence) / (len(influence) - 1) / plain[0])


def _cliff(doublings: Floats, correct: Floats) -> list[float]:
    """If accuracy drops from all to nothing, the probes on each side: the drop may be anywhere between."""
    last_right, first_wrong = doublings[correct == 1].max(), doublings[correct == 0].min()
    if last_right > first_wrong:
        return []
    before, after = doublings[doublings < first_wrong], doublings[doublings > last_right]
    return [float(before.max(initial=doublings.min())), float(after.min(initial=doublings.max()))]
