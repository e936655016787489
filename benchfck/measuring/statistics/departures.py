"""Where the measured points depart from a falling curve: a dip that accuracy recovers from, or a misfit."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import rel_entr

from benchfck.measuring.statistics.intervals import Floats, Numbers

# Both are logs of likelihood ratios. They are high because many stretches of the ladder are tried.
_EVIDENCE_OF_A_RISE = 5.0
_EVIDENCE_OF_A_MISFIT = 6.0
# With enough replies, any curve is off somewhere. A smaller gap in accuracy is not worth a warning.
_TELLING_GAP = 0.15


@dataclass(frozen=True, slots=True)
class Misfit:
    """The stretch of difficulty in which the replies are furthest from the fit."""

    first: int
    last: int
    measured: float
    fitted: float


class Stretches:
    """A run's replies in half doublings of difficulty. A stretch is the half doublings from one to another.

    The replies about one item in one half doubling count as one between them.
    """

    def __init__(self, difficulty: Floats, correct: Floats, items: Numbers) -> None:
        self._difficulty = difficulty
        self._bins = np.unique(np.rint(2 * np.log2(difficulty)), return_inverse=True)[1]
        self._edges = range(self._bins.max() + 2)
        alike = np.unique(items * len(self._edges) + self._bins, return_inverse=True)[1]
        self._weights = 1 / np.bincount(alike)[alike]
        self._asked, self._right = self._running_total(np.ones_like(correct)), self._running_total(correct)

    def dip(self) -> list[int] | None:
        """The first and last difficulty of a stretch after which accuracy clearly rises, to over a half."""
        if len(self._edges) < 3:
            return None
        start, end, further = np.transpose(list(combinations(self._edges, 3)))
        (inside, low), (after, high) = self._share(start, end), self._share(end, further)
        _, pooled = self._share(start, further)
        evidence = inside * _divergence(low, pooled) + after * _divergence(high, pooled)
        evidence *= high - low >= _TELLING_GAP
        best = evidence.argmax()
        if evidence[best] < _EVIDENCE_OF_A_RISE or high[best] <= 0.5:
            return None
        return self._ends(start[best], end[best])

    def misfit(self, fitted: Floats) -> Misfit | None:
        """`fitted` has the fit's accuracy for each reply."""
        start, end = np.transpose(list(combinations(self._edges, 2)))
        asked, measured = self._share(start, end)
        total = self._running_total(fitted)
        expected = np.clip((total[end] - total[start]) / asked, 0.01, 0.99)
        evidence = asked * _divergence(measured, expected) * (abs(measured - expected) >= _TELLING_GAP)
        best = evidence.argmax()
        if evidence[best] < _EVIDENCE_OF_A_MISFIT:
            return None
        first, last = self._ends(start[best], end[best])
        return Misfit(first, last, float(measured[best]), float(expected[best]))

    def _running_total(self, values: Floats) -> Floats:
        return np.append(0, np.cumsum(np.bincount(self._bins, self._weights * values)))

    def _share(self, start: Numbers, end: Numbers) -> tuple[Floats, Floats]:
        """How many replies each stretch has, and the share of them that is right."""
        asked = self._asked[end] - self._asked[start]
        return asked, np.clip((self._right[end] - self._right[start]) / asked, 0, 1)

    def _ends(self, start: int, end: int) -> list[int]:
        inside = self._difficulty[(self._bins >= start) & (self._bins < end)]
        return [int(inside.min()), int(inside.max())]


def _divergence(share: Floats, expected: Floats) -> Floats:
    expected = np.clip(expected, 1e-9, 1 - 1e-9)
    return np.asarray(rel_entr(share, expected) + rel_entr(1 - share, 1 - expected))
