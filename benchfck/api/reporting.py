"""Writing a report. Sorting wrong answers into kinds runs flawed machines, so it is a step of its own."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from benchfck.families.registry import family_named
from benchfck.run.store.reader import StoredRun
from benchfck.run.store.records import Slot

if TYPE_CHECKING:
    from benchfck.report.build import Written


def report_runs(folders: Sequence[Path], page: Path | None = None, **options: Any) -> "Written":
    from benchfck.report.build import write_report  # matplotlib takes a second to load

    return write_report(folders, page, explain=kinds_of_mistakes, **options)


def kinds_of_mistakes(run: StoredRun) -> dict[Slot, str]:
    """For each wrong answer that permissive_extract read, where its family sorts them."""
    suite = run.suite
    wrong = [
        (row.task, row.permissive_extract)
        for row in run.scored()
        if row.permissive_extract.outcome == "wrong"
    ]
    if not wrong or suite.manifest.kind != "programs":
        return {}
    from benchfck.audit.frozen import frozen_recipe  # loads the compiler
    from benchfck.families.asking.mistakes import WrongAnswer

    encodings = {encoding.name: encoding for encoding in frozen_recipe(suite).encodings}
    item_named = lru_cache(maxsize=1)(suite.item)
    kinds: dict[Slot, str] = {}
    known: dict[tuple[object, ...], str | None] = {}
    for task, score in wrong:
        encoding, answer = encodings[task.encoding], score.answer or ""
        # Encodings of one level that are not shuffled can go wrong in the same ways.
        level = encoding.name if encoding.shuffle else encoding.on_tape
        if (same := (task.item_id, task.family, task.question, level, answer)) not in known:
            parts = suite.task_at(task.offset), suite.key(task.task_id), item_named(task.item_id)
            known[same] = family_named(task.family).questions.mistake(WrongAnswer(*parts, encoding, answer))
        if kind := known[same]:
            kinds[task.task_id, score.repeat] = kind
    return kinds
