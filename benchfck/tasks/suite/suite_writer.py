"""Writing a suite in a staging folder, and moving it into place when whole. A killed build can resume."""

import hashlib
import json
import logging
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any

import tomli_w
from filelock import FileLock, Timeout

from benchfck.base.errors import ANOTHER_FOLDER, BenchfckError, InputError, hint_line
from benchfck.base.hashing import canonical_json, json_document, sha256, sha256_file
from benchfck.tasks.answers.conformance import frozen_parsers
from benchfck.tasks.suite import suite_records as records
from benchfck.tasks.suite.frozen_suite import read_manifest, suite_id_of
from benchfck.tasks.suite.suite_records import FrozenTask, IndexEntry, Item, Key, Manifest, TaskInfo, to_line
from benchfck.tasks.suite.templates import Template

_STREAMS = (records.TASKS, records.INDEX, records.KEYS, records.ITEMS)
_HALVES = ("public", "private")
_STAGED = {"lock", "fingerprint", "journal.jsonl", "suite", "replaced"}
_INFO_FIELDS = [field.name for field in fields(TaskInfo)]


class SuiteWriter:
    """Made by `staged_suite`. To resume, exhaust `recovered()` before the first `add`."""

    def __init__(self, staging: Path, destination: Path, spec: bytes, files: ExitStack) -> None:
        self.items = self.tasks = 0
        self._folder, self._destination, self._spec = staging / "suite", destination, spec
        for half in _HALVES:
            (self._folder / half).mkdir(parents=True, exist_ok=True)
        self._streams = [files.enter_context((self._folder / name).open("a+b")) for name in _STREAMS]
        self._journal = files.enter_context((staging / "journal.jsonl").open("a+b"))
        self._hashes = [hashlib.sha256() for _ in _STREAMS]
        self._sizes = [0] * len(_STREAMS)
        self._journal_size = 0

    def recovered(self) -> Iterator[Any]:
        """The note of each item that an earlier build of this spec wrote in full."""
        for file in (self._journal, *self._streams):
            file.seek(0)
        while (line := self._journal.readline()).endswith(b"\n"):
            try:
                entry = json.loads(line)
            except ValueError:
                break
            hashes = [digest.copy() for digest in self._hashes]
            for stream, digest, old, new in zip(
                self._streams, hashes, self._sizes, entry["sizes"], strict=True
            ):
                digest.update(stream.read(new - old))
            if [digest.hexdigest() for digest in hashes] != entry["hashes"]:
                break  # the journal reached the disk and the data did not
            self._hashes, self._sizes, self.tasks = hashes, entry["sizes"], entry["tasks"]
            self._journal_size += len(line)
            self.items += 1
            yield entry["note"]

    def _drop_unrecovered(self) -> None:
        for file, size in zip(
            (self._journal, *self._streams), (self._journal_size, *self._sizes), strict=True
        ):
            if file.seek(0, os.SEEK_END) != size:
                file.truncate(size)

    def _append(self, name: str, record: object) -> None:
        position, line = _STREAMS.index(name), to_line(record)
        self._sizes[position] += self._streams[position].write(line)
        self._hashes[position].update(line)

    def add(self, item: Item, tasks: Iterable[tuple[FrozenTask, Key]], note: object = None) -> None:
        """Write one item. If the build is killed later, `recovered()` gives back its `note`."""
        self._drop_unrecovered()
        for task, key in tasks:
            info = {name: getattr(task, name) for name in _INFO_FIELDS}
            self._append(records.INDEX, IndexEntry(offset=self._sizes[0], **info))
            self._append(records.TASKS, task)
            self._append(records.KEYS, key)
            self.tasks += 1
        self._append(records.ITEMS, item)
        self.items += 1
        for stream in self._streams:
            stream.flush()
        hashes = [digest.hexdigest() for digest in self._hashes]
        line = canonical_json({"sizes": self._sizes, "hashes": hashes, "tasks": self.tasks, "note": note})
        self._journal_size += self._journal.write(line.encode() + b"\n")
        self._journal.flush()

    def finish(
        self,
        kind: str,
        name: str,
        templates: Sequence[Template],
        extra_files: Mapping[str, bytes],
    ) -> Manifest:
        """Freeze the suite, and move it into place."""
        self._drop_unrecovered()
        version = {"format_version": records.FORMAT_VERSION}
        frozen = [template.model_dump() | {"sha256": template.sha256} for template in templates]
        documents = {
            records.SPEC: self._spec,
            records.TEMPLATES: json_document(version | {"templates": frozen}),
            records.PARSERS: json_document(version | frozen_parsers({each.family for each in templates})),
            **extra_files,
        }
        hashes = {path: digest.hexdigest() for path, digest in zip(_STREAMS, self._hashes, strict=True)}
        hashes |= {path: sha256(content) for path, content in documents.items()}
        files = dict(sorted(hashes.items()))
        manifest = Manifest(
            kind=kind, name=name, suite_id="", items=self.items, tasks=self.tasks, files=files
        )
        manifest.suite_id = suite_id_of(manifest)
        documents[records.MANIFEST] = json_document(json.loads(to_line(manifest)))
        for path, content in documents.items():
            (self._folder / path).write_bytes(content)
        for stream in self._streams:
            os.fsync(stream.fileno())
            stream.close()
        old = _replaceable_suite(self._destination)
        if self._destination.exists():
            self._destination.rename(self._folder.with_name("replaced"))
        self._folder.rename(self._destination)
        if old and old.suite_id != manifest.suite_id:
            logging.getLogger("benchfck").warning(
                f"warning: this replaced a different suite in {self._destination} "
                f"(id {old.suite_id[:12]}, now {manifest.suite_id[:12]}). "
                "Runs of the old one can be resumed, scored or verified only with a copy of it."
            )
        return manifest


@contextmanager
def staged_suite(destination: Path, spec: Mapping[str, Any]) -> Iterator[SuiteWriter]:
    """A writer for the suite of `spec`. The staging folder is kept after a kill, and removed on an error."""
    _replaceable_suite(destination)
    destination = destination.resolve()
    staging = destination.with_name(f".{destination.name}.partial")
    spec = {"format_version": records.FORMAT_VERSION, **spec}
    # A multi-line string would read back without its carriage returns.
    text = tomli_w.dumps(spec, multiline_strings="\\r" not in json.dumps(spec)).encode()
    staging.mkdir(parents=True, exist_ok=True)
    if staging.is_symlink() or {path.name for path in staging.iterdir()} - _STAGED:
        raise InputError(f"{staging}: the build needs this folder, but it holds something else")
    with ExitStack() as files:
        try:
            files.enter_context(FileLock(staging / "lock", timeout=0))
        except Timeout:
            raise InputError(f"{destination}: another build is writing this suite") from None
        _discard_other_build(staging, sha256(text) + code_fingerprint())
        try:
            yield SuiteWriter(staging, destination, text, files)
        except BenchfckError:
            shutil.rmtree(staging, ignore_errors=True)
            raise
        shutil.rmtree(staging, ignore_errors=True)


def code_fingerprint() -> str:
    """A hash of the source, so that a build is not resumed by different code."""
    return sha256(b"".join(path.read_bytes() for path in sorted(Path(__file__).parents[2].rglob("*.py"))))


def _discard_other_build(staging: Path, fingerprint: str) -> None:
    marker = staging / "fingerprint"
    if not marker.exists() or marker.read_text() != fingerprint:
        (staging / "journal.jsonl").unlink(missing_ok=True)
        shutil.rmtree(staging / "suite", ignore_errors=True)
        marker.write_text(fingerprint)
    shutil.rmtree(staging / "replaced", ignore_errors=True)


def _replaceable_suite(destination: Path) -> Manifest | None:
    """The suite that stands at `destination`, if any. It is an error if replacing it would lose anything."""
    if not destination.exists():
        return None
    hint = ANOTHER_FOLDER
    if destination.is_dir() and destination.resolve() == Path.cwd():
        raise InputError(f"{destination}: a suite cannot replace the current folder{hint}")
    if destination.is_dir() and not any(destination.iterdir()):
        return None
    try:
        manifest = read_manifest(destination)
    except InputError:
        raise InputError(f"{destination}: it exists and is not a suite, so it is left alone{hint}") from None
    for path in sorted(destination.rglob("*")):
        if loss := _loss(path, path.relative_to(destination).as_posix(), manifest):
            hint = hint_line("move that out of the suite, or choose another folder with -o")
            raise InputError(f"{destination}: replacing this suite would {loss}{hint}")
    return manifest


def _loss(path: Path, name: str, manifest: Manifest) -> str:
    """What the user would lose with this part of a suite. Nothing, if it is as benchfck wrote it."""
    if path.is_symlink():
        return f"delete the link {path}"
    if path.is_dir():
        return "" if name in _HALVES or any(path.iterdir()) else f"delete {path}"
    if name == records.MANIFEST:
        unchanged = suite_id_of(manifest) == manifest.suite_id
    elif name in manifest.files and path.is_file():
        unchanged = sha256_file(path) == manifest.files[name]
    else:
        return f"delete {path}"
    return "" if unchanged else f"discard the changes to {path}"
