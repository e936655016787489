"""Sorting horizons, and finding those that cannot be told apart."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtr

from benchfck.measuring.report.measures.horizons import horizon_of
from benchfck.measuring.report.report_records import Horizon
from benchfck.measuring.report.views import RunHorizon, RunView, shared_factors
from benchfck.measuring.statistics.intervals import UPPER_TAIL, Numbers
from benchfck.measuring.statistics.significance import holm, rung_by_rung_p

SIGNIFICANT = 0.05
# Two tests get a chance to tell a pair apart. The weaker one is held to a level this many times stricter.
_STRICTER = 3
# Two curves cross if that of the lower horizon is anywhere this much higher.
_CROSSING_GAP = 0.05
_LETTERS_SPELT_OUT = 3


class Contender(NamedTuple):
    horizon: Horizon
    # A column for each reply: its rung, whether it is right, and its item.
    replies: Numbers


class Ranking:
    """The runs' horizons under one condition, the highest first. Those that cannot be placed come last."""

    def __init__(self, runs: Sequence[RunHorizon]) -> None:
        placed = sorted((run for run in runs if run.horizon.place), key=lambda run: order(run.horizon))
        numbers = groups(len(placed), told_apart([_contender(run) for run in placed]))
        self.placed = [replace(run, groups=own) for run, own in zip(placed, numbers, strict=True)]
        self.unplaced = [replace(run, groups=()) for run in runs if not run.horizon.place]
        self.runs = [*self.placed, *self.unplaced]

    @property
    def factors(self) -> dict[str, str]:
        """What holds for all its runs."""
        return shared_factors([run.factors for run in self.runs])

    @property
    def leaders(self) -> list[str]:
        """The names of the highest run, and of those that cannot be told apart from it."""
        return [run.view.name for run in self.placed if set(run.groups) & set(self.placed[0].groups)]

    def without_thinking(self) -> "Ranking":
        """From the replies to direct tasks that are known to have come without thinking."""
        runs = []
        for run in self.runs:
            rows, whole = run.view.rows, run.horizon
            clean = run.at[rows.witness.equals("clean")[run.at]] if whole.witnesses else run.at
            if len(clean):
                runs.append(
                    RunHorizon(
                        run.view, horizon_of(rows, whole.parser, whole.where, whole.unit, clean), clean
                    )
                )
        return Ranking(runs)


def _contender(run: RunHorizon) -> Contender:
    rows, at, rungs = run.view.rows, run.at, run.view.rows.factors[run.horizon.unit]
    rung = np.array(rungs.values, np.intp)[rungs.codes[at]]
    return Contender(run.horizon, np.stack([rung, rows.correct(run.view.parser, at), rows.item[at]]))


def order(horizon: Horizon) -> tuple[float, float]:
    """Sorts the highest first. Horizons beyond the same end of the tasks go by the fitted accuracy there."""
    return -(horizon.place or 0), -horizon.curve[0 if horizon.crossing.status == "below_range" else -1][1]


def rankings_of(views: Sequence[RunView]) -> list[Ranking]:
    """One for each condition, unit and name of suite. Those with the most runs come first."""
    alike = defaultdict(list)
    for view in views:
        # A study that varies the encoding asks how the encodings compare.
        varied = [f for f in view.label.varied if f in view.rows.factors and not view.rows.varies(f)]
        for run in view.horizons:
            held = [
                value for factor, value in run.condition.items() if factor == "family" or factor not in varied
            ]
            alike[view.run.identity.suite_name, run.horizon.unit, *held].append(run)
    return [Ranking(runs) for runs in sorted(alike.values(), key=len, reverse=True)]


def _error(horizon: Horizon, *, upwards: bool) -> float:
    """The standard error in doublings, on one side. It is infinite where the interval is open."""
    half, middle = horizon.crossing, horizon.place
    bound = half.high if upwards else half.low
    if middle and bound:
        return abs(math.log2(bound / middle)) / float(ndtri(UPPER_TAIL))
    # Beyond the tasks, an absent bound on the near side means that the whole interval lies beyond them.
    return 0.0 if half.status == ("below_range" if upwards else "above_range") else math.inf


def _p_of_horizons(higher: Horizon, lower: Horizon) -> float:
    """It needs no rung in common, so it serves for runs that are far apart."""
    gap = math.log2((higher.place or 1) / (lower.place or 1))
    error = math.hypot(_error(higher, upwards=False), _error(lower, upwards=True))
    if not error:
        return 0.0 if gap else 1.0
    # The correction asks about tails far beyond the interval's, where few items make surprises likelier.
    freedom = max(1, min(higher.items, lower.items) - 1)
    return float(2 * stdtr(freedom, -gap / error))


def _p_of_replies(higher: Contender, lower: Contender) -> float:
    """Compares the replies rung by rung, within a doubling of the two horizons.

    That says which horizon is higher only if the curves do not cross there.
    """
    low, high = (lower.horizon.place or 1) / 2, (higher.horizon.place or 1) * 2
    upper, under = (np.transpose(each.horizon.curve) for each in (higher, lower))
    along = under[0][(under[0] >= max(low, upper[0][0])) & (under[0] <= min(high, upper[0][-1]))]
    if (np.interp(along, *under) - np.interp(along, *upper) > _CROSSING_GAP).any():
        return 1.0
    rung, correct, item = np.hstack([higher.replies, lower.replies])
    is_first, near = np.arange(len(rung)) < higher.replies.shape[1], (rung >= low) & (rung <= high)
    return rung_by_rung_p(is_first[near] * 1.0, correct[near] * 1.0, rung[near], item[near])


def _p_value(higher: Contender, lower: Contender) -> float:
    return min(_p_of_replies(higher, lower), _STRICTER * _p_of_horizons(higher.horizon, lower.horizon))


def told_apart(ranked: Sequence[Contender]) -> set[tuple[int, int]]:
    """The pairs of places that differ, by Holm's correction over all pairs. The highest horizon is first."""
    pairs = list(combinations(range(len(ranked)), 2))
    corrected = holm([_p_value(ranked[first], ranked[second]) for first, second in pairs])
    return {pair for pair, p in zip(pairs, corrected, strict=True) if p <= SIGNIFICANT}


def groups(count: int, apart: set[tuple[int, int]]) -> list[list[int]]:
    """For each place, the numbers of its groups. Two places share a group just if they are not apart."""
    found: list[list[int]] = [[] for _ in range(count)]
    number = 0
    for first in range(count):
        for second in range(first, count):
            if (first, second) in apart or set(found[first]) & set(found[second]):
                continue
            if first == second and any((first, later) not in apart for later in range(first + 1, count)):
                continue  # it gets a group with a later one
            members = {first, second}
            for other in range(count):
                if not any((min(other, member), max(other, member)) in apart for member in members):
                    members.add(other)
            for member in members:
                found[member].append(number)
            number += 1
    return found


def letter(number: int) -> str:
    """After z comes a2."""
    lap, place = divmod(number, len(ascii_lowercase))
    return ascii_lowercase[place] + (str(lap + 1) if lap else "")


def letters(numbers: Sequence[int]) -> str:
    """Such as "a b", or "c–h" for a long run."""
    runs: list[list[str]] = []
    for number in numbers:
        if number - 1 not in numbers:
            runs.append([])
        runs[-1].append(letter(number))
    return " ".join(
        " ".join(run) if len(run) <= _LETTERS_SPELT_OUT else f"{run[0]}–{run[-1]}" for run in runs
    )
