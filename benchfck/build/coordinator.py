"""Building a suite: items are made anywhere, and judged and written here in slot order."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from benchfck.base.errors import CheckFailed
from benchfck.base.hashing import json_document
from benchfck.build.executors import Workers, workers
from benchfck.build.items import Attempts, make_item
from benchfck.build.ledger import Entry, Ledger, entry_of
from benchfck.build.recipe import Recipe
from benchfck.build.validation import validation_report
from benchfck.build.validation_text import validation_text
from benchfck.families.candidate import Rejected
from benchfck.families.function.shortcuts.search import certificate
from benchfck.suite import records
from benchfck.suite.records import FrozenTask, Item, Key, Manifest
from benchfck.suite.writer import staged_suite

# A worker takes about as long to start as this many items take to make.
_ITEMS_PER_WORKER = 50


@dataclass(frozen=True)
class _Packed:
    item: Item
    tasks: list[tuple[FrozenTask, Key]]
    entry: Entry
    attempts: Attempts


def build_suite(
    recipe: Recipe,
    destination: Path,
    progress: Callable[[int, int], None],
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Manifest:
    recipe.require_secret_seed()
    count = recipe.spec.count
    jobs = min(jobs, count) if jobs else max(1, min(os.cpu_count() or 1, count // _ITEMS_PER_WORKER))
    with (
        workers(jobs, scheduler) as pool,
        staged_suite(destination, recipe.resolved) as writer,
        closing(Ledger(recipe)) as ledger,
    ):
        for entry in writer.recovered():
            ledger.add(Entry.model_validate(entry))
        progress(writer.items, count)
        # It takes the search's tables, which only a worker needs to build.
        searched = pool.executor.submit(certificate, recipe.spec.gates.min_answer_tokens)
        for packed in _accepted(recipe, ledger, pool):
            writer.add(packed.item, packed.tasks, packed.entry.model_dump(mode="json"))
            progress(writer.items, count)
        if not writer.tasks:
            raise CheckFailed(
                f"every prompt is longer than max_prompt_tokens = {recipe.spec.max_prompt_tokens}"
            )
        report = validation_report(recipe, ledger) | {"search": searched.result()}
        files = {
            records.VALIDATION: json_document(report),
            records.VALIDATION_TEXT: validation_text(report).encode(),
        }
        return writer.finish("programs", recipe.spec.name, recipe.templates, files)


def _accepted(recipe: Recipe, ledger: Ledger, pool: Workers) -> Iterator[_Packed]:
    """Each item depends only on those before it, so the order in which workers finish changes nothing."""
    pending: deque[Future[_Packed]] = deque()
    for index in range(ledger.items, recipe.spec.count):
        for ahead in range(index + len(pending), min(index + pool.window, recipe.spec.count)):
            pending.append(pool.executor.submit(_pack_item, recipe, ahead, Attempts()))
        packed = pending.popleft().result()
        while True:
            try:
                ledger.check(packed.entry)
                break
            except Rejected as rejection:
                packed = _pack_item(recipe, index, packed.attempts.after(rejection))
        ledger.add(packed.entry)
        yield packed


def _pack_item(recipe: Recipe, index: int, attempts: Attempts) -> _Packed:
    made = make_item(recipe, index, attempts)
    return _Packed(made.item, made.tasks, entry_of(made.item, made.tasks), made.attempts)
