"""An endless supply of fresh tasks."""

import itertools
import math
import operator
import warnings
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from numbers import Real
from pathlib import Path
from types import MappingProxyType
from typing import Any

from benchfck.addons.training.task_source import SuiteFolder, TaskSource, load_source, tasks_of
from benchfck.api.tasks import Task
from benchfck.base.errors import InputError
from benchfck.base.seeds import Rng

Difficulty = int | Sequence[int] | Mapping[int, float]


class _Unchosen(str):
    """A default that can be told from the same name, given on purpose."""


_DEFAULT_SPEC = _Unchosen("release")
_GUESSABLE = (
    "the default spec, 'release', is not made for training: in its first tier one fixed answer is right "
    "for about a quarter of the tasks; give a spec such as 'ladder' or 'workloads'"
)


class TaskStream:
    """Task `i` depends only on the arguments and on `i`.

    `difficulty` is a tier, a list of tiers, or a mapping from tier to weight. `families` and `encodings`
    narrow what the spec lists. The spec's `inputs_per_item` tasks in a row are about one program.
    No program computes the same as one in the compiled suites of `avoid`.
    """

    def __init__(
        self,
        spec: str | Path = _DEFAULT_SPEC,
        *,
        seed: int | str,
        difficulty: Difficulty = 1,
        families: Sequence[str] | None = None,
        encodings: Sequence[str] | None = None,
        avoid: SuiteFolder | Iterable[SuiteFolder] = (),
    ) -> None:
        if spec is _DEFAULT_SPEC:
            warnings.warn(_GUESSABLE, stacklevel=2)
        self._source = load_source(spec, seed, families, encodings, avoid)
        self.difficulty = difficulty

    @property
    def difficulty(self) -> Difficulty:
        """The tier, or else each tier's weight. Setting it takes effect from the next task on."""
        tiers = list(self._weights)
        return MappingProxyType(self._weights) if len(tiers) > 1 else tiers[0]

    @difficulty.setter
    def difficulty(self, difficulty: Difficulty) -> None:
        weights = tier_weights(difficulty, self._source)
        for tier in weights:
            self._source.require_asked(tier)
        self._weights = weights

    def __getitem__(self, index: int) -> Task:
        index = operator.index(index)
        if index < 0:
            raise IndexError("a stream has no end to count back from")
        program, place = divmod(index, self._source.per_program)
        return tasks_of(self._source, self._tier_of(program), program, None, "")[place]

    def __iter__(self) -> Iterator[Task]:
        return map(self.__getitem__, itertools.count())

    def _tier_of(self, index: int) -> int:
        tiers, bounds = list(self._weights), list(itertools.accumulate(self._weights.values()))
        if len(tiers) == 1:
            return tiers[0]
        share = Rng(self._source.seed, "tier", index).below(2**32) / 2**32
        return tiers[bisect_right(bounds, share * bounds[-1])]


def tier_weights(difficulty: Difficulty, source: TaskSource) -> dict[int, float]:
    """Each tier that has a weight, in order. A tier that is listed twice is drawn twice as often."""
    tiers, spec = len(source.tracks), source.name
    pairs: Iterable[tuple[Any, Any]]
    if isinstance(difficulty, Mapping):
        pairs = difficulty.items()
    elif isinstance(difficulty, Iterable) and not isinstance(difficulty, str):
        pairs = ((tier, 1) for tier in difficulty)
    else:
        pairs = [(difficulty, 1)]
    weights = dict.fromkeys(range(1, tiers + 1), 0.0)
    for tier, weight in pairs:
        if tier not in range(1, tiers + 1):
            raise InputError(f"difficulty runs from 1 to {tiers} in {spec}, so {tier!r} is out of range")
        if not isinstance(weight, Real) or not 0 <= float(weight) < math.inf:
            raise InputError(f"the weight of tier {tier} must be a number from 0 up, not {weight!r}")
        weights[tier] += float(weight)
    if not any(weights.values()):
        raise InputError("difficulty needs at least one tier with a weight above 0")
    return {tier: weight for tier, weight in weights.items() if weight}
