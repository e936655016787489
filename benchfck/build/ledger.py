"""What a suite holds so far: enough to judge the next item against the others, and to report on them all."""

import sqlite3
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any, TypedDict

from benchfck.build.duplicates import FunctionIndex
from benchfck.build.gates import Rejected
from benchfck.build.recipe import Recipe
from benchfck.suite.baselines import blind_hits
from benchfck.suite.records import Item, Key, TaskInfo


class Entry(TypedDict):
    """One item as the ledger sees it. Plain JSON, so that a build's journal can hold it."""

    item_id: str
    table: str
    # For each question: its family, its answer, and how many tasks ask it.
    questions: list[tuple[str, str, int]]
    counts: dict[str, dict[str, int]]
    measures: dict[str, list[float]]


def entry_of(item: Item, tasks: Iterable[tuple[TaskInfo, Key]]) -> Entry:
    details = item.drawn
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    questions: Counter[tuple[str, int, str]] = Counter()
    function_prompts = {}
    for task, key in tasks:
        if task.family == "T2":
            function_prompts[task.template_id, task.encoding, task.twin] = task.prompt_tokens
        if task.twin:
            continue
        questions[task.family, task.question, key.answer] += 1
        counts["tasks"][task.family] += 1
        counts["prompts"][task.encoding] += 1
        counts["prompt_tokens"][task.encoding] += task.prompt_tokens
        counts[f"baselines {task.family}"].update(blind_hits(key, item))
        if task.step:
            counts["probes"][str(task.step)] += 1
    twin_errors = defaultdict(list)
    for (template, _, twin), tokens in function_prompts.items():
        if matched := function_prompts.get((template, twin, "")):
            twin_errors[twin].append(abs(tokens - matched) / matched)
    counts["twins"].update(list(twin_errors))
    counts["constructors"][item.constructor] = counts["tiers"][str(item.tier)] = 1
    counts["edits"].update(edit.band for edit in item.edits)
    counts["endless"]["edits"] = sum(edit.output is None for edit in item.edits)
    for name in ("rejections", "left_out", "tokens"):
        counts[name].update(getattr(details, name))
    counts["brainfuck"]["all"] = int(details.measures["tokens"])
    for encoding, carriers in details.carrier_tokens.items():
        counts[f"carriers {encoding}"].update(carriers)
        counts["brainfuck"]["sample"] = int(details.measures["tokens"])
    return Entry(
        item_id=item.item_id,
        table=details.table,
        questions=[(family, answer, tasks) for (family, _, answer), tasks in questions.items()],
        counts={name: dict(counter) for name, counter in counts.items()},
        measures={name: [value] for name, value in details.measures.items()}
        | {"twin_error": [max(errors) for errors in twin_errors.values()]},
    )


class Ledger:
    """Tables and answers stay on disk, so that memory holds only a few numbers for each item."""

    def __init__(self, recipe: Recipe) -> None:
        spec = recipe.spec
        self.items = self.near_duplicates = 0
        self.counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.measures: defaultdict[str, array[float]] = defaultdict(lambda: array("d"))
        self._functions = FunctionIndex(spec.gates.near_duplicate_inputs)
        self._answers = sqlite3.connect("")
        self._answers.execute(
            "CREATE TABLE answers (family, answer, questions, tasks, "
            "PRIMARY KEY (family, answer)) WITHOUT ROWID"
        )
        probes = min(spec.probes.per_item, len(spec.probes.ladder))
        per_item = {"T1": probes, "T2": 1, "T3": spec.edits.per_item}
        self._quotas = {
            family: max(1, int(share * per_item[family] * spec.count))
            for family, share in spec.audit.max_baseline.model_dump().items()
        }

    def close(self) -> None:
        self._functions.close()
        self._answers.close()

    def check(self, entry: Entry) -> None:
        """Raises Rejected if the item repeats another, or would make one answer too common."""
        if near := self._functions.nearest(bytes.fromhex(entry["table"])):
            raise Rejected("duplicate", f"it is {'the same as' if near[1] else 'near'} {near[0]}")
        for (family, answer), added in Counter(question[:2] for question in _asked(entry)).items():
            query = "SELECT questions FROM answers WHERE family = ? AND answer = ?"
            if (
                added + sum(self._answers.execute(query, (family, answer)).fetchone() or ())
                > self._quotas[family]
            ):
                raise Rejected("blind_guess", f"too many {family} questions have one answer")

    def add(self, entry: Entry) -> None:
        table = bytes.fromhex(entry["table"])
        self.items += 1
        self.near_duplicates += self._functions.nearest(table) is not None
        self._functions.add(entry["item_id"], table)
        self._answers.executemany(
            "INSERT INTO answers VALUES (?, ?, 1, ?) "
            "ON CONFLICT DO UPDATE SET questions = questions + 1, tasks = tasks + excluded.tasks",
            _asked(entry),
        )
        for name, counts in entry["counts"].items():
            self.counts[name].update(counts)
        for name, values in entry["measures"].items():
            self.measures[name].extend(values)

    def most_common(self, family: str) -> Any:
        """The most questions, and the most tasks, that share one answer."""
        query = "SELECT max(questions), max(tasks) FROM answers WHERE family = ?"
        return self._answers.execute(query, (family,)).fetchone()


def _asked(entry: Entry) -> list[tuple[str, str, int]]:
    """A journal gives tuples back as lists."""
    return [(family, answer, tasks) for family, answer, tasks in entry["questions"]]
