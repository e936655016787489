"""A row for each horizon of a study or a run: `benchfck.horizons`, and horizons.csv."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from benchfck.addons.study.folder import is_study, scored_cells
from benchfck.measuring.report.opening import open_runs
from benchfck.measuring.report.ranking import letter, rankings_of
from benchfck.measuring.report.report_records import RunReport
from benchfck.measuring.report.run_labels import RunLabel, spelt
from benchfck.measuring.report.scored_rows import RunRows
from benchfck.measuring.report.summary import summarize
from benchfck.measuring.report.tidy import CsvRow, csv_of
from benchfck.measuring.report.views import RunHorizon, RunView
from benchfck.measuring.run.store.run_records import RUN
from benchfck.measuring.run.store.stored_run import StoredRun
from benchfck.tasks.answers.scoring import Parser

_FIRST_COLUMNS = ("label", "family", "encoding", "template", "unit", "horizon", "low", "high", "status")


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


def view_of(run: StoredRun, label: RunLabel, parser: Parser, stored: RunReport | None = None) -> RunView:
    """With the numbers of a `stored` report, or else with today's."""
    rows = RunRows(run)
    return RunView(stored or summarize(rows), rows, label, parser)


def rows_of(views: Sequence[RunView]) -> list[CsvRow]:
    """In the order of the runs. `groups` has the letters of the ranking among them."""
    ranked = {id(run.horizon): run for ranking in rankings_of(views) for run in ranking.runs}
    return [_row(ranked[id(horizon)]) for view in views for horizon in view.own(view.run.horizons)]


def _row(ranked: RunHorizon) -> CsvRow:
    label, run = ranked.view.label, ranked.view.rows.run
    horizon, half = ranked.horizon, ranked.horizon.crossing
    return {
        "label": label.label,
        **{name: spelt(v) if isinstance(v, list | dict) else v for name, v in label.varied.items()},
        **ranked.condition,
        "unit": horizon.unit,
        "horizon": half.steps,
        "low": half.low,
        "high": half.high,
        "status": half.status,
        "quantity": f"{horizon.unit} at {half.level:.0%} accuracy, with its 95% interval",
        "easiest": horizon.first_step,
        "hardest": horizon.last_step,
        "limited_by": " ".join(limit.cause for limit in horizon.limits),
        "ending": next(iter(horizon.endings), None),
        "fit_contradicted": horizon.misfit is not None,
        "reasoned": horizon.witnesses.get("reasoned"),
        "unwitnessed": horizon.witnesses.get("unwitnessed"),
        "responses": horizon.responses,
        "items": horizon.items,
        "run_dollars": run.summary.dollars,
        "step": label.step,
        "model": run.info.model,
        "control": run.info.source == "control",
        "suite": run.suite.manifest.name,
        "suite_id": run.suite.suite_id,
        "parser": horizon.parser,
        "groups": " ".join(map(letter, ranked.groups)),
    }


def horizons_csv(rows: Sequence[CsvRow]) -> bytes:
    return csv_of(rows, list(rows[0]) if rows else _FIRST_COLUMNS)
