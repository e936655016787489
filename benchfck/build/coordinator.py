"""Building a suite: items are made anywhere, and judged and written here in slot order."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import closing
from pathlib import Path

from benchfck.base.errors import CheckFailed
from benchfck.base.hashing import json_document
from benchfck.base.toml import Document
from benchfck.build.entries import Entry
from benchfck.build.executors import Workers, workers
from benchfck.build.items import Attempts, Made, make_item
from benchfck.build.ledger import Ledger
from benchfck.build.recipe import Recipe, load_recipe
from benchfck.build.validation import validation_report
from benchfck.build.validation_text import validation_text
from benchfck.suite import records
from benchfck.suite.records import Manifest
from benchfck.suite.writer import staged_suite

# A worker takes about as long to start as this many items take to make.
_ITEMS_PER_WORKER = 50
_NO_SEARCH = "No search was made."


def build_suite(
    document: Document,
    destination: Path,
    progress: Callable[[int, int], None],
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Manifest:
    recipe = load_recipe(document).fitted()
    recipe.require_secret_seed()
    recipe.require_buildable()
    spec, count = recipe.spec, recipe.spec.count
    jobs = min(jobs, count) if jobs else max(1, min(os.cpu_count() or 1, count // _ITEMS_PER_WORKER))
    with (
        workers(jobs, scheduler) as pool,
        staged_suite(destination, recipe.as_data) as writer,
        closing(Ledger(recipe)) as ledger,
    ):
        for entry in writer.recovered():
            ledger.add(Entry.model_validate(entry))
        progress(writer.items, count)
        # A hook may need large tables for this, which a worker builds anyway.
        hook_reports = [pool.executor.submit(hook.report, spec.gates) for hook in recipe.hooks]
        for made in _accepted(recipe, ledger, pool):
            writer.add(made.item, made.tasks, made.entry.model_dump(mode="json"))
            progress(writer.items, count)
        if not writer.tasks:
            too_long = f"every prompt is longer than max_prompt_tokens = {spec.max_prompt_tokens}"
            reasons = [f"{family}: {why}" for family, own in ledger.counts.not_asked.items() for why in own]
            raise CheckFailed(
                too_long if ledger.counts.left_out else f"nothing can be asked; {'; '.join(reasons)}"
            )
        unsearched = {"under_tokens": spec.gates.min_answer_tokens, "claim": _NO_SEARCH, "searched": []}
        report = validation_report(recipe, ledger) | {"search": unsearched}
        for parts in hook_reports:
            report |= parts.result()
        files = {
            records.VALIDATION: json_document(report),
            records.VALIDATION_TEXT: validation_text(report).encode(),
        }
        return writer.finish(records.PROGRAMS, spec.name, recipe.templates, files)


def _accepted(recipe: Recipe, ledger: Ledger, pool: Workers) -> Iterator[Made]:
    """Each item depends only on those before it, so the order in which workers finish changes nothing."""
    pending: deque[Future[Made]] = deque()
    for index in range(ledger.items, recipe.spec.count):
        for ahead in range(index + len(pending), min(index + pool.window, recipe.spec.count)):
            pending.append(pool.executor.submit(make_item, recipe, ahead, Attempts()))
        made = pending.popleft().result()
        while rejection := ledger.objection(made.entry):
            made = make_item(recipe, index, made.attempts.after(rejection))
        ledger.add(made.entry)
        yield made
