"""Taking replies from a file, plain or from a batch: all of it or, if any line is bad, none."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Any

from benchfck.base.errors import InputError, suggest
from benchfck.run import records
from benchfck.run.batch import read_result
from benchfck.run.chat import counts_of, failure_of, request_of, text_of
from benchfck.run.reader import read_run_info
from benchfck.run.records import MAX_REPEATS, Failure, Response, RunInfo, Selection, Slot
from benchfck.run.store import RunWriter, fingerprint, open_run, stored_slots
from benchfck.suite.reader import FrozenSuite
from benchfck.suite.records import KEYS, to_line

_MAX_PROBLEMS_SHOWN = 20
_SHAPE = 'each line is one object: {"task_id": "...", "response": "..."}'
_TEXTS = ("response", "reasoning", "finish_reason", "refusal", "model", "prompt_sha256")


@dataclass
class _Incoming:
    # For each reply, in the order of the spool: its line in the file, and its fingerprint.
    replies: dict[Slot, tuple[int, int]] = field(default_factory=dict)
    failures: list[Failure] = field(default_factory=list)


@contextmanager
def imported(suite: FrozenSuite, path: Path, folder: Path, model: str | None) -> Iterator[RunWriter]:
    """The run in `folder`, with the file's replies added. Given the run's own replies, it adds nothing."""
    suite.path(KEYS)
    info = RunInfo(suite_id=suite.suite_id, source="file", model=text_of(model or path.stem) or "model")
    if (folder / records.RUN).exists():
        stored = read_run_info(folder)
        same_run = replace(stored, suite_id=suite.suite_id, model=model or stored.model)
        if path.resolve() == (folder / records.RESPONSES).resolve():
            if stored.suite_id != suite.suite_id:
                raise InputError(f"{folder}: this run is of suite {stored.suite_id[:12]}, not {suite.folder}")
            with open_run(folder, suite, same_run) as writer:
                yield writer
            return
        if stored.source in ("file", "batch"):
            info = same_run
    with tempfile.TemporaryFile() as spool:
        incoming = _read_file(path, suite, info, spool)
        if info.source == "file":
            slots = (*incoming.replies, *((f.task_id, f.repeat) for f in incoming.failures))
            info.selection = Selection(repeats=1 + max(repeat for _, repeat in slots))
        with open_run(folder, suite, info) as writer:
            _add(writer, path, incoming, spool)
            yield writer


def _add(writer: RunWriter, path: Path, incoming: _Incoming, spool: IO[bytes]) -> None:
    folder = writer.run.folder
    stored = stored_slots(folder)
    for slot, (number, mark) in incoming.replies.items():
        if stored.get(slot, mark) != mark:
            raise InputError(
                f"{path}:{number}: {folder} already holds a different response to {slot[0]}"
                "\n  hint: choose another folder with -o"
            )
    spool.seek(0)
    writer.append(line for slot, line in zip(incoming.replies, spool, strict=True) if slot not in stored)
    noted = set(map(to_line, writer.run.failures()))
    if failures := [failure for failure in incoming.failures if to_line(failure) not in noted]:
        writer.note_failures(failures)


def _read_file(path: Path, suite: FrozenSuite, info: RunInfo, spool: IO[bytes]) -> _Incoming:
    prompts = {task.task_id: task.prompt_sha256 for task in filter(info.selection.holds, suite.index())}
    repeats = info.selection.repeats if info.source == "batch" else MAX_REPEATS
    incoming, problems, bad_lines = _Incoming(), [], 0
    with path.open("rb", buffering=1 << 20) as file:
        for number, line in enumerate(file, 1):
            if number == 1 and line.startswith((b"\xff\xfe", b"\xfe\xff")):
                raise InputError(f"{path}:1: this is UTF-16 text\n  hint: save the file as UTF-8")
            try:
                if (record := _read_line(line)) is None:
                    continue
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
                if (bad_lines := bad_lines + 1) <= _MAX_PROBLEMS_SHOWN:
                    problems.append(f"{path}:{number}: {problem}")
                continue
            if info.source == "batch":
                record.request, record.prompt_sha256 = request_of(info), prompts[record.task_id]
            incoming.replies[slot] = number, fingerprint(record)
            spool.write(record.to_line())
    if problems:
        count = f"{bad_lines:,} bad line{'s' * (bad_lines > 1)}"
        raise InputError("\n".join([*problems, f"{path} has {count}, so nothing was stored"]))
    if not incoming.replies and not incoming.failures:
        raise InputError(f"{path}: it holds no responses\n  hint: {_SHAPE}")
    return incoming


def _read_line(line: bytes) -> Response | Failure | None:
    try:
        text = line.decode().removeprefix("\ufeff")
        if not text or text.isspace():
            return None
        fields = json.loads(text)
    except UnicodeDecodeError:
        raise InputError("this is not UTF-8 text; save the file as UTF-8") from None
    except json.JSONDecodeError as error:
        if b"}\r{" in line:
            raise InputError("the lines end in CR alone; save the file with LF or CRLF line ends") from None
        raise InputError(f"not valid JSON at character {error.pos + 1} ({error.msg}); {_SHAPE}") from None
    except (ValueError, RecursionError):
        raise InputError("the JSON is nested too deeply, or holds an enormous number") from None
    if not isinstance(fields, dict):
        raise InputError(f"this is not a JSON object; {_SHAPE}")
    return read_result(fields) if "custom_id" in fields and "task_id" not in fields else _read_plain(fields)


def _read_plain(fields: dict[str, Any]) -> Response | Failure:
    for name in ("task_id",) if fields.get("error") else ("task_id", "response"):
        if name not in fields:
            near = [key for key in list(fields)[:50] if suggest(key, [name]).startswith("did")]
            raise InputError(f'there is no "{name}"; ' + (f"rename {near[0]!r}" if near else _SHAPE))
    task_id, repeat = fields["task_id"], fields.get("repeat")
    if not isinstance(task_id, str):
        raise InputError("task_id must be text")
    if repeat is not None and type(repeat) is not int:
        raise InputError("repeat must be a whole number")
    if fields.get("error"):
        return failure_of((task_id, repeat or 0), None, fields)
    texts = {name: fields.get(name) for name in _TEXTS}
    for name, value in texts.items():
        if not isinstance(value, str | None):
            raise InputError(f"{name} must be a JSON string or null, not {type(value).__name__}")
    cleaned: dict[str, Any] = {name: text_of(value) for name, value in texts.items()}
    return Response(task_id=task_id, repeat=repeat or 0, usage=counts_of(fields.get("usage")), **cleaned)
