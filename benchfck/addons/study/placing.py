"""Finding each cell's run. A cell is what it asks, so it keeps its replies under a new name."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from benchfck.addons.study.folder import RUNS, StoredCell, read_study
from benchfck.addons.study.study_spec import Cell, runs_here
from benchfck.api.run_sources import describe
from benchfck.base.errors import BenchfckError, InputError, hint_line
from benchfck.measuring.run.estimate import DryRun, estimate
from benchfck.measuring.run.spending import unanswered_tries
from benchfck.measuring.run.store.run_records import RunInfo
from benchfck.measuring.run.store.run_writer import refuse_foreign_folder, settle
from benchfck.measuring.run.store.stored_run import StoredRun, read_run_info
from benchfck.tasks.suite.frozen_suite import FrozenSuite


@dataclass(eq=False)
class Job:
    """A cell, and how it has gone."""

    cell: Cell
    folder: Path
    wanted: RunInfo | None = None
    # What was left to ask at the start.
    estimate: DryRun = DryRun(0, [], [], None, None)  # noqa: RUF009
    # Requests that are still to be made.
    left: int = 0
    failure: str = ""
    paused: str = ""

    @property
    def record(self) -> StoredCell:
        cell = self.cell
        return StoredCell(entry=cell.entry, folder=self.folder.name, options_sha256=cell.options_sha256)

    @property
    def is_billed(self) -> bool:
        return not runs_here(self.cell.options)

    @contextmanager
    def failure_noted(self) -> Iterator[None]:
        try:
            yield
        except (BenchfckError, OSError) as error:
            self.failure = str(error)


def placed_jobs(
    cells: Sequence[Cell], folder: Path, runs: Sequence[StoredRun], suite: FrozenSuite
) -> list[Job]:
    """This writes nothing. No two jobs get one folder, so a model that is listed twice is asked twice."""
    earlier, jobs = read_study(folder).cells, []
    for cell in cells:
        last = next((each for each in earlier if each.entry == cell.entry), None)
        jobs.append(job := Job(cell, folder / RUNS / (last or cell).folder))
        with job.failure_noted():
            job.wanted = _described(job, suite, last)
    wanted = {job: job.wanted for job in jobs if job.wanted}
    matched = _matched(wanted, runs)
    # A run without replies gives way to another model, unless its tries may have been billed.
    lost = [run.folder for run in runs if not any(run.responses()) and unanswered_tries(run, set())]
    taken = {path.name.casefold() for path in (*matched.values(), *lost)}
    for job, info in wanted.items():
        job.folder = matched.get(job) or _unless_taken(job.folder, taken)
        taken.add(job.folder.name.casefold())
        with job.failure_noted():
            job.estimate = estimate(
                suite, job.folder, _settled(job.folder, suite, info), job.cell.options.limit
            )
            job.left = job.estimate.requests
    return jobs


def _described(job: Job, suite: FrozenSuite, last: StoredCell | None) -> RunInfo:
    """A colleague may lack a checkpoint. If its cell has not been edited, the stored run describes it."""
    try:
        return describe(suite, job.cell.options)
    except InputError:
        with suppress(InputError):
            if last and last.options_sha256 == job.cell.options_sha256:
                return read_run_info(job.folder)
        raise


def _matched(wanted: dict[Job, RunInfo], runs: Sequence[StoredRun]) -> dict[Job, Path]:
    """A run goes to a cell that asks the same before one that asks for more, and then to its namesake."""
    pairs = []
    for job, info in wanted.items():
        for run in runs:
            if (run.info.model, run.info.settings) == (info.model, info.settings):
                with suppress(InputError):
                    settled, continues = settle(run.folder, info)
                    if continues:
                        rank = settled.widenings != run.info.widenings, run.folder != job.folder
                        pairs.append((rank, job, run.folder))
    matched: dict[Job, Path] = {}
    for _, job, folder in sorted(pairs, key=lambda pair: pair[0]):
        if folder not in matched.values():
            matched.setdefault(job, folder)
    return matched


def _unless_taken(folder: Path, taken: set[str]) -> Path:
    if folder.name.casefold() not in taken:
        return folder
    numbered = (folder.with_name(f"{folder.name}-{number}") for number in count(2))
    return next(path for path in numbered if path.name.casefold() not in taken and not path.exists())


def _settled(folder: Path, suite: FrozenSuite, wanted: RunInfo) -> RunInfo:
    """An edit that would buy a whole cell again is refused, since it may be a slip."""
    try:
        refuse_foreign_folder(folder, suite)
        return settle(folder, wanted)[0]
    except InputError as error:
        hint = hint_line("undo the change, or give the model a new label to run this as a new cell")
        raise InputError(str(error).partition("\n  hint: ")[0] + hint) from None
