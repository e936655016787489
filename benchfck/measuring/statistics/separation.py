"""Which of several runs can be told apart."""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtr

from benchfck.measuring.statistics.horizon import Crossing
from benchfck.measuring.statistics.intervals import UPPER_TAIL, Floats, Numbers
from benchfck.measuring.statistics.significance import holm, rung_by_rung_p

SIGNIFICANT = 0.05
# Two curves cross if that of the lower horizon anywhere leads by this much accuracy, and by this share of
# the other's greatest lead. Less than that is noise, as between two floors of guessing.
_CROSSING_GAP, _CROSSING_SHARE = 0.05, 0.25


class Contender(NamedTuple):
    half: Crossing
    # The horizon, or the end of the tasks that it lies beyond.
    place: float
    # The fit, in two rows: difficulty and accuracy.
    curve: Floats
    # A column for each reply: its rung, whether it is right, and its item.
    replies: Numbers

    @property
    def height(self) -> tuple[float, float]:
        """Horizons beyond the same end of the tasks go by the fitted accuracy there."""
        return self.place, self.curve[1, 0 if self.half.status == "below_range" else -1]


def told_apart(ranked: Sequence[Contender]) -> set[tuple[int, int]]:
    """The pairs of places that differ, by Holm's correction over all pairs. The highest comes first."""
    pairs = list(combinations(range(len(ranked)), 2))
    # Either test may tell a pair apart. That of the horizons is so cautious that it adds few false alarms.
    tests = [min(_p_of_replies(*two), _p_of_horizons(*two)) for two in combinations(ranked, 2)]
    return {pair for pair, p in zip(pairs, holm(tests), strict=True) if p <= SIGNIFICANT}


def _p_of_replies(higher: Contender, lower: Contender) -> float:
    """Within a doubling of the two horizons. That says which is higher only if the curves do not cross."""
    low, high = lower.place / 2, higher.place * 2
    along, accuracy = lower.curve
    shared = (along >= max(low, higher.curve[0, 0])) & (along <= min(high, higher.curve[0, -1]))
    lead = (np.interp(along, *higher.curve) - accuracy)[shared]
    if -lead.min(initial=0) > max(_CROSSING_GAP, _CROSSING_SHARE * lead.max(initial=0)):
        return 1.0
    rung, correct, item = np.hstack([higher.replies, lower.replies])
    is_first, near = np.arange(len(rung)) < higher.replies.shape[1], (rung >= low) & (rung <= high)
    return rung_by_rung_p(is_first[near] * 1.0, correct[near] * 1.0, rung[near], item[near])


def _p_of_horizons(higher: Contender, lower: Contender) -> float:
    """It needs no rung in common, so it serves for runs that are far apart."""
    gap = math.log2(higher.place / lower.place)
    error = math.hypot(_error(higher, upwards=False), _error(lower, upwards=True))
    if not error:
        return 0.0 if gap else 1.0
    # The correction asks about tails far beyond the interval's, where few items make surprises likelier.
    items = min(len(np.unique(run.replies[2])) for run in (higher, lower))
    return float(2 * stdtr(max(1, items - 1), -gap / error))


def _error(run: Contender, *, upwards: bool) -> float:
    """The standard error in doublings, on one side. It is infinite where the interval is open."""
    if bound := run.half.high if upwards else run.half.low:
        return abs(math.log2(bound / run.place)) / float(ndtri(UPPER_TAIL))
    # Beyond the tasks, an absent bound on the near side means that the whole interval lies beyond them.
    return 0.0 if run.half.status == ("below_range" if upwards else "above_range") else math.inf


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
