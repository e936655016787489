"""How requests failed: their endings, the kinds of wrong answers, and where a state first goes wrong."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from typing import NamedTuple

import numpy as np

from benchfck.measuring.report.method import STOPPED_EARLY
from benchfck.measuring.report.report_records import Cause, Ending, FirstFailures, WrongShare
from benchfck.measuring.report.scored_rows import Mask, RunRows, numbered
from benchfck.measuring.run.store.run_records import Diagnosis
from benchfck.measuring.run.usage import output_limit
from benchfck.tasks.answers.scoring import OUTCOMES, PARSERS, Parser
from benchfck.tasks.suite.suite_records import STEPS

_BY_OUTCOME: dict[str, Ending] = {
    "wrong": "slipped",
    "refused": "stopped",
    "truncated": "cut_off",
    "unparsed": "unreadable",
    "over_token_cap": "unreadable",
    "reasoned": "reasoned",
}


class Stopped(NamedTuple):
    """The rows that one limit stopped."""

    cause: Cause
    rows: Mask
    setting: float | None


def stopped_by_limits(rows: RunRows) -> list[Stopped]:
    info = rows.run.info
    # A request's last failure is the one that stands, unless a reply came after all.
    failures = {(failure.task_id, failure.repeat): failure for failure in rows.run.failures()}
    timed_out, too_long = np.zeros((2, len(rows.tasks)), bool)
    seconds = []
    for row in np.flatnonzero(~rows.answered):
        if failure := failures.get((rows.tasks[row].task_id, int(rows.repeat[row]))):
            too_long[row] = failure.kind == "too_long"
            if failure.timeout_seconds is not None:
                timed_out[row] = True
                seconds.append(failure.timeout_seconds)
    return [
        Stopped("output_limit", rows.truncated & ~rows.unconfirmed, output_limit(info.settings)),
        Stopped("timeout", timed_out, max(seconds, default=None)),
        Stopped("context", too_long, info.context),
    ]


def endings(rows: RunRows, parser: Parser, stopped: list[Stopped]) -> dict[int, Ending]:
    """By row. A request that brought no reply has one only if it ran into a limit."""
    outcomes = enumerate(OUTCOMES[code] for code in rows.outcome[parser].tolist())
    found = {row: _BY_OUTCOME[outcome] for row, outcome in outcomes if outcome in _BY_OUTCOME}
    stopped_early = rows.mistake.equals(STOPPED_EARLY)
    for row in rows.wrong[parser]:
        if stopped_early[row]:
            found[row] = "stopped"
    for limit in stopped:
        found.update(dict.fromkeys(np.flatnonzero(limit.rows).tolist(), "cut_off"))
    return found


def causes(rows: RunRows) -> Iterator[WrongShare]:
    stopped = stopped_by_limits(rows)
    for parser in PARSERS if rows.in_tiers else ():
        labels = {row: {str(ending)} for row, ending in endings(rows, parser, stopped).items()}
        yield from _shares_by_label(rows, parser, labels)


def mistakes(rows: RunRows) -> Iterator[WrongShare]:
    names, codes = rows.mistake.values, rows.mistake.codes
    for parser in rows.method.mistake_parsers:
        labels = {row: {str(names[codes[row]])} for row in rows.wrong[parser] if codes[row] >= 0}
        yield from _shares_by_label(rows, parser, labels)


def wrong_fields(rows: RunRows) -> Iterator[WrongShare]:
    for parser in PARSERS:
        named = {row: score.details.get("wrong_fields") for row, score in rows.wrong[parser].items()}
        labels = {row: _fields(names) for row, names in named.items() if names}
        yield from _shares_by_label(rows, parser, labels)


def _fields(names: Iterable[str] | None) -> set[str]:
    """`cells[3]` and `cells[5]` are both `cells`."""
    return {name.partition("[")[0] for name in names or ()}


def _shares_by_label(rows: RunRows, parser: Parser, labels: Mapping[int, set[str]]) -> Iterator[WrongShare]:
    """In each condition, among the rows that have any label."""
    for where, asked in rows.conditions():
        at = np.array([row for row in asked.tolist() if row in labels], np.intp)
        for label in sorted({label for row in at for label in labels[row]}):
            has_it = np.array([label in labels[row] for row in at])
            yield WrongShare(
                parser=parser,
                where=where,
                label=label,
                items=rows.item_count(at),
                responses=len(at),
                count=int(has_it.sum()),
                share=rows.share(at, has_it),
            )


def first_failures(rows: RunRows) -> Iterator[FirstFailures]:
    """An adaptive run skips most of a program's probes, so its first failures say nothing."""
    if rows.adaptive:
        return
    family = {task.task_id: task.family for task in rows.tasks}
    by_cell: dict[tuple[object, ...], list[Diagnosis]] = defaultdict(list)
    for failure in rows.run.diagnoses():
        by_cell[failure.parser, family.get(failure.task_id), failure.encoding].append(failure)
    for parser, (where, at) in product(PARSERS, rows.answered_of(rows.cells("family", "encoding"))):
        if not rows.difficulty[STEPS][at].any():
            continue
        failures = by_cell[parser, where["family"], where["encoding"]]
        ladder = numbered(rows.item[at], rows.factors["template"].codes[at], rows.repeat[at])
        steps = [failure.step for failure in failures]
        yield FirstFailures(
            parser=parser,
            where=where,
            items=rows.item_count(at),
            ladders=int(ladder.max()) + 1,
            failed=len(failures),
            at_first_probe=sum(failure.last_correct_step is None for failure in failures),
            steps=np.percentile(steps, [25, 50, 75], method="inverted_cdf").tolist() if steps else [],
            outcomes=_counted(failure.outcome for failure in failures),
            wrong_fields=_counted(name for failure in failures for name in _fields(failure.wrong_fields)),
        )


def _counted(names: Iterable[str]) -> dict[str, int]:
    return dict(sorted(Counter(names).items()))
