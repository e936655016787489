"""Tables that go with a horizon: the work between slips, and each kind of algorithm against the mix."""

from collections.abc import Iterator, Sequence

from benchfck.report import wording
from benchfck.report.figures.exhibits import EMPTY, RunView, amount_cell, table
from benchfck.report.figures.tables import Cell, Table
from benchfck.report.records import Part


def slips(runs: Sequence[RunView]) -> Iterator[Table]:
    return table(
        "work-between-slips",
        "Work between slips" + (f" of {runs[0].name}" if len(runs) == 1 else ""),
        "The mean work between slips, with its 95% interval. It counts every reply that shows a number, up "
        "to its last number, even if it then stopped or was cut off.",
        ["Run", "Tasks", "Work between slips", "Replies that slipped", "Work seen", "Replies"],
        (
            [
                view.name if len(runs) > 1 else "",
                wording.short_condition(row.where),
                Cell(*wording.work_between(row), (row.work_between, row.low, row.high)),
                *map(amount_cell, (row.slips, row.work_seen, row.responses)),
            ]
            for view in runs
            for row in view.own(view.run.slips)
        ),
    )


def kinds_of_algorithm(view: RunView) -> Iterator[Table]:
    return table(
        "kinds-of-algorithm",
        f"Horizons of {view.name}, by kind of algorithm",
        "Each kind’s 50% horizon, and that over the horizon of the mix, with 95% intervals. "
        "A kind with few replies is left out.",
        ["Tasks", "Kind", "Unit", "50% horizon", "Against the mix", "Replies"],
        (
            [
                wording.short_condition(horizon.where),
                part.label,
                horizon.unit,
                *_cells(part),
                amount_cell(part.responses),
            ]
            for horizon in view.own(view.run.horizons)
            for part in horizon.kinds
        ),
    )


def _cells(part: Part) -> tuple[Cell, Cell]:
    at, times = part.crossing, part.ratio
    text, detail = wording.crossing(part, at)
    ratio = Cell(*wording.ratio(times), (times.value, times.low, times.high)) if times else EMPTY
    return Cell(text, detail, (at.steps or text, at.low, at.high)), ratio
