"""Scoring a run from its raw replies, in the suite's order and one reply at a time."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, groupby
from typing import Any

from benchfck.base.errors import CheckFailed
from benchfck.base.files import replacing
from benchfck.base.hashing import json_document, sha256_file
from benchfck.measuring.run import spending
from benchfck.measuring.run.scoring.doubts import DOUBTS, doubts
from benchfck.measuring.run.scoring.judging import judge, shows_thinking, witness_of
from benchfck.measuring.run.store import run_records as records
from benchfck.measuring.run.store.run_records import Response, ScoreRow, Slot, Summary, Tally, Witness
from benchfck.measuring.run.store.run_writer import RunWriter
from benchfck.measuring.run.store.stored_run import Scored, StoredRun, frozen_messages, read_lines
from benchfck.measuring.run.usage import usage_of
from benchfck.tasks.answers.conformance import departures
from benchfck.tasks.answers.family import Outcome, Verdict
from benchfck.tasks.answers.scoring import PARSER_VERSION, PARSERS, Parser, continues_prefill, outcome_counts
from benchfck.tasks.suite.suite_records import PARSERS as FROZEN_PARSERS
from benchfck.tasks.suite.suite_records import IndexEntry, Key, from_line, to_line

SUMMARY_REVISION = 4
_TOTALS = ("responses", "prompt_tokens", "completion_tokens", "reasoning_tokens", *DOUBTS)
_COUNTS = ("unwitnessed", "showed_thinking", "prefilled", "continued_prefill")
Sink = Callable[[bytes], object]


def score_run(writer: RunWriter) -> Summary:
    """Write the run's scores, diagnosis and summary."""
    folder = writer.run.folder
    with replacing(folder / records.SCORES) as scores, replacing(folder / records.DIAGNOSIS) as diagnosis:
        summary = derive(writer.run, scores.write, diagnosis.write)
    summary.files = {name: sha256_file(folder / name) for name in writer.run.hashed_files}
    with replacing(folder / records.SUMMARY) as file:
        file.write(json_document(json.loads(to_line(summary))))
    return summary


def derive(run: StoredRun, write_score: Sink, write_diagnosis: Sink) -> Summary:
    """All that follows from the replies, but the files' hashes. Each line goes to its sink as it is made."""
    scoring = _Scoring(run)
    for _, group in groupby(scoring.rows(), lambda row: row.task.item_id):
        rows = list(group)
        for row in rows:
            write_score(to_line(row.strict_exact))
            write_score(to_line(row.permissive_extract))
        for diagnosis in _earliest_failures(rows):
            write_diagnosis(to_line(diagnosis))
    return scoring.summary()


def _earliest_failures(rows: Iterable[Scored]) -> Iterator[records.Diagnosis]:
    """Where each ladder of one item's T1 probes first goes wrong, under each parser."""
    ladders: dict[object, list[tuple[IndexEntry, ScoreRow]]] = defaultdict(list)
    for task, *scores in rows:
        if task.step:
            for score in scores:
                ladders[task.encoding, task.template_id, score.repeat, score.parser].append((task, score))
    for ladder in ladders.values():
        last_correct = None
        for task, score in sorted(ladder, key=lambda probe: probe[0].step):
            if not score.correct:
                yield records.Diagnosis(
                    item_id=task.item_id,
                    encoding=task.encoding,
                    template_id=task.template_id,
                    repeat=score.repeat,
                    parser=score.parser,
                    task_id=task.task_id,
                    step=task.step,
                    outcome=score.outcome,
                    wrong_fields=score.details.get("wrong_fields"),
                    last_correct_step=last_correct,
                )
                break
            last_correct = task.step


class _Scoring:
    def __init__(self, run: StoredRun) -> None:
        self._run = run
        self._path = run.folder / records.RESPONSES
        self._outcomes: dict[tuple[str, str, str], tuple[Counter[Outcome], ...]] = defaultdict(
            lambda: (Counter(), Counter())
        )
        self._totals: Counter[str] = Counter()
        self._served: Counter[str] = Counter()
        self._answered: set[Slot] = set()
        # The dollars of each reply, by who gave them. "" holds those that nobody did.
        self._dollars: dict[str, list[float]] = defaultdict(list)
        self._parser_version = min(run.info.parser_version or run.suite.parser_version, PARSER_VERSION)

    def _places(self) -> dict[Slot, tuple[int, int]]:
        places: dict[Slot, tuple[int, int]] = {}
        for number, offset, response in read_lines(Response, self._path):
            first, _ = places.setdefault((response.task_id, response.repeat), (number, offset))
            if first != number:
                raise CheckFailed(f"{self._path}:{number}: {response.task_id!r} repeats line {first}")
        return places

    def rows(self) -> Iterator[Scored]:
        suite, repeats_of = self._run.suite, self._run.asked_repeats()
        places = self._places()
        self._answered = set(places)
        with self._path.open("rb") as replies:
            for task, key in zip(suite.index(), suite.keys(self._parser_version), strict=True):
                if task.task_id != key.task_id:
                    raise CheckFailed(f"{suite.folder}: the keys are not in the order of the tasks")
                if not (repeats := repeats_of(task)):
                    continue
                strict_counts, permissive_counts = self._outcomes[task.family, task.encoding, task.twin]
                for repeat in repeats:
                    if (place := places.pop((task.task_id, repeat), None)) is None:
                        strict_counts["missing"] += 1
                        permissive_counts["missing"] += 1
                        continue
                    line, offset = place
                    replies.seek(offset)
                    reply = from_line(Response, replies.readline())
                    self._note(task, key, reply, line)
                    strict, permissive = verdicts = judge(key, reply)
                    witness = witness_of(self._run.info, key, reply, verdicts)
                    self._totals["unwitnessed"] += witness == "unwitnessed"
                    strict_counts[strict.outcome] += 1
                    permissive_counts[permissive.outcome] += 1
                    yield Scored(
                        task,
                        _score(reply, line, "strict_exact", strict, witness),
                        _score(reply, line, "permissive_extract", permissive, witness),
                    )
        if places:
            (task_id, repeat), (line, _) = next(iter(places.items()))
            raise CheckFailed(f"{self._path}:{line}: the run did not ask for {task_id!r}, repeat {repeat}")

    def _note(self, task: IndexEntry, key: Key, reply: Response, line: int) -> None:
        if reply.prompt_sha256 not in (None, task.prompt_sha256):
            raise CheckFailed(f"{self._path}:{line}: this answers another prompt than that of {task.task_id}")
        self._totals["responses"] += 1
        if reply.model:
            self._served[reply.model] += 1
        info, usage = self._run.info, usage_of(reply)
        self._totals["prompt_tokens"] += usage.input_tokens or 0
        self._totals["completion_tokens"] += usage.output_tokens or 0
        self._totals["reasoning_tokens"] += usage.reasoning_tokens or usage.unlisted_tokens
        self._totals["showed_thinking"] += shows_thinking(reply)
        if key.prefill and not info.no_prefill:
            self._totals["prefilled"] += 1
            self._totals["continued_prefill"] += continues_prefill(key, reply.response or "")
        self._totals.update(doubts(info, task, reply, partial(frozen_messages, self._run.suite, task)))
        source = (
            "server" if spending.billed_dollars(info, usage) is not None else "price" if info.price else ""
        )
        self._dollars[source].append((spending.cost_of(info, task, reply).dollars or 0) if source else 0)

    def _costs(self) -> dict[str, Any]:
        """The summary's fields on money."""
        lost = spending.unanswered_tries(self._run, self._answered)
        price = self._run.info.price
        costs: dict[str, Any] = {"unanswered_tries": len(lost)}
        if price and lost and all(each.output_tokens for each in lost):  # with no limit, there is no most
            most = math.fsum(spending.most_of(price, each).dollars or 0 for each in lost)
            costs["unanswered_dollars"] = round(most, 9)
        if self._dollars and "" not in self._dollars:
            costs["dollars"] = round(math.fsum(chain(*self._dollars.values())), 9)
            costs["dollars_source"] = "both" if len(self._dollars) > 1 else next(iter(self._dollars))
        return costs

    def summary(self) -> Summary:
        tallies = [
            Tally(family=f, encoding=e, twin=twin, parser=parser, outcomes=outcome_counts(counts))
            for (f, e, twin), both in sorted(self._outcomes.items())
            for parser, counts in zip(PARSERS, both, strict=True)
        ]
        totals: dict[str, Any] = {name: self._totals[name] for name in (*_TOTALS, *_COUNTS)}
        return Summary(
            suite_id=self._run.suite.suite_id,
            files={},
            expected=sum(strict.total() for strict, _ in self._outcomes.values()),
            tallies=tallies,
            parser_version=self._parser_version,
            parser_departures=departures(self._run.suite.document(FROZEN_PARSERS)),
            served_models=dict(sorted(self._served.items())),
            revision=SUMMARY_REVISION,
            **self._costs(),
            **totals,
        )


def _score(reply: Response, line: int, parser: Parser, verdict: Verdict, witness: Witness | None) -> ScoreRow:
    found = {"outcome": verdict.outcome, "answer": verdict.answer, **verdict.details}
    found |= {"correct": verdict.correct, "response_line": line, "witness": witness}
    return ScoreRow(task_id=reply.task_id, repeat=reply.repeat, parser=parser, **found)
