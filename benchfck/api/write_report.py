"""Writing a report. Sorting wrong answers into kinds runs flawed machines, so it is a step of its own."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from benchfck.base.errors import InputError, Source
from benchfck.measuring.report.opening import open_runs
from benchfck.measuring.run.store.run_records import Slot
from benchfck.measuring.run.store.stored_run import StoredRun
from benchfck.registries import ASKERS, SUITE_KINDS
from benchfck.tasks.answers.json_answers import NUMBER
from benchfck.tasks.families.input.answer import InputFamily
from benchfck.tasks.suite.frozen_suite import FrozenSuite
from benchfck.tasks.suite.suite_records import IndexEntry

if TYPE_CHECKING:
    from benchfck.measuring.page.report_writer import WrittenReport

_BYTES = {str(byte) for byte in range(256)}


def report_runs(
    folders: Sequence[Path],
    page: Path | None = None,
    *,
    suites: Sequence[Path] = (),
    keys: bool = True,
    **options: Any,
) -> "WrittenReport":
    """`suites` says where suites have moved to."""
    from benchfck.measuring.page.report_writer import write_report  # matplotlib takes a second to load

    runs = open_runs(folders, suites)
    for suite in () if keys else {run.suite for run in runs}:
        # Even without keys, a page shows each task's id and group.
        if leak := SUITE_KINDS[suite.manifest.kind].key_leak(suite):
            raise InputError(
                f"{suite.folder}: --no-keys cannot hide this suite's keys: {leak}"
                "\n  hint: compile its spec again with rotate = true under [questions], and run that suite"
            )
    return write_report(runs, page, keys=keys, explain=kinds_of_mistakes, comment=what_it_prints, **options)


def what_it_prints(suite: FrozenSuite, task: IndexEntry, answer: str) -> str:
    """For a wrong answer that is an input."""
    if task.family != InputFamily.name:
        return ""
    from benchfck.api.one_program import run_parsed  # loads the compiler
    from benchfck.toolchain.ir.checker import load_program
    from benchfck.toolchain.ir.interpreter import MAX_OPERATIONS

    item = suite.item(task.item_id)
    numbers = NUMBER.findall(answer)
    if len(numbers) != len(item.input) or not _BYTES.issuperset(numbers):
        return f"The program reads {len(item.input)} of the numbers from 0 to 255."
    run = run_parsed(load_program(Source(item.drawn.ir)), bytes(map(int, numbers)), MAX_OPERATIONS)
    return f"On this input the program prints `{list(run.output)}`."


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
    from benchfck.tasks.generate.flawed_runs import WrongAnswer  # loads the compiler
    from benchfck.tasks.generate.suite_plan import frozen_encodings

    encodings = frozen_encodings(suite)
    item_named = lru_cache(maxsize=1)(suite.item)
    kinds: dict[Slot, str] = {}
    known: dict[tuple[object, ...], str | None] = {}
    for task, score in wrong:
        encoding, answer = encodings[task.encoding], score.answer or ""
        # Encodings of one level that are not shuffled can go wrong in the same ways.
        level = encoding.name if encoding.shuffle else encoding.on_tape
        if (same := (task.item_id, task.family, task.question, level, answer)) not in known:
            parts = suite.task_at(task.offset), suite.key(task.task_id), item_named(task.item_id)
            known[same] = ASKERS[task.family].mistake(WrongAnswer(*parts, encoding, answer))
        if kind := known[same]:
            kinds[task.task_id, score.repeat] = kind
    return kinds
