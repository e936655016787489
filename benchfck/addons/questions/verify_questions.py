"""Checking a frozen question suite against its own copy of the source."""

from collections.abc import Iterable
from dataclasses import fields
from itertools import zip_longest
from typing import Any

from benchfck.addons.questions.guessable_keys import key_leak
from benchfck.addons.questions.question_reader import reader_of
from benchfck.addons.questions.question_suite import make_plan
from benchfck.addons.questions.question_validation import companion_files
from benchfck.base.errors import CheckFailed, InputError
from benchfck.base.toml import read_toml
from benchfck.tasks.suite import suite_records as records
from benchfck.tasks.suite.frozen_suite import FrozenSuite


def verify_questions(suite: FrozenSuite) -> str:
    """One line on what was checked. Raises CheckFailed at the first difference."""
    for task in suite.tasks():
        template = suite.templates.get(task.template_id)
        if template is None or not template.gave_task(task):
            raise CheckFailed(
                f"{suite.folder}: the prompt of {task.task_id} is not what its template renders"
            )
    if not suite.has_private:
        return f"{suite.manifest.tasks:,} prompts match their templates; checking keys needs private/"
    reader = reader_of(suite)
    try:
        plan = make_plan(read_toml(suite.path(records.SPEC)), reader)
    except InputError as error:
        raise CheckFailed(f"{suite.folder}: the frozen spec and source no longer compile: {error}") from None

    def compare(name: str, frozen: Iterable[Any], derived: Iterable[Any]) -> None:
        for line, (old, new) in enumerate(zip_longest(frozen, derived), 1):
            if old != new:
                names = [field.name for field in fields(old)] if old and new else []
                part = next((n for n in names if getattr(old, n) != getattr(new, n)), "the number of records")
                raise CheckFailed(f"{suite.folder / name}:{line}: {part} differs from what the source gives")

    compare(records.ITEMS, suite.items(), (plan.item(*entry) for entry in plan.chosen))
    compare(records.TASKS, suite.tasks(), (task for entry in plan.chosen for task, _ in plan.tasks(*entry)))
    compare(records.KEYS, suite.keys(), (key for entry in plan.chosen for _, key in plan.tasks(*entry)))
    for name, content in companion_files(plan).items():
        if not suite.path(name).is_file() or suite.path(name).read_bytes() != content:
            raise CheckFailed(f"{suite.folder / name}: it differs from what the source gives")
    tasks, questions = suite.manifest.tasks, len(plan.chosen)
    checked = f"{tasks:,} prompts and keys match the {questions:,} questions of the frozen source"
    # The suite is still what its source gives, and serves as long as it is not published.
    leak = key_leak(suite)
    return f"{checked}, but public/ leaks: {leak}" if leak else f"{checked}; no id or group predicts a key"
