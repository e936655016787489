"""Taking replies from a file, plain or from a batch: all of it or, if any line is bad, none."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO

from benchfck.base.errors import ANOTHER_FOLDER, InputError
from benchfck.measuring.run.exchange.reply_files import entries
from benchfck.measuring.run.options import MAX_REPEATS
from benchfck.measuring.run.providers.endings import standardize
from benchfck.measuring.run.providers.function import SHAPE
from benchfck.measuring.run.providers.provider import request_of
from benchfck.measuring.run.providers.server_errors import text_of
from benchfck.measuring.run.store import run_records as records
from benchfck.measuring.run.store.run_records import Failure, Price, RunInfo, Selection, Slot
from benchfck.measuring.run.store.run_writer import RunWriter, fingerprint, open_run, stored_slots
from benchfck.measuring.run.store.stored_run import read_run_info
from benchfck.tasks.suite.frozen_suite import FrozenSuite
from benchfck.tasks.suite.suite_records import KEYS

_MAX_PROBLEMS_SHOWN = 20


@dataclass
class _Incoming:
    # For each reply, in the order of the spool: its line in the file, and its fingerprint.
    replies: dict[Slot, tuple[int, int]] = field(default_factory=dict)
    failures: list[Failure] = field(default_factory=list)


@contextmanager
def imported(
    suite: FrozenSuite,
    path: Path,
    folder: Path,
    model: str | None,
    *,
    parser_version: int | None = None,
    price: Price | None = None,
) -> Iterator[RunWriter]:
    """The run in `folder`, with the file's replies added. Given the run's own replies, it adds nothing."""
    suite.path(KEYS)
    info = RunInfo(suite_id=suite.suite_id, source="file", model=text_of(model or path.stem) or "model")
    info.parser_version, info.price = parser_version, price
    if (folder / records.RUN).exists():
        stored = read_run_info(folder)
        same_run = replace(stored, suite_id=suite.suite_id, model=model or stored.model)
        same_run.parser_version, same_run.price = parser_version, price
        if path.resolve() == (folder / records.RESPONSES).resolve():
            if stored.suite_id != suite.suite_id:
                raise InputError(f"{folder}: this run is of suite {stored.suite_id[:12]}, not {suite.folder}")
            with open_run(folder, suite, same_run) as writer:
                yield writer
            return
        if stored.source in ("file", "batch"):
            info = same_run
    with _spool(path) as spool:
        incoming = _read_file(path, suite, info, spool)
        if info.source == "file":
            slots = (*incoming.replies, *((f.task_id, f.repeat) for f in incoming.failures))
            info.selection = Selection(repeats=1 + max(repeat for _, repeat in slots))
        with open_run(folder, suite, info) as writer:
            _add(writer, path, incoming, spool)
            yield writer


@contextmanager
def _spool(path: Path) -> Iterator[IO[bytes]]:
    """Holds the checked replies until the whole file has passed."""
    try:
        with tempfile.TemporaryFile() as spool:
            yield spool
    except OSError as error:
        error.filename = error.filename or f"a temporary copy of {path} in {tempfile.gettempdir()}"
        raise


def _add(writer: RunWriter, path: Path, incoming: _Incoming, spool: IO[bytes]) -> None:
    folder = writer.run.folder
    stored = stored_slots(folder)
    for slot, (number, mark) in incoming.replies.items():
        if stored.get(slot, mark) != mark:
            raise InputError(
                f"{path}:{number}: {folder} already holds a different response to {slot[0]}{ANOTHER_FOLDER}"
            )
    spool.seek(0)
    writer.append(line for slot, line in zip(incoming.replies, spool, strict=True) if slot not in stored)
    noted = {(failure.task_id, failure.repeat, failure.message) for failure in writer.run.failures()}
    for failure in incoming.failures:
        if (failure.task_id, failure.repeat, failure.message) not in noted:
            writer.note(records.ERRORS, failure, sync=False)


def _read_file(path: Path, suite: FrozenSuite, info: RunInfo, spool: IO[bytes]) -> _Incoming:
    prompts = {task.task_id: task.prompt_sha256 for task in filter(info.selection.holds, suite.index())}
    repeats = info.selection.repeats if info.source == "batch" else MAX_REPEATS
    incoming, problems, bad_lines = _Incoming(), [], 0
    for number, read in entries(path):
        try:
            record = read()
            slot = record.task_id, record.repeat
            if record.task_id not in prompts:
                whole = "this run" if info.source == "batch" else "the suite"
                raise InputError(f"{whole} has no task {record.task_id!r:.100}")
            if not 0 <= record.repeat < repeats:
                raise InputError(f"repeat must be from 0 to {repeats - 1}")
            if isinstance(record, Failure):
                incoming.failures.append(record)
                continue
            if slot in incoming.replies:
                raise InputError(
                    f"{record.task_id} repeats line {incoming.replies[slot][0]}; "
                    'number the samples of one task with "repeat": 0, 1, ...'
                )
            if record.prompt_sha256 not in (None, prompts[record.task_id]):
                raise InputError(f"prompt_sha256 is not that of the prompt of {record.task_id}")
        except InputError as problem:
            bad_lines += 1
            if bad_lines <= _MAX_PROBLEMS_SHOWN:
                problems.append(f"{path}:{number}: {problem}")
            continue
        if info.source == "batch":
            record.request, record.prompt_sha256 = request_of(info), prompts[record.task_id]
        standardize(record, info)
        incoming.replies[slot] = number, fingerprint(record)
        spool.write(record.to_line())
    if problems:
        count = f"{bad_lines:,} bad line{'s' * (bad_lines > 1)}"
        raise InputError("\n".join([*problems, f"{path} has {count}, so nothing was stored"]))
    if not incoming.replies and not incoming.failures:
        raise InputError(f"{path}: it holds no responses\n  hint: {SHAPE}")
    return incoming
