"""Running a study's cells. Those on one server follow each other, and different servers are asked at once."""

import math
import re
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from urllib.parse import urlsplit

from benchfck.addons.study.placing import Job
from benchfck.api.run_suite import Listener, carry_out
from benchfck.measuring.run.budget import Allowance
from benchfck.measuring.run.loop import MAX_FAILURES_IN_A_ROW, Advance
from benchfck.measuring.run.store.run_writer import stored_slots
from benchfck.tasks.suite.frozen_suite import FrozenSuite

_SECONDS_BETWEEN_LOOKS = 0.1
# When the budget runs out, no cell has had more than this many times the requests of another, rounded up.
_LEAD = 1.25


class _Turns:
    """Asks for one cell, so many requests at a time, and warns as one unbroken run would."""

    def __init__(self, job: Job, suite: FrozenSuite, budget: Allowance | None, listener: Listener) -> None:
        self.job, self._suite, self._budget, self._listener = job, suite, budget, listener
        self._replies, self._failures_in_a_row = job.estimate.stored, 0
        self._warned: set[str] = set()
        # The warnings about the run as a whole, which only its last turn gives.
        self._closing: list[str] = []
        self._is_closing = False

    @property
    def asked(self) -> int:
        return self.job.estimate.stored + self.job.estimate.requests - self.job.left

    def ask_up_to(self, level: float) -> None:
        job, goes_on = self.job, False
        try:
            with job.failure_noted():
                goes_on = self._take_turn(int(min(level - self.asked, job.left)))
        finally:
            if not goes_on:
                job.left = 0
                for warning in self._closing:
                    self._listener.warn(f"{job.cell.name}: {warning}")

    def _take_turn(self, turn: int) -> bool:
        """Whether there is more to ask, and nothing but the end of the turn stopped the run."""
        job, left_after, earlier_failure = self.job, self.job.left - turn, self.job.failure
        options = replace(job.cell.options, limit=turn if left_after or job.cell.options.limit else None)
        self._closing, self._is_closing = [], False
        job.failure = "it ended unexpectedly"  # a bug's traceback is printed, and this remains
        result = carry_out(self._suite, job.folder, options, Listener(self._warn, self._shown), self._budget)
        job.failure, job.paused = result.failure or (result.paused and earlier_failure), result.paused
        replies, self._replies = self._replies, len(stored_slots(job.folder))
        self._failures_in_a_row = self._failures_in_a_row + turn if replies == self._replies else 0
        if result.stopped or self._failures_in_a_row >= MAX_FAILURES_IN_A_ROW:
            self._closing = [warning for warning in self._closing if warning != result.paused]
            return False
        return 0 < job.left == left_after

    @contextmanager
    def _shown(self, label: str) -> Iterator[Advance]:
        end = self._replies + self.job.left

        def advance(done: int, total: int) -> None:
            self.job.left = max(0, end - done)

        yield advance
        self._is_closing = True

    def _warn(self, warning: str) -> None:
        topic = re.sub(r"\S*\d\S*", "", warning)  # without a task's id or a count
        if self._is_closing:
            self._closing.append(warning)
        elif topic not in self._warned:
            self._warned.add(topic)
            self._listener.warn(f"{self.job.cell.name}: {warning}")


def check(job: Job, suite: FrozenSuite, listener: Listener) -> None:
    """Gives the warnings and the errors with which its run would start."""
    named = Listener(lambda warning: listener.warn(f"{job.cell.name}: {warning}"))
    with job.failure_noted():
        carry_out(suite, job.folder, replace(job.cell.options, dry_run=True), named)


def run_all(jobs: Sequence[Job], suite: FrozenSuite, budget: Allowance | None, listener: Listener) -> None:
    """A cell that is finished needs no key and loads no model."""
    cells = [_Turns(job, suite, budget, listener) for job in jobs if job.left]
    total = sum(job.left for job in jobs)
    if not cells:
        return
    sharing = [cell for cell in cells if budget and cell.job.is_billed]
    lanes = _lanes([cell for cell in cells if cell not in sharing], math.inf)
    threads = _started([*lanes, partial(_share, budget, sharing)] if budget else lanes)
    with listener.progress("asking") as advance:
        shown = None
        while threads:
            threads[0].join(_SECONDS_BETWEEN_LOOKS)
            threads = [thread for thread in threads if thread.is_alive()]
            if (done := total - sum(job.left for job in jobs)) != shown:
                advance(shown := done, total)


def _share(budget: Allowance, cells: list[_Turns]) -> None:
    """In rounds, each of which brings all cells up to one number of requests. An ample budget needs one."""
    while cells := [cell for cell in cells if cell.job.left]:
        lowest, estimates = min(cell.asked for cell in cells), [cell.job.estimate for cell in cells]
        one_each = sum(math.inf if each.most is None else each.most / each.requests for each in estimates)
        affordable = (budget.most - budget.spent) // one_each if one_each and cells[1:] else math.inf
        level = max(lowest + 1, math.ceil(lowest * _LEAD), lowest + affordable)
        for thread in _started(_lanes([cell for cell in cells if cell.asked < level], level)):
            thread.join()


def _lanes(cells: Sequence[_Turns], level: float) -> list[Callable[[], None]]:
    by_server: dict[str, list[_Turns]] = defaultdict(list)
    for cell in cells:
        by_server[_server(cell.job)].append(cell)

    def work(lane: list[_Turns]) -> None:
        for cell in lane:
            cell.ask_up_to(level)

    return [partial(work, lane) for lane in by_server.values()]


def _started(works: Iterable[Callable[[], None]]) -> list[threading.Thread]:
    # Daemons, so that Ctrl-C ends the study at once. A run loses nothing to a kill.
    threads = [threading.Thread(target=work, daemon=True) for work in works]
    for thread in threads:
        thread.start()
    return threads


def _server(job: Job) -> str:
    """Models that are loaded in this process count as one server, so that one is in memory at a time."""
    options = job.cell.options
    if options.control is not None:
        return "controls"
    return urlsplit(options.base_url).netloc.lower() if options.base_url else options.api
