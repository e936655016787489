"""How well each of many curves, in each of many places, explains a run's replies."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from benchfck.measuring.statistics.intervals import CONFIDENCE, Floats, Numbers
from benchfck.measuring.statistics.priors import STRIDE, Prior

# The middle of the fall is tried up to this many doublings outside the tasks.
_MARGIN = 3
# A crossing's distribution is kept in this many bins to a cell.
_FINER = 4
_QUANTILES = ((1 - CONFIDENCE) / 2, 0.5, (1 + CONFIDENCE) / 2)


class Posterior:
    """Takes each reply's cell, and whether it was right.

    `effect`, in each method, is how many replies are worth one independent reply.
    """

    def __init__(self, prior: Prior, cells: Numbers, correct: Floats) -> None:
        self._prior = prior
        first, last = cells.min(), cells.max()
        margin, reach = _MARGIN * prior.cells, prior.reach * prior.cells
        self._middles = np.arange(first - margin, last + margin + 1, STRIDE)
        # One row for each middle, and one column for each cell that the tasks span.
        self._columns = np.clip(np.arange(first, last + 1) - self._middles[:, None], -reach, reach) + reach
        right, wrong = (self._by_column(np.bincount(cells - first, hits)) for hits in (correct, 1 - correct))
        self._log_likelihood = prior.log_right @ right + prior.log_wrong @ wrong
        self._weighed: dict[float, tuple[Floats, float]] = {}

    def _by_column(self, counts: NDArray[np.generic]) -> Floats:
        width = self._prior.accuracy.shape[1]
        return np.array([np.bincount(row, counts, width) for row in self._columns], float).T

    def _weigh(self, effect: float) -> tuple[Floats, float]:
        """The weights, which add up to 1, and the log of what they were divided by."""
        if effect not in self._weighed:
            logs = self._log_likelihood / effect + self._prior.log_chance[:, None]
            weights = np.exp(np.maximum(logs - logs.max(), -200))
            self._weighed[effect] = weights / weights.sum(), float(logs.max() + np.log(weights.sum()))
        return self._weighed[effect]

    def weights(self, effect: float) -> Floats:
        """One row for each curve, and one column for each middle."""
        return self._weigh(effect)[0]

    def log_evidence(self, effect: float) -> float:
        """The log of the chance of these replies, averaged over all curves."""
        return self._weigh(effect)[1] - float(np.log(len(self._middles)))

    def mean_curve(self, effect: float) -> Floats:
        """The accuracy in each cell, from the easiest task's to the hardest's."""
        by_middle = self.weights(effect).T @ self._prior.accuracy
        return np.asarray(np.take_along_axis(by_middle, self._columns, axis=1).sum(axis=0))

    def easiest(self, effect: float) -> list[float]:
        """The accuracy on the easiest task: its low bound, median and high bound."""
        weights = self.weights(effect)
        telling = weights > 1e-9
        return quantiles(self._prior.accuracy[:, self._columns[:, 0]][telling], weights[telling])

    def chance_of_ceiling_over(self, level: float, effect: float) -> float:
        return float(self.weights(effect).sum(axis=1) @ (self._prior.curves.ceiling > level))

    def chance_of_two_falls(self, effect: float) -> float:
        return float(self.weights(effect).sum(axis=1) @ self._prior.falls_twice)

    def crossing(self, level: float, effect: float) -> list[float]:
        """The low bound, the median and the high bound, in doublings. They may lie outside the tasks."""
        prior, weights = self._prior, self.weights(effect)
        places = _bins_past_middle(prior, level)[:, None] + self._middles * _FINER
        lowest = places.min()
        mass = np.bincount((places - lowest).ravel(), weights.ravel())
        found = np.interp(_QUANTILES, np.append(0, np.cumsum(mass)), np.arange(len(mass) + 1))
        # Rounding moved each task by up to half a cell. That evens out on a slope, but not at a cliff.
        chance_of_cliff = weights.sum(axis=1) @ (prior.curves.steepness > prior.cells / 2)
        found += np.array([-1, 0, 1]) * chance_of_cliff * _FINER
        return [float(place) for place in (lowest + found) / _FINER / prior.cells]


@cache
def _bins_past_middle(prior: Prior, level: float) -> Numbers:
    cells = np.clip((prior.curves.crossing(level) + prior.shift) * prior.cells, -999, 999)
    return np.asarray(np.floor(cells * _FINER), np.intp)


def quantiles(values: Floats, weights: Floats) -> list[float]:
    order = np.argsort(values)
    below = np.cumsum(weights[order]) - weights[order] / 2
    return [float(value) for value in np.interp(_QUANTILES, below, values[order])]
