"""Opening a frozen suite. Nothing here holds more than one prompt in memory."""

import json
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from benchfck.base.errors import CheckFailed, InputError
from benchfck.base.hashing import canonical_json, sha256, sha256_file
from benchfck.base.json_lines import read_versioned
from benchfck.tasks.answers.family_names import key_from_line
from benchfck.tasks.suite import suite_records as records
from benchfck.tasks.suite.suite_records import FrozenTask, IndexEntry, Item, Key, Manifest, from_line
from benchfck.tasks.suite.templates import Template

R = TypeVar("R")
_MAX_MANIFEST_BYTES = 1_000_000
_ALWAYS_LISTED = (
    records.TASKS,
    records.INDEX,
    records.TEMPLATES,
    records.PARSERS,
    records.KEYS,
    records.ITEMS,
    records.SPEC,
)


def suite_id_of(manifest: Manifest) -> str:
    """The id commits to every file, so publishing the id alone fixes the suite."""
    return sha256(
        canonical_json([manifest.kind, manifest.name, manifest.items, manifest.tasks, manifest.files])
    )


def read_manifest(folder: Path) -> Manifest:
    path = folder / records.MANIFEST
    if not path.is_file():
        cause = f"it has no {records.MANIFEST}" if folder.is_dir() else "there is no such folder"
        raise InputError(f"{folder}: not a suite: {cause}\n  hint: `benchfck compile` makes one")
    what = "the manifest of a benchfck suite"
    return read_versioned(Manifest, path, what, newest=records.FORMAT_VERSION, max_bytes=_MAX_MANIFEST_BYTES)


class FrozenSuite:
    """A suite's folder. `private/` may be absent: that is enough to run a model, though not to score."""

    def __init__(self, folder: Path, *, check: bool = True) -> None:
        self.folder = folder
        self.manifest = read_manifest(folder)
        self.has_private = (folder / "private").is_dir()
        if check:
            self.check_hashes()

    @property
    def suite_id(self) -> str:
        return self.manifest.suite_id

    def check_hashes(self) -> None:
        listed = self.manifest.files
        present = {
            path.relative_to(self.folder).as_posix()
            for half in ("public", "private")
            for path in (self.folder / half).rglob("*")
            if path.is_file() and not path.name.startswith(".")
        }
        problems = [
            f"{name} is not in the manifest" for name in sorted({*present, *_ALWAYS_LISTED} - {*listed})
        ]
        for name, expected in listed.items():
            if name in present:
                if sha256_file(self.folder / name) != expected:
                    problems.append(f"{name} does not match its SHA-256")
            elif self.has_private or not name.startswith("private/"):
                problems.append(f"{name} is missing")
        if suite_id_of(self.manifest) != self.suite_id:
            problems.append(f"{records.MANIFEST} does not match its suite_id")
        if problems:
            raise CheckFailed(
                f"{self.folder}: the suite has changed since it was frozen: {'; '.join(problems)}"
            )

    def path(self, name: str) -> Path:
        if name.startswith("private/") and not self.has_private:
            raise InputError(f"{self.folder}: this needs the suite's private/ folder, which holds the keys")
        return self.folder / name

    def document(self, name: str) -> dict[str, Any]:
        """One of the suite's JSON files, such as `records.PARSERS`."""
        content: dict[str, Any] = json.loads(self.path(name).read_bytes())
        return content

    @cached_property
    def validation(self) -> dict[str, Any]:
        """What the gates measured. Empty for a kind of suite that has no gates."""
        return self.document(records.VALIDATION) if records.VALIDATION in self.manifest.files else {}

    @property
    def keeps_kinds_apart(self) -> bool:
        return bool(self.validation.get("kinds_apart"))

    @cached_property
    def templates(self) -> dict[str, Template]:
        frozen = self.document(records.TEMPLATES)["templates"]
        return {
            t["id"]: Template(**{key: t[key] for key in t.keys() & Template.model_fields}) for t in frozen
        }

    def index(self) -> Iterator[IndexEntry]:
        return self._records(partial(from_line, IndexEntry), records.INDEX)

    def tasks(self) -> Iterator[FrozenTask]:
        """In the order of `index()` and `keys()`, and grouped in the order of `items()`."""
        return self._records(partial(from_line, FrozenTask), records.TASKS)

    @cached_property
    def parser_version(self) -> int:
        """The version of the parsers that the suite froze."""
        return int(self.document(records.PARSERS)["version"])

    def keys(self, parser_version: int | None = None) -> Iterator[Key]:
        """Each is scored by the suite's own version of the parsers, unless another is asked for."""
        version = parser_version or self.parser_version
        return (replace(key, parser_version=version) for key in self._records(key_from_line, records.KEYS))

    def items(self) -> Iterator[Item]:
        return self._records(partial(from_line, Item), records.ITEMS)

    def task_at(self, offset: int) -> FrozenTask:
        """The task whose index entry has this offset."""
        return self._record_at(partial(from_line, FrozenTask), records.TASKS, offset)

    def key(self, task_id: str) -> Key:
        key = self._record_at(key_from_line, records.KEYS, self._key_offsets[task_id])
        return replace(key, parser_version=self.parser_version)

    def item(self, item_id: str) -> Item:
        return self._record_at(partial(from_line, Item), records.ITEMS, self._item_offsets[item_id])

    @cached_property
    def _key_offsets(self) -> dict[str, int]:
        return self._offsets(records.KEYS, "task_id")

    @cached_property
    def _item_offsets(self) -> dict[str, int]:
        return self._offsets(records.ITEMS, "item_id")

    def _offsets(self, name: str, id_field: str) -> dict[str, int]:
        with self.path(name).open("rb") as file:
            return {json.loads(line)[id_field]: file.tell() - len(line) for line in file}

    def _record_at(self, read: Callable[[bytes], R], name: str, offset: int) -> R:
        with self.path(name).open("rb") as file:
            file.seek(offset)
            return read(file.readline())

    def _records(self, read: Callable[[bytes], R], name: str) -> Iterator[R]:
        path = self.path(name)
        with path.open("rb", buffering=1 << 20) as file:
            for number, line in enumerate(file, 1):
                try:
                    yield read(line)
                except ValidationError as error:
                    problem = error.errors()[0]
                    cause = " ".join([*map(str, problem["loc"]), problem["msg"]])
                    raise CheckFailed(f"{path}:{number}: damaged record: {cause}") from None
