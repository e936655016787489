"""The ways in which accuracy may fall as tasks get harder, and how likely each is before any reply is seen.

Difficulty is measured in doublings: a task with work 1,024 lies 3 doublings past one with work 128.
Stored reports are checked against the priors, so a change needs a new prior and a new report method.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from benchfck.measuring.statistics.intervals import Floats

_HALVINGS = 40
# A list of (share of the curves, value that they lie under), joined by straight lines.
Spread = tuple[tuple[float, float], ...]

# The middle of the fall is tried at every second cell.
STRIDE = 2
# The curves that fall once, and again those that fall twice.
_CURVE_COUNT = 2048
_TAILS = ((0, 0.01), (0.25, 0.05), (1, 1.5))
# The accuracy between two falls. Most are near a half, since one fall cannot stand in for those.
_PLATEAUS = ((0, 0.2), (0.08, 0.44), (0.2, 0.48), (0.92, 0.55), (1, 0.75))
_CEILINGS_OF_TWO_FALLS = ((0, 0.82), (0.15, 0.93), (0.7, 0.995), (1, 0.9995))
_GAPS = ((0, 4), (1, 10))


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


@dataclass(frozen=True)
class Prior:
    # A task's difficulty is rounded to a grid with this many cells in a doubling.
    cells: int
    # This many doublings from its middle, a curve is taken to have levelled off.
    reach: int
    ceilings: Spread
    # As a share of the ceiling.
    floors: Spread
    log2_steepness: Spread
    chance_of_two_falls: float

    @cached_property
    def curves(self) -> Curves:
        spreads = self.ceilings, self.floors, self.log2_steepness, _TAILS, _PLATEAUS, _GAPS
        shares = self._evenly(2, 3, 5, 7, 13, 17)
        ceiling, floor, steepness, tail, plateau, gap = (
            np.interp(share, *np.transpose(spread)) for share, spread in zip(shares, spreads, strict=True)
        )
        twice = self.falls_twice
        ceiling = np.where(twice, np.interp(shares[0], *np.transpose(_CEILINGS_OF_TWO_FALLS)), ceiling)
        return Curves(ceiling, floor * ceiling, 2**steepness, tail, twice * plateau / ceiling, twice * gap)

    @cached_property
    def falls_twice(self) -> Floats:
        """1 for each curve that does, and 0 for the others."""
        return np.repeat([0.0, 1.0] if self.chance_of_two_falls else [0.0], _CURVE_COUNT)

    @cached_property
    def log_chance(self) -> Floats:
        twice = self.chance_of_two_falls
        return np.log(np.where(self.falls_twice, twice, 1 - twice) / _CURVE_COUNT)

    @cached_property
    def shift(self) -> Floats:
        """Each curve is moved by its own part of a stride, so that between them they try every place."""
        return np.asarray((self._evenly(11)[0] - 0.5) * STRIDE / self.cells)

    @cached_property
    def accuracy(self) -> Floats:
        """One row for each curve, and one column for each cell within reach of its middle."""
        last = self.reach * self.cells
        return self.curves.accuracy(np.arange(-last, last + 1) / self.cells - self.shift[:, None])

    @cached_property
    def log_right(self) -> Floats:
        return np.log(self.accuracy)

    @cached_property
    def log_wrong(self) -> Floats:
        return np.log1p(-self.accuracy)

    def _evenly(self, *primes: int) -> Floats:
        """The fractional parts of multiples of square roots fill a cube evenly, with no random stream."""
        return np.outer(np.sqrt(np.array(primes, float)), np.arange(1.0, len(self.falls_twice) + 1)) % 1


LONG_LADDER = Prior(
    cells=8,
    reach=16,
    ceilings=((0, 0.1), (0.06, 0.62), (0.3, 0.8), (0.78, 0.98), (0.88, 0.998), (1, 0.9995)),
    floors=((0, 0.0005), (0.75, 0.005), (0.92, 0.08), (1, 0.3)),
    log2_steepness=((0, -1.5), (0.04, -0.5), (0.15, -0.1), (0.65, 1), (0.85, 3), (1, 9)),
    chance_of_two_falls=0.15,
)
# For a few whole numbers from 1 up. The answers are few, so a guess earns something, and falls are steep.
SHORT_LADDER = Prior(
    cells=16,
    reach=8,
    ceilings=((0, 0.1), (0.03, 0.62), (0.15, 0.8), (0.6, 0.98), (0.8, 0.998), (1, 0.9995)),
    floors=((0, 0.0005), (0.15, 0.02), (0.9, 0.12), (1, 0.3)),
    log2_steepness=((0, -1), (0.04, -0.3), (0.5, 1), (0.85, 3), (1, 9)),
    chance_of_two_falls=0.03,
)
