"""Why each request failed: the model slipped or stopped, a limit cut it off, or it could not be read."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from benchfck.families.reading.scoring import OUTCOMES, PARSERS, Parser
from benchfck.report.measures.failures import shares_by_label
from benchfck.report.records import Cause, Ending, WrongShare
from benchfck.report.rows import STOPPED_EARLY, Mask, Rows
from benchfck.run.usage import output_limit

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


def stopped_by_limits(rows: Rows) -> list[Stopped]:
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


def endings(rows: Rows, parser: Parser, stopped: list[Stopped]) -> dict[int, Ending]:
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


def causes(rows: Rows) -> list[WrongShare]:
    return list(_causes(rows)) if rows.run.suite.manifest.kind == "programs" else []


def _causes(rows: Rows) -> Iterator[WrongShare]:
    stopped = stopped_by_limits(rows)
    for parser in PARSERS:
        labels = {row: {str(ending)} for row, ending in endings(rows, parser, stopped).items()}
        yield from shares_by_label(rows, parser, labels)
