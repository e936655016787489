"""The mean work between slips, if every unit of work has the same chance of one."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.special import exprel, stdtrit

from benchfck.measuring.statistics.intervals import UPPER_TAIL, Floats, Numbers

# The mean is looked for between these natural logs of work.
_LEAST, _MOST = -5.0, 50.0


class Between(NamedTuple):
    """With no slip, only `low` is known. If every reply slipped, only `high` is."""

    value: float | None
    low: float | None
    high: float | None


def work_between_slips(work: Floats, slipped: NDArray[np.bool_], items: Numbers) -> Between:
    """Takes the work that each reply covers, and whether it slipped anywhere in that.

    Where it slipped is not used: a slip may take several numbers to show, which would make the mean too long.
    """
    if not slipped.any():
        return Between(None, float(work.sum() / -math.log(1 - UPPER_TAIL)), None)

    def log_likelihood(log_mean: float) -> float:
        rate = math.exp(-log_mean)
        return float(np.log(-np.expm1(-rate * work[slipped])).sum() - rate * work[~slipped].sum())

    def pulls(log_mean: float) -> Floats:
        """How strongly each reply speaks for a larger mean: the slope of its own log likelihood."""
        expected = work * math.exp(-log_mean)
        return np.where(slipped, -1 / exprel(expected), expected)

    if slipped.all():
        return Between(None, None, math.exp(_bound(log_likelihood, math.log(1 - UPPER_TAIL), _LEAST, _MOST)))
    best = brentq(lambda log_mean: pulls(log_mean).sum(), _LEAST, _MOST)
    # Replies about one program count for less if they pull the same way.
    by_item = np.bincount(np.unique(items, return_inverse=True)[1], pulls(best))
    effect = max(1, (by_item**2).sum() / ((pulls(best) ** 2).sum() + 1e-300))
    floor = log_likelihood(best) - effect * stdtrit(max(len(by_item) - 1, 1), UPPER_TAIL) ** 2 / 2
    low, high = (math.exp(_bound(log_likelihood, floor, best, end)) for end in (_LEAST, _MOST))
    return Between(math.exp(best), low, high)


def _bound(log_likelihood: Callable[[float], float], floor: float, start: float, end: float) -> float:
    """Where the likelihood falls to `floor`, on the way from `start` to `end`."""
    if log_likelihood(end) >= floor:
        return end
    return float(brentq(lambda log_mean: log_likelihood(log_mean) - floor, start, end))
