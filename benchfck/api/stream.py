"""An endless supply of fresh tasks."""

import itertools
import json
import math
import operator
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from functools import lru_cache, partial
from numbers import Real
from pathlib import Path
from typing import Any

from benchfck.api.compiling import suite_document
from benchfck.api.suite import Suite
from benchfck.api.tasks import Task, public_task
from benchfck.base.errors import InputError, hint_line, suggest
from benchfck.base.hashing import sha256
from benchfck.base.seeds import Rng, derive
from benchfck.base.toml import Document
from benchfck.build.items import Attempts, make_item
from benchfck.build.recipe import Recipe
from benchfck.encodings.spec import EncodingSpec
from benchfck.families.candidate import Rejected
from benchfck.suite.reader import FrozenSuite
from benchfck.suite.records import Item

Difficulty = int | Sequence[int] | Mapping[int, float]
SuiteFolder = str | Path | Suite

_RUNGS = 3


class TaskStream:
    """Task `i` depends only on the arguments and on `i`.

    `difficulty` is a tier, a list of tiers, or a mapping from tier to weight. `families` and `encodings`
    narrow what the spec lists. No program computes the same as one in the compiled suites of `avoid`.
    """

    def __init__(
        self,
        spec: str | Path = "release",
        *,
        seed: int | str,
        difficulty: Difficulty = 1,
        families: Sequence[str] | None = None,
        encodings: Sequence[str] | None = None,
        avoid: SuiteFolder | Iterable[SuiteFolder] = (),
    ) -> None:
        document = suite_document(spec, seed, None)
        if "questions" in document.data:
            raise InputError(f"{spec}: a stream needs a suite of programs")
        whole = Recipe(document)
        families = _chosen("family", families, [template.family for template in whole.templates])
        encodings = _chosen("encoding", encodings, [encoding.name for encoding in whole.encodings])
        weights = _weights(difficulty, len(whole.spec.tiers), spec)
        self._seed, self._tiers = whole.spec.seed, list(weights)
        self._cumulative_weights = list(itertools.accumulate(weights.values()))
        # As text, so that a stream is plain data, and cheap to send to a worker.
        self._specs = {tier: json.dumps(_tier_spec(whole, tier, families, encodings)) for tier in weights}
        self._avoided = frozenset(_fingerprints_in([avoid] if isinstance(avoid, SuiteFolder) else avoid))

    def __getitem__(self, index: int) -> Task:
        if (index := operator.index(index)) < 0:
            raise IndexError("a stream has no end to count back from")
        tier = self._tier_of(index)
        return _tasks_of(self._specs[tier], tier, index, self._avoided)[0]

    def __iter__(self) -> Iterator[Task]:
        return map(self.__getitem__, itertools.count())

    def _tier_of(self, index: int) -> int:
        if len(self._tiers) == 1:
            return self._tiers[0]
        point = Rng(self._seed, "tier", index).below(2**32) / 2**32 * self._cumulative_weights[-1]
        return self._tiers[bisect_right(self._cumulative_weights, point)]


def _chosen(what: str, wanted: Sequence[str] | None, known: Sequence[str]) -> Sequence[str]:
    names = [wanted] if isinstance(wanted, str) else wanted or known
    for name in names:
        if name not in known:
            raise InputError(f"the spec has no {what} '{name}'{hint_line(suggest(name, known))}")
    return names


def _weights(difficulty: Difficulty, tiers: int, spec: str | Path) -> dict[int, float]:
    """Each tier that has a weight, in order. A tier that is listed twice is drawn twice as often."""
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


def _tier_spec(whole: Recipe, tier: int, families: Sequence[str], encodings: Sequence[str]) -> dict[str, Any]:
    """The spec of a suite that has this one tier. T1 probes further up its ladder in a higher tier."""
    tiers, ladder = whole.spec.tiers, whole.spec.probes.ladder
    narrowed = {
        # Never a suite's own seed, so training on a stream does not replay a test set.
        "seed": derive(whole.spec.seed, "stream", tier),
        "tiers": [tiers[tier - 1]],
        "probes": {"per_item": 1, "ladder": ladder[: -(-len(ladder) * tier // len(tiers))][-_RUNGS:]},
        "edits": {"per_item": 1},
        "twins": {},
        "templates": [t.model_dump() for t in whole.templates if t.family in families],
        "encodings": [e.model_dump() for e in whole.encodings if e.name in encodings],
    }
    return {key: value for key, value in whole.resolved.items() if key != "max_prompt_tokens"} | narrowed


def _fingerprints_in(suites: Iterable[SuiteFolder]) -> Iterator[str]:
    for suite in suites:
        frozen = FrozenSuite(suite.path if isinstance(suite, Suite) else Path(suite))
        if frozen.manifest.kind != "programs":
            raise InputError(f"{frozen.folder}: only a suite of programs can be avoided")
        yield from map(_fingerprint, frozen.items())


def _fingerprint(item: Item) -> str:
    """Of what a program prints on every input, so that other names or another layout do not disguise it."""
    return sha256(item.drawn.table)[:16]


@lru_cache(maxsize=128)
def _recipe(spec: str) -> Recipe:
    return Recipe(Document(json.loads(spec)))


def _encoding_named(spec: str, name: str) -> EncodingSpec:
    return next(encoding for encoding in _recipe(spec).encodings if encoding.name == name)


def _tasks_of(spec: str, tier: int, index: int, avoided: frozenset[str]) -> list[Task]:
    """The tasks about one program, in one wording and one encoding."""
    recipe = copy(_recipe(spec))
    rng = Rng(recipe.spec.seed, "condition", index)
    recipe.templates, recipe.encodings = [rng.choice(recipe.templates)], [rng.choice(recipe.encodings)]
    made = make_item(recipe, index, Attempts())
    while _fingerprint(made.item) in avoided:
        made = make_item(recipe, index, made.attempts.after(Rejected("duplicate", "an avoided suite has it")))
    for task, _ in made.tasks:
        task.tier = tier
    return [public_task(task, key, partial(_encoding_named, spec)) for task, key in made.tasks]
