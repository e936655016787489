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
from benchfck.measuring.report import wording
from benchfck.measuring.report.report_records import Accuracy
from benchfck.measuring.report.scored_rows import RunRows, numbered
from benchfck.measuring.report.views import FAILURES, RunView, address_of, described
from benchfck.measuring.run.store.run_records import RESPONSES, Response
from benchfck.measuring.statistics.intervals import Numbers
from benchfck.tasks.answers.family import PROGRAM_VARIABLES
from benchfck.tasks.answers.family_names import family_named
from benchfck.tasks.answers.scoring import OUTCOMES, PARSERS, parser_rules
from benchfck.tasks.suite.frozen_suite import FrozenSuite
from benchfck.tasks.suite.suite_records import IndexEntry, Key, from_line

MAX_TEXT_CHARACTERS = 40_000
# What a browser has to unpack and hold, which matters on a phone.
MAX_UNPACKED_CHARACTERS = 40_000_000
_OVERHEAD = 400
_UNPARSED = OUTCOMES.index("unparsed")
# The flaw of the machine that gives the very same wrong answer.
_FLAWS = {
    "no_wrap": "values that do not wrap around at 256",
    "extra_trip": "a loop that runs once too often",
    "missed_trip": "a loop that runs once too seldom",
    "wrong_branch": "a branch that is taken the wrong way",
    "usual_meanings": "permuted symbols that are read with their usual meanings",
    "pointer_off_by_one": "a pointer that is off by one cell",
}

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
    runs: Sequence[Sequence[RunView]], room: int, comment: Comment | None, *, keys: bool
) -> str:
    """At most `room` characters. Each run has a view for each parser."""
    examples, size = [], 0
    for example in _by_priority(runs, comment, keys):
        size += _OVERHEAD + sum(len(str(text)) for text in (*example.prompt, *example.fields.values()))
        if size > MAX_UNPACKED_CHARACTERS:
            break
        examples.append(example)
    while len(text := packed(_document(runs, examples))) > room and examples:
        examples = examples[: int(len(examples) * 0.95 * max(room, 0) / len(text))]
    return text


def _document(runs: Sequence[Sequence[RunView]], examples: Sequence[_Example]) -> dict[str, Any]:
    texts: dict[str, int] = {}
    by_run: list[list[dict[str, Any]]] = [[] for _ in runs]
    # In the suite's order, neighbours are alike and compress well.
    for example in sorted(examples, key=lambda example: (example.run, example.row)):
        fields = example.fields | {"prompt": [texts.setdefault(part, len(texts)) for part in example.prompt]}
        if example.program is not None:
            fields["program"] = texts.setdefault(example.program, len(texts))
        by_run[example.run].append(fields)
    cells = {
        view.parser + address_of(view.name, cell.where): {"run": number} | _cell(view, cell)
        for number, views in enumerate(runs)
        for view in views
        for cell in view.cells
    }
    families = {str(name) for view, *_ in runs for name in view.rows.factors["family"].values}
    questions = {name: family_named(name).summary for name in sorted(families)}
    return {"texts": list(texts), "questions": questions, "cells": cells, "examples": by_run}


def _cell(view: RunView, cell: Accuracy) -> dict[str, Any]:
    tally = f"{wording.counted(cell.responses, 'reply')}."
    if cell.accuracy:
        share = f"{wording.percent(cell.accuracy.value)} (95% interval {wording.interval(cell.accuracy)})"
        tally = f"{cell.correct:,} of {cell.responses:,} right: {share}."
    title = wording.printable(f"{view.name}: {described(cell.where)}")
    return {"title": title, "tally": tally, "where": cell.where, "responses": cell.responses}


def _by_priority(
    runs: Sequence[Sequence[RunView]], comment: Comment | None, keys: bool
) -> Iterator[_Example]:
    # Only the factors that the report shows: without keys, it has no cells by the key's label.
    shown = [list(dict.fromkeys(tuple(cell.where) for cell in view.cells)) for view, *_ in runs]
    factors = [sorted({name for names in groupings for name in names}) for groupings in shown]
    queue = [
        (rank, turn, number, row)
        for number, (view, *_) in enumerate(runs)
        for turn, (rank, row) in enumerate(_ranked(view.rows, shown[number], keys))
    ]
    for _, _, number, row in sorted(queue):
        rows = runs[number][0].rows
        task = rows.run.suite.task_at(rows.tasks[row].offset)
        where = {name: value for name in factors[number] if (value := rows.factors[name].at(row)) is not None}
        given = [name for name in family_named(task.family).variables if name not in PROGRAM_VARIABLES]
        asked = {name: task.variables[name] for name in given if name in task.variables}
        fields = {"task_id": task.task_id, "where": where, "asked": asked}
        fields |= _reply(runs[number], row, comment) if keys else {}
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


def _ranked(rows: RunRows, groupings: Sequence[tuple[str, ...]], keys: bool) -> list[tuple[int, int]]:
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


def _reply(views: Sequence[RunView], row: int, comment: Comment | None) -> dict[str, Any]:
    rows = views[0].rows
    with (rows.run.folder / RESPONSES).open("rb") as file:
        file.seek(int(rows.reply_offset[row]))
        reply = from_line(Response, file.readline())
    texts = {name: getattr(reply, name) for name in ("response", "reasoning", "refusal", "finish_reason")}
    verdicts = {view.parser: _verdict(view, row, reply.response or "", comment) for view in views}
    fields = {"repeat": reply.repeat, "key": rows.keys[row].answer, "verdicts": verdicts}
    return fields | {name: _clipped(text) for name, text in texts.items() if text is not None}


def _verdict(view: RunView, row: int, reply: str, comment: Comment | None) -> dict[str, Any]:
    rows, seen = view.rows, view.seen[row]
    key, answer, notes = rows.keys[row], None, [FAILURES.get(seen, "")]
    if score := rows.wrong[view.parser].get(row):
        notes += family_named(key.family).remarks(score.details)
        if flaw := _FLAWS.get(str(rows.mistake.at(row))):
            notes.append(f"a machine gives the same answer if it has {flaw}")
        notes.append(comment(rows.run.suite, rows.tasks[row], score.answer or "") if comment else "")
        # Two expressions can differ in every character and still be equal, so they are not aligned.
        answer = None if "counterexample" in score.details else score.answer
    elif rows.outcome["permissive_extract"][row] == _UNPARSED:
        notes = [_why_unparsed(key, reply, rows.run.summary.parser_version)]
    elif rows.outcome[view.parser][row] == _UNPARSED:
        notes = ["the reply is more than the bare answer"]
    sentences = (f"{note[0].upper()}{note[1:].removesuffix('.')}." for note in notes if note)
    return {"seen": seen, "answer": answer, "notes": " ".join(sentences)}


def _why_unparsed(key: Key, reply: str, parser_version: int) -> str:
    if (text := parser_rules(parser_version).final_text(reply)).strip():
        return family_named(key.family).why_unparsed(text)
    return "The reply is all reasoning, with no answer after it." if reply.strip() else "The reply is empty."


def _clipped(text: str) -> str:
    half, excess = MAX_TEXT_CHARACTERS // 2, len(text) - MAX_TEXT_CHARACTERS
    if excess <= 0:
        return text
    return f"{text[:half]}\n[… {excess:,} characters left out; see `benchfck trace` …]\n{text[-half:]}"
