"""The ways in which accuracy may fall, from a ceiling to a floor, as tasks get harder.

Difficulty is measured in doublings: a task with work 1,024 lies 3 doublings past one with work 128.
"""

from dataclasses import dataclass

import numpy as np

from benchfck.statistics.intervals import Floats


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

    def accuracy(self, past_middle: Floats) -> Floats:
        """One row for each curve, at these doublings past the middle of its fall."""
        ceiling, floor, tail, rate = (c[:, None] for c in (self.ceiling, self.floor, self.tail, self._rate))
        height = np.exp(-np.logaddexp(0, rate * past_middle + np.log(2**tail - 1)) / tail)
        return np.asarray(floor + (ceiling - floor) * height)

    def crossing(self, level: float) -> Floats:
        """The doublings past each curve's middle at which its accuracy is `level`.

        It is -inf if the ceiling is lower than that, and inf if the floor is higher.
        """
        height = np.clip((level - self.floor) / (self.ceiling - self.floor), 0, 1)
        with np.errstate(divide="ignore"):
            return np.asarray(np.log((height**-self.tail - 1) / (2**self.tail - 1)) / self._rate)

    @property
    def _rate(self) -> Floats:
        return self.steepness * self.tail / (2 - 2 ** (1 - self.tail))
