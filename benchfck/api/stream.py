"""An endless supply of fresh tasks."""

import itertools
import operator
from collections.abc import Iterator, Sequence
from copy import copy
from pathlib import Path

from benchfck.api.compiling import suite_document
from benchfck.api.tasks import Task, public_task
from benchfck.base.errors import InputError, hint_line, suggest
from benchfck.base.seeds import Rng, derive
from benchfck.base.toml import Document
from benchfck.build.items import Attempts, make_item
from benchfck.build.recipe import Recipe

_RUNGS = 3


class TaskStream:
    """Task `i` depends only on the arguments and on `i`, and each has a program of its own.

    `difficulty` runs from 1 to the spec's number of tiers. It picks the program's size, and how far up the
    ladder T1 probes. `families` and `encodings` narrow what the spec lists.
    """

    def __init__(
        self,
        spec: str | Path = "release",
        *,
        seed: int | str,
        difficulty: int = 1,
        families: Sequence[str] | None = None,
        encodings: Sequence[str] | None = None,
    ) -> None:
        document = suite_document(spec, seed, None)
        if "questions" in document.data:
            raise InputError(f"{spec}: a stream needs a suite of programs")
        whole = Recipe(document)
        tiers, ladder = whole.spec.tiers, whole.spec.probes.ladder
        if difficulty not in range(1, len(tiers) + 1):
            raise InputError(
                f"difficulty runs from 1 to {len(tiers)} in {spec}, so {difficulty!r} is out of range"
            )
        families = _chosen("family", families, [template.family for template in whole.templates])
        encodings = _chosen("encoding", encodings, [encoding.name for encoding in whole.encodings])
        self._difficulty = difficulty
        narrowed = {
            # Never a suite's own seed, so training on a stream does not replay a test set.
            "seed": derive(whole.spec.seed, "stream", difficulty),
            "tiers": [tiers[difficulty - 1]],
            "probes": {
                "per_item": 1,
                "ladder": ladder[: -(-len(ladder) * difficulty // len(tiers))][-_RUNGS:],
            },
            "edits": {"per_item": 1},
            "twins": {},
            "templates": [t.model_dump() for t in whole.templates if t.family in families],
            "encodings": [e.model_dump() for e in whole.encodings if e.name in encodings],
        }
        settings = {key: value for key, value in whole.resolved.items() if key != "max_prompt_tokens"}
        self._recipe = Recipe(Document(settings | narrowed))

    def __getitem__(self, index: int) -> Task:
        if (index := operator.index(index)) < 0:
            raise IndexError("a stream has no end to count back from")
        recipe, rng = copy(self._recipe), Rng(self._recipe.spec.seed, "condition", index)
        recipe.templates, recipe.encodings = [rng.choice(recipe.templates)], [rng.choice(recipe.encodings)]
        ((task, key),) = make_item(recipe, index, Attempts()).tasks
        task.tier = self._difficulty
        return public_task(task, key)

    def __iter__(self) -> Iterator[Task]:
        return map(self.__getitem__, itertools.count())


def _chosen(what: str, wanted: Sequence[str] | None, known: Sequence[str]) -> Sequence[str]:
    names = [wanted] if isinstance(wanted, str) else wanted or known
    for name in names:
        if name not in known:
            raise InputError(f"the spec has no {what} '{name}'{hint_line(suggest(name, known))}")
    return names
