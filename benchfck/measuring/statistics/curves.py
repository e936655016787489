"""The ways in which accuracy may fall, from a ceiling to a floor, as tasks get harder.

Difficulty is measured in doublings: a task with work 1,024 lies 3 doublings past one with work 128.
"""

from dataclasses import dataclass

import numpy as np

from benchfck.measuring.statistics.intervals import Floats

_HALVINGS = 40


@dataclass(frozen=True)
class Curves:
    """Many curves at once: each field has one entry for each curve."""

    ceiling: Floats
    floor: Floats
    # Logits lost in one doubling, halfway down. A fixed chance of error in each step gives about 1.
    steepness: Floats
    # Burr's shape parameter. Near 0, the curve is that of a fixed chance of error in each step: it ends
    # abruptly. At 1, it is logistic. Programs that differ in difficulty lengthen the tail.
    tail: Floats
    # A model that only sometimes thinks falls twice: this share of its replies falls `gap` doublings later.
    strong: Floats
    gap: Floats

    def accuracy(self, past_middle: Floats) -> Floats:
        """One row for each curve, at these doublings past the middle of its first fall."""
        ceiling, floor, strong, gap = (c[:, None] for c in (self.ceiling, self.floor, self.strong, self.gap))
        height = (1 - strong) * self._height(past_middle) + strong * self._height(past_middle - gap)
        return np.asarray(floor + (ceiling - floor) * height)

    def crossing(self, level: float) -> Floats:
        """The doublings past each curve's middle at which its accuracy is `level`.

        It is -inf if the ceiling is lower than that, and inf if the floor is higher.
        """
        height = np.clip((level - self.floor) / (self.ceiling - self.floor), 0, 1)
        with np.errstate(divide="ignore"):
            place = np.log((height**-self.tail - 1) / (2**self.tail - 1)) / self._rate
        # That is the first fall's own crossing. With a second fall, it is at most `gap` further on.
        for halving in range(1, _HALVINGS):
            further = place + self.gap / 2**halving
            place = np.where(self.accuracy(further[:, None])[:, 0] > level, further, place)
        return np.asarray(place)

    def _height(self, past_middle: Floats) -> Floats:
        tail, rate = self.tail[:, None], self._rate[:, None]
        return np.asarray(np.exp(-np.logaddexp(0, rate * past_middle + np.log(2**tail - 1)) / tail))

    @property
    def _rate(self) -> Floats:
        return self.steepness * self.tail / (2 - 2 ** (1 - self.tail))
