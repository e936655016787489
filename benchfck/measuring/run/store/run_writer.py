"""Writing a run: one writer at a time, under settings that never change, and nothing lost to a kill."""

import json
import mmap
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import ValidationError

from benchfck.base.errors import ANOTHER_FOLDER, CheckFailed, InputError
from benchfck.base.files import replacing
from benchfck.base.hashing import canonical_json, json_document
from benchfck.measuring.run.store import run_records as records
from benchfck.measuring.run.store.run_records import (
    ChosenTask,
    Failure,
    Response,
    RunInfo,
    Slot,
)
from benchfck.measuring.run.store.stored_run import StoredRun, read_lines, read_run_info
from benchfck.tasks.suite.frozen_suite import FrozenSuite
from benchfck.tasks.suite.suite_records import MANIFEST, from_line, to_line

_DERIVED = (records.SUMMARY, records.SCORES, records.DIAGNOSIS)
_LOGS = {
    records.RESPONSES: Response,
    records.ERRORS: Failure,
    records.CHOICES: ChosenTask,
    records.TRIES: records.Try,
}
# What `benchfck report` writes into a run's folder.
_REPORTS = ("report.html", "comparison.html", "report")
# The fields of a `RunInfo` that change no reply. A resumed run must agree in every other.
_RESTATED = ("price", "context", "parser_version")
_NO_IDENTITY = (*_RESTATED, "format_version", "suite_paths", "benchfck_version", "created", "widenings")
# Where a model's layers are put may change too, so that a run that ran out of memory can go on.
_PLACEMENT = "the setting device_map"


def fingerprint(response: Response) -> int:
    """Equal for two replies that a server gave alike. It holds within one process only."""
    ending = (
        response.finish_reason if response.server_finish_reason is None else response.server_finish_reason
    )
    text = response.response or "" if response.reasoning else response.response
    return hash((text, ending or None, response.refusal))


def stored_slots(folder: Path) -> dict[Slot, int]:
    lines = read_lines(Response, folder / records.RESPONSES)
    return {(response.task_id, response.repeat): fingerprint(response) for _, _, response in lines}


class RunWriter:
    """Made by `open_run`, and good only while that holds the lock."""

    def __init__(self, run: StoredRun) -> None:
        self.run = run
        for name, kind in _LOGS.items():
            if name in run.hashed_files or (run.folder / name).exists():
                _mend(run.folder / name, kind)
        _sync_folder(run.folder)

    def append(self, lines: Iterable[bytes], *, sync: bool = True) -> None:
        """Add serialized responses. With `sync`, they are on the disk when this returns."""
        self._add(records.RESPONSES, lines, sync)

    def note(self, name: str, record: Failure | ChosenTask | records.Try, *, sync: bool = True) -> None:
        self._add(name, [to_line(record)], sync)

    def _add(self, name: str, lines: Iterable[bytes], sync: bool) -> None:
        for derived in _DERIVED:
            (self.run.folder / derived).unlink(missing_ok=True)
        _append(self.run.folder / name, lines, sync)


@contextmanager
def open_run(folder: Path, suite: FrozenSuite, wanted: RunInfo) -> Iterator[RunWriter]:
    """Start the run that `wanted` describes, or take up the same one where it stopped."""
    refuse_foreign_folder(folder, suite)
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / ".lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"{folder}: another process is writing this run") from None
    try:
        info, continues = settle(folder, wanted)
        if not continues:  # what failed under a mistyped setting says nothing of this run
            for name in (records.ERRORS, records.CHOICES, *_DERIVED):
                (folder / name).unlink(missing_ok=True)
        document = json_document(json.loads(to_line(replace(info, suite_paths=_paths_to(suite, folder)))))
        if not (folder / records.RUN).exists() or (folder / records.RUN).read_bytes() != document:
            with replacing(folder / records.RUN) as file:
                file.write(document)
        yield RunWriter(StoredRun(folder, suite))
    finally:
        lock.release()


def _paths_to(suite: FrozenSuite, folder: Path) -> list[str]:
    place = suite.folder.resolve()
    try:
        return [Path(os.path.relpath(place, folder.resolve())).as_posix(), str(place)]
    except ValueError:  # on Windows, no relative path leads to another drive
        return [str(place)]


def settle(folder: Path, wanted: RunInfo) -> tuple[RunInfo, bool]:
    """The run's description if `wanted` may go into the folder, and whether it continues the stored one."""
    now = datetime.now(UTC).isoformat(timespec="seconds")
    fresh = replace(wanted, benchfck_version=version("benchfck"), created=now)
    if not (folder / records.RUN).exists():
        return fresh, False
    stored = read_run_info(folder)
    if stored.source == wanted.source == "file":  # the lines themselves say how many repeats there are
        stored.selection.repeats = max(stored.selection.repeats, wanted.selection.repeats)
        wanted = replace(wanted, selection=replace(wanted.selection, repeats=stored.selection.repeats))
    if stored.adaptive and wanted.adaptive:  # a run keeps the policy that it began with
        wanted = replace(wanted, adaptive=replace(stored.adaptive, requests=wanted.adaptive.requests))
    for name in _RESTATED:
        setattr(stored, name, getattr(wanted, name) or getattr(stored, name))
    if not _changes(stored, wanted):
        return replace(stored, settings=wanted.settings), True
    widened = _widened(folder, stored, wanted, now)
    if not _changes(widened, wanted):
        return replace(widened, settings=wanted.settings), True
    # A mistyped model or address leaves no reply behind. A batch's replies may be on their way.
    replies = folder / records.RESPONSES
    if stored.source != "batch" and (not replies.exists() or not replies.stat().st_size):
        return fresh, False
    changes = "; ".join(_changes(widened, wanted))
    raise InputError(f"{folder}: it holds a different run: {changes}{ANOTHER_FOLDER}")


def _widened(folder: Path, stored: RunInfo, wanted: RunInfo, now: str) -> RunInfo:
    """The stored run, with as much of what is wanted as only adds to it."""
    selection = wanted.selection if wanted.selection.covers(stored.selection) else stored.selection
    adaptive = stored.adaptive
    if adaptive and wanted.adaptive:
        adaptive = replace(adaptive, requests=max(adaptive.requests, wanted.adaptive.requests))
    widening = records.Widening(
        at=now,
        selection=stored.selection,
        requests=stored.adaptive.requests if stored.adaptive else None,
        responses=len(stored_slots(folder)),
        choices=sum(1 for _ in read_lines(ChosenTask, folder / records.CHOICES)),
    )
    widenings = [*(stored.widenings or ()), widening]
    return replace(stored, selection=selection, adaptive=adaptive, widenings=widenings)


def _changes(stored: RunInfo, wanted: RunInfo) -> list[str]:
    old, new = _identity(stored), _identity(wanted)
    return [
        f"{name} was {old.get(name, 'not set'):.200}, and is now {new.get(name, 'not set'):.200}"
        for name in old | new
        if old.get(name) != new.get(name)
    ]


def _identity(info: RunInfo) -> dict[str, str]:
    """All that could change a reply, or which replies there are."""
    # A line leaves out what is not set. 1.0 and 1 are one value.
    named = json.loads(
        to_line(info), parse_float=lambda text: int(n) if (n := float(text)).is_integer() else n
    )
    named |= named.pop("selection")
    named |= {f"the setting {name}": value for name, value in named.pop("settings").items()}
    named.pop(_PLACEMENT, None)
    if policy := named.pop("adaptive", None):
        named |= {"--adaptive": policy.pop("requests"), "the policy": policy}
    return {name: canonical_json(value) for name, value in named.items() if name not in _NO_IDENTITY}


def refuse_frozen_folder(folder: Path, suite: FrozenSuite) -> None:
    """A new file there would make the suite fail its hashes."""
    if any(folder.resolve().is_relative_to(suite.folder.resolve() / half) for half in ("public", "private")):
        raise InputError(f"{folder}: this is inside the suite's frozen files{ANOTHER_FOLDER}")


def refuse_foreign_folder(folder: Path, suite: FrozenSuite) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: a run is a folder, and this is a file{ANOTHER_FOLDER}")
    refuse_frozen_folder(folder, suite)
    if (folder / records.RUN).exists():
        read_run_info(folder)  # another tool may have a file of that name
        return
    for name in (MANIFEST, records.RUN, records.BATCH, *_LOGS, *_DERIVED, *_REPORTS):
        if os.path.lexists(folder / name):
            raise InputError(f"{folder}: it is not a run, and already holds {name}{ANOTHER_FOLDER}")


def _append(path: Path, lines: Iterable[bytes], sync: bool) -> None:
    size = path.stat().st_size if path.exists() else 0
    try:
        with path.open("ab") as file:
            file.writelines(lines)
            file.flush()
            if sync:
                os.fsync(file.fileno())
    except OSError as error:  # a full disk must not leave half a line for the next reply to join
        if path.exists():
            os.truncate(path, size)
        raise CheckFailed(
            f"{path}: {error.strerror}\n  hint: what is stored is whole, and the same command resumes"
        ) from None


def _mend(path: Path, kind: type) -> None:
    """End the file with a whole line: a kill can tear the last one, or take only its line end."""
    with path.open("a+b") as file:
        start = 0
        if file.seek(0, os.SEEK_END):
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
                start = content.rfind(b"\n") + 1
        file.seek(start)
        if tail := file.read():
            try:
                from_line(kind, tail)
            except ValidationError:
                file.truncate(start)
            else:
                file.write(b"\n")


def _sync_folder(folder: Path) -> None:
    """A new file's name is durable only once its folder is."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
