"""A run as columns of numbers, one row for each response that it asked for, and ways to group them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchfck.measuring.report.method import NEWEST_METHOD, ReportMethod
from benchfck.measuring.report.report_records import Where
from benchfck.measuring.run.store.run_records import RESPONSES, Response, ScoreRow, Slot
from benchfck.measuring.run.store.stored_run import StoredRun, read_lines
from benchfck.measuring.statistics.intervals import Floats, IntervalEstimate, Numbers, share_by_item
from benchfck.tasks.answers.family_names import family_named
from benchfck.tasks.answers.scoring import OUTCOMES, PARSERS, UNCONFIRMED, Parser
from benchfck.tasks.suite.conditions import condition_of
from benchfck.tasks.suite.frozen_suite import FrozenSuite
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
        return np.equal(self.codes, self.values.index(value) if value in self.values else -2)


class RunRows:
    def __init__(
        self, run: StoredRun, explain: Explain | None = None, method: ReportMethod = NEWEST_METHOD
    ) -> None:
        self.run, self.method, self.adaptive = run, method, run.info.adaptive is not None
        key_of = {key.task_id: key for key in run.suite.keys()}  # noqa: SIM118
        tasks: list[IndexEntry] = []
        repeats, lines, witnesses = [], [], []
        verdicts: dict[Parser, list[tuple[int, int, str | None]]] = {parser: [] for parser in PARSERS}
        # The scores of the wrong answers, by row.
        self.wrong: dict[Parser, dict[int, ScoreRow]] = {parser: {} for parser in PARSERS}
        for row, (task, *scores) in enumerate(run.scored()):
            tasks.append(task)
            repeats.append(scores[0].repeat)
            witnesses.append(scores[0].witness)
            lines.append(scores[0].response_line or 0)
            for parser, score in zip(PARSERS, scores, strict=True):
                verdicts[parser].append(_verdict(score, key_of[task.task_id]))
                if score.outcome == "wrong":
                    self.wrong[parser][row] = score

        self.tasks, self.keys = tasks, [key_of[task.task_id] for task in tasks]
        # Where prompts offer labels to choose from: the longest list.
        self.labels = max((list(_labels(key)) for key in key_of.values()), key=len, default=[])
        key_labels = [key.answer if _labels(key) else None for key in self.keys]
        self.factors = _factors(run.suite, tasks) | {"key_label": Factor.of(key_labels, self.labels)}
        # Items are numbered over the whole suite, so that runs of one suite agree.
        items: dict[str, int] = {}
        for entry in run.suite.index():
            items.setdefault(entry.item_id, len(items))
        self.item = _column(items[task.item_id] for task in tasks)
        self.question, self.repeat = _column(task.question for task in tasks), _column(repeats)
        # For steps and each dial: the task's own value, or 0. The factor of that name holds its rung.
        self.difficulty = {dial: _column(getattr(task, dial) or 0 for task in tasks) for dial in _ALL_DIALS}
        self.difficulty[STEPS] = _column(task.step for task in tasks)
        # Everything but length twins.
        self.plain: Mask = self.factors["twin"].codes < 0
        # Tasks that come in no tiers of difficulty have no horizon, so their wordings are pooled.
        self.in_tiers = bool(self.factors["tier"].values)

        self.outcome = {parser: _column(v[0] for v in verdicts[parser]) for parser in PARSERS}
        self.answered: Mask = self.outcome[PARSERS[0]] != MISSING
        self.truncated: Mask = self.outcome[PARSERS[0]] == OUTCOMES.index("truncated")
        # Equal where the answers mean the same.
        self.answer = {parser: _column(v[1] for v in verdicts[parser]) for parser in PARSERS}
        self.chosen = {parser: Factor.of([v[2] for v in verdicts[parser]], self.labels) for parser in PARSERS}
        # Under a direct template: one of WITNESSES.
        self.witness = Factor.of(witnesses)
        explained = explain(run) if explain else {}
        mistakes = [explained.get((task.task_id, n)) for task, n in zip(tasks, repeats, strict=True)]
        for row, score in self.wrong["permissive_extract"].items():
            mistakes[row] = method.mistake(score, mistakes[row])
        self.mistake = Factor.of(mistakes)

        *reported, key_logprob, unconfirmed, offsets = _reported(run, method)[lines].T
        self.amounts: dict[str, Floats] = {"prompt_tokens": np.array([t.prompt_tokens for t in tasks], float)}
        # NaN where the server did not say.
        self.amounts.update(zip(_REPORTED, reported, strict=True))
        # The chance that the model gives to the key, or NaN.
        self.key_chance: Floats = np.exp(np.minimum(key_logprob, 0))
        # The server did not say that the reply was finished, nor that a limit cut it off.
        self.unconfirmed: Mask = unconfirmed.astype(bool)
        # The byte of responses.jsonl at which the reply starts.
        self.reply_offset: Numbers = offsets.astype(np.intp)

    def correct(self, parser: Parser, at: Numbers) -> Mask:
        return np.equal(self.outcome[parser][at], CORRECT)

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
        return ((where, at[self.answered[at]]) for where, at in groups if self.answered[at].any())

    def item_count(self, at: Numbers) -> int:
        return len(np.unique(self.item[at]))

    def share(self, at: Numbers, hits: NDArray[Any], totals: NDArray[Any] | None = None) -> IntervalEstimate:
        """The share of hits among these rows, clustered by item."""
        return share_by_item(hits, self.item[at], totals)


def numbered(*columns: Numbers) -> Numbers:
    """Numbers the distinct combinations of the columns' values from 0, in sorted order."""
    number = np.zeros(len(columns[0]), np.intp)
    for column in columns:
        values, places = np.unique(column, return_inverse=True)
        number = np.unique(number * len(values) + places, return_inverse=True)[1]
    return number


def _column(values: Iterable[int]) -> Numbers:
    return np.fromiter(values, np.intp)


def _factors(suite: FrozenSuite, tasks: Sequence[IndexEntry]) -> dict[str, Factor]:
    """What a task is about, how it is asked, and its rung in each unit."""
    encodings, twins = [task.encoding for task in tasks], [task.twin or None for task in tasks]
    order_of_kinds = [task.kind for task in suite.index()] if suite.keeps_kinds_apart else None
    factors = {
        "family": Factor.of([task.family for task in tasks]),
        "encoding": Factor.of(encodings, encodings),
        "template": Factor.of([task.template_id for task in tasks], list(suite.templates)),
        "kind": Factor.of([task.kind for task in tasks], order_of_kinds),
        "twin": Factor.of(twins, twins),
    }
    own = [family_named(task.family).factors(task) for task in tasks]
    for name in ("tier", "constructor", "group"):
        factors[name] = Factor.of([each.get(name) for each in own])
    factors[STEPS] = Factor.of([rung_of(task.step) if task.step else None for task in tasks])
    for dial in _ALL_DIALS:
        tiers = suite.validation["tiers"] if dial in suite.validation.get("dials", ()) else []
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
