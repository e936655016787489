"""How much work a model does between slips, from how far its replies get and whether they are right."""

import re
from collections.abc import Iterator

import numpy as np

from benchfck.families.output.answer import OutputKey
from benchfck.families.reading.json_answers import NUMBER
from benchfck.families.reading.reasoning import without_reasoning
from benchfck.families.reading.scoring import PARSERS, Parser
from benchfck.report.records import Slips
from benchfck.report.rows import Numbers, Rows
from benchfck.run.store.reader import read_lines
from benchfck.run.store.records import RESPONSES, Response
from benchfck.statistics.slips import work_between_slips
from benchfck.suite.records import SET_DIALS

# What follows the name `"output"` in an answer that was cut off. Its last number may have lost digits.
_UNFINISHED_LIST = re.compile(r"\s*+:\s*+\[(?P<whole>(?:\s*+-?\d++\s*+,)*+)[\s\d-]*+")


def slips(rows: Rows) -> list[Slips]:
    keys = {key.task_id: key for key in rows.run.suite.keys() if isinstance(key, OutputKey)}  # noqa: SIM118
    unfinished = _unfinished_lists(rows) if keys else {}
    found = []
    for parser in PARSERS:
        for where, at in rows.answered_conditions():
            # Where work is not what makes a task hard, a mean of it would mislead.
            if rows.tasks[at[0]].task_id not in keys or {*rows.units(at)} & {*SET_DIALS}:
                continue
            if evidence := list(_evidence(rows, parser, at, keys, unfinished)):
                seen, work, slipped = np.transpose(evidence)
                between = work_between_slips(work.astype(float), slipped.astype(bool), rows.item[seen])
                found.append(
                    Slips(
                        parser=parser,
                        where=where,
                        items=rows.item_count(seen),
                        responses=len(seen),
                        slips=int(slipped.sum()),
                        work_seen=int(work.sum()),
                        work_between=between.value,
                        low=between.low,
                        high=between.high,
                    )
                )
    return found


def _evidence(
    rows: Rows, parser: Parser, at: Numbers, keys: dict[str, OutputKey], unfinished: dict[int, list[str]]
) -> Iterator[tuple[int, int, bool]]:
    """For each reply that shows a number: its row, the work up to its last one, and whether any is wrong."""
    for row, correct in zip(at.tolist(), rows.correct(parser, at), strict=True):
        key = keys[rows.tasks[row].task_id]
        printed = NUMBER.findall(key.answer)
        if score := rows.wrong[parser].get(row):
            given = NUMBER.findall(score.answer or "")
        else:
            given = printed if correct else unfinished.get(row, [])
        if given and key.work_at:
            yield row, key.work_at[: len(given)][-1], given != printed[: len(given)]


def _unfinished_lists(rows: Rows) -> dict[int, list[str]]:
    """By row, the numbers of each answer that was cut off. Working and reasoning are not read."""
    row_at = {int(rows.reply_offset[row]): int(row) for row in np.flatnonzero(rows.truncated)}
    lists = {}
    for _, offset, reply in read_lines(Response, rows.run.folder / RESPONSES) if row_at else ():
        if offset in row_at:
            _, name, rest = without_reasoning(reply.response or "").rpartition('"output"')
            if name and (match := _UNFINISHED_LIST.fullmatch(rest)):
                lists[row_at[offset]] = NUMBER.findall(match["whole"])
    return lists
