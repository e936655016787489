"""Whether what a question suite publishes beside its questions, such as ids, predicts its keys."""

import math
import tomllib
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from statistics import fmean
from typing import NamedTuple

from benchfck.addons.questions.question_reader import reader_of
from benchfck.tasks.suite import suite_records as records
from benchfck.tasks.suite.frozen_suite import FrozenSuite

# The chance that a suite with no leak is taken to have one, for each clue.
_FALSE_ALARM = 0.001


class _First(NamedTuple):
    """A question's first task. Its key gives those of the other rotations."""

    row: int
    group: str
    size: int
    rotated: bool
    key: str


def key_leak(suite: FrozenSuite) -> str:
    """How the keys can be guessed without reading the questions, or "". It needs private/."""
    validation = suite.document(records.VALIDATION)
    settings = tomllib.loads(suite.path(records.SPEC).read_text(encoding="utf-8"))["questions"]
    shows_file_order = not settings["rotate"] or not reader_of(suite).rotation.hides_file_order
    if settings["answer"] in settings["options"] and shows_file_order:
        return "the right option has one place in the file, so the end of a task's id gives its key"
    questions = _first_tasks(suite, set(validation["unrotated"]))
    clues: dict[str, list[Hashable]] = {
        "the end of its id": [q.size for q in questions],
        "the row number in its id": [(q.size, q.row % q.size) for q in questions],
        "its group": [(q.size, q.group) for q in questions],
        "whether it was rotated": [(q.size, q.rotated) for q in questions],
    }
    chance = fmean(1 / question.size for question in questions)
    # How often the commonest key is right is published. A leak goes at least halfway from there to certainty.
    blind = max(baselines["most_common"] for baselines in validation["baselines"].values())
    for name, clue in clues.items():
        right = _guessed(clue, [question.key for question in questions])
        if right / len(questions) >= (1 + blind) / 2 and _beyond_luck(right, len(questions), chance):
            return f"a task's key can be guessed from {name}, in {right:,} of {len(questions):,} questions"
    return ""


def _first_tasks(suite: FrozenSuite, unrotated: set[str]) -> list[_First]:
    """Questions with the same options and key count once: there the options tell as much as any id."""
    distinct: dict[tuple[str, ...], _First] = {}
    for task, key in zip(suite.tasks(), suite.keys(), strict=True):
        if task.question == 0:
            options, row = task.variables["options"], int(task.item_id.removeprefix("q"))
            first = _First(row, task.constructor, len(options), task.item_id not in unrotated, key.answer)
            distinct.setdefault((key.answer, *options), first)
    return list(distinct.values())


def _guessed(clues: Sequence[Hashable], keys: Sequence[str]) -> int:
    """How many keys are the commonest among the other questions that have the same clue."""
    tallies: dict[Hashable, Counter[str]] = defaultdict(Counter)
    for clue, key in zip(clues, keys, strict=True):
        tallies[clue][key] += 1
    right = 0
    for tally in tallies.values():
        most, second, *_ = [*sorted(tally.values(), reverse=True), 0]
        right += most if most - 1 > second else 0
    return right


def _beyond_luck(right: int, total: int, chance: float) -> bool:
    """By Chernoff's bound on the binomial's tail."""
    share = right / total
    sides = (share, chance), (1 - share, 1 - chance)
    divergence = sum(seen * math.log(seen / expected) for seen, expected in sides if seen)
    return share > chance and math.exp(-total * divergence) < _FALSE_ALARM
