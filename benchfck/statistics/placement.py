"""Which rung of a ladder to ask next, so as to find the 50% horizon with few requests.

`verify` replays each choice, perhaps on another machine. So the tables are rounded to whole numbers, and
every sum is of whole numbers. Any change to what is chosen needs a new VERSION.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchfck.statistics.curves import Curves
from benchfck.statistics.intervals import Floats

Whole = NDArray[np.int64]

NAME = "least-variance"
VERSION = 1
# No task is more than this many times as hard as the hardest that was answered correctly.
_CLIMB = 4
# This many requests may always be in flight. Beyond it, one more for every two replies.
_IN_FLIGHT = 4
# A rung's worth is halved once it has been asked this often. That spreads requests over more programs,
# and over the rungs on each side, which show how steep the fall is.
_SPREAD = 8
SETTINGS = {"spread": _SPREAD, "climb": _CLIMB, "in_flight": _IN_FLIGHT}

_CEILINGS = (0.6, 0.75, 0.85, 0.92, 0.98)
_FLOOR = 0.02
_STEEPNESS = (0.5, 0.9, 1.4, 2.5, 8)
_TAILS = (0.05, 1)
# Places are counted in quarters of a doubling. The horizon may lie one doubling outside the ladder.
_QUARTERS, _REACH = 4, 64
# Chances and their logs are multiplied by this before they are rounded.
_SCALE = 1000


class Rung(NamedTuple):
    value: int
    """The dial's value, or the steps."""
    right: int
    wrong: int
    waiting: int
    """Requests that are in flight."""
    left: int
    """Tasks that have not been asked."""


def next_rung(rungs: Sequence[Rung]) -> int | None:
    """An index into `rungs`, which ascend. None means: wait for a reply, or stop if none is awaited."""
    waiting, replies = sum(r.waiting for r in rungs), sum(r.right + r.wrong for r in rungs)
    unfinished = [index for index, rung in enumerate(rungs) if rung.left]
    if not unfinished or waiting >= _IN_FLIGHT + replies // 2:
        return None
    solved = [index for index, rung in enumerate(rungs) if rung.right]
    if not solved:
        allowed = [0] if rungs[0].left else []
    else:
        # The next rung up is always allowed, however far apart the rungs are.
        top = solved[-1]
        allowed = [i for i in unfinished if i <= top + 1 or rungs[i].value <= _CLIMB * rungs[top].value]
    if not allowed:
        return None if waiting else unfinished[0]
    gains = _gains(rungs)
    return max(allowed, key=lambda index: gains[index] / (_SPREAD + _asked(rungs[index])))


def _asked(rung: Rung) -> int:
    return rung.right + rung.wrong + rung.waiting


def _gains(rungs: Sequence[Rung]) -> list[float]:
    """For each rung, by how much one more reply is expected to lower the variance of the horizon."""
    horizons, chances, right_costs, wrong_costs = _hypotheses(tuple(rung.value for rung in rungs))
    costs = right_costs @ [rung.right for rung in rungs] + wrong_costs @ [rung.wrong for rung in rungs]
    weights = _tables()[3].take((costs - costs.min()) // 100, mode="clip")
    total, moment = int(weights.sum()), int(weights @ horizons)
    # The gain is cov(horizon, right)^2 / var(right). Python's integers hold the products exactly.
    return [
        (joint * total - moment * right) ** 2 / (right * (_SCALE * total - right) * total**2)
        for right, joint in zip(
            (weights @ chances).tolist(), ((weights * horizons) @ chances).tolist(), strict=True
        )
    ]


@lru_cache(maxsize=8)
def _hypotheses(values: tuple[int, ...]) -> tuple[Whole, Whole, Whole, Whole]:
    """Each pairing of a curve with a horizon: that horizon, and its row of each table, rung by rung."""
    places = np.array([(value**_QUARTERS).bit_length() for value in values])
    horizons = np.arange(places[0] - _QUARTERS, places[-1] + _QUARTERS + 1)
    columns = np.clip(places - horizons[:, None], -_REACH, _REACH) + _REACH
    chances, right_costs, wrong_costs = (t[:, columns].reshape(-1, len(values)) for t in _tables()[:3])
    return np.tile(horizons, len(chances) // len(horizons)), chances, right_costs, wrong_costs


@cache
def _tables() -> list[Whole]:
    return [np.rint(table).astype(np.int64) for table in unrounded_tables()]


def unrounded_tables() -> list[Floats]:
    """For each curve and place: the chance of a right reply, minus its log, and minus that of a wrong one.

    The last table turns a cost, in tenths of a natural log, back into a weight.
    """
    ceiling, steepness, tail = np.transpose(list(product(_CEILINGS, _STEEPNESS, _TAILS)))
    curves = Curves(ceiling, np.full_like(ceiling, _FLOOR), steepness, tail)
    chance = curves.accuracy(np.arange(-_REACH, _REACH + 1) / _QUARTERS + curves.crossing(0.5)[:, None])
    weights = 1e6 * np.exp(-np.arange(160) * 100 / _SCALE)
    return [_SCALE * chance, -_SCALE * np.log(chance), -_SCALE * np.log1p(-chance), weights]
