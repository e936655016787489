"""Fresh tasks by tier and index: what a stream and a curriculum both draw on."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from benchfck.api.compile_any import suite_document
from benchfck.api.suite import Suite
from benchfck.api.tasks import Task, public_task
from benchfck.base.errors import InputError, hint_line, suggest
from benchfck.base.seeds import Rng, derive
from benchfck.tasks.generate.candidate import Rejected
from benchfck.tasks.generate.constructor import Constructor
from benchfck.tasks.generate.items import Attempts, make_item
from benchfck.tasks.generate.suite_plan import SuitePlan, load_plan
from benchfck.tasks.generate.suite_spec import Probes, Twins
from benchfck.tasks.suite.frozen_suite import FrozenSuite
from benchfck.tasks.suite.kinds import kind_of
from benchfck.tasks.suite.suite_records import PROGRAMS
from benchfck.toolchain.encodings.encoding_spec import EncodingSpec

SuiteFolder = str | Path | Suite

_RUNGS = 3


class Track(NamedTuple):
    """A kind of program, in one encoding and wording."""

    kind: str
    encoding: str
    template: str


@dataclass(frozen=True)
class TaskSource:
    name: str
    # With only the chosen templates and encodings.
    plan: SuitePlan
    # For each tier, what it can ask.
    tracks: tuple[tuple[Track, ...], ...]
    avoided: frozenset[str]

    @property
    def seed(self) -> int | str:
        return self.plan.spec.seed

    @property
    def per_program(self) -> int:
        return self.plan.spec.inputs_per_item

    def settings_of(self, tier: int) -> dict[str, Any]:
        """What makes the suite's spec one of this tier alone. T1 probes further up in a higher tier."""
        _, tokens, dials = self.plan.tiers[tier - 1]
        ladder = self.plan.spec.probes.ladder
        reached = -(-len(ladder) * tier // len(self.plan.tiers))
        return {
            # Never a suite's own seed, so training on a stream does not replay a test set.
            "seed": derive(self.seed, "stream", tier),
            "tiers": [tokens] if tokens else [],
            "dials": dials,
            "probes": {"per_item": 1, "ladder": ladder[:reached][-_RUNGS:]},
        }

    def require_asked(self, tier: int) -> None:
        if not self.tracks[tier - 1]:
            families = ", ".join(dict.fromkeys(template.family for template in self.plan.templates))
            encodings = ", ".join(encoding.name for encoding in self.plan.encodings)
            raise InputError(f"tier {tier} of {self.name} does not ask {families} in {encodings}")

    def encoding_named(self, name: str) -> EncodingSpec:
        return next(encoding for encoding in self.plan.encodings if encoding.name == name)


def load_source(
    spec: str | Path,
    seed: int | str,
    families: Sequence[str] | None,
    encodings: Sequence[str] | None,
    avoid: SuiteFolder | Iterable[SuiteFolder],
) -> TaskSource:
    document = suite_document(spec, seed, None)
    if kind_of(document) != PROGRAMS:
        raise InputError(f"{spec}: a stream needs a suite of programs")
    whole = load_plan(document).fitted()
    families = _chosen("family", families, [template.family for template in whole.templates])
    encodings = _chosen("encoding", encodings, [encoding.name for encoding in whole.encodings])
    whole.require_buildable()
    chosen = replace(
        whole,
        templates=[each for each in whole.templates if each.family in families],
        encodings=[each for each in whole.encodings if each.name in encodings],
    )
    edits = whole.spec.edits.model_copy(update={"per_item": 1})
    return TaskSource(
        name=f"{spec}",
        plan=chosen.with_settings(edits=edits, twins=Twins(), max_prompt_tokens=None),
        tracks=tuple(_tracks(chosen, whole.constructors_of(tier)) for tier in whole.tiers),
        avoided=frozenset(_fingerprints_in([avoid] if isinstance(avoid, SuiteFolder) else avoid)),
    )


def _chosen(what: str, wanted: Sequence[str] | None, known: Sequence[str]) -> Sequence[str]:
    names = [wanted] if isinstance(wanted, str) else wanted or known
    for name in names:
        if name not in known:
            raise InputError(f"the spec has no {what} '{name}'{hint_line(suggest(name, known))}")
    return names


def _tracks(chosen: SuitePlan, constructors: Sequence[Constructor]) -> tuple[Track, ...]:
    found = (
        Track(constructor.spec.kind or "", encoding.name, template.id)
        for template in chosen.templates
        for encoding in chosen.encodings_of(template.family)
        for constructor in constructors
        if constructor.serves(template.family)
    )
    return tuple(dict.fromkeys(found))


def _fingerprints_in(suites: Iterable[SuiteFolder]) -> Iterator[str]:
    for suite in suites:
        frozen = FrozenSuite(suite.path if isinstance(suite, Suite) else Path(suite))
        if frozen.manifest.kind != PROGRAMS:
            raise InputError(f"{frozen.folder}: only a suite of programs can be avoided")
        yield from (item.drawn.function_id for item in frozen.items())


@lru_cache(maxsize=4096)
def _conditions(source: TaskSource, tier: int, track: Track | None) -> list[SuitePlan]:
    """A plan for each pair of a template and an encoding that this tier can ask, or for the track's."""
    settings = source.settings_of(tier)
    probes = Probes(**settings["probes"])
    whole = source.plan.with_settings(seed=settings["seed"], tiers=settings["tiers"], probes=probes)
    whole = replace(whole, tiers=[whole.tiers[tier - 1]._replace(number=1)])
    pairs = list(itertools.product(whole.templates, whole.encodings))
    if track:
        own = [each for each in whole.constructors if (each.spec.kind or "") == track.kind]
        whole = replace(whole, constructors=own)
        pairs = [(t, e) for t, e in pairs if (t.id, e.name) == (track.template, track.encoding)]
    plans = (replace(whole, templates=[t], encodings=[e], is_stream=True) for t, e in pairs)
    return [plan for plan in plans if plan.constructors_of(plan.tiers[0])]


@lru_cache(maxsize=8)
def tasks_of(source: TaskSource, tier: int, index: int, track: Track | None, label: str) -> list[Task]:
    """`per_program` tasks, in one wording and encoding. A `label` ends each id, with the task's index."""
    plans = _conditions(source, tier, track)
    plan = Rng(plans[0].spec.seed, "condition", index).choice(plans) if plans[1:] else plans[0]
    tasks, attempts = list[Task](), Attempts()
    while True:
        made = make_item(plan, index, attempts)
        if made.item.drawn.function_id in source.avoided:
            attempts = made.attempts.after(Rejected("duplicate", "an avoided suite has it"))
            continue
        for task, key in made.tasks:
            task.tier = tier
            if label:
                task.task_id = key.task_id = f"{task.task_id}{label}{index * source.per_program + len(tasks)}"
            tasks.append(public_task(task, key, source.encoding_named))
        if len(tasks) >= source.per_program:
            return tasks[: source.per_program]
        attempts = made.attempts.after(Rejected("inputs", "it gave too few tasks"))
