"""One task laid open: its prompt, its key, and the run that gives the key."""

from benchfck.base.errors import InputError, hint_line, suggest
from benchfck.base.messages import transcript
from benchfck.registries import ASKERS
from benchfck.tasks.generate.listing import read_listing
from benchfck.tasks.generate.suite_plan import frozen_encodings
from benchfck.tasks.suite.frozen_suite import FrozenSuite
from benchfck.tasks.suite.suite_records import FrozenTask


def show_task(suite: FrozenSuite, task_id: str) -> str:
    task = _find(suite, task_id)
    sections = {f"prompt of {task.task_id}": [transcript(task.conversation)]}
    if not suite.has_private:
        sections["key"] = ["not shown: the suite's private/ folder is absent"]
    else:
        key = suite.key(task.task_id)
        sections["key"] = [key.answer]
        if task.family in ASKERS:
            listing = read_listing(frozen_encodings(suite)[task.encoding], task.variables)
            sections |= ASKERS[task.family].explain(task, key, suite.item(task.item_id), listing)
    return "\n\n".join("\n".join([f"== {title} ==", *lines]) for title, lines in sections.items())


def _find(suite: FrozenSuite, task_id: str) -> FrozenTask:
    begun: list[str] = []
    for entry in suite.index():
        if entry.task_id == task_id:
            return suite.task_at(entry.offset)
        if entry.task_id.startswith(task_id[:5]) and len(begun) < 1000:
            begun.append(entry.task_id)
    hint = suggest(task_id, begun[:8] if task_id.count(":") < 3 else begun)
    hint = hint or f"task ids look like {next(suite.index()).task_id}"
    raise InputError(f"{suite.folder}: there is no task {task_id!r}{hint_line(hint)}")
