"""Shares against difficulty."""

import math
from collections.abc import Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from benchfck.report.figures.charts import Curves, Series
from benchfck.report.figures.drawing.looks import RIGHT, SHARE_TICKS, doubling_ticks, look_of
from benchfck.report.figures.drawing.marks import click_areas, set_apart
from benchfck.report.figures.drawing.sheet import QUIET, Area, Sheet

# More series than this, and error bars would hide the points.
_MOST_WITH_ERROR_BARS = 4
_PLOT_HEIGHT, _STRIP_ROW = 112.0, 6.0


def draw_curves(sheet: Sheet, chart: Curves) -> list[Area]:
    """The x axis is in doublings. Below the shares is a strip with a row for each horizon."""
    marked = [series for series in chart.series if series.horizon]
    strip = (len(marked) + 1.2) * _STRIP_ROW if marked else 0
    above, below = 3.0, 3.0 + strip
    area = Area(36, sheet.y, RIGHT + 5 - 36, above + _PLOT_HEIGHT + below)
    axes = sheet.axes(area)
    points = [point for series in chart.series for point in series.points]
    places = [math.log2(point.x) for point in points]
    pad = max(0.3, (max(places) - min(places)) * 0.04)
    left, right = min(places) - pad, max(places) + pad
    axes.set(xlim=(left, right), ylim=(-below / _PLOT_HEIGHT, 1 + above / _PLOT_HEIGHT))
    axes.set_xticks(*doubling_ticks(left, right))
    axes.set_yticks(SHARE_TICKS, [f"{share:.0%}" for share in SHARE_TICKS])
    axes.grid(axis="y")
    sheet.y_label(chart.y_label, area.top + above, _PLOT_HEIGHT)

    entries: list[tuple[Artist, str]] = [(Line2D([], [], **look_of(s.style)), s.label) for s in chart.series]
    if chart.baseline:
        look: dict[str, Any] = {"color": QUIET, "linestyle": ":", "linewidth": 0.9}
        axes.plot(*_in_doublings(chart.baseline), **look)
        entries.append((Line2D([], [], **look), "best blind guess"))
    scale = area.width / (right - left)
    spots = [
        (area.left + (place - left) * scale, area.top + above + (1 - point.share.value) * _PLOT_HEIGHT)
        for place, point in zip(places, points, strict=True)
    ]
    spots = spots if chart.banded else set_apart(spots)
    xs = iter(left + (x - area.left) / scale for x, _ in spots)
    for series in chart.series:
        _series(axes, chart, series, [next(xs) for _ in series.points])
    for row, series in enumerate(marked, 1):
        _horizon(axes, series, -(3 + (row + 0.2) * _STRIP_ROW) / _PLOT_HEIGHT)
    if marked:
        axes.axhspan(-below / _PLOT_HEIGHT, -5 / _PLOT_HEIGHT, color="#f1f4f7", linewidth=0, zorder=0)
        sheet.text(area.left - 3, area.top + area.height - strip / 2 + 2, "horizon", ha="right", color=QUIET)
    sheet.x_label(chart.x_label, area)
    sheet.legend(entries)
    return click_areas(spots)


def _in_doublings(points: Sequence[tuple[float, float]]) -> tuple[list[float], list[float]]:
    return [math.log2(x) for x, _ in points], [y for _, y in points]


def _series(axes: Axes, chart: Curves, series: Series, xs: list[float]) -> None:
    look = look_of(series.style)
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
    span, look = series.horizon, look_of(series.style)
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
