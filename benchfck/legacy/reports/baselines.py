"""Baselines for a suite that was frozen before they were measured on each rung."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from benchfck.measuring.report.method import Baselines
from benchfck.tasks.answers.family import MOST_COMMON
from benchfck.tasks.answers.family_names import family_named
from benchfck.tasks.suite.frozen_suite import FrozenSuite
from benchfck.tasks.suite.suite_records import STEPS, rung_of

# A question's key, and each blind guess at it.
_Guessed = tuple[str, dict[str, str]]


class BaselinesFromKeys(Baselines):
    def __init__(self, suite: FrozenSuite) -> None:
        super().__init__(suite)
        probes: defaultdict[str, defaultdict[int, dict[tuple[str, int], _Guessed]]]
        probes = defaultdict(lambda: defaultdict(dict))
        for task, key in zip(suite.index(), suite.keys(), strict=True):
            if task.step:
                # A question counts once, however many encodings and templates ask it.
                rung, question = probes[task.family][rung_of(task.step)], (task.item_id, task.question)
                if question not in rung:
                    rung[question] = key.answer, family_named(task.family).guesses(task, key)
        for family, rungs in probes.items():
            for step, questions in rungs.items():
                guessed = [*questions.values()]
                common = {MOST_COMMON: _most_common(key for key, _ in guessed)}
                self._of_rung[family, None, STEPS, step] = common | _scores(guessed)
            everywhere = _scores([each for questions in rungs.values() for each in questions.values()])
            self._of_family[family] = everywhere | {**self._of_family.get(family, {})}


def _scores(questions: list[_Guessed]) -> dict[str, float]:
    return {
        name: sum(guesses[name] == key for key, guesses in questions) / len(questions)
        for name in questions[0][1]
    }


def _most_common(keys: Iterable[str]) -> float:
    """An answer that occurs only once could not have been guessed from the others."""
    counts = Counter(keys)
    most = max(counts.values())
    return most / counts.total() if most > 1 else 0.0
