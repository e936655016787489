"""`benchfck.horizons`."""

from pathlib import Path
from typing import Any

from benchfck.addons.study.folder import is_study, scored_cells
from benchfck.measuring.report.horizon_rows import rows_of, view_of
from benchfck.measuring.report.opening import open_runs
from benchfck.measuring.report.run_labels import RunLabel
from benchfck.measuring.run.store.run_records import RUN
from benchfck.tasks.answers.scoring import Parser


def horizons(folder: str | Path, *, strict: bool = False) -> list[dict[str, Any]]:
    """A dict for each 50% horizon of a study or a run, as in a study's horizons.csv. It writes nothing.

    `horizon` is None unless `status` is "within_range". `strict` takes the strict parser's scores.
    """
    folder = Path(folder)
    if not (folder / RUN).exists() and (folder / "run" / RUN).exists():
        folder /= "run"  # as `measure` lays it out
    parser: Parser = "strict_exact" if strict else "permissive_extract"
    entries = scored_cells(folder) if is_study(folder) else {}
    runs = open_runs(list(entries) if is_study(folder) else [folder])
    labels = [entries.get(run.folder) or RunLabel(label=run.info.model) for run in runs]
    return rows_of([view_of(run, label, parser) for run, label in zip(runs, labels, strict=True)])
