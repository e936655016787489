"""Building a suite: items are made anywhere, and judged and written here in slot order."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from benchfck.base.errors import CheckFailed
from benchfck.base.hashing import json_document
from benchfck.base.toml import Document
from benchfck.tasks.generate.executors import Workers, workers
from benchfck.tasks.generate.item_summary import ItemSummary
from benchfck.tasks.generate.items import Attempts, Made, make_item
from benchfck.tasks.generate.suite_plan import SuitePlan, load_plan
from benchfck.tasks.generate.suite_tally import SuiteTally
from benchfck.tasks.generate.validation import validation_report
from benchfck.tasks.generate.validation_text import validation_text
from benchfck.tasks.suite import suite_records as records
from benchfck.tasks.suite.suite_records import Manifest
from benchfck.tasks.suite.suite_writer import staged_suite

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
    plan = load_plan(document).fitted()
    plan.require_secret_seed()
    plan.require_buildable()
    spec, count = plan.spec, plan.spec.count
    jobs = min(jobs, count) if jobs else max(1, min(os.cpu_count() or 1, count // _ITEMS_PER_WORKER))
    with (
        workers(jobs, scheduler) as pool,
        staged_suite(destination, plan.as_data) as writer,
        closing(SuiteTally(plan)) as tally,
    ):
        for note in writer.recovered():
            tally.add(ItemSummary.model_validate(note))
        progress(writer.items, count)
        # A hook may need large tables for this, which a worker builds anyway.
        hook_reports = [pool.executor.submit(hook.report, spec.gates) for hook in plan.hooks]
        for made in _accepted(plan, tally, pool):
            writer.add(made.item, made.tasks, made.summary.model_dump(mode="json"))
            progress(writer.items, count)
        if not writer.tasks:
            too_long = f"every prompt is longer than max_prompt_tokens = {spec.max_prompt_tokens}"
            reasons = [f"{family}: {why}" for family, own in tally.counts.not_asked.items() for why in own]
            unasked = f"nothing can be asked; {'; '.join(reasons)}"
            raise CheckFailed(too_long if tally.counts.left_out else unasked)
        unsearched = {"under_tokens": spec.gates.min_answer_tokens, "claim": _NO_SEARCH, "searched": []}
        report = validation_report(plan, tally) | {"search": unsearched}
        for parts in hook_reports:
            report |= parts.result()
        files = {
            records.VALIDATION: json_document(report),
            records.VALIDATION_TEXT: validation_text(report).encode(),
        }
        return writer.finish(records.PROGRAMS, spec.name, plan.templates, files)


def _accepted(plan: SuitePlan, tally: SuiteTally, pool: Workers) -> Iterator[Made]:
    """Each item depends only on those before it, so the order in which workers finish changes nothing."""
    first_try = partial(make_item, plan, attempts=Attempts())
    for made in pool.in_order(first_try, range(tally.items, plan.spec.count)):
        while rejection := tally.objection(made.summary):
            made = make_item(plan, tally.items, made.attempts.after(rejection))
        tally.add(made.summary)
        yield made
