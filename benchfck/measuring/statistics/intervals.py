"""95% intervals for a share, for a mean chance and for a paired difference, from one total per item."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit, ndtri, stdtrit

Floats = NDArray[np.float64]
Numbers = NDArray[np.intp]

CONFIDENCE = 0.95
UPPER_TAIL = (1 + CONFIDENCE) / 2
_Z = float(ndtri(UPPER_TAIL))
# Near 0% or 100%, the data cannot show how alike one item's replies are. This much extra weight on "they
# are all alike" settles it: 0 of 400 replies from 100 items then counts as 0 of 100.
_PRIOR_ITEM = 0.5


@dataclass(frozen=True, slots=True)
class IntervalEstimate:
    value: float
    low: float
    high: float


def share_interval(hits: Floats, totals: Floats) -> IntervalEstimate:
    """Wilson's interval at the effective sample size, which is the number of items at 0% and 100%."""
    count, squares = totals.sum(), (totals**2).sum()
    share = hits.sum() / count
    prior = _PRIOR_ITEM * squares / len(totals)
    likeness = (((hits - share * totals) ** 2).sum() + prior) / (share * (1 - share) * squares + prior)
    effective = min(count, count**2 / squares / likeness)
    pull = _Z**2 / effective
    centre = (share + pull / 2) / (1 + pull)
    margin = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    low, high = 0 if share == 0 else centre - margin, 1 if share == 1 else centre + margin
    return IntervalEstimate(float(share), float(low), float(high))


def share_by_item(hits: NDArray[Any], items: Numbers, totals: NDArray[Any] | None = None) -> IntervalEstimate:
    """Takes an entry for each reply."""
    item = np.unique(items, return_inverse=True)[1]
    return share_interval(np.bincount(item, hits).astype(float), np.bincount(item, totals).astype(float))


def mean_chance_interval(chances: Floats, items: Numbers) -> IntervalEstimate:
    """Student's interval on the logit scale, because a few large chances among small ones skew the mean."""
    mean, freedom = float(chances.mean()), int(items.max())
    if not freedom:
        return IntervalEstimate(mean, 0.0, 1.0)
    if mean in (0, 1):
        return IntervalEstimate(mean, mean, mean)
    error = np.sqrt((np.bincount(items, chances - mean) ** 2).sum() * (1 + 1 / freedom)) / len(chances)
    margin = stdtrit(freedom, UPPER_TAIL) * error / (mean * (1 - mean))
    return IntervalEstimate(mean, float(expit(logit(mean) - margin)), float(expit(logit(mean) + margin)))


def difference_interval(differences: Floats, pairs: Floats) -> IntervalEstimate:
    """A cluster-robust interval, after adding two made-up items: one in favour of each condition.

    With one pair an item, this is Bonett and Price's adjusted Wald interval. It keeps a width when
    no pair differs.
    """
    typical_squared = ((differences**2).sum() + (pairs**2).mean()) / (np.count_nonzero(differences) + 1)
    count = pairs.sum() + 2 * np.sqrt(typical_squared)
    value, centre = differences.sum() / pairs.sum(), differences.sum() / count
    spread = ((differences - centre * pairs) ** 2).sum() + 2 * typical_squared * (1 + centre**2)
    margin = _Z * np.sqrt(spread) / count
    low, high = max(-1, min(value, centre - margin)), min(1, max(value, centre + margin))
    return IntervalEstimate(float(value), float(low), float(high))
