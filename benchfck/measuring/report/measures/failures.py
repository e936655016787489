"""How requests failed: their endings, the kinds of wrong answers, and where a state first goes wrong."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from benchfck.measuring.report.method import STOPPED_EARLY
from benchfck.measuring.report.report_records import Cause, Ending, FirstFailures, Where, WrongShare
from benchfck.measuring.report.scored_rows import Mask, RunRows, numbered
from benchfck.measuring.run.store.run_records import Diagnosis
from benchfck.measuring.run.usage import output_limit
from benchfck.measuring.statistics.intervals import Numbers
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


def causes(rows: RunRows) -> list[WrongShare]:
    stopped = stopped_by_limits(rows)
    found: list[WrongShare] = []
    for parser in PARSERS if rows.in_tiers else ():
        labels = {row: {str(ending)} for row, ending in endings(rows, parser, stopped).items()}
        found += _shares_by_label(rows, parser, labels)
    return found


def mistakes(rows: RunRows) -> list[WrongShare]:
    names, codes = rows.mistake.values, rows.mistake.codes
    found: list[WrongShare] = []
    for parser in rows.method.mistake_parsers:
        labels = {row: {str(names[codes[row]])} for row in rows.wrong[parser] if codes[row] >= 0}
        found += _shares_by_label(rows, parser, labels)
    return found


def wrong_fields(rows: RunRows) -> list[WrongShare]:
    found: list[WrongShare] = []
    for parser in PARSERS:
        named = {row: score.details.get("wrong_fields") for row, score in rows.wrong[parser].items()}
        labels = {row: _fields(names) for row, names in named.items() if names}
        found += _shares_by_label(rows, parser, labels)
    return found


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


def first_failures(rows: RunRows) -> list[FirstFailures]:
    """An adaptive run skips most of a program's probes, so its first failures say nothing."""
    if rows.adaptive:
        return []
    family = {task.task_id: task.family for task in rows.tasks}
    failures = defaultdict(list)
    for failure in rows.run.diagnoses():
        failures[failure.parser, family.get(failure.task_id), failure.encoding].append(failure)
    return [
        _first_failures(
            rows, parser, where, at, failures[parser, str(where["family"]), str(where["encoding"])]
        )
        for parser in PARSERS
        for where, at in rows.answered_of(rows.cells("family", "encoding"))
        if rows.difficulty[STEPS][at].any()
    ]


def _first_failures(
    rows: RunRows, parser: Parser, where: Where, at: Numbers, failures: list[Diagnosis]
) -> FirstFailures:
    steps = [failure.step for failure in failures]
    return FirstFailures(
        parser=parser,
        where=where,
        items=rows.item_count(at),
        ladders=int(numbered(rows.item[at], rows.factors["template"].codes[at], rows.repeat[at]).max()) + 1,
        failed=len(failures),
        at_first_probe=sum(failure.last_correct_step is None for failure in failures),
        steps=np.percentile(steps, [25, 50, 75], method="inverted_cdf").tolist() if steps else [],
        outcomes=_counted(failure.outcome for failure in failures),
        wrong_fields=_counted(name for failure in failures for name in _fields(failure.wrong_fields)),
    )


def _counted(names: Iterable[str]) -> dict[str, int]:
    return dict(sorted(Counter(names).items()))
