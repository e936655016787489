"""`benchfck study`: compile one suite, run every cell on it, and report."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout

from benchfck.addons.study import folder as stored
from benchfck.addons.study import running_cells as cells
from benchfck.addons.study.running_cells import Job
from benchfck.addons.study.study_report import report_study
from benchfck.addons.study.study_spec import Study, load_study, runs_here
from benchfck.api.measure import SuiteSource, suite_folder
from benchfck.api.run_suite import Listener, RunResult
from benchfck.base.columns import columns
from benchfck.base.errors import InputError
from benchfck.base.files import replacing
from benchfck.measuring.report.horizon_rows import horizon_rows, horizons_csv
from benchfck.measuring.report.terminal import headline
from benchfck.measuring.report.wording import printable
from benchfck.measuring.run.budget import Allowance, dollars_spent
from benchfck.measuring.run.spending import money
from benchfck.measuring.run.store.run_records import RUN
from benchfck.measuring.run.store.stored_run import StoredRun
from benchfck.tasks.suite.frozen_suite import FrozenSuite
from benchfck.tasks.suite.suite_records import MANIFEST

_ANOTHER_FOLDER = "\n  hint: choose another folder with -o"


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
        raise InputError(f"{folder}: a study is a folder, and this is a file{_ANOTHER_FOLDER}")
    if stored.is_study(folder):
        stored.read_study(folder)  # another tool may have a file of that name
        return
    for name in (MANIFEST, RUN, stored.RUNS, stored.HORIZONS, stored.PAGE):
        if (folder / name).exists():
            raise InputError(f"{folder}: it is not a study, and already holds {name}{_ANOTHER_FOLDER}")
    folder.mkdir(parents=True, exist_ok=True)
    stored.write_study(folder, [])


def _conduct(study: Study, folder: Path, suite: FrozenSuite, dry_run: bool, listener: Listener) -> RunResult:
    jobs = [Job(cell, folder / stored.RUNS / cell.folder) for cell in study.cells]
    for job in jobs:
        # A real run gives the same warnings again.
        cells.estimate(job, suite, listener if dry_run else replace(listener, warn=lambda warning: None))
    # A cell that was taken out of the file has been paid for all the same.
    paid_for = (folder / stored.RUNS).glob(f"*/{RUN}") if study.spec.budget else ()
    spent = sum(dollars_spent(StoredRun(run.parent, suite)) for run in paid_for)
    if dry_run:
        return RunResult(folder, "\n".join(_priced(study, jobs, spent)), failure=_failures(jobs))
    # A cell that cannot start may hold the replies of other settings, which must not go under its name.
    started = [job.cell for job in jobs if not job.failure]
    stored.write_study(folder, [stored.StoredCell(entry=cell.entry, folder=cell.folder) for cell in started])
    budget = Allowance(study.spec.budget, spent) if study.spec.budget else None
    cells.run_all(jobs, suite, budget, listener)
    lines = list(_reported(folder))
    paused = [printable(job.cell.name) for job in jobs if job.paused and not job.failure]
    if paused:
        lines.append(f"Stopped by a budget or a limit, and resumable: {'; '.join(paused)}")
    return RunResult(folder, "\n".join(lines), failure=_failures(jobs))


def _reported(folder: Path) -> Iterator[str]:
    if not stored.scored_cells(folder):
        return
    written = report_study(folder)
    rows = [
        row
        for view in written.contents.views
        for row in horizon_rows(view.label, view.rows.run, view.run.horizons, view.parser)
    ]
    with replacing(folder / stored.HORIZONS) as file:
        file.write(horizons_csv(rows))
    yield headline(written.contents)
    dollars = [run.identity.dollars for run in written.report.runs if run.identity.dollars is not None]
    if dollars:
        yield f"Cost: {money(sum(dollars))}"
    yield f"Horizons: {folder / stored.HORIZONS}"
    yield f"Report: {written.page}"


def _priced(study: Study, jobs: Sequence[Job], spent: float) -> Iterator[str]:
    known = [(job.cell, job.estimate) for job in jobs if job.estimate]
    rows = [["cell", "requests", "at most"]]
    most, unknown = 0.0, 0
    for cell, estimate in known:
        if runs_here(cell.options) or not estimate.requests:
            cost = "free"
        elif estimate.most is None:
            cost, unknown = "no price" if estimate.least is None else "no output limit", unknown + 1
        else:
            cost, most = money(estimate.most), most + estimate.most
        rows.append([printable(cell.name), f"{estimate.requests:,}", cost])
    yield from columns(rows, numbers_from=1)
    yield f"requests: {sum(estimate.requests for _, estimate in known):,}"
    yield f"cost: at most {money(most)}" + (
        f", without the {unknown:,} that cannot be told" if unknown else ""
    )
    if study.spec.budget:
        yield f"budget: {money(study.spec.budget)}, of which {money(spent)} is spent"


def _failures(jobs: Sequence[Job]) -> str:
    failed = [f"{printable(job.cell.name)}: {job.failure}" for job in jobs if job.failure]
    if not failed:
        return ""
    return f"{len(failed):,} of {len(jobs):,} cells failed\n" + textwrap.indent("\n".join(failed), "  ")
