"""What a suite holds so far: enough to judge the next item against the others, and to report on them all."""

import sqlite3
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel

from benchfck.build.duplicates import FunctionIndex
from benchfck.build.recipe import Recipe
from benchfck.families.candidate import Rejected
from benchfck.families.registry import family_named
from benchfck.suite.records import Item, Key, TaskInfo


class Counts(BaseModel):
    """Tallies that add up from item to item. Twins count only under `twins`."""

    # By family:
    tasks: Counter[str] = Counter()
    blind_hits: dict[str, Counter[str]] = {}
    # By encoding. `brainfuck` has the tokens of `all` programs, and of the `sample` in `carrier_tokens`.
    prompts: Counter[str] = Counter()
    prompt_tokens: Counter[str] = Counter()
    left_out: Counter[str] = Counter()
    twins: Counter[str] = Counter()
    tokens: Counter[str] = Counter()
    carrier_tokens: dict[str, Counter[str]] = {}
    brainfuck: Counter[str] = Counter()
    # The rest are by what their names say. `edits` are by band, with `endless` beside the bands.
    constructors: Counter[str] = Counter()
    tiers: Counter[int] = Counter()
    probes: Counter[int] = Counter()
    edits: Counter[str] = Counter()
    rejections: Counter[str] = Counter()

    def add(self, other: "Counts") -> None:
        for (_, own), (_, added) in zip(self, other, strict=True):
            if isinstance(own, Counter):
                own.update(added)
            else:
                for name, counts in added.items():
                    own.setdefault(name, Counter()).update(counts)


class Entry(BaseModel):
    """One item as the ledger sees it. A build's journal holds these, to resume from."""

    item_id: str
    table: str
    # For each question: its family, its answer, and how many tasks ask it.
    questions: list[tuple[str, str, int]]
    counts: Counts
    measures: dict[str, list[int | float]]


def blind_hits(key: Key, item: Item) -> list[str]:
    """The baselines, the most common answer aside, that get this task right."""
    family = family_named(key.family)
    guesses = {name: family.questions.blind_answer(name, key, item) for name in family.questions.baselines}
    answers = {name: family.read(guess, None, strict=True) for name, guess in guesses.items()}
    return [name for name, answer in answers.items() if family.judge(key, answer).correct]


def entry_of(item: Item, tasks: Iterable[tuple[TaskInfo, Key]]) -> Entry:
    details, size = item.drawn, int(item.drawn.measures["tokens"])
    counts = Counts(
        left_out=Counter(details.left_out),
        tokens=Counter(details.tokens),
        carrier_tokens={name: Counter(tokens) for name, tokens in details.carrier_tokens.items()},
        brainfuck=Counter(all=size, sample=size if details.carrier_tokens else 0),
        constructors=Counter([item.constructor]),
        tiers=Counter([item.tier]),
        edits=Counter([e.band for e in item.edits] + ["endless" for e in item.edits if e.output is None]),
        rejections=Counter(details.rejections),
    )
    keys: defaultdict[tuple[str, int, str], list[Key]] = defaultdict(list)
    lengths = {}
    for task, key in tasks:
        lengths[task.template_id, task.encoding, task.twin] = task.prompt_tokens
        if not task.twin:
            keys[task.family, task.question, key.answer].append(key)
            counts.tasks[task.family] += 1
            counts.prompts[task.encoding] += 1
            counts.prompt_tokens[task.encoding] += task.prompt_tokens
            counts.probes[task.step] += 1
    for (family, *_), same in keys.items():
        counts.blind_hits.setdefault(family, Counter()).update(blind_hits(same[0], item) * len(same))
    twin_errors = defaultdict(list)
    for (template, _, twin), tokens in lengths.items():
        if matched := lengths.get((template, twin, "")):
            twin_errors[twin].append(abs(tokens - matched) / matched)
    counts.twins.update(list(twin_errors))
    return Entry(
        item_id=item.item_id,
        table=details.table,
        questions=[(family, answer, len(same)) for (family, _, answer), same in keys.items()],
        counts=counts,
        measures={name: [value] for name, value in details.measures.items()}
        | {"twin_error": [max(errors) for errors in twin_errors.values()]},
    )


class Ledger:
    """Tables and answers stay on disk, so that memory holds only a few numbers for each item."""

    def __init__(self, recipe: Recipe) -> None:
        spec = recipe.spec
        self.items = self.near_duplicates = 0
        self.counts = Counts()
        self.measures: defaultdict[str, array[float]] = defaultdict(lambda: array("d"))
        self._functions = FunctionIndex(spec.gates.near_duplicate_inputs)
        self._answers = sqlite3.connect("")
        self._answers.execute(
            "CREATE TABLE answers (family, answer, questions, tasks, "
            "PRIMARY KEY (family, answer)) WITHOUT ROWID"
        )
        # How many of a family's questions may have the same answer.
        self._quotas = {
            name: max(1, int(spec.audit.max_baseline[name] * questions.per_item(spec) * spec.count))
            for name, questions in recipe.families.items()
        }

    def close(self) -> None:
        self._functions.close()
        self._answers.close()

    def objection(self, entry: Entry) -> Rejected | None:
        """Whether the item repeats another, or would make one answer too common."""
        if near := self._functions.nearest(bytes.fromhex(entry.table)):
            return Rejected("duplicate", f"it is {'the same as' if near[1] else 'near'} {near[0]}")
        for (family, answer), added in Counter(question[:2] for question in entry.questions).items():
            query = "SELECT questions FROM answers WHERE family = ? AND answer = ?"
            (earlier,) = self._answers.execute(query, (family, answer)).fetchone() or (0,)
            if earlier + added > self._quotas[family]:
                return Rejected("blind_guess", f"too many {family} questions have one answer")
        return None

    def add(self, entry: Entry) -> None:
        table = bytes.fromhex(entry.table)
        self.items += 1
        self.near_duplicates += self._functions.nearest(table) is not None
        self._functions.add(entry.item_id, table)
        self._answers.executemany(
            "INSERT INTO answers VALUES (?, ?, 1, ?) "
            "ON CONFLICT DO UPDATE SET questions = questions + 1, tasks = tasks + excluded.tasks",
            entry.questions,
        )
        self.counts.add(entry.counts)
        for name, values in entry.measures.items():
            self.measures[name].extend(values)

    def most_common(self, family: str) -> Any:
        """The most questions, and the most tasks, that share one answer."""
        query = "SELECT max(questions), max(tasks) FROM answers WHERE family = ?"
        return self._answers.execute(query, (family,)).fetchone()
