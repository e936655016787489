"""Fresh tasks by tier and index: what a stream and a curriculum both draw on."""

import itertools
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from benchfck.api.compiling import suite_document
from benchfck.api.suite import Suite
from benchfck.api.tasks import Task, public_task
from benchfck.base.errors import InputError, hint_line, suggest
from benchfck.base.seeds import Rng, derive
from benchfck.base.toml import Document
from benchfck.build.items import Attempts, make_item
from benchfck.build.parts import Tier
from benchfck.build.recipe import Recipe
from benchfck.encodings.spec import EncodingSpec
from benchfck.families.asking.candidate import Rejected
from benchfck.suite.reader import FrozenSuite

SuiteFolder = str | Path | Suite

_RUNGS = 3


class Track(NamedTuple):
    """A kind of program, in one encoding and wording."""

    kind: str
    encoding: str
    template: str


@dataclass(frozen=True)
class Supply:
    """Plain data, with its specs as JSON, so that it is cheap to send to a worker."""

    name: str
    seed: int | str
    # The suite's spec, with only the chosen templates and encodings.
    spec: str
    # For each tier, what makes that a spec of this one tier.
    tiers: tuple[str, ...]
    # For each tier, what it can ask.
    tracks: tuple[tuple[Track, ...], ...]
    per_program: int
    avoided: frozenset[str]

    def tasks(self, tier: int, program: int, track: Track | None = None, label: str = "") -> list[Task]:
        """`per_program` tasks, in one wording and encoding. A `label` ends each id, with the task's index."""
        return _tasks_of(self, tier, program, track, label)


def load_supply(
    spec: str | Path,
    seed: int | str,
    families: Sequence[str] | None,
    encodings: Sequence[str] | None,
    avoid: SuiteFolder | Iterable[SuiteFolder],
) -> Supply:
    document = suite_document(spec, seed, None)
    if "questions" in document.data:
        raise InputError(f"{spec}: a stream needs a suite of programs")
    whole = Recipe(document)
    families = _chosen("family", families, [template.family for template in whole.templates])
    encodings = _chosen("encoding", encodings, [encoding.name for encoding in whole.encodings])
    whole.require_buildable()
    narrowed = whole.resolved | {
        "edits": whole.spec.edits.model_dump() | {"per_item": 1},
        "twins": {},
        "templates": [each.model_dump() for each in whole.templates if each.family in families],
        "encodings": [each.model_dump() for each in whole.encodings if each.name in encodings],
    }
    narrowed.pop("max_prompt_tokens", None)
    return Supply(
        name=f"{spec}",
        seed=whole.spec.seed,
        spec=json.dumps(narrowed),
        tiers=tuple(json.dumps(_one_tier(whole, tier)) for tier in whole.tiers),
        tracks=tuple(_tracks(whole, tier, families, encodings) for tier in whole.tiers),
        per_program=whole.spec.inputs_per_item,
        avoided=frozenset(_fingerprints_in([avoid] if isinstance(avoid, SuiteFolder) else avoid)),
    )


def require_asked(supply: Supply, tier: int) -> None:
    if not supply.tracks[tier - 1]:
        spec = json.loads(supply.spec)
        families = ", ".join(dict.fromkeys(template["family"] for template in spec["templates"]))
        encodings = ", ".join(encoding["name"] for encoding in spec["encodings"])
        raise InputError(f"tier {tier} of {supply.name} does not ask {families} in {encodings}")


def _chosen(what: str, wanted: Sequence[str] | None, known: Sequence[str]) -> Sequence[str]:
    names = [wanted] if isinstance(wanted, str) else wanted or known
    for name in names:
        if name not in known:
            raise InputError(f"the spec has no {what} '{name}'{hint_line(suggest(name, known))}")
    return names


def _one_tier(whole: Recipe, tier: Tier) -> dict[str, Any]:
    """T1 probes further up its ladder in a higher tier."""
    ladder = whole.spec.probes.ladder
    reached = -(-len(ladder) * tier.number // len(whole.tiers))
    return {
        # Never a suite's own seed, so training on a stream does not replay a test set.
        "seed": derive(whole.spec.seed, "stream", tier.number),
        "tiers": [tier.tokens] if tier.tokens else [],
        "dials": tier.dials,
        "probes": {"per_item": 1, "ladder": ladder[:reached][-_RUNGS:]},
    }


def _tracks(
    whole: Recipe, tier: Tier, families: Sequence[str], encodings: Sequence[str]
) -> tuple[Track, ...]:
    found = (
        Track(constructor.spec.kind or "", encoding.name, template.id)
        for template in whole.templates
        if template.family in families
        for encoding in whole.encodings_of(template.family)
        if encoding.name in encodings
        for constructor in whole.constructors_of(tier)
        if constructor.serves(template.family)
    )
    return tuple(dict.fromkeys(found))


def _fingerprints_in(suites: Iterable[SuiteFolder]) -> Iterator[str]:
    for suite in suites:
        frozen = FrozenSuite(suite.path if isinstance(suite, Suite) else Path(suite))
        if frozen.manifest.kind != "programs":
            raise InputError(f"{frozen.folder}: only a suite of programs can be avoided")
        yield from (item.drawn.function_id for item in frozen.items())


@lru_cache(maxsize=128)
def _recipe(supply: Supply, tier: int) -> Recipe:
    return Recipe(Document(json.loads(supply.spec) | json.loads(supply.tiers[tier - 1])))


def _encoding_named(supply: Supply, tier: int, name: str) -> EncodingSpec:
    return next(encoding for encoding in _recipe(supply, tier).encodings if encoding.name == name)


@lru_cache(maxsize=4096)
def _conditions(supply: Supply, tier: int, track: Track | None) -> list[Recipe]:
    """A recipe for each pair of a template and an encoding that this tier can ask, or for the track's."""
    whole = _recipe(supply, tier)
    pairs = list(itertools.product(whole.templates, whole.encodings))
    if track:
        own = [each for each in whole.constructors if (each.spec.kind or "") == track.kind]
        whole = whole.narrowed(constructors=own)
        pairs = [(t, e) for t, e in pairs if (t.id, e.name) == (track.template, track.encoding)]
    recipes = (whole.narrowed(templates=[t], encodings=[e], is_stream=True) for t, e in pairs)
    return [recipe for recipe in recipes if recipe.constructors_of(recipe.tiers[0])]


@lru_cache(maxsize=8)
def _tasks_of(supply: Supply, tier: int, index: int, track: Track | None, label: str) -> list[Task]:
    """A family that asks fewer questions than are wanted takes more programs."""
    recipes = _conditions(supply, tier, track)
    recipe = Rng(recipes[0].spec.seed, "condition", index).choice(recipes) if recipes[1:] else recipes[0]
    tasks, attempts = list[Task](), Attempts()
    while True:
        made = make_item(recipe, index, attempts)
        if made.item.drawn.function_id in supply.avoided:
            attempts = made.attempts.after(Rejected("duplicate", "an avoided suite has it"))
            continue
        for task, key in made.tasks:
            task.tier = tier
            if label:
                task.task_id = key.task_id = f"{task.task_id}{label}{index * supply.per_program + len(tasks)}"
            tasks.append(public_task(task, key, partial(_encoding_named, supply, tier)))
        if len(tasks) >= supply.per_program:
            return tasks[: supply.per_program]
        attempts = made.attempts.after(Rejected("inputs", "it gave too few tasks"))
