"""Opening a run. Nothing here holds more than one reply in memory."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeVar

from pydantic import ValidationError

from benchfck.base.errors import CheckFailed, InputError
from benchfck.base.hashing import sha256_file
from benchfck.base.json_lines import read_versioned
from benchfck.base.messages import Message, messages_sha256
from benchfck.measuring.run.store import run_records as records
from benchfck.measuring.run.store.run_records import (
    Response,
    RunInfo,
    ScoreRow,
    Summary,
)
from benchfck.tasks.answers.scoring import PARSERS, Parser
from benchfck.tasks.suite.frozen_suite import FrozenSuite, read_manifest
from benchfck.tasks.suite.suite_records import MANIFEST, IndexEntry, from_line

R = TypeVar("R")
_MAX_DOCUMENT_BYTES = 20_000_000


class Scored(NamedTuple):
    """One response that the run asked for. If it never came, both outcomes are `missing`."""

    task: IndexEntry
    strict_exact: ScoreRow
    permissive_extract: ScoreRow


def read_run_info(folder: Path) -> RunInfo:
    if not (folder / records.RUN).is_file():
        cause = f"it has no {records.RUN}" if folder.is_dir() else "there is no such folder"
        raise InputError(f"{folder}: not a run: {cause}\n  hint: `benchfck run` or `score` makes one")
    return _document(RunInfo, folder / records.RUN)


def read_summary(folder: Path) -> Summary:
    return _document(Summary, folder / records.SUMMARY)


def _document(kind: type[R], path: Path) -> R:
    what = f"the {path.name} of a benchfck run"
    return read_versioned(kind, path, what, newest=records.FORMAT_VERSION, max_bytes=_MAX_DOCUMENT_BYTES)


def read_lines(kind: type[R], path: Path) -> Iterator[tuple[int, int, R]]:
    """Each record with its line number and offset. A last line that a kill tore is no record."""
    if not path.exists():
        return
    offset = 0
    with path.open("rb", buffering=1 << 20) as file:
        for number, line in enumerate(file, 1):
            try:
                record = from_line(kind, line)
            except ValidationError as error:
                if not line.endswith(b"\n"):
                    return
                problem = error.errors()[0]
                cause = " ".join([*map(str, problem["loc"]), problem["msg"]])
                raise CheckFailed(f"{path}:{number}: damaged record: {cause}") from None
            yield number, offset, record
            offset += len(line)


def frozen_messages(suite: FrozenSuite, task: IndexEntry) -> list[Message]:
    """The task's prompt, checked against its hash: the suite may have been compiled again meanwhile."""
    with suppress(ValidationError, FileNotFoundError):
        messages = suite.task_at(task.offset).conversation
        if messages_sha256(messages) == task.prompt_sha256:
            return messages
    raise CheckFailed(f"{suite.folder}: the prompt of {task.task_id} has changed since the suite was opened")


class StoredRun:
    """A run's folder and its suite. `suite` is needed only if the suite is not where the run left it."""

    def __init__(self, folder: Path, suite: Path | FrozenSuite | None = None) -> None:
        self.folder = folder
        self.info = read_run_info(folder)
        self.suite = suite if isinstance(suite, FrozenSuite) else FrozenSuite(suite or self._find_suite())
        if self.suite.suite_id != self.info.suite_id:
            raise InputError(
                f"{folder}: this run is of suite {self.info.suite_id[:12]}, "
                f"and {self.suite.folder} is suite {self.suite.suite_id[:12]}"
            )

    def _find_suite(self) -> Path:
        places = [(self.folder / path).resolve() for path in self.info.suite_paths]
        for place in places:
            if (place / MANIFEST).is_file() and read_manifest(place).suite_id == self.info.suite_id:
                return place
        raise InputError(
            f"{self.folder}: its suite, {self.info.suite_id[:12]}, is no longer at "
            f"{' or '.join(map(str, dict.fromkeys(places)))}\n  hint: name the suite's folder with --suite"
        )

    @property
    def is_scored(self) -> bool:
        return (self.folder / records.SUMMARY).is_file()

    @cached_property
    def summary(self) -> Summary:
        """Refuses scores that are absent, or that are not those of the stored replies."""
        if not self.is_scored:
            raise InputError(f"{self.folder}: the run is not scored yet\n  hint: {self.scoring_command}")
        summary = read_summary(self.folder)
        for name in self.hashed_files:
            path = self.folder / name
            if not path.is_file() or sha256_file(path) != summary.files.get(name):
                raise CheckFailed(
                    f"{path} has changed since the run was scored\n  hint: {self.scoring_command}"
                )
        return summary

    @property
    def scoring_command(self) -> str:
        replies = self.folder / records.RESPONSES
        return f"`benchfck score {self.suite.folder} {replies} -o {self.folder}` scores what is stored"

    @property
    def hashed_files(self) -> list[str]:
        """The scores, and the files that they follow from."""
        choices = [records.CHOICES] if self.info.adaptive else []
        return [records.RUN, records.RESPONSES, *choices, records.SCORES, records.DIAGNOSIS]

    def asked_repeats(self) -> Callable[[IndexEntry], Sequence[int]]:
        """A function from a task to the repeats of it that the run asks for."""
        selection = self.info.selection
        if not self.info.adaptive:
            return lambda task: range(selection.repeats) if selection.holds(task) else ()
        chosen: dict[str, set[int]] = {}
        for choice in self.choices():
            chosen.setdefault(choice.task_id, set()).add(choice.repeat)
        return lambda task: sorted(chosen.get(task.task_id, ()))

    def tasks(self) -> Iterator[IndexEntry]:
        """The tasks that the run asks for, in the suite's order. Of an adaptive run, those that it chose."""
        return filter(self.asked_repeats(), self.suite.index())

    def choices(self) -> Iterator[records.ChosenTask]:
        return self._records(records.ChosenTask, records.CHOICES)

    def tries(self) -> Iterator[records.Try]:
        return self._records(records.Try, records.TRIES)

    def responses(self) -> Iterator[Response]:
        """In the order of their arrival."""
        return self._records(Response, records.RESPONSES)

    def failures(self) -> Iterator[records.Failure]:
        """Every request that failed for good, even if a later one for the same task did not."""
        return self._records(records.Failure, records.ERRORS)

    def diagnoses(self) -> Iterator[records.Diagnosis]:
        return self._records(records.Diagnosis, records.DIAGNOSIS)

    def scored(self) -> Iterator[Scored]:
        """Each repeat of each task of `tasks()`, so one item's rows are together."""
        _ = self.summary
        scores = self._records(ScoreRow, records.SCORES)
        pairs = zip(scores, scores, strict=False)
        pair = next(pairs, None)
        repeats_of = self.asked_repeats()
        for task in self.suite.index():
            for repeat in repeats_of(task):
                if pair and (pair[0].task_id, pair[0].repeat) == (task.task_id, repeat):
                    yield Scored(task, *pair)
                    pair = next(pairs, None)
                else:
                    yield Scored(task, *(_missing(task, repeat, parser) for parser in PARSERS))
        if pair:
            raise CheckFailed(f"{self.folder / records.SCORES}: {pair[0].task_id!r} is out of place")

    def _records(self, kind: type[R], name: str) -> Iterator[R]:
        return (record for _, _, record in read_lines(kind, self.folder / name))


def _missing(task: IndexEntry, repeat: int, parser: Parser) -> ScoreRow:
    return ScoreRow(task_id=task.task_id, repeat=repeat, parser=parser, correct=False, outcome="missing")
