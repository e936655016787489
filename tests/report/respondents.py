"""Simulated models with a known horizon, on ladders like the shipped ones."""

from collections import deque
from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from benchfck.measuring.run.policies.ladders import NEWEST_POLICY, policy_rules
from benchfck.measuring.statistics.horizon import fit_decline
from benchfck.measuring.statistics.placement import Rung, next_rung
from benchfck.measuring.statistics.priors import SHORT_LADDER

RUNGS = 2 ** np.arange(1, 17)
PROGRAMS, INPUTS = 16, 4
DEPTHS = np.array([1, 2, 3, 4, 5, 6, 8, 11, 16, 23, 32])
PROGRAMS_A_DEPTH = 64
LEVELS = (0.5, 0.8)


def _per_step(past):
    return 0.5 ** (2.0 ** np.minimum(past, 30))


# The chance of getting through a task that lies this many doublings past the middle of the fall.
SHAPES = {
    "logistic": lambda past: expit(-1.2 * past),
    "steep": lambda past: expit(-3 * past),
    "per-step": _per_step,
    "cliff": lambda past: (past <= 0) * 1.0,
    "flat": lambda past: np.ones_like(past),
    # It thinks on 55% of its replies, and then carries 64 times as much.
    "two-modes": lambda past: 0.45 * _per_step(past) + 0.55 * _per_step(past - 6),
    "two-cliffs": lambda past: 0.45 * expit(-3 * past) + 0.55 * expit(-3 * (past - 6)),
}
_NORMAL = np.random.RandomState(0).normal(size=2000)
_NORMAL = np.concatenate([_NORMAL, -_NORMAL]) / _NORMAL.std()


@dataclass
class Respondent:
    """`spread` is the standard deviation, in doublings, of how much harder one program is than its dial.

    Between the two values of `careless`, it gets 35% right.
    """

    shape: str
    horizon: float
    ceiling: float = 1.0
    spread: float = 0.0
    floor: float = 0.0
    careless: tuple[float, float] = (0, 0)

    def __post_init__(self):
        self._shift = 0.0 if self.shape == "flat" else self._past_middle(0.5)

    def _chance(self, past):
        return self.floor + (self.ceiling - self.floor) * SHAPES[self.shape](past)

    def _past_middle(self, level):
        return brentq(lambda past: self._chance(past + self.spread * _NORMAL).mean() - level, -20, 20)

    def truth(self, level):
        """Where accuracy, averaged over programs, is `level`."""
        return self.horizon * 2 ** (self._past_middle(level) - self._shift)

    def answers(self, rng, work, item, programs=None):
        """`programs` has how hard each is, where several models meet the same ones."""
        harder = self.spread * (rng.normal(size=item.max() + 1) if programs is None else programs)[item]
        chance = self._chance(np.log2(work / self.horizon) + self._shift + harder)
        chance[(self.careless[0] <= work) & (work <= self.careless[1])] = 0.35
        return (rng.uniform(size=work.shape) < chance).astype(float)


def ladder(rng, programs=PROGRAMS):
    """Each task's work and program, one row for each rung, with every program's first input first."""
    item = np.tile(np.arange(len(RUNGS) * programs).reshape(len(RUNGS), programs), INPUTS)
    own = rng.uniform(0.8, 1.2, item.max() + 1)[item] * rng.uniform(0.96, 1.04, item.shape)
    return np.rint(RUNGS[:, None] * own), item


def depth_ladder():
    """Each task's depth and program, one row for each rung. A program has one task."""
    depth = np.repeat(DEPTHS[:, None], PROGRAMS_A_DEPTH, axis=1).astype(float)
    return depth, np.arange(depth.size).reshape(depth.shape)


def placed(correct, requests, concurrency=4, values=RUNGS, version=NEWEST_POLICY.version):
    """The (rung, task) of each request. The oldest request in flight is answered first."""
    right, wrong, waiting = np.zeros((3, len(correct)), int).tolist()
    asked, flying = [], deque()
    while len(asked) < requests:
        rungs = [
            Rung(int(value), *counts, correct.shape[1] - sum(counts))
            for value, *counts in zip(values, right, wrong, waiting, strict=False)
        ]
        rung = next_rung(rungs, policy_rules(version).shapes) if len(flying) < concurrency else None
        if rung is not None:
            asked.append((rung, correct.shape[1] - rungs[rung].left))
            flying.append(asked[-1])
            waiting[rung] += 1
        elif flying:
            rung, task = flying.popleft()
            waiting[rung] -= 1
            (right if correct[rung, task] else wrong)[rung] += 1
        else:
            break
    return asked


def whole_ladder(rng, respondent, programs=PROGRAMS, fit=fit_decline):
    work, item = (column.ravel() for column in ladder(rng, programs))
    return fit(work, respondent.answers(rng, work, item), item, LEVELS)


def adaptive(rng, respondent, requests=120, concurrency=4, fit=fit_decline, version=NEWEST_POLICY.version):
    work, item = ladder(rng)
    correct = respondent.answers(rng, work, item)
    at = tuple(np.transpose(placed(correct, requests, concurrency, version=version)))
    return fit(work[at], correct[at], item[at], LEVELS)


def probes(rng, respondent, programs=40, fit=fit_decline):
    """As T1 asks: every program is probed once in each doubling of steps."""
    item = np.repeat(np.arange(programs), len(RUNGS))
    steps = np.floor(np.tile(RUNGS, programs) * rng.uniform(1, 2, len(item)))
    return fit(steps, respondent.answers(rng, steps, item), item, LEVELS)


def every_depth(rng, respondent):
    depth, item = (column.ravel() for column in depth_ladder())
    return fit_decline(depth, respondent.answers(rng, depth, item), item, LEVELS, SHORT_LADDER)


def adaptive_depth(rng, respondent, requests=120):
    depth, item = depth_ladder()
    correct = respondent.answers(rng, depth, item)
    at = tuple(np.transpose(placed(correct, requests, values=DEPTHS)))
    return fit_decline(depth[at], correct[at], item[at], LEVELS, SHORT_LADDER)


@dataclass
class Result:
    """A run that reports no horizon counts as a miss, with a boundless interval."""

    bias: float
    coverage: float
    width: float
    reported: float

    @classmethod
    def of(cls, crossings, truths):
        pairs = [(at, truth) for at, truth in zip(crossings, truths, strict=True) if at.steps]
        widths = [at.high / at.low if at.steps and at.low and at.high else np.inf for at in crossings]
        return cls(
            bias=float(np.median([at.steps / truth for at, truth in pairs])) - 1,
            coverage=sum((at.low or 0) <= truth <= (at.high or np.inf) for at, truth in pairs) / len(truths),
            width=float(np.median(widths)),
            reported=len(pairs) / len(truths),
        )

    def __str__(self):
        return (
            f"bias {self.bias:+.0%}, coverage {self.coverage:.1%}, high/low {self.width:.2f}, "
            f"reported {self.reported:.0%}"
        )


def simulate(rng, design, conditions, runs, horizons=(8, 8000)):
    """`runs` models of each condition, which is a Respondent's fields but for the horizon."""
    models = [
        Respondent(shape, horizon, *rest)
        for shape, *rest in conditions
        for horizon in np.geomspace(*horizons, runs)
    ]
    fits = [design(rng, model) for model in models]
    result = Result.of([fit.crossings[0] for fit in fits], [model.horizon for model in models])
    flags = {flag: sum(bool(getattr(fit, flag)) for fit in fits) for flag in ("two_falls", "dip", "misfit")}
    print(f"\n{getattr(design, '__name__', 'method 2')} {conditions}: {result}; {flags}", end="")
    return result, fits
