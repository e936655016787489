"""The horizon: the steps, or the value of a dial, at which accuracy falls to a level."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from scipy.special import betaln, logit, ndtri, stdtrit

from benchfck.measuring.statistics.departures import Misfit, Stretches
from benchfck.measuring.statistics.intervals import (
    UPPER_TAIL,
    Floats,
    IntervalEstimate,
    Numbers,
    share_by_item,
)
from benchfck.measuring.statistics.posterior import Posterior
from benchfck.measuring.statistics.priors import LONG_LADDER, SHORT_LADDER, Prior

Status = Literal[
    "within_range",
    "below_range",
    "above_range",
    "above_ceiling",
    "undetermined",
    "too_few_probes",
    "no_decline",  # only in reports of method 1
]

# A fall must explain the replies this many times better than a flat line does.
_EVIDENCE_OF_A_FALL = 3
# Flat accuracy says nothing about a horizon, unless the model fails throughout or succeeds throughout.
_FAILS_THROUGHOUT, _SUCCEEDS_THROUGHOUT = 0.25, 0.95
# The hardest tasks are those with at least this share of the greatest difficulty.
_HARDEST = 0.75
# A level is reported only if the ceiling is at least this likely to lie above it.
_SURE_OF_CEILING = 0.9
# No curve is exactly right, so one doubling's replies never count for more than this many.
_MOST_REPLIES = 200
# A curve is said to fall twice only if that is this likely.
_SURE_OF_TWO_FALLS = 0.9


@dataclass(frozen=True, slots=True)
class Crossing:
    """`steps` is set only within the measured range. An absent bound lies outside that range."""

    level: float
    status: Status
    steps: float | None = None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True, slots=True)
class Decline:
    crossings: list[Crossing]
    # Near the 50% horizon, logit(accuracy) is about intercept + slope * log2(difficulty).
    intercept: float | None = None
    slope: float | None = None
    # The fitted accuracy on the easiest task.
    ceiling: IntervalEstimate | None = None
    # The fitted accuracy, as [difficulty, accuracy] from the easiest task to the hardest.
    curve: list[list[float]] = field(default_factory=list)
    two_falls: bool = False
    # The first and last difficulty of a dip. The fit is then of the tasks above it.
    dip: list[int] | None = None
    misfit: Misfit | None = None


@dataclass(frozen=True, slots=True)
class Ratio:
    """An absent bound is open, because that of one of the two horizons lies outside its tasks."""

    value: float
    low: float | None
    high: float | None


def fit_decline(
    difficulty: Floats,
    correct: Floats,
    items: Numbers,
    levels: tuple[float, ...],
    prior: Prior = LONG_LADDER,
) -> Decline:
    """Takes one entry for each reply. `difficulty` is its task's steps, or its value of a dial."""
    fit = fit_past_any_dip(difficulty, correct, items, levels, prior)
    hardest = difficulty >= _HARDEST * difficulty.max()
    at_least = share_by_item(correct[hardest], items[hardest]).low
    # A model that is clearly over the level on the hardest tasks is past them, with or without a fall.
    crossings = [
        Crossing(at.level, "above_range") if at.status == "undetermined" and at_least > at.level else at
        for at in fit.crossings
    ]
    return replace(fit, crossings=crossings)


def fit_past_any_dip(
    difficulty: Floats, correct: Floats, items: Numbers, levels: tuple[float, ...], prior: Prior
) -> Decline:
    dip = Stretches(difficulty, correct, items).dip()
    if dip:
        above = difficulty > dip[1]
        difficulty, correct, items = difficulty[above], correct[above], items[above]
    fit = replace(fit_curves(difficulty, correct, items, levels, prior, _on_easiest), dip=dip)
    if not fit.ceiling:
        return fit
    if prior is SHORT_LADDER:
        fit = replace(fit, crossings=[_under_one_step(at, fit.ceiling) for at in fit.crossings])
    along, accuracy = np.transpose(fit.curve)
    fitted = np.interp(np.log2(difficulty), np.log2(along), accuracy)
    return replace(fit, misfit=Stretches(difficulty, correct, items).misfit(fitted))


def _under_one_step(at: Crossing, easiest: IntervalEstimate) -> Crossing:
    """A model that cannot take the first step has a horizon under it, however its guesses go on."""
    fails = at.status == "above_ceiling" or (at.status == "undetermined" and easiest.high < at.level)
    return Crossing(at.level, "below_range") if fails else at


def _on_easiest(posterior: Posterior, effect: float, fitted: float) -> IntervalEstimate:
    low, _, high = posterior.easiest(effect)
    return IntervalEstimate(fitted, min(low, fitted), max(high, fitted))


def fit_curves(
    difficulty: Floats,
    correct: Floats,
    items: Numbers,
    levels: tuple[float, ...],
    prior: Prior,
    ceiling_of: Callable[[Posterior, float, float], IntervalEstimate],
) -> Decline:
    """`ceiling_of` is given the design effect on easy tasks, and the fitted accuracy on the easiest."""
    doublings = np.log2(difficulty)
    cells = np.rint(doublings * prior.cells).astype(np.intp)
    if cells.min() == cells.max() or items.min() == items.max():
        return Decline([Crossing(level, "too_few_probes") for level in levels])
    items, places = np.unique(items, return_inverse=True)[1], cells - cells.min()
    posterior = Posterior(prior, cells, correct)
    least = max(1, np.bincount(places // prior.cells).max() / _MOST_REPLIES)
    rough = posterior.mean_curve(least)

    def effect(importance: Floats) -> float:
        return max(least, _design_effect(importance * (correct - rough[places]), items, places))

    # Each question leans on other replies: whether accuracy falls on the two ends, where it falls on
    # the steep part, and the ceiling on the easy tasks.
    of_trend = effect(doublings - doublings.mean())
    flat_evidence = betaln(1 + correct.sum() / of_trend, 1 + (1 - correct).sum() / of_trend)
    falls = posterior.log_evidence(of_trend) - flat_evidence >= math.log(_EVIDENCE_OF_A_FALL)
    if not falls or correct.min() == correct.max():
        return _flat(difficulty, correct, items, levels)
    of_fall = effect((np.gradient(rough) / np.sqrt(rough * (1 - rough)))[places])
    of_ceiling = effect(rough[places] ** 2)

    span = float(doublings.min()), float(doublings.max())
    crossings = [_crossing(posterior, level, of_fall, of_ceiling, span) for level in levels]
    if (last_right := difficulty[correct == 1].max()) < (first_wrong := difficulty[correct == 0].min()):
        crossings = [_spanning(at, float(last_right), float(first_wrong)) for at in crossings]
    along, curve = np.linspace(*span, len(rough)), posterior.mean_curve(of_fall)
    ceiling = ceiling_of(posterior, of_ceiling, float(curve[0]))
    intercept = slope = None
    if half := next((at.steps for at in crossings if at.level == 0.5), None):
        slope = float(np.interp(math.log2(half), along, np.gradient(logit(curve), along)))
        intercept = -slope * math.log2(half)
    points = np.column_stack([2**along, curve]).tolist()
    two_falls = posterior.chance_of_two_falls(of_fall) >= _SURE_OF_TWO_FALLS
    return Decline(crossings, intercept, slope, ceiling, points, two_falls)


def _flat(difficulty: Floats, correct: Floats, items: Numbers, levels: tuple[float, ...]) -> Decline:
    share = share_by_item(correct, items)
    status: Status = "undetermined"
    if share.value <= _FAILS_THROUGHOUT:
        status = "below_range"
    elif share.value >= _SUCCEEDS_THROUGHOUT:
        status = "above_range"
    line = [[float(end), share.value] for end in (difficulty.min(), difficulty.max())]
    return Decline([Crossing(level, status) for level in levels], ceiling=share, curve=line)


def _crossing(
    posterior: Posterior, level: float, of_fall: float, of_ceiling: float, span: tuple[float, float]
) -> Crossing:
    first, last = span
    reached = posterior.chance_of_ceiling_over(level, of_ceiling)
    if reached < 0.5:
        return Crossing(level, "above_ceiling")
    low, middle, high = posterior.crossing(level, of_fall)
    if reached < _SURE_OF_CEILING:
        return Crossing(level, "below_range" if middle < first else "undetermined")
    status: Status = "below_range" if middle < first else "above_range" if middle > last else "within_range"
    return Crossing(level, status, *(2**at if first <= at <= last else None for at in (middle, low, high)))


def _spanning(at: Crossing, last_right: float, first_wrong: float) -> Crossing:
    """Where accuracy drops from all to nothing, the drop may be anywhere between the two tasks."""
    return replace(at, low=at.low and min(at.low, last_right), high=at.high and max(at.high, first_wrong))


def _design_effect(residuals: Floats, items: Numbers, places: Numbers) -> float:
    """How many replies are worth one independent reply, given that those about one item are alike.

    Four inputs to one program that are always all right or all wrong give 4.
    """
    # One item's residuals can cancel across its steps, so those at each step are summed apart as well.
    probes = np.unique(items * (places.max() + 1) + places, return_inverse=True)[1]
    spread = max((np.bincount(group, residuals) ** 2).sum() for group in (items, probes))
    few_items = (stdtrit(items.max(), UPPER_TAIL) / ndtri(UPPER_TAIL)) ** 2
    return float(max(1, spread / ((residuals**2).sum() + 1e-300)) * few_items)


def ratio_of(first: Crossing, second: Crossing) -> Ratio | None:
    """`second` over `first`. On a log scale, their margins add as independent errors do."""
    if first.steps is None or second.steps is None:
        return None
    value, low, high = second.steps / first.steps, None, None
    if first.high and second.low:
        low = value / 2 ** math.hypot(
            math.log2(first.high / first.steps), math.log2(second.steps / second.low)
        )
    if first.low and second.high:
        high = value * 2 ** math.hypot(
            math.log2(first.steps / first.low), math.log2(second.high / second.steps)
        )
    return Ratio(value, low, high)
