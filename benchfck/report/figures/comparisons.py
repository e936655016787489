"""Paired contrasts and ratios of horizons, within a run or between runs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from benchfck.report import wording
from benchfck.report.figures.charts import Interval, Intervals
from benchfck.report.figures.exhibits import Exhibit, Plot, amount_cell, share_cell, table
from benchfck.report.figures.tables import Cell
from benchfck.report.records import Contrast, HorizonRatio
from benchfck.statistics.horizon import Ratio
from benchfck.statistics.intervals import Estimate

# A taller plot would not fit a page. Its table still has every row.
_MOST_PLOTTED = 24
_SIGNIFICANT = 0.05


def _tasks(row: Contrast | HorizonRatio) -> str:
    return wording.short_condition(row.where)


def difference_cell(contrast: Contrast) -> Cell:
    d = contrast.difference
    value, low, high = map(wording.points, (d.value, d.low, d.high))
    return Cell(value, f"{low} to {high}", (d.value, d.low, d.high))


def contrasts(title: str, found: Sequence[Contrast]) -> Iterator[Exhibit]:
    found = sorted(found, key=lambda contrast: list(wording.KINDS).index(contrast.kind))
    rows = tuple(
        Interval(
            f"{_tasks(c)} {c.second} − {c.first}".lstrip(),
            c.difference,
            "" if c.kind == "run" else wording.KINDS[c.kind],
            c.p_holm <= _SIGNIFICANT,
        )
        for c in found
    )
    caption = "The same questions, answered under two conditions."
    if 0 < len(rows) <= _MOST_PLOTTED:
        meanings = ("p ≤ 0.05 after Holm’s correction", "not significant", "")
        x_label = "Difference in accuracy (points, 95% interval)"
        yield Plot("contrasts", caption, Intervals(title, x_label, rows, meanings, "difference"))
    yield from table(
        "contrasts",
        title,
        f"{caption} The difference is the first minus the second, in points, with its 95% interval. "
        "In CSV, all are shares from 0 to 1.",
        [
            "First",
            "Second",
            "Tasks",
            "Shows",
            "First is",
            "Second is",
            "Difference",
            "Holm p",
            "Pairs",
            "Length ratio",
        ],
        (
            [
                c.second,
                c.first,
                _tasks(c),
                "" if c.kind == "run" else wording.KINDS[c.kind],
                share_cell(c.second_accuracy),
                share_cell(c.first_accuracy),
                difference_cell(c),
                Cell(wording.p_value(c.p_holm), numbers=[c.p_holm]),
                amount_cell(c.pairs),
                amount_cell(None if c.kind == "run" else c.token_ratio),
            ]
            for c in found
        ),
    )


def ratio_cell(row: HorizonRatio) -> Cell:
    if row.ratio is None:
        return Cell(wording.NOTHING, "a horizon is not within the tasks asked")
    text, detail = wording.ratio(row.ratio)
    return Cell(text + ("†" if row.limited else ""), detail, (row.ratio.value, row.ratio.low, row.ratio.high))


def higher_first(found: Sequence[HorizonRatio]) -> list[HorizonRatio]:
    """Each ratio turned so that it is at least 1, and the largest first."""
    return sorted(map(_at_least_one, found), key=lambda row: -row.ratio.value if row.ratio else 0)


def _at_least_one(row: HorizonRatio) -> HorizonRatio:
    if row.ratio is None or row.ratio.value >= 1:
        return row
    low, high = (1 / end if end else None for end in (row.ratio.high, row.ratio.low))
    return replace(row, first=row.second, second=row.first, ratio=Ratio(1 / row.ratio.value, low, high))


def ratios(title: str, found: Sequence[HorizonRatio]) -> Iterator[Exhibit]:
    rows = tuple(
        Interval(
            f"{r.second} / {r.first}",
            Estimate(r.ratio.value, r.ratio.low, r.ratio.high),
            _tasks(r),
            not r.limited,
        )
        for r in found
        if r.ratio and r.ratio.low and r.ratio.high
    )
    caption = "One 50% horizon over another, with its 95% interval."
    if 1 < len(rows) <= _MOST_PLOTTED:
        meanings = ("ratio", "a limit may have set a horizon", "")
        chart = Intervals(title, "Ratio of horizons (95% interval), log scale", rows, meanings, "ratio")
        yield Plot("horizon-ratios", caption, chart)
    yield from table(
        "horizon-ratios",
        title,
        caption,
        ["Horizon of", "Over that of", "Tasks", "Ratio", "Note"],
        ([r.second, r.first, f"{_tasks(r)}, in {r.unit}", ratio_cell(r), _note(r)] for r in found),
    )


def _note(row: HorizonRatio) -> str:
    notes = {"† a limit may have set a horizon": row.limited, "other programs": not row.same_suite}
    return "; ".join(note for note, applies in notes.items() if applies)
