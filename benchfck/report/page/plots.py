"""The geometry of the page's plots. The templates draw it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from benchfck.report.records import Accuracy, Contrast, Horizon

_PALE, _DEEP = (244, 248, 252), (74, 163, 223)
_MOST_TICKS = 7


@dataclass(frozen=True)
class StepAxes:
    """Accuracy against log2 steps, in a 300 by 210 box. One run's curves share it."""

    first: int
    last: int
    left, right, top, bottom = 38, 288, 10, 172

    @classmethod
    def covering(cls, horizons: Sequence[Horizon]) -> "StepAxes":
        first = math.floor(math.log2(min(horizon.first_step for horizon in horizons)))
        return cls(first, max(first + 1, math.ceil(math.log2(max(h.last_step for h in horizons)))))

    def x(self, step: float) -> float:
        along = (math.log2(step) - self.first) / (self.last - self.first)
        return round(self.left + 5 + along * (self.right - self.left - 5), 1)

    def y(self, share: float) -> float:
        return round(self.bottom - share * (self.bottom - self.top), 1)

    def ticks(self) -> list[tuple[float, str]]:
        stride = math.ceil((self.last - self.first + 1) / _MOST_TICKS)
        return [(self.x(2**n), _power_of_two(n)) for n in range(self.first, self.last + 1, stride)]

    def line(self, rungs: Sequence[Accuracy], edge: str = "value") -> str:
        return self._path((r.mean_step, getattr(r.accuracy, edge)) for r in rungs if r.mean_step)

    def band(self, rungs: Sequence[Accuracy]) -> str:
        return f"{self.line(rungs, 'high')} {self.line(rungs[::-1], 'low')}"

    def fit(self, horizon: Horizon) -> str:
        if horizon.intercept is None or horizon.slope is None:
            return ""
        steps = np.geomspace(horizon.first_step, horizon.last_step, 60)
        shares = expit(horizon.intercept + horizon.slope * np.log2(steps))
        return self._path(zip(steps.tolist(), shares.tolist(), strict=True))

    def _path(self, points: Iterable[tuple[float, float]]) -> str:
        return " ".join(f"{self.x(step)},{self.y(share)}" for step, share in points)


def _power_of_two(exponent: int) -> str:
    step = 2**exponent
    return str(step) if step < 10_000 else f"{step / 1e3:.0f}k" if step < 10**6 else f"{step / 1e6:.1f}M"


def shade(cell: Accuracy) -> str:
    """One hue, so that only lightness carries the value; dark text is readable on all of it."""
    if cell.accuracy is None:
        return ""
    share = cell.accuracy.value
    colour = bytes(round(pale + share * (deep - pale)) for pale, deep in zip(_PALE, _DEEP, strict=True))
    return f"background:#{colour.hex()}"


def reach(contrasts: Sequence[Contrast]) -> float:
    """Half the width of an axis that holds every interval."""
    widest = max(max(-contrast.difference.low, contrast.difference.high) for contrast in contrasts)
    return next(limit for limit in (0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 1.0) if widest <= limit)
