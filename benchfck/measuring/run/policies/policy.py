"""Which tasks a run asks for, and in which order."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from benchfck.base.errors import InputError, hint_line, suggest
from benchfck.base.hashing import sha256
from benchfck.measuring.run.options import FILTERS, flag_name
from benchfck.measuring.run.store import run_records as records
from benchfck.measuring.run.store.run_records import Failure, Response, Selection, Slot
from benchfck.measuring.run.store.run_writer import stored_slots
from benchfck.measuring.run.store.stored_run import read_lines
from benchfck.tasks.suite.frozen_suite import FrozenSuite
from benchfck.tasks.suite.suite_records import IndexEntry

T = TypeVar("T", str, int)


class Request(NamedTuple):
    task: IndexEntry
    repeat: int
    # Those of its earlier tries.
    failures: tuple[Failure, ...] = ()

    @property
    def slot(self) -> Slot:
        return self.task.task_id, self.repeat


class Policy(ABC):
    stored: int
    """Replies that the run held at the start."""
    total: int
    """Replies that it will hold at the end."""

    @abstractmethod
    def next_request(self) -> Request | None:
        """None if there is nothing to ask, at least until another reply comes. This changes nothing."""

    @abstractmethod
    def take(self, request: Request, *, sync: bool) -> None:
        """What `next_request` gave is about to be sent. With `sync`, a record of it must reach the disk."""

    def learn(self, result: Response | Failure) -> None:  # noqa: B027
        """This has just been stored."""


class EveryTask(Policy):
    """Asks for every selected task that has no stored reply, in the order of a hash of its id.

    So any first part of a run is a fair sample. What failed before goes last, to block nothing.
    """

    def __init__(self, folder: Path, suite: FrozenSuite, selection: Selection) -> None:
        stored = stored_slots(folder)
        failed = {(f.task_id, f.repeat) for _, _, f in read_lines(Failure, folder / records.ERRORS)}
        tasks = filter(selection.holds, suite.index())
        requests = (Request(task, repeat) for task in tasks for repeat in range(selection.repeats))
        pending = [request for request in requests if request.slot not in stored]
        pending.sort(key=lambda r: (r.slot in failed, r.repeat, sha256(f"{r.task.task_id}#{r.repeat}")))
        self.pending = deque(pending)
        self.stored, self.total = len(stored), len(stored) + len(pending)

    def next_request(self) -> Request | None:
        return self.pending[0] if self.pending else None

    def take(self, request: Request, *, sync: bool) -> None:
        self.pending.popleft()


def select(suite: FrozenSuite, repeats: int = 1, **filters: Sequence[str]) -> Selection:
    """The filters as typed, checked against the suite and put in one spelling."""
    selection = Selection(repeats=repeats)
    for option, typed in filters.items():
        if typed:
            of_task, listed = FILTERS[option]
            present = {getattr(task, of_task) for task in suite.index()} - {None}
            setattr(selection, listed, _chosen(flag_name(option), typed, present))
    if not any(map(selection.holds, suite.index())):
        raise InputError(f"{suite.folder}: no task passes all of these filters")
    return selection


def _chosen(flag: str, typed: Sequence[str], present: set[T]) -> list[T]:
    exact = {str(value): value for value in sorted(present)}
    known = {name.casefold(): value for name, value in exact.items()}
    chosen = set()
    for word in (word.strip() for text in typed for word in text.split(",")):
        if word.casefold() not in known:
            raise InputError(f"{flag} {word}: the suite has no such tasks{hint_line(suggest(word, exact))}")
        chosen.add(exact.get(word, known[word.casefold()]))
    return sorted(chosen)
