"""`benchfck study`: compile one suite, run every cell on it, and report."""

import textwrap
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout

from benchfck.addons.study import accounts
from benchfck.addons.study import folder as stored
from benchfck.addons.study import running_cells as cells
from benchfck.addons.study.horizon_table import horizons_csv, rows_of
from benchfck.addons.study.placing import Job, placed_jobs
from benchfck.addons.study.study_spec import Study, load_study
from benchfck.api.measure import SuiteSource, suite_folder
from benchfck.api.run_suite import Listener, RunResult, score
from benchfck.api.write_report import report_runs
from benchfck.base.errors import ANOTHER_FOLDER, InputError
from benchfck.base.files import replacing
from benchfck.measuring.report.terminal import headline
from benchfck.measuring.report.wording import printable
from benchfck.measuring.run.budget import Allowance, dollars_spent
from benchfck.measuring.run.store.run_records import RUN, SUMMARY
from benchfck.measuring.run.store.run_writer import open_run
from benchfck.measuring.run.store.stored_run import StoredRun, read_run_info
from benchfck.tasks.suite.frozen_suite import FrozenSuite
from benchfck.tasks.suite.suite_records import MANIFEST

if TYPE_CHECKING:
    from benchfck.measuring.page.report_writer import WrittenReport


def conduct_study(
    path: Path, folder: Path, *, seed: str | None, jobs: int | None, dry_run: bool, listener: Listener
) -> RunResult:
    """Cells that fail do not raise: the rest are reported, and the result's `check` raises."""
    study = load_study(path)
    _claim(folder)
    try:
        with FileLock(folder / ".lock", timeout=0):
            seed = seed if seed is not None or study.spec.seed is None else str(study.spec.seed)
            source = SuiteSource(spec=study.suite, seed=seed, count=study.spec.count)
            suite = FrozenSuite(suite_folder(source, folder, jobs, listener))
            return _conduct(study, folder, suite, dry_run, listener)
    except Timeout:
        raise InputError(f"{folder}: another process is running this study") from None


def _claim(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: a study is a folder, and this is a file{ANOTHER_FOLDER}")
    if stored.is_study(folder):
        stored.read_study(folder)  # another tool may have a file of that name
        return
    for name in (MANIFEST, RUN, stored.RUNS, stored.HORIZONS, stored.PAGE):
        if (folder / name).exists():
            raise InputError(f"{folder}: it is not a study, and already holds {name}{ANOTHER_FOLDER}")
    folder.mkdir(parents=True, exist_ok=True)
    stored.write_study(folder, [])


def _conduct(study: Study, folder: Path, suite: FrozenSuite, dry_run: bool, listener: Listener) -> RunResult:
    runs = stored.every_run(folder, suite)
    jobs = placed_jobs(study.cells, folder, runs, suite)
    if all(job.failure for job in jobs):
        return RunResult(folder, failure=_failures(jobs))
    accounts.reprice(runs, jobs)
    budget, spent = study.spec.budget, sum(map(dollars_spent, runs))
    # A cell that is refused may hold the replies of other settings, which must not go under its name.
    started = [job for job in jobs if not job.failure]
    for job in started:
        if budget and job.left and job.is_billed and not job.estimate.limit:
            listener.warn(f"{job.cell.name}: without max_tokens, the requests in flight can pass the budget")
    if dry_run:
        for job in (job for job in started if job.left):
            cells.check(job, suite, listener)
        lines = [*accounts.forecast(started, budget, spent)]
        lines += _left_out(folder, runs, [job.folder for job in started])
        return RunResult(folder, "\n".join(lines), failure=_failures(jobs))
    suite = stored.own_suite(folder, suite)
    for run in runs:
        _bring_up_to_date(run, suite)
    _record(study, folder, suite, started)
    cells.run_all(started, suite, Allowance(budget, spent) if budget else None, listener)
    if not _record(study, folder, suite, started):
        listener.warn(f"no cell of this file has a reply, so {folder} keeps the results of the earlier file")
    lines = list(_reported(folder, stored.every_run(folder, suite)))
    if paused := [printable(job.cell.name) for job in jobs if job.paused and not job.failure]:
        lines.append(f"Stopped by a budget or a limit, and resumable: {'; '.join(paused)}")
    return RunResult(folder, "\n".join(lines), failure=_failures(jobs))


def _bring_up_to_date(run: StoredRun, suite: FrozenSuite) -> None:
    """Stores its new price and the place of the suite, and scores it. This needs no key and no model."""
    info = read_run_info(run.folder)
    finds_suite = any((run.folder / path).resolve() == suite.folder.resolve() for path in info.suite_paths)
    if run.is_scored and finds_suite and info.price == run.info.price:
        return
    (run.folder / SUMMARY).unlink(missing_ok=True)  # so that a kill here leaves the work to be done again
    with open_run(run.folder, suite, run.info) as writer:
        if any(run.responses()):
            score(writer, lambda warning: None)


def _record(study: Study, folder: Path, suite: FrozenSuite, jobs: Sequence[Job]) -> bool:
    """A file of which no cell has a reply does not take the place of one that has results."""
    if stored.scored_cells(folder) and not any((job.folder / SUMMARY).is_file() for job in jobs):
        return False
    stored.write_file(folder, study.document, suite)
    stored.write_study(folder, [job.record for job in jobs])
    return True


def report_study(folder: Path, page: Path | None = None, **options: Any) -> "WrittenReport":
    cells = stored.scored_cells(folder)
    if not cells:
        raise InputError(f"{folder}: no cell of this study has replies yet")
    return report_runs(list(cells), page or folder / stored.PAGE, labels=list(cells.values()), **options)


def _reported(folder: Path, runs: Sequence[StoredRun]) -> Iterator[str]:
    listed = [folder / stored.RUNS / cell.folder for cell in stored.read_study(folder).cells]
    if stored.scored_cells(folder):
        written = report_study(folder)
        with replacing(folder / stored.HORIZONS) as file:
            file.write(horizons_csv(rows_of(written.contents.views)))
        yield headline(written.contents)
        yield f"Horizons: {folder / stored.HORIZONS}"
        yield f"Report: {written.page}"
    yield from accounts.cost_line(runs, listed)
    yield from _left_out(folder, runs, listed)


def _left_out(folder: Path, runs: Sequence[StoredRun], listed: Collection[Path]) -> Iterator[str]:
    names = [printable(run.folder.name) for run in runs if run.folder not in listed and any(run.responses())]
    if names:
        yield f"Stored, but left out of the results, since the file does not ask for them: {'; '.join(names)}"
        yield f"  hint: to keep them, put their [[models]] and yours in one file; see {folder}/study*.toml"


def _failures(jobs: Sequence[Job]) -> str:
    failed = [f"{printable(job.cell.name)}: {job.failure}" for job in jobs if job.failure]
    if not failed:
        return ""
    return f"{len(failed):,} of {len(jobs):,} cells failed\n" + textwrap.indent("\n".join(failed), "  ")
