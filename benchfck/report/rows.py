"""A run as columns of numbers, one row for each response that it asked for, and ways to group them."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchfck.families.choice.answer import ChoiceKey
from benchfck.families.reading.json_answers import NUMBER
from benchfck.families.reading.scoring import OUTCOMES, PARSERS, Parser
from benchfck.report.amounts import REPORTED, reported_amounts
from benchfck.report.records import METHOD, Where
from benchfck.run.store.reader import StoredRun
from benchfck.run.store.records import ScoreRow, Slot
from benchfck.statistics.intervals import Estimate, Floats, share_interval
from benchfck.suite.records import DIALS, SET_DIALS, STEPS, VALIDATION, IndexEntry, Key, rung_of

Numbers = NDArray[np.intp]
Mask = NDArray[np.bool_]
# Names the kind of mistake in each wrong answer. That takes the VM, so a report is handed the function.
Explain = Callable[[StoredRun], Mapping[Slot, str]]

CORRECT, MISSING = OUTCOMES.index("correct"), OUTCOMES.index("missing")
NO_ANSWER = -1  # never the result of hash()
WITNESSES = ("clean", "unwitnessed", "reasoned")
STOPPED_EARLY, OTHER_SLIP = "stopped_early", "other_slip"


@dataclass(frozen=True)
class Factor:
    """`codes` has each row's place in `values`, or -1 where the factor does not apply."""

    values: list[str | int]
    codes: Numbers

    @classmethod
    def of(cls, column: Sequence[Any], order: Sequence[Any] | None = None) -> "Factor":
        present = set(column) - {None}
        values = sorted(present) if order is None else [v for v in dict.fromkeys(order) if v in present]
        places = {value: place for place, value in enumerate(values)}
        return cls(values, np.array([places.get(value, -1) for value in column], np.intp))

    def equals(self, value: str | int) -> Mask:
        mask: Mask = self.codes == (self.values.index(value) if value in self.values else -2)
        return mask


@dataclass(frozen=True)
class Rows:
    run: StoredRun
    # An earlier method serves to verify the reports that an earlier release wrote.
    method: int
    validation: Mapping[str, Any]
    tasks: list[IndexEntry]
    factors: dict[str, Factor]
    # Numbered over the whole suite, so that runs of one suite agree.
    item: Numbers
    question: Numbers
    repeat: Numbers
    # For steps and each dial: the task's own value, or 0. The factor of that name holds its rung.
    difficulty: dict[str, Numbers]
    outcome: dict[Parser, Numbers]
    # The scores of the wrong answers, by row.
    wrong: dict[Parser, dict[int, ScoreRow]]
    mistake: Factor
    # Under a direct template: one of WITNESSES.
    witness: Factor
    # Equal where the answers are. A choice is its option's place in the source, whatever its label.
    answer: dict[Parser, Numbers]
    # Multiple choice: the labels of the longest question, and the one that each reply chose.
    labels: list[str]
    chosen: dict[Parser, Factor]
    # NaN where the server did not say.
    amounts: dict[str, Floats]
    # The byte of responses.jsonl at which the reply starts.
    reply_offset: Numbers
    # The server did not say that the reply was finished, nor that a limit cut it off.
    unconfirmed: Mask

    @property
    def adaptive(self) -> bool:
        return self.run.info.adaptive is not None

    @property
    def answered(self) -> Mask:
        mask: Mask = self.outcome[PARSERS[0]] != MISSING
        return mask

    @property
    def truncated(self) -> Mask:
        mask: Mask = self.outcome[PARSERS[0]] == OUTCOMES.index("truncated")
        return mask

    @property
    def plain(self) -> Mask:
        """Everything but length twins."""
        return self.factors["twin"].codes < 0

    def correct(self, parser: Parser, at: Numbers) -> Mask:
        mask: Mask = self.outcome[parser][at] == CORRECT
        return mask

    def varies(self, factor: str) -> bool:
        return len(self.factors[factor].values) > 1

    def units(self, at: Numbers) -> list[str]:
        """What one family's difficulty is counted in. A probe stops at its step, whatever the dials."""
        if self.difficulty[STEPS][at].any():
            return [STEPS]
        varied = [d for d in (*SET_DIALS, *DIALS) if self.factors[d].values and self.difficulty[d][at].all()]
        dials = [dial for dial in varied if dial in SET_DIALS] or varied
        # An adaptive run climbs the first dial only.
        return dials[:1] if self.adaptive else dials

    @cached_property
    def families_by_template(self) -> list[str | int]:
        """The families of programs that are asked in several wordings. Before method 3, those were pooled."""
        if self.method < 3 or self.run.suite.manifest.kind != "programs":
            return []
        templates = Counter(where["family"] for where, _ in self.cells("family", "template"))
        return [family for family, count in templates.items() if count > 1]

    def conditions(self) -> Iterator[tuple[Where, Numbers]]:
        """The rows of each family and encoding, and of each template where the family has several."""
        templates = self.factors["template"]
        for where, at in self.cells("family", "encoding"):
            if where["family"] not in self.families_by_template:
                yield where, at
                continue
            for code in np.unique(templates.codes[at]):
                yield where | {"template": templates.values[code]}, at[templates.codes[at] == code]

    def answered_conditions(self) -> Iterator[tuple[Where, Numbers]]:
        return self._narrowed(self.conditions())

    def cells(self, *names: str) -> Iterator[tuple[Where, Numbers]]:
        """The rows of each combination of these factors that occurs. Twins count only if `twin` is named."""
        factors = [self.factors[name] for name in names]
        applies = np.all([factor.codes >= 0 for factor in factors], axis=0)
        at = np.flatnonzero(applies if "twin" in names else applies & self.plain)
        if not len(at):
            return
        cell = numbered(*(factor.codes[at] for factor in factors))
        for part in np.split(at[np.argsort(cell, kind="stable")], np.cumsum(np.bincount(cell))[:-1]):
            yield {n: f.values[f.codes[part[0]]] for n, f in zip(names, factors, strict=True)}, part

    def answered_cells(self, *names: str) -> Iterator[tuple[Where, Numbers]]:
        return self._narrowed(self.cells(*names))

    def _narrowed(self, cells: Iterator[tuple[Where, Numbers]]) -> Iterator[tuple[Where, Numbers]]:
        """To the replies that came."""
        answered = self.answered
        return ((where, at[answered[at]]) for where, at in cells if answered[at].any())

    def item_count(self, at: Numbers) -> int:
        return len(np.unique(self.item[at]))

    def share(self, at: Numbers, hits: NDArray[Any], totals: NDArray[Any] | None = None) -> Estimate:
        """The share of hits among these rows, clustered by item."""
        item = numbered(self.item[at])
        return share_interval(np.bincount(item, hits).astype(float), np.bincount(item, totals).astype(float))


def numbered(*columns: Numbers) -> Numbers:
    """Numbers the distinct combinations of the columns' values from 0, in sorted order."""
    number = np.zeros(len(columns[0]), np.intp)
    for column in columns:
        values, places = np.unique(column, return_inverse=True)
        number = np.unique(number * len(values) + places, return_inverse=True)[1]
    return number


def load_rows(run: StoredRun, explain: Explain | None = None, method: int = METHOD) -> Rows:
    suite = run.suite
    validation = suite.document(VALIDATION) if VALIDATION in suite.manifest.files else {}
    is_choice = suite.manifest.kind == "questions"
    keys = {key.task_id: key for key in suite.keys()} if is_choice else {}  # noqa: SIM118
    tasks: list[IndexEntry] = []
    repeats, lines, witnesses = [], [], []
    verdicts: dict[Parser, list[tuple[int, int, str | None]]] = {parser: [] for parser in PARSERS}
    wrong: dict[Parser, dict[int, ScoreRow]] = {parser: {} for parser in PARSERS}
    for row, (task, *scores) in enumerate(run.scored()):
        tasks.append(task)
        repeats.append(scores[0].repeat)
        witnesses.append(scores[0].witness)
        lines.append(scores[0].response_line or 0)
        for parser, score in zip(PARSERS, scores, strict=True):
            verdicts[parser].append(_verdict(score, keys.get(task.task_id)))
            if score.outcome == "wrong":
                wrong[parser][row] = score

    labels = max((ChoiceKey.of(key).labels for key in keys.values()), key=len, default=[])
    encodings = [task.encoding for task in tasks]
    twins = [task.twin or None for task in tasks]
    factors = {
        "family": Factor.of([task.family for task in tasks]),
        "encoding": Factor.of(encodings, encodings),
        "template": Factor.of([task.template_id for task in tasks], list(suite.templates)),
        "tier": Factor.of([None if is_choice else task.tier for task in tasks]),
        "constructor": Factor.of([None if is_choice else task.constructor for task in tasks]),
        "group": Factor.of([task.constructor if is_choice else None for task in tasks]),
        STEPS: Factor.of([rung_of(task.step) if task.step else None for task in tasks]),
        "kind": Factor.of([task.kind for task in tasks]),
        "twin": Factor.of(twins, twins),
        "key_label": Factor.of([keys[task.task_id].answer if is_choice else None for task in tasks], labels),
    }
    dials = (*SET_DIALS, *DIALS)
    for dial in dials:
        tiers = validation["tiers"] if dial in validation.get("dials", ()) else []
        rungs = {tier["tier"]: tier[dial] for tier in tiers}
        factors[dial] = Factor.of([rungs.get(task.tier) for task in tasks])
    explained = explain(run) if explain else {}
    kinds = [explained.get((task.task_id, repeat)) for task, repeat in zip(tasks, repeats, strict=True)]
    if method > 2:
        for row, score in wrong["permissive_extract"].items():
            kinds[row] = _kind(score, kinds[row])
    items: dict[str, int] = {}
    for entry in suite.index():
        items.setdefault(entry.item_id, len(items))
    reported = reported_amounts(run, method)[lines].reshape(len(lines), len(REPORTED) + 2)
    return Rows(
        run=run,
        method=method,
        validation=validation,
        tasks=tasks,
        factors=factors,
        item=np.array([items[task.item_id] for task in tasks], np.intp),
        question=np.array([task.question for task in tasks], np.intp),
        repeat=np.array(repeats, np.intp),
        difficulty={STEPS: np.array([task.step for task in tasks], np.intp)}
        | {dial: np.array([getattr(task, dial) or 0 for task in tasks], np.intp) for dial in dials},
        wrong=wrong,
        witness=Factor.of(witnesses),
        mistake=Factor.of(kinds),
        outcome={parser: np.array([v[0] for v in verdicts[parser]], np.intp) for parser in PARSERS},
        answer={parser: np.array([v[1] for v in verdicts[parser]], np.intp) for parser in PARSERS},
        labels=labels,
        chosen={parser: Factor.of([v[2] for v in verdicts[parser]], labels) for parser in PARSERS},
        amounts={"prompt_tokens": np.array([task.prompt_tokens for task in tasks], float)}
        | {name: reported[:, place] for place, name in enumerate(REPORTED)},
        unconfirmed=reported[:, -2].astype(bool),
        reply_offset=reported[:, -1].astype(np.intp),
    )


def stopped_short(score: ScoreRow) -> bool:
    """Whether a wrong list of numbers is right as far as it goes. No flawed machine is needed to see that."""
    answer = score.answer or ""
    return "null" not in answer and score.details.get("right_prefix") == len(NUMBER.findall(answer))


def _kind(score: ScoreRow, explained: str | None) -> str | None:
    """An answer that is right up to a point and then wrong is a slip, even if no flawed machine gives it."""
    if stopped_short(score):
        return STOPPED_EARLY
    return OTHER_SLIP if explained == "unexplained" else explained


def _verdict(score: ScoreRow, key: Key | None) -> tuple[int, int, str | None]:
    outcome = OUTCOMES.index(score.outcome)
    if score.answer is None:
        return outcome, NO_ANSWER, None
    if isinstance(key, ChoiceKey) and key.order:
        return outcome, key.order[key.labels.index(score.answer)], score.answer
    return outcome, hash(score.answer), None
