"""Which rung of a ladder to ask next, so as to find the 50% horizon with few requests.

`verify` replays each choice, perhaps on another machine. So the tables are rounded to whole numbers, and
every sum is of whole numbers under 2**53, which floats add exactly in any order.
Any change to what is chosen needs a new version of the policy, in `run/policies/ladders.py`.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from benchfck.measuring.statistics.intervals import Floats
from benchfck.measuring.statistics.priors import Curves

NAME = "least-variance"
# No task is more than this many times as hard as the hardest that was answered correctly.
_CLIMB = 4
# This many requests may always be in flight. Beyond it, one more for every two replies.
_IN_FLIGHT = 4
# A rung's worth is halved once it has been asked this often. That spreads requests over more programs,
# and over the rungs on each side, which show how steep the fall is.
_SPREAD = 8
SETTINGS = {"spread": _SPREAD, "climb": _CLIMB, "in_flight": _IN_FLIGHT}


class Shapes(NamedTuple):
    """Every combination of these values is a curve that the policy considers. The first six are `Curves`."""

    ceiling: tuple[float, ...] = (0.6, 0.75, 0.85, 0.92, 0.98)
    floor: tuple[float, ...] = (0.02,)
    steepness: tuple[float, ...] = (0.5, 0.9, 1.4, 2.5, 8)
    tail: tuple[float, ...] = (0.05, 1)
    strong: tuple[float, ...] = (0,)
    gap: tuple[float, ...] = (0,)
    # A stretch in which accuracy is `_CARELESS`: its doublings, and those from its end to the horizon.
    dip_width: tuple[float, ...] = (0,)
    dip_distance: tuple[float, ...] = (0,)
    # How likely each of these curves is, against one of the usual ones.
    odds: tuple[float, ...] = (1,)


_CARELESS = 0.3
_SOME = Shapes(ceiling=(0.96,), steepness=(1, 3), tail=(0.05,))
_GUESSING = _SOME._replace(floor=(0.09,), steepness=(1, 1.4, 2.5, 8), tail=(1,), odds=(3,))
_TWO_FALLS = _SOME._replace(strong=(0.42, 0.54, 0.62), gap=(4, 7), odds=(1,))
_DIPS = _SOME._replace(dip_width=(3, 16), dip_distance=(2.5, 4, 6, 9), odds=(0.1,))
SHAPES = (Shapes(), _GUESSING, _TWO_FALLS, _DIPS)

# Places are counted in quarters of a doubling. The horizon may lie one doubling outside the ladder.
_QUARTERS, _REACH = 4, 64
# Chances and their logs are multiplied by this before they are rounded.
_SCALE = 1000
# Turns a cost, in tenths of a natural log, back into a weight.
WEIGHTS = 1e6 * np.exp(-np.arange(160) * 100 / _SCALE)


class Rung(NamedTuple):
    value: int
    """The dial's value, or the steps."""
    right: int
    wrong: int
    waiting: int
    """Requests that are in flight."""
    left: int
    """Tasks that have not been asked."""


def next_rung(rungs: Sequence[Rung], shapes: tuple[Shapes, ...] = SHAPES) -> int | None:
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
    gains = _gains(rungs, shapes)
    return max(allowed, key=lambda index: gains[index] / (_SPREAD + _asked(rungs[index])))


def _asked(rung: Rung) -> int:
    return rung.right + rung.wrong + rung.waiting


def _gains(rungs: Sequence[Rung], shapes: tuple[Shapes, ...]) -> list[float]:
    """For each rung, by how much one more reply is expected to lower the variance of the horizon."""
    horizons, tables = _hypotheses(tuple(rung.value for rung in rungs), shapes)
    costs = tables.prior_costs + tables.right_costs @ [rung.right for rung in rungs]
    costs += tables.wrong_costs @ [rung.wrong for rung in rungs]
    weights = np.rint(WEIGHTS).take((costs - costs.min()).astype(np.intp) // 100, mode="clip")
    total, moment = int(weights.sum()), int(weights @ horizons)
    rights, joints = weights @ tables.chances, (weights * horizons) @ tables.chances
    # The gain is cov(horizon, right)^2 / var(right). Python's integers hold the products exactly.
    return [
        (joint * total - moment * right) ** 2 / (right * (_SCALE * total - right) * total**2)
        for right, joint in zip(map(int, rights), map(int, joints), strict=True)
    ]


class _Tables(NamedTuple):
    """One row for each hypothesis. A cost is minus the log of a chance."""

    chances: Floats
    right_costs: Floats
    wrong_costs: Floats
    prior_costs: Floats


@lru_cache(maxsize=8)
def _hypotheses(values: tuple[int, ...], shapes: tuple[Shapes, ...]) -> tuple[Floats, _Tables]:
    """Each pairing of a curve with a horizon: that horizon, and its row of each table, rung by rung."""
    places = np.array([(value**_QUARTERS).bit_length() for value in values])
    horizons = np.arange(places[0] - _QUARTERS, places[-1] + _QUARTERS + 1)
    columns = np.clip(places - horizons[:, None], -_REACH, _REACH) + _REACH
    *by_place, priors = map(np.rint, unrounded_tables(shapes))
    chances, right_costs, wrong_costs = (table[:, columns].reshape(-1, len(values)) for table in by_place)
    tables = _Tables(chances, right_costs, wrong_costs, np.repeat(priors, len(horizons)))
    return np.tile(horizons.astype(float), len(priors)), tables


def unrounded_tables(shapes: tuple[Shapes, ...]) -> list[Floats]:
    """The fields of `_Tables`, for each curve and each place from its horizon."""
    rows = [row for values in shapes for row in product(*values)]
    *fields, dip_width, dip_distance, odds = np.array(rows, float).T
    curves, past_horizon = Curves(*fields), np.arange(-_REACH, _REACH + 1) / _QUARTERS
    chance = curves.accuracy(past_horizon + curves.crossing(0.5)[:, None])
    before_its_end = -past_horizon - dip_distance[:, None]
    chance[(before_its_end >= 0) & (before_its_end < dip_width[:, None])] = _CARELESS
    return [_SCALE * table for table in (chance, -np.log(chance), -np.log1p(-chance), -np.log(odds))]
