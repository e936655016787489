"""A run as columns of numbers, one row for each response that it asked for, and ways to group them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchfck.measuring.report.method import NEWEST_METHOD, ReportMethod
from benchfck.measuring.report.report_records import Where
from benchfck.measuring.run.store.run_records import RESPONSES, Response, ScoreRow, Slot
from benchfck.measuring.run.store.stored_run import StoredRun, read_lines
from benchfck.measuring.statistics.intervals import Floats, IntervalEstimate, Numbers, share_interval
from benchfck.tasks.answers.family_names import family_named
from benchfck.tasks.answers.scoring import OUTCOMES, PARSERS, UNCONFIRMED, Parser
from benchfck.tasks.suite.conditions import condition_of
from benchfck.tasks.suite.suite_records import DIALS, SET_DIALS, STEPS, IndexEntry, Key, rung_of

Mask = NDArray[np.bool_]
# Which tasks, and their rows.
Groups = Iterator[tuple[Where, Numbers]]
# Names the kind of mistake in each wrong answer. That takes the VM, so a report is handed the function.
Explain = Callable[[StoredRun], Mapping[Slot, str]]

CORRECT, MISSING = OUTCOMES.index("correct"), OUTCOMES.index("missing")
NO_ANSWER = -1  # never the result of hash()
WITNESSES = ("clean", "unwitnessed", "reasoned")
_REPORTED = ("input_tokens", "output_tokens", "reasoning_tokens", "latency_seconds")
_LARGEST_AMOUNT = 1e15
_ALL_DIALS = (*SET_DIALS, *DIALS)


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

    def at(self, row: int) -> str | int | None:
        return self.values[self.codes[row]] if self.codes[row] >= 0 else None

    def equals(self, value: str | int) -> Mask:
        mask: Mask = self.codes == (self.values.index(value) if value in self.values else -2)
        return mask


@dataclass(frozen=True)
class RunRows:
    run: StoredRun
    method: ReportMethod
    tasks: list[IndexEntry]
    keys: list[Key]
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
    # Equal where the answers mean the same.
    answer: dict[Parser, Numbers]
    # Where prompts offer labels to choose from: the longest list, and the one that each reply chose.
    labels: list[str]
    chosen: dict[Parser, Factor]
    # NaN where the server did not say.
    amounts: dict[str, Floats]
    # The chance that the model gives to the key, or NaN.
    key_chance: Floats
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

    @property
    def in_tiers(self) -> bool:
        """Tasks that come in no tiers of difficulty have no horizon, so their wordings are pooled."""
        return bool(self.factors["tier"].values)

    def correct(self, parser: Parser, at: Numbers) -> Mask:
        mask: Mask = self.outcome[parser][at] == CORRECT
        return mask

    def varies(self, factor: str) -> bool:
        return len(self.factors[factor].values) > 1

    def units(self, at: Numbers) -> list[str]:
        """What one family's difficulty is counted in. A probe stops at its step, whatever the dials."""
        if self.difficulty[STEPS][at].any():
            return [STEPS]
        varied = [d for d in _ALL_DIALS if self.factors[d].values and self.difficulty[d][at].all()]
        dials = [dial for dial in varied if dial in SET_DIALS] or varied
        # An adaptive run climbs the first dial only.
        return dials[:1] if self.adaptive else dials

    def conditions(self, *more: str) -> Groups:
        """The rows of each condition, split by `more` factors. A family's only template is not named."""
        families = self.factors["family"]
        apart = [
            f for f in condition_of(self.run.suite, self.tasks[0]) if f not in self.method.pooled_factors
        ]
        for family in families.values:
            templates = np.unique(self.factors["template"].codes[families.equals(family) & self.plain])
            is_named = len(templates) > 1 and self.in_tiers
            names = [name for name in apart if name != "template" or is_named]
            yield from ((where, at) for where, at in self.cells(*names, *more) if where["family"] == family)

    def cells(self, *names: str) -> Groups:
        """The rows of each combination of these factors that occurs. Twins count only if `twin` is named."""
        factors = [self.factors[name] for name in names]
        applies = np.all([factor.codes >= 0 for factor in factors], axis=0)
        at = np.flatnonzero(applies if "twin" in names else applies & self.plain)
        if not len(at):
            return
        cell = numbered(*(factor.codes[at] for factor in factors))
        for part in np.split(at[np.argsort(cell, kind="stable")], np.cumsum(np.bincount(cell))[:-1]):
            yield {n: f.values[f.codes[part[0]]] for n, f in zip(names, factors, strict=True)}, part

    def answered_of(self, groups: Groups) -> Groups:
        """Narrows them to the replies that came."""
        answered = self.answered
        return ((where, at[answered[at]]) for where, at in groups if answered[at].any())

    def item_count(self, at: Numbers) -> int:
        return len(np.unique(self.item[at]))

    def share(self, at: Numbers, hits: NDArray[Any], totals: NDArray[Any] | None = None) -> IntervalEstimate:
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


def load_rows(
    run: StoredRun, explain: Explain | None = None, method: ReportMethod = NEWEST_METHOD
) -> RunRows:
    suite = run.suite
    key_of = {key.task_id: key for key in suite.keys()}  # noqa: SIM118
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
            verdicts[parser].append(_verdict(score, key_of[task.task_id]))
            if score.outcome == "wrong":
                wrong[parser][row] = score

    keys = [key_of[task.task_id] for task in tasks]
    labels = max((list(_labels(key)) for key in key_of.values()), key=len, default=[])
    encodings, twins = [task.encoding for task in tasks], [task.twin or None for task in tasks]
    kinds = [task.kind for task in tasks]
    factors = {
        "family": Factor.of([task.family for task in tasks]),
        "encoding": Factor.of(encodings, encodings),
        "template": Factor.of([task.template_id for task in tasks], list(suite.templates)),
        "kind": Factor.of(kinds, [task.kind for task in suite.index()] if suite.keeps_kinds_apart else None),
        "twin": Factor.of(twins, twins),
        "key_label": Factor.of([key.answer if _labels(key) else None for key in keys], labels),
    }
    explained = explain(run) if explain else {}
    mistakes = [explained.get((task.task_id, repeat)) for task, repeat in zip(tasks, repeats, strict=True)]
    for row, score in wrong["permissive_extract"].items():
        mistakes[row] = method.mistake(score, mistakes[row])
    items: dict[str, int] = {}
    for entry in suite.index():
        items.setdefault(entry.item_id, len(items))
    *reported, key_logprob, unconfirmed, offsets = _reported(run, method)[lines].T
    return RunRows(
        run=run,
        method=method,
        tasks=tasks,
        keys=keys,
        factors=factors | _factors_of_items(tasks, suite.validation),
        item=np.array([items[task.item_id] for task in tasks], np.intp),
        question=np.array([task.question for task in tasks], np.intp),
        repeat=np.array(repeats, np.intp),
        difficulty={STEPS: np.array([task.step for task in tasks], np.intp)}
        | {dial: np.array([getattr(task, dial) or 0 for task in tasks], np.intp) for dial in _ALL_DIALS},
        wrong=wrong,
        witness=Factor.of(witnesses),
        mistake=Factor.of(mistakes),
        outcome={parser: np.array([v[0] for v in verdicts[parser]], np.intp) for parser in PARSERS},
        answer={parser: np.array([v[1] for v in verdicts[parser]], np.intp) for parser in PARSERS},
        labels=labels,
        chosen={parser: Factor.of([v[2] for v in verdicts[parser]], labels) for parser in PARSERS},
        amounts={"prompt_tokens": np.array([task.prompt_tokens for task in tasks], float)}
        | dict(zip(_REPORTED, reported, strict=True)),
        key_chance=np.exp(np.minimum(key_logprob, 0)),
        unconfirmed=unconfirmed.astype(bool),
        reply_offset=offsets.astype(np.intp),
    )


def _factors_of_items(tasks: Sequence[IndexEntry], validation: Mapping[str, Any]) -> dict[str, Factor]:
    """What a task is about, and its rung in each unit."""
    own = [family_named(task.family).factors(task) for task in tasks]
    factors = {name: Factor.of([each.get(name) for each in own]) for name in ("tier", "constructor", "group")}
    factors[STEPS] = Factor.of([rung_of(task.step) if task.step else None for task in tasks])
    for dial in _ALL_DIALS:
        tiers = validation["tiers"] if dial in validation.get("dials", ()) else []
        rungs = {tier["tier"]: tier[dial] for tier in tiers}
        factors[dial] = Factor.of([rungs.get(task.tier) for task in tasks])
    return factors


def _labels(key: Key) -> Sequence[str]:
    return family_named(key.family).labels(key) or ()


def _verdict(score: ScoreRow, key: Key) -> tuple[int, int, str | None]:
    outcome = OUTCOMES.index(score.outcome)
    if score.answer is None:
        return outcome, NO_ANSWER, None
    meaning = family_named(key.family).meaning(key, score.answer)
    return outcome, hash(meaning), score.answer if _labels(key) else None


def _reported(run: StoredRun, method: ReportMethod) -> Floats:
    """Each reply's _REPORTED amounts, key_logprob, whether it is unconfirmed, and offset. Line 0 is none."""
    table: list[Sequence[float | None]] = [[np.nan] * (len(_REPORTED) + 1) + [False, -1]]
    for _, offset, response in read_lines(Response, run.folder / RESPONSES):
        amounts = map(_amount, (*method.tokens(response), response.latency_seconds))
        table.append([*amounts, response.key_logprob, response.finish_reason == UNCONFIRMED, offset])
    return np.array(table, float)


def _amount(value: object) -> float:
    """Usage is whatever a server sent, so anything but a plausible number counts as unreported."""
    if isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < _LARGEST_AMOUNT:
        return value
    return np.nan
