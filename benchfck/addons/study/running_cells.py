"""Running a study's cells. Those on one server take turns, and different servers are asked at once."""

import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit

from benchfck.addons.study.study_spec import Cell
from benchfck.api.run_options import price_of
from benchfck.api.run_suite import Listener, carry_out
from benchfck.base.errors import BenchfckError
from benchfck.measuring.run.budget import Allowance
from benchfck.measuring.run.estimate import DryRun
from benchfck.measuring.run.loop import Advance
from benchfck.measuring.run.store.run_records import SUMMARY
from benchfck.measuring.run.store.stored_run import read_run_info
from benchfck.tasks.suite.frozen_suite import FrozenSuite

_SECONDS_BETWEEN_LOOKS = 0.1


@dataclass
class Job:
    """A cell, and how it has gone."""

    cell: Cell
    folder: Path
    # What was left to ask at the start. None if the cell failed before that was known.
    estimate: DryRun | None = None
    # Requests that are still to be made.
    left: int = 0
    failure: str = ""
    paused: str = ""


def estimate(job: Job, suite: FrozenSuite, listener: Listener) -> None:
    with _failure_noted(job):
        options = replace(job.cell.options, dry_run=True)
        job.estimate = carry_out(suite, job.folder, options, _named(job, listener)).estimate
        job.left = job.estimate.requests if job.estimate else 0


def run_all(jobs: Sequence[Job], suite: FrozenSuite, budget: Allowance | None, listener: Listener) -> None:
    lanes: dict[str, list[Job]] = defaultdict(list)
    for job in jobs:
        if not (job.failure or _is_finished(job)):
            lanes[_server(job.cell)].append(job)

    def work(lane: list[Job]) -> None:
        for job in lane:
            job.failure = "it ended unexpectedly"  # a bug's traceback is printed, and this remains
            with _failure_noted(job):
                result = carry_out(suite, job.folder, job.cell.options, _named(job, listener), budget)
                job.failure, job.paused = result.failure, result.paused
            job.left = 0

    # Daemons, so that Ctrl-C ends the study at once. A run loses nothing to a kill.
    threads = [threading.Thread(target=work, args=(lane,), daemon=True) for lane in lanes.values()]
    total = sum(job.left for job in jobs)
    if not threads:
        return
    with listener.progress("asking") as advance:
        for thread in threads:
            thread.start()
        shown = None
        while threads:
            threads[0].join(_SECONDS_BETWEEN_LOOKS)
            threads = [thread for thread in threads if thread.is_alive()]
            done = max(0, total - sum(job.left for job in jobs))
            if done != shown:
                advance(done, total)
            shown = done


def _is_finished(job: Job) -> bool:
    """Such a cell needs no key and loads no model. A new price is worth scoring again."""
    if job.left or not (job.folder / SUMMARY).is_file():
        return False
    return price_of(job.cell.options.price) in (None, read_run_info(job.folder).price)


def _server(cell: Cell) -> str:
    """Models that are loaded in this process count as one server, so that one is in memory at a time."""
    options = cell.options
    if options.control is not None:
        return "controls"
    return urlsplit(options.base_url).netloc.lower() if options.base_url else options.api


def _named(job: Job, listener: Listener) -> Listener:
    def advance(done: int, total: int) -> None:
        job.left = total - done

    @contextmanager
    def progress(label: str) -> Iterator[Advance]:
        yield advance

    return Listener(lambda warning: listener.warn(f"{job.cell.name}: {warning}"), progress)


@contextmanager
def _failure_noted(job: Job) -> Iterator[None]:
    try:
        yield
    except (BenchfckError, OSError) as error:
        job.failure = str(error)
