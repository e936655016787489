"""What a suite holds so far: enough to judge the next item against the others, and to report on them all."""

import json
import sqlite3
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from benchfck.tasks.generate.candidate import Rejected
from benchfck.tasks.generate.duplicates import FunctionIndex
from benchfck.tasks.generate.guesses import PATIENCE, Asked, may_be_guessable
from benchfck.tasks.generate.item_summary import Counts, ItemSummary
from benchfck.tasks.generate.suite_plan import SuitePlan


class Place(NamedTuple):
    """One rung or, with no unit, a whole family."""

    family: str
    kind: str = ""
    unit: str = ""
    rung: int = 0


_AT_PLACE = "family = ? AND kind = ? AND unit = ? AND rung = ?"
_COUNT_ANSWER = """INSERT INTO answers VALUES (?, ?, ?, ?, ?, 1, ?)
    ON CONFLICT DO UPDATE SET questions = questions + 1, tasks = tasks + excluded.tasks"""


@dataclass
class RungTally:
    questions: int = 0
    held: bool = True
    hits: Counter[str] = field(default_factory=Counter)


class SuiteTally:
    """Functions and answers stay on disk, so that memory holds only a few numbers for each item."""

    def __init__(self, plan: SuitePlan) -> None:
        spec = self._spec = plan.spec
        self.items = self.near_duplicates = 0
        self.counts = Counts()
        self.rungs: defaultdict[Place, RungTally] = defaultdict(RungTally)
        self.measures: defaultdict[str, array[float]] = defaultdict(lambda: array("d"))
        self._plan = plan
        self._tables = FunctionIndex(spec.gates.near_duplicate_inputs)
        self._store = sqlite3.connect("")
        self._store.executescript(
            "CREATE TABLE answers (family, kind, unit, rung, answer, questions, tasks, "
            "PRIMARY KEY (family, kind, unit, rung, answer)) WITHOUT ROWID;"
            "CREATE TABLE runs (function, input, item, PRIMARY KEY (function, input)) WITHOUT ROWID;"
        )
        # A rung may fill its whole quota at once, which spares many draws. Pooled suites, whose prompts
        # are fixed, let the quota grow with the rung.
        kinds = {constructor.spec.kind for constructor in plan.constructors}
        self._rung_size = spec.count // (len(plan.tiers) * len(kinds)) if spec.kinds_apart else 0
        # How many of a family's questions may have the same answer.
        self._quotas = {
            name: max(1, int(spec.audit.max_baseline[name] * asker.per_item(spec) * spec.count))
            for name, asker in plan.askers.items()
        }

    def close(self) -> None:
        self._tables.close()
        self._store.close()

    def objection(self, summary: ItemSummary) -> Rejected | None:
        """Whether the item repeats another, or would make one answer too common."""
        return self._repeats(summary) or self._is_guessable(summary)

    def _asks_whole_function(self, summary: ItemSummary) -> bool:
        families = self._plan.families_of(self._plan.constructor_named(summary.constructor))
        return any(asker.needs_reference for asker in families.values())

    def _near(self, summary: ItemSummary) -> tuple[str, bool] | None:
        compares = self._spec.gates.near_duplicate_inputs and self._asks_whole_function(summary)
        return self._tables.nearest(bytes.fromhex(summary.table)) if compares else None

    def _repeats(self, summary: ItemSummary) -> Rejected | None:
        """One algorithm may serve many items, on other inputs. A grammar is asked for a new program."""
        if near := self._near(summary):
            return Rejected("duplicate", f"it is {'the same as' if near[1] else 'near'} {near[0]}")
        wants_new = (
            self._plan.constructor_named(summary.constructor).spec.grammar
            and summary.counts.rejections["duplicate"] < PATIENCE
        )
        query, values = "SELECT item FROM runs WHERE function = ?", [summary.function_id]
        if not (wants_new or self._asks_whole_function(summary)):
            query += f" AND input IN ({', '.join('?' * len(summary.inputs))})"
            values += map(json.dumps, summary.inputs)
        found = self._store.execute(query, values).fetchone()
        return Rejected("duplicate", f"it is the same as {found[0]}") if found else None

    def _is_guessable(self, summary: ItemSummary) -> Rejected | None:
        spec = self._spec
        if may_be_guessable(self._plan, summary.constructor, summary.counts.rejections):
            return None
        places = [
            (place, question)
            for question in summary.questions
            for place in _places(question)
            if question.held or not place.unit
        ]
        asked = Counter(place for place, _ in places)
        added = Counter((place, answer) for place, question in places for answer in question.answers)
        query = f"SELECT questions FROM answers WHERE {_AT_PLACE} AND answer = ?"
        for (place, answer), count in added.items():
            (earlier,) = self._store.execute(query, (*place, answer)).fetchone() or (0,)
            so_far = asked[place] + (self.rungs[place].questions if place in self.rungs else 0)
            on_a_rung = max(1, int(spec.audit.max_rung_baseline * max(so_far, self._rung_size)))
            quota = on_a_rung if place.unit else self._quotas[place.family]
            if earlier + count > quota:
                return Rejected("blind_guess", f"too many {place.family} questions have one answer")
        return None

    def add(self, summary: ItemSummary) -> None:
        self.items += 1
        self.near_duplicates += self._near(summary) is not None
        if summary.table:
            self._tables.add(summary.item_id, bytes.fromhex(summary.table))
        runs = [(summary.function_id, json.dumps(data), summary.item_id) for data in summary.inputs]
        self._store.executemany("INSERT OR IGNORE INTO runs VALUES (?, ?, ?)", runs)
        for question in summary.questions:
            for place, answer in product(_places(question), question.answers):
                self._store.execute(_COUNT_ANSWER, (*place, answer, question.tasks))
            for unit, value in question.rungs.items():
                rung = self.rungs[Place(question.family, question.kind, unit, value)]
                rung.questions, rung.held = rung.questions + 1, rung.held and question.held
                rung.hits.update({name: int(hit) for name, hit in question.hits.items()})
        self.counts.add(summary.counts)
        for name, values in summary.measures.items():
            self.measures[name].extend(values)

    def most_common(self, place: Place) -> tuple[int, int]:
        """The most questions, and the most tasks, that one answer is right for."""
        query = f"SELECT max(questions), max(tasks) FROM answers WHERE {_AT_PLACE}"
        questions, tasks = self._store.execute(query, place).fetchone()
        return questions, tasks


def _places(question: Asked) -> Iterator[Place]:
    yield Place(question.family)
    yield from (Place(question.family, question.kind, unit, rung) for unit, rung in question.rungs.items())
