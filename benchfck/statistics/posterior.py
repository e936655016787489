"""How well each of many curves, in each of many places, explains a run's replies."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import logsumexp

from benchfck.statistics.curves import Curves
from benchfck.statistics.intervals import CONFIDENCE, Floats

# A task's difficulty is rounded to a grid with this many cells in a doubling.
CELLS = 8
_CURVE_COUNT = 2048
# The middle of the fall is tried at every second cell, up to three doublings outside the tasks.
_STRIDE, _MARGIN = 2, 3 * CELLS
# This many cells from its middle, a curve is taken to have levelled off.
_REACH = 16 * CELLS
# A crossing's distribution is kept in this many bins to a cell.
_FINER = 4
_QUANTILES = ((1 - CONFIDENCE) / 2, 0.5, (1 + CONFIDENCE) / 2)

# The prior. Each is a list of (share of the curves, value that they lie under), joined by straight lines.
_CEILINGS = ((0, 0.1), (0.06, 0.62), (0.3, 0.8), (0.78, 0.98), (0.88, 0.998), (1, 0.9995))
_FLOORS = ((0, 0.0005), (0.75, 0.005), (0.92, 0.08), (1, 0.3))  # as a share of the ceiling
_LOG2_STEEPNESS = ((0, -1.5), (0.04, -0.5), (0.15, -0.1), (0.65, 1), (0.85, 3), (1, 9))
_TAILS = ((0, 0.01), (0.25, 0.05), (1, 1.5))


class _Prior(NamedTuple):
    curves: Curves
    # Each curve is moved by its own part of a stride, so that between them they try every place.
    shift: Floats
    # One row for each curve, and one column for each cell from -_REACH to _REACH.
    accuracy: Floats
    log_right: Floats
    log_wrong: Floats


@cache
def _prior() -> _Prior:
    # The fractional parts of multiples of square roots fill a cube evenly, with no random stream.
    *shares, phase = np.outer(np.sqrt([2, 3, 5, 7, 11]), np.arange(1, _CURVE_COUNT + 1)) % 1
    ceiling, floor, steepness, tail = (
        np.interp(share, *np.transpose(points))
        for share, points in zip(shares, (_CEILINGS, _FLOORS, _LOG2_STEEPNESS, _TAILS), strict=True)
    )
    curves = Curves(ceiling, floor * ceiling, 2**steepness, tail)
    shift = (phase - 0.5) * _STRIDE / CELLS
    accuracy = curves.accuracy(np.arange(-_REACH, _REACH + 1) / CELLS - shift[:, None])
    return _Prior(curves, shift, accuracy, np.log(accuracy), np.log1p(-accuracy))


class Posterior:
    """Takes each reply's cell, and whether it was right.

    `effect`, in each method, is how many replies are worth one independent reply.
    """

    def __init__(self, cells: NDArray[np.intp], correct: Floats) -> None:
        first, last = cells.min(), cells.max()
        self._middles = np.arange(first - _MARGIN, last + _MARGIN + 1, _STRIDE)
        # One row for each middle, and one column for each cell that the tasks span.
        self._columns = np.clip(np.arange(first, last + 1) - self._middles[:, None], -_REACH, _REACH) + _REACH
        self._log_likelihood = _prior().log_right @ self._by_column(
            np.bincount(cells - first, correct)
        ) + _prior().log_wrong @ self._by_column(np.bincount(cells - first, 1 - correct))

    def _by_column(self, counts: NDArray[np.generic]) -> Floats:
        return np.array([np.bincount(row, counts, 2 * _REACH + 1) for row in self._columns], float).T

    def _weights(self, effect: float) -> Floats:
        """One row for each curve, and one column for each middle."""
        weights = np.exp(np.maximum((self._log_likelihood - self._log_likelihood.max()) / effect, -200))
        return np.asarray(weights / weights.sum())

    def log_evidence(self, effect: float) -> float:
        """The log of the chance of these replies, averaged over all curves."""
        return float(logsumexp(self._log_likelihood / effect) - np.log(self._log_likelihood.size))

    def mean_curve(self, effect: float) -> Floats:
        """The accuracy in each cell, from the easiest task's to the hardest's."""
        by_middle = self._weights(effect).T @ _prior().accuracy
        return np.asarray(np.take_along_axis(by_middle, self._columns, axis=1).sum(axis=0))

    def ceiling(self, effect: float) -> list[float]:
        """The low bound, the median and the high bound."""
        ceilings, weights = _prior().curves.ceiling, self._weights(effect).sum(axis=1)
        order = np.argsort(ceilings)
        below = np.cumsum(weights[order]) - weights[order] / 2
        return [float(value) for value in np.interp(_QUANTILES, below, ceilings[order])]

    def chance_of_ceiling_over(self, level: float, effect: float) -> float:
        return float(self._weights(effect)[_prior().curves.ceiling > level].sum())

    def crossing(self, level: float, effect: float) -> list[float]:
        """The low bound, the median and the high bound, in doublings. They may lie outside the tasks."""
        past_middle = np.clip((_prior().curves.crossing(level) + _prior().shift) * CELLS, -999, 999)
        places = np.floor(past_middle * _FINER).astype(np.intp)[:, None] + self._middles * _FINER
        lowest = places.min()
        weights = self._weights(effect)
        mass = np.bincount((places - lowest).ravel(), weights.ravel())
        found = np.interp(_QUANTILES, np.append(0, np.cumsum(mass)), np.arange(len(mass) + 1))
        # Rounding moved each task by up to half a cell. That evens out on a slope, but not at a cliff.
        found += np.array([-1, 0, 1]) * weights[_prior().curves.steepness > CELLS / 2].sum() * _FINER
        return [float(place) for place in (lowest + found) / _FINER / CELLS]
