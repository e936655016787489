"""The prompts, replies and keys behind a page's cells: all of them if they fit, else some from every cell."""

import base64
import gzip
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from benchfck.base.messages import without_prefill
from benchfck.base.seeds import Rng
from benchfck.families.family import PROGRAM_VARIABLES
from benchfck.families.function.answer import FunctionKey
from benchfck.families.reading.scoring import PARSERS, parser_rules
from benchfck.families.registry import FAMILIES, family_named
from benchfck.report import wording
from benchfck.report.records import Accuracy, Report
from benchfck.report.rows import Numbers, Rows, numbered
from benchfck.run.store.records import RESPONSES, Response, ScoreRow
from benchfck.suite.reader import FrozenSuite
from benchfck.suite.records import IndexEntry, Key, from_line

MAX_TEXT_CHARACTERS = 40_000
# What a browser has to unpack and hold, which matters on a phone.
MAX_UNPACKED_CHARACTERS = 40_000_000
_OVERHEAD = 400

# Says what follows from a task's wrong answer, or "". That may run a program, so a report is handed it.
Comment = Callable[[FrozenSuite, IndexEntry, str], str]


@dataclass(frozen=True, slots=True)
class _Example:
    run: int
    row: int
    # The prompt, cut at its program, since many prompts share a program or the text around one.
    prompt: Sequence[str]
    program: str | None
    fields: dict[str, Any]


def packed(value: object) -> str:
    """Base64 holds no markup, so nothing in it can end the element that carries it."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()


def packed_examples(
    report: Report, runs: Sequence[Rows], room: int, comment: Comment | None, *, keys: bool
) -> str:
    """At most `room` characters."""
    examples, size = [], 0
    for example in _by_priority(report, runs, keys):
        size += _OVERHEAD + sum(len(str(text)) for text in (*example.prompt, *example.fields.values()))
        if size > MAX_UNPACKED_CHARACTERS:
            break
        examples.append(example)
    if keys:
        by_run: list[dict[int, _Example]] = [{} for _ in runs]
        for example in examples:
            by_run[example.run][example.row] = example
        for rows, own in zip(runs, by_run, strict=True):
            _add_keys_and_verdicts(rows, own, comment)
    while len(text := packed(_document(report, examples))) > room and examples:
        examples = examples[: int(len(examples) * 0.95 * max(room, 0) / len(text))]
    return text


def _document(report: Report, examples: Sequence[_Example]) -> dict[str, Any]:
    texts: dict[str, int] = {}
    runs: list[dict[str, Any]] = [
        {"name": wording.printable(run.name), "cells": [*map(_cell, run.accuracy)], "examples": []}
        for run in report.runs
    ]
    # In the suite's order, neighbours are alike and compress well.
    for example in sorted(examples, key=lambda example: (example.run, example.row)):
        fields = example.fields | {"prompt": [texts.setdefault(part, len(texts)) for part in example.prompt]}
        if example.program is not None:
            fields["program"] = texts.setdefault(example.program, len(texts))
        runs[example.run]["examples"].append(fields)
    questions = {name: family.summary for name, family in FAMILIES.items()}
    return {"texts": list(texts), "questions": questions, "mistakes": wording.MISTAKES, "runs": runs}


def _cell(cell: Accuracy) -> dict[str, Any]:
    tally = f"{wording.counted(cell.responses, 'response')} from {wording.counted(cell.items, 'item')}."
    if cell.accuracy:
        share = f"{wording.percent(cell.accuracy)}, 95% interval {wording.interval(cell.accuracy)}"
        items = wording.counted(cell.items, "item")
        tally = f"{share}; {cell.correct:,} of {cell.responses:,} correct, from {items}."
    elif cell.responses:
        tally += " They were chosen to be about half right, so their tally is not a score."
    return {
        "title": wording.printable(wording.condition(cell.where)),
        "tally": f"{cell.parser}: {tally}",
        "outcomes": {outcome: count for outcome, count in cell.outcomes.items() if count},
        **{name: getattr(cell, name) for name in ("parser", "where", "responses")},
    }


def _by_priority(report: Report, runs: Sequence[Rows], keys: bool) -> Iterator[_Example]:
    # Only the factors that the report shows: without keys, it has no cells by the key's label.
    shown = [list(dict.fromkeys(tuple(cell.where) for cell in run.accuracy)) for run in report.runs]
    factors = [{name for names in groupings for name in names} for groupings in shown]
    queue = [
        (rank, turn, number, row)
        for number, rows in enumerate(runs)
        for turn, (rank, row) in enumerate(_ranked(rows, shown[number], keys))
    ]
    for _, _, number, row in sorted(queue):
        rows = runs[number]
        task = rows.run.suite.task_at(rows.tasks[row].offset)
        where = {
            name: factor.values[factor.codes[row]]
            for name, factor in rows.factors.items()
            if factor.codes[row] >= 0 and name in factors[number]
        }
        asked = {name: value for name, value in task.variables.items() if name not in PROGRAM_VARIABLES}
        fields = {"task_id": task.task_id, "where": where, "asked": asked} | (
            _reply(rows, row) if keys else {}
        )
        program = task.variables.get("program")
        turns = without_prefill(task.conversation) if rows.run.info.no_prefill else task.conversation
        parts = [
            (turn["role"], _clipped(part))
            for turn in turns
            for part in (turn["content"].partition(program) if program else [turn["content"]])
            if part
        ]
        if task.messages:
            fields["roles"] = [role for role, _ in parts]
        yield _Example(number, row, [part for _, part in parts], program and _clipped(program), fields)


def _ranked(rows: Rows, groupings: Sequence[tuple[str, ...]], keys: bool) -> list[tuple[int, int]]:
    """One row of each cell, then one of each outcome and kind of mistake in it, and so on, by a seed.

    Without keys, the choice must not depend on the replies.
    """
    order = np.array(Rng("report examples").shuffled(range(len(rows.tasks))), np.intp)
    order = order[(rows.answered if keys else rows.repeat == 0)[order]]
    rank = np.full(len(order), 2 * len(order))
    for names in groupings:
        cell = [rows.factors[name].codes[order] for name in (*names, "twin")]
        rank = np.minimum(rank, 2 * _earlier_alike(*cell))
        if keys:
            outcomes = (rows.outcome[parser][order] for parser in PARSERS)
            rank = np.minimum(rank, 2 * _earlier_alike(*cell, *outcomes, rows.mistake.codes[order]) + 1)
    return list(zip(rank.tolist(), order.tolist(), strict=True))


def _earlier_alike(*columns: Numbers) -> Numbers:
    kind = numbered(*columns)
    order = np.argsort(kind, kind="stable")
    earlier = np.empty_like(kind)
    earlier[order] = np.arange(len(kind)) - np.searchsorted(kind[order], kind[order])
    return earlier


def _response(rows: Rows, row: int) -> Response:
    with (rows.run.folder / RESPONSES).open("rb") as file:
        file.seek(int(rows.reply_offset[row]))
        return from_line(Response, file.readline())


def _reply(rows: Rows, row: int) -> dict[str, Any]:
    reply = _response(rows, row)
    texts = {name: getattr(reply, name) for name in ("response", "reasoning", "refusal", "finish_reason")}
    return {"repeat": reply.repeat} | {
        name: _clipped(text) for name, text in texts.items() if text is not None
    }


def _add_keys_and_verdicts(rows: Rows, examples: dict[int, _Example], comment: Comment | None) -> None:
    suite = rows.run.suite
    for row, (task, *scores) in enumerate(rows.run.scored()):
        if row not in examples:
            continue
        key = suite.key(task.task_id)
        verdicts = {score.parser: _verdict(rows, row, key, score, scores[-1]) for score in scores}
        for verdict in verdicts.values():
            if comment and verdict["outcome"] == "wrong":
                verdict["why"] = comment(suite, task, verdict["answer"])
        examples[row].fields.update(key=key.answer, verdicts=verdicts)


def _verdict(rows: Rows, row: int, key: Key, score: ScoreRow, permissive: ScoreRow) -> dict[str, Any]:
    verdict = {"outcome": score.outcome, "answer": score.answer, **score.details}
    if score.outcome == "wrong" and (kind := rows.mistake.codes[row]) >= 0:
        verdict["mistake"] = rows.mistake.values[kind]
    elif score.outcome == "over_token_cap":
        tokens, cap = score.details.get("tokens"), FunctionKey.of(key).token_cap
        length = f"{tokens:,} tokens" if tokens else "too many tokens to count"
        verdict["why"] = f"It has {length}" + (f", and the cap is {cap:,}." if cap else ".")
    elif score.outcome == "reasoned":
        verdict["why"] = "It was to answer at once, and its reply or its bill shows that it reasoned first."
    elif score.outcome == "truncated":
        verdict["why"] = "The output limit cut the reply off before its answer."
    elif score.outcome == "unparsed" and permissive.answer is not None:
        verdict["why"] = "The reply is more than the bare answer. The permissive parser reads it."
    elif score.outcome == "unparsed":
        verdict["why"] = _why_unparsed(
            key, _response(rows, row).response or "", rows.run.summary.parser_version
        )
    return {name: value for name, value in verdict.items() if value is not None}


def _why_unparsed(key: Key, reply: str, parser_version: int) -> str:
    if (text := parser_rules(parser_version).final_text(reply)).strip():
        return family_named(key.family).why_unparsed(text)
    return "The reply is all reasoning, with no answer after it." if reply.strip() else "The reply is empty."


def _clipped(text: str) -> str:
    half, excess = MAX_TEXT_CHARACTERS // 2, len(text) - MAX_TEXT_CHARACTERS
    if excess <= 0:
        return text
    return (
        f"{text[:half]}\n[… {excess:,} characters left out; `benchfck trace` prints them …]\n{text[-half:]}"
    )
