"""Drawing a chart with matplotlib. Markers, dashes and hatching repeat what colour says, for grey print."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle

from benchfck.report.figures.charts import Bars, Chart, Curves, Intervals, Series
from benchfck.report.figures.sheet import (
    INK,
    LINE,
    MARGIN,
    QUIET,
    WIDTH,
    Area,
    Sheet,
    house_style,
    text_width,
)
from benchfck.report.wording import printable

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#000000", "#cc79a7", "#e69f00", "#56b4e9")
_MARKERS = "os^DvP<X>*"
_DASHES = ("-", "--", "-.", (0, (4, 1, 1, 1, 1, 1)))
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
_SHARE_TICKS = (0, 0.25, 0.5, 0.75, 1)
_MOST_TICKS = 8
# More series than this, and error bars would hide the points.
_MOST_WITH_ERROR_BARS = 4
_PLOT_HEIGHT, _STRIP_ROW, _ROW = 112.0, 6.0, 11.0
_RIGHT = WIDTH - 13
_WIDEST_SIDE_LABEL = 85.0


@dataclass(frozen=True)
class Drawing:
    sheet: Sheet
    height: float
    svg: bytes
    # Where each point, part or row lies, in the chart's order.
    marks: list[Area]

    def pdf(self) -> bytes:
        with house_style():
            return self.sheet.saved("pdf")


def draw(chart: Chart) -> Drawing:
    with house_style():
        sheet = Sheet(chart.title)
        if isinstance(chart, Curves):
            marks = _curves(sheet, chart)
        elif isinstance(chart, Bars):
            marks = _bars(sheet, chart)
        else:
            marks = _intervals(sheet, chart)
        return Drawing(sheet, sheet.finish(), sheet.saved("svg"), marks)


def _look(series: Series) -> dict[str, Any]:
    return {
        "color": _COLOURS[series.style % len(_COLOURS)],
        "marker": _MARKERS[series.style % len(_MARKERS)],
        "linestyle": _DASHES[series.style % len(_DASHES)],
        "markersize": 3,
        "markeredgewidth": 0.6,
        "markerfacecolor": "white" if series.style % 2 else None,
        "linewidth": 1,
    }


def _curves(sheet: Sheet, chart: Curves) -> list[Area]:
    """The x axis is in doublings. Below the shares is a strip with a row for each horizon."""
    marked = [series for series in chart.series if series.horizon]
    strip = (len(marked) + 1.2) * _STRIP_ROW if marked else 0
    above, below = 3.0, 3.0 + strip
    area = Area(36, sheet.y, _RIGHT + 5 - 36, above + _PLOT_HEIGHT + below)
    axes = sheet.axes(area)
    places = [math.log2(point.x) for series in chart.series for point in series.points]
    pad = max(0.3, (max(places) - min(places)) * 0.04)
    left, right = min(places) - pad, max(places) + pad
    axes.set(xlim=(left, right), ylim=(-below / _PLOT_HEIGHT, 1 + above / _PLOT_HEIGHT))
    _doubling_ticks(axes, left, right)
    axes.set_yticks(_SHARE_TICKS, [f"{share:.0%}" for share in _SHARE_TICKS])
    axes.grid(axis="y")
    middle = area.top + above + _PLOT_HEIGHT / 2
    sheet.text(MARGIN + 5, middle - 2, chart.y_label, rotation=90, ha="center", rotation_mode="anchor")

    entries: list[tuple[Artist, str]] = [(Line2D([], [], **_look(s)), s.label) for s in chart.series]
    if chart.baseline:
        look: dict[str, Any] = {"color": QUIET, "linestyle": ":", "linewidth": 0.9}
        axes.plot(*_in_doublings(chart.baseline), **look)
        entries.append((Line2D([], [], **look), "best blind guess"))
    marks = []
    for number, series in enumerate(chart.series):
        # Series are set a little apart, so that equal points do not hide each other.
        apart = min(1.6, 6 / len(chart.series)) * (right - left) / area.width
        shift = 0 if chart.banded else (number - (len(chart.series) - 1) / 2) * apart
        xs = [math.log2(point.x) + shift for point in series.points]
        _series(axes, chart, series, xs)
        for x, point in zip(xs, series.points, strict=True):
            across = area.left + (x - left) / (right - left) * area.width
            marks.append(
                Area(across - 4, area.top + above + (1 - point.share.value) * _PLOT_HEIGHT - 4, 8, 8)
            )
    for row, series in enumerate(marked, 1):
        _horizon(axes, series, -(3 + (row + 0.2) * _STRIP_ROW) / _PLOT_HEIGHT)
    if marked:
        axes.axhspan(-below / _PLOT_HEIGHT, -5 / _PLOT_HEIGHT, color="#f1f4f7", linewidth=0, zorder=0)
        sheet.text(area.left - 3, area.top + area.height - strip / 2 + 2, "horizon", ha="right", color=QUIET)
    sheet.x_label(chart.x_label, area)
    sheet.legend(entries)
    return marks


def _in_doublings(points: Sequence[tuple[float, float]]) -> tuple[list[float], list[float]]:
    return [math.log2(x) for x, _ in points], [y for _, y in points]


def _series(axes: Axes, chart: Curves, series: Series, xs: list[float]) -> None:
    look = _look(series)
    shares = [point.share.value for point in series.points]
    lows, highs = [point.share.low for point in series.points], [point.share.high for point in series.points]
    with_intervals = len(chart.series) <= _MOST_WITH_ERROR_BARS
    if chart.banded:
        axes.plot(xs, shares, **look, markevery=max(1, len(xs) // 8))
        if with_intervals:
            axes.fill_between(xs, lows, highs, color=look["color"], alpha=0.13, linewidth=0)
        return
    if with_intervals:
        axes.vlines(xs, lows, highs, color=look["color"], alpha=0.35, linewidth=0.6)
    if series.fit:
        axes.plot(*_in_doublings(series.fit), **look)[0].set_marker("")
        look["linestyle"] = ""
    axes.plot(xs, shares, **look)


def _horizon(axes: Axes, series: Series, y: float) -> None:
    """An interval that runs off the rungs ends in an arrow."""
    span, look = series.horizon, _look(series)
    assert span
    edges = axes.get_xlim()
    ends = []
    for bound, edge, arrow in zip((span.low, span.high), edges, ("4", "3")[::-1], strict=True):
        inset = edge + (sum(edges) / 2 - edge) * 0.02
        ends.append(math.log2(bound) if bound else inset)
        axes.plot(ends[-1], y, marker="|" if bound else arrow, color=look["color"], markersize=4, mew=0.8)
    axes.plot(ends, [y, y], color=look["color"], linewidth=1)
    if span.value:
        x = math.log2(span.value)
        axes.plot([x, x], [y, 0.5], color=look["color"], linewidth=0.4, alpha=0.7)
        axes.plot(x, y, **look)[0].set_markersize(4)


def _doubling_ticks(axes: Axes, left: float, right: float) -> None:
    powers = range(math.ceil(left), math.floor(right) + 1) or range(math.floor(left), math.ceil(right) + 1)
    most = _MOST_TICKS if powers[-1] < 14 else _MOST_TICKS - 2
    powers = powers[:: math.ceil(len(powers) / most)]
    axes.set_xticks(powers, [f"{2**power:,}" for power in powers])


def _rows(sheet: Sheet, labels: Sequence[str], headings: Sequence[str]) -> tuple[Axes, Area, list[float]]:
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
    area = Area(left, top, _RIGHT - left, sheet.y + 2 - top)
    axes = sheet.axes(area)
    axes.set(ylim=(area.top + area.height, area.top), yticks=[])
    axes.spines["left"].set_visible(False)
    return axes, area, middles


def _share_axis(axes: Axes) -> None:
    axes.set_xlim(0, 1)
    axes.set_xticks(_SHARE_TICKS, [f"{share:.0%}" for share in _SHARE_TICKS])


def _bars(sheet: Sheet, chart: Bars) -> list[Area]:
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


def _intervals(sheet: Sheet, chart: Intervals) -> list[Area]:
    axes, area, middles = _rows(sheet, [row.label for row in chart.rows], [row.heading for row in chart.rows])
    place = _scale(axes, chart)
    axes.grid(axis="x")
    lows, highs = [place(r.estimate.low) for r in chart.rows], [place(r.estimate.high) for r in chart.rows]
    axes.hlines(middles, lows, highs, color=_COLOURS[0], linewidth=1, clip_on=False)
    rows = list(zip(chart.rows, middles, strict=True))
    dot: dict[str, Any] = {"marker": "o", "markersize": 4, "markeredgewidth": 0.8, "color": _COLOURS[0]}
    kinds = (
        (dot, [(row.estimate.value, y) for row, y in rows if row.solid]),
        (dot | {"markerfacecolor": "white"}, [(row.estimate.value, y) for row, y in rows if not row.solid]),
        (
            {"marker": "|", "markersize": 9, "markeredgewidth": 1.2, "color": _COLOURS[1]},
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
