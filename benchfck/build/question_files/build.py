"""Freezing a question suite."""

from collections.abc import Callable
from pathlib import Path

from benchfck.base.toml import Document
from benchfck.build.question_files.plan import make_plan
from benchfck.build.question_files.validation import companion_files
from benchfck.suite.records import Manifest
from benchfck.suite.writer import staged_suite


def compile_questions(
    document: Document, destination: Path, progress: Callable[[int, int], None]
) -> Manifest:
    plan = make_plan(document)
    with staged_suite(destination, plan.resolved_spec()) as writer:
        # Nothing is recovered from a killed build: the source may have changed, and rebuilding is quick.
        for done, (question, orders) in enumerate(plan.chosen, 1):
            writer.add(plan.item(question, orders), plan.tasks(question, orders))
            progress(done, len(plan.chosen))
        return writer.finish("questions", plan.spec.name, plan.templates, companion_files(plan))
