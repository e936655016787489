"""The work between slips, and the replies still right. Both are stored, and mislead too often to be shown."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import product

import numpy as np
from scipy.optimize import brentq
from scipy.special import exprel, stdtrit

from benchfck.measuring.report.report_records import Slips, StillRight
from benchfck.measuring.report.scored_rows import Mask, RunRows
from benchfck.measuring.run.store.run_records import RESPONSES, Response
from benchfck.measuring.run.store.stored_run import read_lines
from benchfck.measuring.statistics.intervals import UPPER_TAIL, Floats, Numbers
from benchfck.tasks.answers.json_answers import NUMBER
from benchfck.tasks.answers.reasoning import without_reasoning
from benchfck.tasks.answers.scoring import PARSERS, Parser
from benchfck.tasks.families.output.answer import OutputKey
from benchfck.tasks.suite.suite_records import SET_DIALS, rung_of

# What follows the name `"output"` in an answer that was cut off. Its last number may have lost digits.
_UNFINISHED_LIST = re.compile(r"\s*+:\s*+\[(?P<whole>(?:\s*+-?\d++\s*+,)*+)[\s\d-]*+")
# The mean is looked for between these natural logs of work.
_LEAST, _MOST = -5.0, 50.0


def _work_at(rows: RunRows, row: int) -> list[int]:
    """The work that has been done when each number is printed."""
    key = rows.keys[row]
    return (key.work_at or []) if isinstance(key, OutputKey) else []


def slips(rows: RunRows) -> Iterator[Slips]:
    unfinished = _unfinished_lists(rows)
    for parser, (where, at) in product(PARSERS, rows.answered_of(rows.conditions())):
        # Where work is not what makes a task hard, a mean of it would mislead.
        if not isinstance(rows.keys[at[0]], OutputKey) or {*rows.units(at)} & {*SET_DIALS}:
            continue
        if evidence := list(_evidence(rows, parser, at, unfinished)):
            seen, work, slipped = np.transpose(evidence)
            mean, low, high = work_between_slips(work.astype(float), slipped.astype(bool), rows.item[seen])
            yield Slips(
                parser=parser,
                where=where,
                items=rows.item_count(seen),
                responses=len(seen),
                slips=int(slipped.sum()),
                work_seen=int(work.sum()),
                work_between=mean,
                low=low,
                high=high,
            )


def _evidence(
    rows: RunRows, parser: Parser, at: Numbers, unfinished: dict[int, list[str]]
) -> Iterator[tuple[int, int, bool]]:
    """For each reply that shows a number: its row, the work up to its last one, and whether any is wrong."""
    for row, correct in zip(at.tolist(), rows.correct(parser, at), strict=True):
        printed, work_at = NUMBER.findall(rows.keys[row].answer), _work_at(rows, row)
        if score := rows.wrong[parser].get(row):
            given = NUMBER.findall(score.answer or "")
        else:
            given = printed if correct else unfinished.get(row, [])
        if given and work_at:
            yield row, work_at[: len(given)][-1], given != printed[: len(given)]


def _unfinished_lists(rows: RunRows) -> dict[int, list[str]]:
    """By row, the numbers of each answer that was cut off. Working and reasoning are not read."""
    row_at = {int(rows.reply_offset[row]): int(row) for row in np.flatnonzero(rows.truncated)}
    lists = {}
    for _, offset, reply in read_lines(Response, rows.run.folder / RESPONSES) if row_at else ():
        if offset in row_at:
            _, name, rest = without_reasoning(reply.response or "").rpartition('"output"')
            if name and (match := _UNFINISHED_LIST.fullmatch(rest)):
                lists[row_at[offset]] = NUMBER.findall(match["whole"])
    return lists


def still_right(rows: RunRows) -> Iterator[StillRight]:
    """A reply counts once in each doubling of work in which its program prints, by the last number there.

    So a short task says nothing about work that it never reaches, and a slip is never given a place
    more exact than the two numbers that it lies between. A reply with no answer is left out.
    """
    for parser, (where, at) in product(PARSERS, rows.answered_of(rows.conditions())):
        printing = Counter(rung for row in at.tolist() for rung in set(map(rung_of, _work_at(rows, row))))
        for work_from, marks in sorted(_marks(rows, parser, at).items()):
            marked, work, right = np.transpose(marks)
            yield StillRight(
                parser=parser,
                where=where,
                work_from=work_from,
                mean_work=float(2 ** np.log2(work).mean()),
                items=rows.item_count(marked),
                responses=len(marked),
                share=rows.share(marked, right),
                left_out=printing[work_from] - len(marked),
            )


def _marks(rows: RunRows, parser: Parser, at: Numbers) -> dict[int, list[tuple[int, int, bool]]]:
    """For each doubling of work: each row, its work at the number printed, and whether it is right so far."""
    marks = defaultdict(list)
    for row, correct in zip(at.tolist(), rows.correct(parser, at), strict=True):
        printed, wrong = _work_at(rows, row), rows.wrong[parser].get(row)
        prefix = len(printed) if correct else wrong.details.get("right_prefix") if wrong else None
        if prefix is not None:
            latest = {rung_of(work): (row, work, place < prefix) for place, work in enumerate(printed)}
            for work_from, mark in latest.items():
                marks[work_from].append(mark)
    return marks


def work_between_slips(work: Floats, slipped: Mask, items: Numbers) -> tuple[float | None, ...]:
    """The mean and its two bounds, if every unit of work has the same chance of a slip.

    With no slip, only the low bound is known. If every reply slipped, only the high one is.
    Takes the work that each reply covers, and whether it slipped anywhere in that.
    Where it slipped is not used: a slip may take several numbers to show, which would make the mean too long.
    """
    if not slipped.any():
        return None, float(work.sum() / -math.log(1 - UPPER_TAIL)), None

    def log_likelihood(log_mean: float) -> float:
        rate = math.exp(-log_mean)
        return float(np.log(-np.expm1(-rate * work[slipped])).sum() - rate * work[~slipped].sum())

    def pulls(log_mean: float) -> Floats:
        """How strongly each reply speaks for a larger mean: the slope of its own log likelihood."""
        expected = work * math.exp(-log_mean)
        return np.where(slipped, -1 / exprel(expected), expected)

    if slipped.all():
        return None, None, math.exp(_bound(log_likelihood, math.log(1 - UPPER_TAIL), _LEAST, _MOST))
    best = brentq(lambda log_mean: pulls(log_mean).sum(), _LEAST, _MOST)
    # Replies about one program count for less if they pull the same way.
    by_item = np.bincount(np.unique(items, return_inverse=True)[1], pulls(best))
    effect = max(1, (by_item**2).sum() / ((pulls(best) ** 2).sum() + 1e-300))
    floor = log_likelihood(best) - effect * stdtrit(max(len(by_item) - 1, 1), UPPER_TAIL) ** 2 / 2
    low, high = (math.exp(_bound(log_likelihood, floor, best, end)) for end in (_LEAST, _MOST))
    return math.exp(best), low, high


def _bound(log_likelihood: Callable[[float], float], floor: float, start: float, end: float) -> float:
    """Where the likelihood falls to `floor`, on the way from `start` to `end`."""
    if log_likelihood(end) >= floor:
        return end
    return float(brentq(lambda log_mean: log_likelihood(log_mean) - floor, start, end))
