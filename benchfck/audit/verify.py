"""Verifying a frozen suite of programs: its prompts, its keys, its report and its secrecy."""

from collections.abc import Callable, Iterator
from dataclasses import fields
from itertools import zip_longest

from benchfck.audit import leaks
from benchfck.audit.audit import check_report
from benchfck.audit.frozen import frozen_recipe, items_with_tasks
from benchfck.audit.rederive import KeyChecker, Mismatch, require
from benchfck.base.errors import CheckFailed, InputError
from benchfck.base.hashing import sha256
from benchfck.suite import records
from benchfck.suite.reader import FrozenSuite
from benchfck.suite.records import FrozenTask, TaskInfo

_INFO_FIELDS = [field.name for field in fields(TaskInfo)]


def verify_programs(suite: FrozenSuite, progress: Callable[[int, int], None]) -> str:
    """One line on what was checked. Raises CheckFailed at the first fault."""
    if not suite.has_private:
        count = sum(1 for _ in _checked_tasks(suite))
        return f"{count:,} prompts match their templates; checking keys needs private/"
    recipe = frozen_recipe(suite)
    encodings = {encoding.name: encoding for encoding in recipe.encodings}
    labels = {constructor.spec.name: recipe.label(constructor) for constructor in recipe.constructors}
    for done, (item, tasks) in enumerate(items_with_tasks(suite, _checked_tasks(suite)), 1):
        checker = KeyChecker(item, encodings)
        for task, key in tasks:
            try:
                leaks.check_task(task, key, item, suite.templates[task.template_id], labels[item.constructor])
                checker.check(task, key)
            except (Mismatch, InputError, KeyError) as problem:
                missing = "it lacks " * isinstance(problem, KeyError)
                raise CheckFailed(f"{suite.folder}: {task.task_id}: {missing}{problem}") from None
        progress(done, suite.manifest.items)
    for leak in leaks.leaks_in_files(suite, recipe):
        raise CheckFailed(f"{suite.folder}: leak: {leak}")
    check_report(suite, recipe)
    return (
        f"{suite.manifest.tasks:,} keys derived again from the printed programs; "
        "the validation report matches the items; no leak in public/"
    )


def _checked_tasks(suite: FrozenSuite) -> Iterator[FrozenTask]:
    count = 0
    for count, (task, entry) in enumerate(zip_longest(suite.tasks(), suite.index()), 1):
        try:
            require(task and entry, "the tasks and the index differ in length")
            require(all(getattr(task, n) == getattr(entry, n) for n in _INFO_FIELDS), "the index differs")
            require(task.template_id in suite.templates, "its template is not in the suite")
            template = suite.templates[task.template_id]
            require(template.sha256 == task.template_sha256, "its template has another checksum")
            require(
                template.render(task.variables) == task.prompt, "the prompt is not what its template renders"
            )
            require(sha256(task.prompt) == task.prompt_sha256, "the prompt has another checksum")
        except (Mismatch, InputError) as problem:
            raise CheckFailed(f"{suite.path(records.TASKS)}:{count}: {problem}") from None
        yield task
    if count != suite.manifest.tasks:
        raise CheckFailed(
            f"{suite.folder}: it has {count:,} tasks, and its manifest says {suite.manifest.tasks:,}"
        )
