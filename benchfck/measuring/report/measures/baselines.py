"""What a solver that skips the work scores, on a whole family and on each rung."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from benchfck.measuring.report.report_records import UNITS, Where
from benchfck.tasks.answers.family import MOST_COMMON
from benchfck.tasks.answers.family_names import family_named
from benchfck.tasks.suite.frozen_suite import FrozenSuite
from benchfck.tasks.suite.suite_records import STEPS, rung_of

# Each baseline's accuracy, by its name.
Scores = Mapping[str, float]
# A question's key, and each blind guess at it.
_Guessed = tuple[str, dict[str, str]]


class Baselines:
    def __init__(self, suite: FrozenSuite, validation: Mapping[str, Any]) -> None:
        rungs = validation.get("rung_baselines", ())
        self._of_family: dict[str | int, Scores] = dict(validation.get("baselines", {}))
        # A rung has a kind only where the suite keeps kinds apart.
        self._of_rung: dict[tuple[object, ...], Scores] = {
            (row["family"], row.get("kind"), row["unit"], row["rung"]): row["baselines"] for row in rungs
        }
        self._rungs = rungs
        if rungs:
            for family, blind in self._of_family.items():
                self._of_family[family] = self._pooled(family) | {**blind}
        else:
            self._score_from_keys(suite)

    def _pooled(self, family: str | int, kind: object = None) -> dict[str, float]:
        """A shortcut's score on a whole family, or on one kind of it, from its rungs along one unit."""
        own = [row for row in self._rungs if row["family"] == family and kind in (None, row.get("kind"))]
        own = [row for row in own if row["unit"] == own[0]["unit"]]
        total, names = sum(row["questions"] for row in own), {n for row in own for n in row["baselines"]}
        return {n: sum(r["baselines"].get(n, 0) * r["questions"] for r in own) / total for n in sorted(names)}

    def _score_from_keys(self, suite: FrozenSuite) -> None:
        """For a suite that was frozen without baselines by rung."""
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
                common = _most_common([key for key, _ in questions.values()])
                self._of_rung[family, None, STEPS, step] = {MOST_COMMON: common} | _scores(
                    [*questions.values()]
                )
            everywhere = _scores([each for questions in rungs.values() for each in questions.values()])
            self._of_family[family] = everywhere | {**self._of_family.get(family, {})}

    def at(self, where: Where) -> Scores:
        unit = next((unit for unit in UNITS if unit in where), None)
        family, kind = where["family"], where.get("kind")
        if unit:
            return self._of_rung.get((family, kind, unit, where[unit]), {})
        of_all_rungs = self._pooled(family, kind) if kind else self._of_family.get(family, {})
        return self._of_rung.get((family, kind, "tier", where.get("tier", "")), of_all_rungs)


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
