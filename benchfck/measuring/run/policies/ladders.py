"""A ladder is the tasks of one condition, and has its own requests. A rung is those of one difficulty."""

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Literal, NamedTuple

from benchfck.base.hashing import sha256
from benchfck.measuring.run.policies.policy import Request
from benchfck.measuring.run.store.run_records import Selection, Slot
from benchfck.measuring.statistics import placement
from benchfck.registries import EARLIER_POLICIES
from benchfck.tasks.suite.conditions import condition_of
from benchfck.tasks.suite.frozen_suite import FrozenSuite
from benchfck.tasks.suite.suite_records import SET_DIALS, IndexEntry

LadderName = tuple[str, ...]
# A request is "lost" if it failed for a reason that says nothing about its difficulty.
RequestState = Literal["right", "wrong", "waiting", "lost"]


class PolicyRules(NamedTuple):
    """One version of the adaptive policy."""

    version: int
    shapes: tuple[placement.Shapes, ...]
    # For a version that put several conditions on one ladder.
    ladder_of: Callable[[IndexEntry], LadderName] | None = None


NEWEST_POLICY = PolicyRules(version=2, shapes=placement.SHAPES)


def policy_rules(version: int) -> PolicyRules:
    return EARLIER_POLICIES.get(version, NEWEST_POLICY)


class Ladders:
    def __init__(self, suite: FrozenSuite, selection: Selection, version: int) -> None:
        rules = policy_rules(version)
        self._repeats, self._shapes = selection.repeats, rules.shapes
        self.name_of = rules.ladder_of or (lambda task: tuple(condition_of(suite, task).values()))
        by_tier = _dial_values(suite)
        found: dict[LadderName, dict[int, list[IndexEntry]]] = defaultdict(lambda: defaultdict(list))
        for task in suite.index():
            value = 1 << (task.step.bit_length() - 1) if task.step else by_tier.get(task.tier)
            if value and selection.holds(task) and not task.twin:
                found[self.name_of(task)][value].append(task)
        # Each ladder's rungs, from the lowest up, and each rung's tasks in the order of asking.
        self.rungs = {
            name: {value: _fresh_programs_first(rungs[value]) for value in sorted(rungs)}
            for name, rungs in sorted(found.items())
        }
        self.tasks: dict[str, IndexEntry] = {}
        self._places: dict[str, tuple[LadderName, int]] = {}
        for name, rungs in self.rungs.items():
            for value, tasks in rungs.items():
                self.tasks |= {task.task_id: task for task in tasks}
                self._places |= {task.task_id: (name, value) for task in tasks}

    def tasks_of(self, name: LadderName) -> list[IndexEntry]:
        return [task for tasks in self.rungs[name].values() for task in tasks]

    def asked(self, states: dict[Slot, RequestState]) -> Counter[LadderName]:
        return Counter(self._places[task_id][0] for task_id, _ in states)

    def choose(self, name: LadderName, states: dict[Slot, RequestState]) -> Request | None:
        counts: dict[int, Counter[RequestState]] = {value: Counter() for value in self.rungs[name]}
        for (task_id, _), state in states.items():
            ladder, value = self._places[task_id]
            if ladder == name:
                counts[value][state] += 1
        sizes = (len(tasks) * self._repeats for tasks in self.rungs[name].values())
        rungs = [
            placement.Rung(value, count["right"], count["wrong"], count["waiting"], size - count.total())
            for (value, count), size in zip(counts.items(), sizes, strict=True)
        ]
        if (index := placement.next_rung(rungs, self._shapes)) is None:
            return None
        tasks = self.rungs[name][rungs[index].value]
        requests = (Request(task, repeat) for repeat in range(self._repeats) for task in tasks)
        return next(request for request in requests if request.slot not in states)


def _dial_values(suite: FrozenSuite) -> dict[int, int]:
    """Each tier's value of the dial that is climbed: depth, forks or work, or else the first that varies."""
    if not (dials := suite.validation.get("dials")):
        return {}
    dial = next((dial for dial in (*SET_DIALS, "work") if dial in dials), dials[0])
    return {row["tier"]: row[dial] for row in suite.validation["tiers"]}


def _fresh_programs_first(tasks: list[IndexEntry]) -> list[IndexEntry]:
    """One task of every program, then a second of each, in the same order for every encoding."""
    turns: Counter[str] = Counter()
    places = {}
    for task in sorted(tasks, key=lambda task: (task.question, task.template_id)):
        places[task.task_id] = turns[task.item_id], sha256(task.item_id)
        turns[task.item_id] += 1
    return sorted(tasks, key=lambda task: places[task.task_id])
