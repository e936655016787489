"""An endless supply of fresh tasks."""

import itertools
import json
import math
import operator
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from numbers import Real
from pathlib import Path
from typing import Any

from benchfck.api.compiling import suite_document
from benchfck.api.suite import Suite
from benchfck.api.tasks import Task, public_task
from benchfck.base.errors import InputError, hint_line, suggest
from benchfck.base.seeds import Rng, derive
from benchfck.base.toml import Document
from benchfck.build.items import Attempts, make_item
from benchfck.build.recipe import Recipe
from benchfck.encodings.spec import EncodingSpec
from benchfck.families.asking.candidate import Rejected
from benchfck.suite.reader import FrozenSuite

Difficulty = int | Sequence[int] | Mapping[int, float]
SuiteFolder = str | Path | Suite

_RUNGS = 3


class TaskStream:
    """Task `i` depends only on the arguments and on `i`.

    `difficulty` is a tier, a list of tiers, or a mapping from tier to weight. `families` and `encodings`
    narrow what the spec lists. The spec's `inputs_per_item` tasks in a row are about one program.
    No program computes the same as one in the compiled suites of `avoid`.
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
        whole.require_buildable()
        weights = _weights(difficulty, len(whole.tiers), spec)
        self._seed, self._weights = whole.spec.seed, weights
        # As text, so that a stream is plain data, and cheap to send to a worker.
        self._specs = {tier: json.dumps(_tier_spec(whole, tier, families, encodings)) for tier in weights}
        for tier, text in self._specs.items():
            if not _conditions(text):
                wanted = f"{', '.join(dict.fromkeys(families))} in {', '.join(encodings)}"
                raise InputError(f"tier {tier} of {spec} does not ask {wanted}")
        self._per_program = whole.spec.inputs_per_item
        self._avoided = frozenset(_fingerprints_in([avoid] if isinstance(avoid, SuiteFolder) else avoid))

    def __getitem__(self, index: int) -> Task:
        if (index := operator.index(index)) < 0:
            raise IndexError("a stream has no end to count back from")
        program, place = divmod(index, self._per_program)
        tier = self._tier_of(program)
        return _tasks_of(self._specs[tier], tier, program, self._avoided)[place]

    def __iter__(self) -> Iterator[Task]:
        return map(self.__getitem__, itertools.count())

    def _tier_of(self, index: int) -> int:
        tiers, bounds = list(self._weights), list(itertools.accumulate(self._weights.values()))
        if len(tiers) == 1:
            return tiers[0]
        return tiers[bisect_right(bounds, Rng(self._seed, "tier", index).below(2**32) / 2**32 * bounds[-1])]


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
    tiers, ladder = whole.tiers, whole.spec.probes.ladder
    narrowed = {
        # Never a suite's own seed, so training on a stream does not replay a test set.
        "seed": derive(whole.spec.seed, "stream", tier),
        "tiers": whole.spec.tiers[tier - 1 : tier],
        "dials": tiers[tier - 1].dials,
        "probes": {"per_item": 1, "ladder": ladder[: -(-len(ladder) * tier // len(tiers))][-_RUNGS:]},
        "edits": whole.spec.edits.model_dump() | {"per_item": 1},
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
        yield from (item.drawn.function_id for item in frozen.items())


@lru_cache(maxsize=128)
def _recipe(spec: str) -> Recipe:
    return Recipe(Document(json.loads(spec)))


def _encoding_named(spec: str, name: str) -> EncodingSpec:
    return next(encoding for encoding in _recipe(spec).encodings if encoding.name == name)


@lru_cache(maxsize=128)
def _conditions(spec: str) -> list[Recipe]:
    """A recipe for each pair of a template and an encoding that this tier can ask."""
    whole = _recipe(spec)
    pairs = itertools.product(whole.templates, whole.encodings)
    recipes = (
        whole.narrowed(templates=[template], encodings=[encoding], is_stream=True)
        for template, encoding in pairs
    )
    return [recipe for recipe in recipes if recipe.constructors_of(recipe.tiers[0])]


@lru_cache(maxsize=8)
def _tasks_of(spec: str, tier: int, index: int, avoided: frozenset[str]) -> list[Task]:
    """`inputs_per_item` tasks in one wording and encoding. A family that asks fewer takes more programs."""
    wanted, tasks = _recipe(spec).spec.inputs_per_item, list[Task]()
    recipe, attempts = Rng(_recipe(spec).spec.seed, "condition", index).choice(_conditions(spec)), Attempts()
    while len(tasks) < wanted:
        made = make_item(recipe, index, attempts)
        if made.item.drawn.function_id in avoided:
            attempts = made.attempts.after(Rejected("duplicate", "an avoided suite has it"))
            continue
        for task, key in made.tasks:
            task.tier = tier
            tasks.append(public_task(task, key, partial(_encoding_named, spec)))
        attempts = made.attempts.after(Rejected("inputs", "it gave too few tasks"))
    return tasks
