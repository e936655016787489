"""Charts that have a labelled row for each thing shown: bars, intervals and rankings."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import Patch, Rectangle

from benchfck.report.figures.charts import Bars, Intervals, Ranking
from benchfck.report.figures.drawing.looks import COLOURS, RIGHT, SHARE_TICKS, doubling_ticks
from benchfck.report.figures.drawing.sheet import INK, LINE, MARGIN, QUIET, WIDTH, Area, Sheet, text_width
from benchfck.report.figures.drawing.trends import doublings_around, draw_horizon
from benchfck.report.wording import printable

_FILLS = (
    ("#0072b2", ""),
    ("#e69f00", ""),
    ("#d8dee4", "////"),
    ("#cc79a7", "xxxx"),
    ("#f0e442", "...."),
    ("#000000", ""),
    ("#ffffff", ""),
    ("#56b4e9", "\\\\\\\\"),
    ("#009e73", "||||"),
    ("#d55e00", "----"),
    ("#b8c0c8", "oo"),
)
_ROW = 11.0
_WIDEST_SIDE_LABEL = 105.0


def _rows(
    sheet: Sheet, labels: Sequence[str], headings: Sequence[str], right: float = RIGHT
) -> tuple[Axes, Area, list[float]]:
    """Axes with a row for each label, whose y is the sheet's. Long labels stand above their rows."""
    labels = [printable(label) for label in labels]
    widest = max(map(text_width, labels))
    beside = widest <= _WIDEST_SIDE_LABEL
    left, top, middles = MARGIN + (widest + 6 if beside else 12), sheet.y, []
    backing = {"facecolor": "white", "linewidth": 0, "pad": 0.6}  # grid lines pass behind the text
    for label, heading, before in zip(labels, headings, ["", *headings], strict=False):
        if heading != before:
            sheet.y += 2
            sheet.paragraph(heading, color=QUIET, style="italic", bbox=backing)
        if beside:
            sheet.text(left - 5, sheet.y + _ROW / 2, label, ha="right")
        else:
            sheet.paragraph(label, left, bbox=backing)
        middles.append(sheet.y + _ROW / 2)
        sheet.y += _ROW
    area = Area(left, top, right - left, sheet.y + 2 - top)
    axes = sheet.axes(area)
    axes.set(ylim=(area.top + area.height, area.top), yticks=[])
    axes.spines["left"].set_visible(False)
    return axes, area, middles


def _share_axis(axes: Axes) -> None:
    axes.set_xlim(0, 1)
    axes.set_xticks(SHARE_TICKS, [f"{share:.0%}" for share in SHARE_TICKS])


def draw_bars(sheet: Sheet, chart: Bars) -> list[Area]:
    totals = [sum(part.count for part in bar.parts) for bar in chart.bars]
    labels = [f"{bar.label} ({total:,})" for bar, total in zip(chart.bars, totals, strict=True)]
    axes, area, middles = _rows(sheet, labels, [""] * len(labels))
    _share_axis(axes)
    fills: dict[str, dict[str, Any]] = {}
    for number, name in enumerate(chart.names):
        colour, hatch = _FILLS[number % len(_FILLS)]
        fills[name] = {"facecolor": colour, "hatch": hatch, "edgecolor": INK, "linewidth": 0.4}
    marks = []
    for bar, total, middle in zip(chart.bars, totals, middles, strict=True):
        start, top = 0.0, middle - LINE / 2
        for part in bar.parts:
            share = part.count / total
            axes.add_artist(Rectangle((start, top), share, LINE, clip_on=False, **fills[part.name]))
            marks.append(Area(area.left + start * area.width, top, share * area.width, LINE))
            start += share
    present = {part.name for bar in chart.bars for part in bar.parts}
    sheet.x_label(chart.x_label, area)
    sheet.legend([(Patch(**fills[name]), name) for name in chart.names if name in present])
    return marks


def draw_intervals(sheet: Sheet, chart: Intervals) -> list[Area]:
    axes, area, middles = _rows(sheet, [row.label for row in chart.rows], [row.heading for row in chart.rows])
    place = _scale(axes, chart)
    axes.grid(axis="x")
    lows, highs = [place(r.estimate.low) for r in chart.rows], [place(r.estimate.high) for r in chart.rows]
    axes.hlines(middles, lows, highs, color=COLOURS[0], linewidth=1, clip_on=False)
    rows = list(zip(chart.rows, middles, strict=True))
    dot: dict[str, Any] = {"marker": "o", "markersize": 4, "markeredgewidth": 0.8, "color": COLOURS[0]}
    kinds = (
        (dot, [(row.estimate.value, y) for row, y in rows if row.solid]),
        (dot | {"markerfacecolor": "white"}, [(row.estimate.value, y) for row, y in rows if not row.solid]),
        (
            {"marker": "|", "markersize": 9, "markeredgewidth": 1.2, "color": COLOURS[1]},
            [(row.tick, y) for row, y in rows if row.tick is not None],
        ),
    )
    entries: list[tuple[Artist, str]] = []
    for (look, points), meaning in zip(kinds, chart.meanings, strict=True):
        if points:
            xs, ys = [place(x) for x, _ in points], [y for _, y in points]
            entries.append((axes.plot(xs, ys, linestyle="", clip_on=False, **look)[0], meaning))
    sheet.x_label(chart.x_label, area)
    sheet.legend(entries)
    return [Area(area.left, middle - _ROW / 2, area.width, _ROW) for middle in middles]


def _scale(axes: Axes, chart: Intervals) -> Callable[[float], float]:
    """Sets up the x axis, and gives the function that places a value on it."""
    if chart.scale == "share":
        _share_axis(axes)
        return float
    place = math.log2 if chart.scale == "ratio" else float
    widest = max(abs(place(end)) for row in chart.rows for end in (row.estimate.low, row.estimate.high))
    if chart.scale == "ratio":
        reach: float = 2 * max(1, math.ceil(widest / 2))
        labels = [f"×{2**n:,.0f}" if n >= 0 else f"×1/{2**-n:,.0f}" for n in _around_zero(reach)]
    else:
        reach = next((limit for limit in (0.02, 0.04, 0.1, 0.2, 0.4, 0.6) if widest <= limit), 1.0)
        labels = [f"{n * 100:+.0f}".replace("-", "−") if n else "0" for n in _around_zero(reach)]
    axes.set_xlim(-reach, reach)
    axes.set_xticks(list(_around_zero(reach)), labels)
    axes.axvline(0, color=QUIET, linewidth=0.6)
    return place


def _around_zero(reach: float) -> Iterator[float]:
    return (reach * step / 2 for step in range(-2, 3))


def draw_ranking(sheet: Sheet, chart: Ranking) -> list[Area]:
    """Each row's groups stand at its right."""
    right = WIDTH - MARGIN - max(text_width(row.groups) for row in chart.rows) - 6
    labels = [row.label for row in chart.rows]
    axes, area, middles = _rows(sheet, labels, [""] * len(labels), min(right, RIGHT))
    edges = doublings_around([row.horizon for row in chart.rows])
    axes.set_xlim(edges)
    axes.set_xticks(*doubling_ticks(*edges, most=max(4, int(area.width / 24))))
    axes.grid(axis="x")
    look = {"marker": "o", "markersize": 4, "markeredgewidth": 0.8, "color": COLOURS[0]}
    for row, middle in zip(chart.rows, middles, strict=True):
        draw_horizon(axes, row.horizon, middle, edges, look, upright=False)
        sheet.text(right + 6, middle, row.groups)
    sheet.x_label(chart.x_label, area)
    return [Area(area.left, middle - _ROW / 2, area.width, _ROW) for middle in middles]
