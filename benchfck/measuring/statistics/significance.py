"""The exact test of a paired difference, a test of two runs rung by rung, and Holm's correction."""

from collections.abc import Sequence

import numpy as np
import scipy

from benchfck.measuring.statistics.intervals import Floats, Numbers

# Bounds the size of the null distribution.
_LARGEST_WEIGHT = 60
_NEGLIGIBLE = 1e-150


def sign_flip_p(differences: Floats) -> float:
    """Two-sided, over every way of swapping the two conditions within whole items.

    With one pair an item, this is McNemar's exact test. Differences that are large or not whole are
    rounded to a grid first, which keeps the test exact because rounding treats both signs alike.
    """
    largest = np.abs(differences).max()
    if largest < 1e-9:
        return 1.0
    whole = largest <= _LARGEST_WEIGHT and np.allclose(differences, np.rint(differences))
    weights = np.rint(differences * (1 if whole else _LARGEST_WEIGHT / largest)).astype(np.int64)
    # null[n] is the chance that the items which favour the first condition weigh `start + n` in all.
    null, start = np.ones(1), 0
    for weight, items in zip(*np.unique(np.abs(weights[weights != 0]), return_counts=True), strict=True):
        chances = scipy.stats.binom.pmf(np.arange(items + 1), items, 0.5)
        wider = np.zeros(len(null) + weight * items)
        for count in np.flatnonzero(chances > _NEGLIGIBLE):
            wider[count * weight : count * weight + len(null)] += chances[count] * null
        kept = np.flatnonzero(wider > _NEGLIGIBLE)
        null, start = wider[kept[0] : kept[-1] + 1], start + int(kept[0])
    lighter_side = min(weights[weights > 0].sum(), -weights[weights < 0].sum())
    tail = 2 * null[: max(0, lighter_side - start + 1)].sum()
    # The tiny chances that were dropped above could add up to 1e-100, so no smaller p is reported.
    return float(np.clip(tail, 1e-100, 1))


def rung_by_rung_p(is_first: Floats, correct: Floats, rungs: Numbers, items: Numbers) -> float:
    """Mantel and Haenszel's test, with the correction for continuity. Takes an entry for each reply.

    It is two-sided, but gives 1 unless it is the first run that is right more often.
    """
    rung = np.unique(rungs, return_inverse=True)[1]
    size = np.bincount(rung)
    side, score = (column - (np.bincount(rung, column) / size)[rung] for column in (is_first, correct))
    excess = side * score
    if excess.sum() <= 0.5:
        return 1.0
    variance = (np.bincount(rung, side**2) * np.bincount(rung, score**2) / np.maximum(size - 1, 1)).sum()
    # One run's replies about one item count for less if they agree.
    by_item = np.bincount(2 * items + is_first.astype(np.intp), excess)
    variance *= max(1, (by_item**2).sum() / (excess**2).sum())
    freedom = max(1, np.count_nonzero(by_item) - 1)
    return float(2 * scipy.special.stdtr(freedom, (0.5 - excess.sum()) / np.sqrt(variance)))


def holm(p_values: Sequence[float]) -> list[float]:
    adjusted, floor = [1.0] * len(p_values), 0.0
    for rank, place in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        floor = max(floor, (len(p_values) - rank) * p_values[place])
        adjusted[place] = min(1.0, floor)
    return adjusted
