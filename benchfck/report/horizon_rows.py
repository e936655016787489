"""A row for each horizon of a study or a run, as data and as CSV."""

import csv
import io
from collections.abc import Iterator, Sequence
from typing import Any

from benchfck.families.reading.scoring import Parser
from benchfck.report.entries import Entry, spelt
from benchfck.report.records import Horizon
from benchfck.report.tidy import csv_cell
from benchfck.run.store.reader import StoredRun

Row = dict[str, Any]
COLUMNS = ("label", "family", "encoding", "template", "unit", "horizon", "low", "high", "status")


def horizon_rows(entry: Entry, run: StoredRun, horizons: Sequence[Horizon], parser: Parser) -> Iterator[Row]:
    # A horizon names its template only where the run has several for its family.
    templates = {task.family: task.template_id for task in run.tasks()}
    varied = {
        name: spelt(value) if isinstance(value, list | dict) else value
        for name, value in entry.varied.items()
    }
    for horizon in horizons:
        if horizon.parser != parser:
            continue
        half, family = horizon.crossings[0], str(horizon.where["family"])
        yield {
            "label": entry.label,
            **varied,
            "family": family,
            "encoding": horizon.where["encoding"],
            "template": horizon.where.get("template", templates[family]),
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
            "step": entry.step,
            "model": run.info.model,
            "control": run.info.source == "control",
            "suite": run.suite.manifest.name,
            "suite_id": run.suite.suite_id,
            "parser": parser,
        }


def horizons_csv(rows: Sequence[Row]) -> bytes:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]) if rows else COLUMNS, lineterminator="\n")
    writer.writeheader()
    writer.writerows({name: csv_cell(value) for name, value in row.items()} for row in rows)
    return text.getvalue().encode()
