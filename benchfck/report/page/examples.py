"""The prompts, replies and keys behind a page's cells: all of them if they fit, else some from every cell."""

import base64
import gzip
import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from benchfck.base.seeds import Rng
from benchfck.families.scoring import PARSERS
from benchfck.report.measures.accuracy import groupings
from benchfck.report.rows import Numbers, Rows, numbered
from benchfck.run.records import RESPONSES, Response, ScoreRow
from benchfck.suite.records import from_line

MAX_TEXT_CHARACTERS = 40_000
# What a browser has to unpack and hold, which matters on a phone.
MAX_UNPACKED_CHARACTERS = 40_000_000
_OVERHEAD = 400


@dataclass(frozen=True, slots=True)
class _Example:
    run: int
    row: int
    prompt: str
    fields: dict[str, Any]


def packed(value: object) -> str:
    """Base64 holds no markup, so nothing in it can end the element that carries it."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()


def packed_examples(runs: Sequence[Rows], room: int, *, keys: bool) -> tuple[str, int]:
    """At most `room` characters, and how many examples they hold."""
    examples, size = [], 0
    for example in _by_priority(runs, keys):
        size += _OVERHEAD + len(example.prompt) + sum(len(str(text)) for text in example.fields.values())
        if size > MAX_UNPACKED_CHARACTERS:
            break
        examples.append(example)
    if keys:
        for number, rows in enumerate(runs):
            _add_keys_and_verdicts(rows, {e.row: e for e in examples if e.run == number})
    while len(text := packed(_document(examples, len(runs)))) > room and examples:
        examples = examples[: int(len(examples) * 0.95 * max(room, 0) / len(text))]
    return text, len(examples)


def _document(examples: Sequence[_Example], run_count: int) -> dict[str, Any]:
    prompts: dict[str, int] = {}
    runs: list[list[dict[str, Any]]] = [[] for _ in range(run_count)]
    # In the suite's order, neighbours share their program and compress well.
    for example in sorted(examples, key=lambda example: (example.run, example.row)):
        runs[example.run].append(
            example.fields | {"prompt": prompts.setdefault(example.prompt, len(prompts))}
        )
    return {"prompts": list(prompts), "runs": runs}


def _by_priority(runs: Sequence[Rows], keys: bool) -> Iterator[_Example]:
    queue = [
        (rank, turn, number, row)
        for number, rows in enumerate(runs)
        for turn, (rank, row) in enumerate(_ranked(rows, keys))
    ]
    for _, _, number, row in sorted(queue):
        rows = runs[number]
        task = rows.tasks[row]
        where = {
            name: factor.values[factor.codes[row]]
            for name, factor in rows.factors.items()
            if factor.codes[row] >= 0 and (keys or name != "key_label")
        }
        fields = {"task_id": task.task_id, "where": where} | (_reply(rows, row) if keys else {})
        yield _Example(number, row, _clipped(rows.run.suite.task_at(task.offset).prompt), fields)


def _ranked(rows: Rows, keys: bool) -> list[tuple[int, int]]:
    """First one row of each cell, then one of each outcome in it, and so on, in a seeded order.

    Without keys, the choice may depend neither on outcomes nor on the key's label.
    """
    order = np.array(Rng("report examples").shuffled(range(len(rows.tasks))), np.intp)
    order = order[(rows.answered if keys else rows.repeat == 0)[order]]
    rank = np.full(len(order), 2 * len(order))
    for names in groupings(rows):
        if keys or "key_label" not in names:
            cell = [rows.factors[name].codes[order] for name in (*names, "twin")]
            rank = np.minimum(rank, 2 * _earlier_alike(*cell))
            if keys:
                outcomes = (rows.outcome[parser][order] for parser in PARSERS)
                rank = np.minimum(rank, 2 * _earlier_alike(*cell, *outcomes) + 1)
    return list(zip(rank.tolist(), order.tolist(), strict=True))


def _earlier_alike(*columns: Numbers) -> Numbers:
    kind = numbered(*columns)
    order = np.argsort(kind, kind="stable")
    earlier = np.empty_like(kind)
    earlier[order] = np.arange(len(kind)) - np.searchsorted(kind[order], kind[order])
    return earlier


def _reply(rows: Rows, row: int) -> dict[str, Any]:
    with (rows.run.folder / RESPONSES).open("rb") as file:
        file.seek(int(rows.reply_offset[row]))
        reply = from_line(Response, file.readline())
    texts = {name: getattr(reply, name) for name in ("response", "reasoning", "refusal", "finish_reason")}
    return {"repeat": reply.repeat} | {
        name: _clipped(text) for name, text in texts.items() if text is not None
    }


def _add_keys_and_verdicts(rows: Rows, examples: dict[int, _Example]) -> None:
    wanted = {example.fields["task_id"] for example in examples.values()}
    answers = {key.task_id: key.answer for key in rows.run.suite.keys() if key.task_id in wanted}  # noqa: SIM118
    for row, (task, *scores) in enumerate(rows.run.scored()):
        if row in examples:
            verdicts = {score.parser: _verdict(score) for score in scores}
            examples[row].fields.update(key=answers[task.task_id], verdicts=verdicts)


def _verdict(score: ScoreRow) -> dict[str, Any]:
    verdict = {
        "outcome": score.outcome,
        "answer": score.answer,
        "wrong_fields": score.wrong_fields,
        "counterexample": score.counterexample and asdict(score.counterexample),
    }
    return {name: value for name, value in verdict.items() if value is not None}


def _clipped(text: str) -> str:
    half, excess = MAX_TEXT_CHARACTERS // 2, len(text) - MAX_TEXT_CHARACTERS
    if excess <= 0:
        return text
    return (
        f"{text[:half]}\n[… {excess:,} characters left out; `benchfck trace` prints them …]\n{text[-half:]}"
    )
