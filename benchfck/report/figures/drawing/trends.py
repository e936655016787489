"""Horizons against a number, such as cost or a setting."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from benchfck.report.figures.charts import Span, Trend
from benchfck.report.figures.drawing.looks import RIGHT, doubling_ticks, look_of
from benchfck.report.figures.drawing.marks import click_areas, set_apart
from benchfck.report.figures.drawing.sheet import Area, Sheet

_HEIGHT, _LEFT = 120.0, 42.0
# Numbers that span this factor get a logarithmic axis.
_WIDE = 8
_MOST_X_TICKS = 6


def doublings_around(horizons: Sequence[Span]) -> tuple[float, float]:
    ends = [math.log2(end) for span in horizons for end in (span.value, span.low, span.high) if end]
    pad = max(0.3, (max(ends) - min(ends)) * 0.05)
    return min(ends) - pad, max(ends) + pad


def draw_horizon(
    axes: Axes, span: Span, at: float, edges: tuple[float, float], look: dict[str, Any], *, upright: bool
) -> None:
    """An open interval runs to the edge. A horizon beyond the tasks is a triangle that points its way."""
    middle = math.log2(span.value or 1)
    ends = [math.log2(end) if end else edge for end, edge in zip((span.low, span.high), edges, strict=True)]
    triangles = {"below": "v" if upright else "<", "above": "^" if upright else ">"}
    mark: dict[str, Any] = look | {"linestyle": "", "marker": triangles.get(span.beyond, look["marker"])}
    if span.beyond:
        ends, mark["markersize"] = [middle, middle], 4.5
    line: dict[str, Any] = {"color": look["color"], "linewidth": 0.7, "alpha": 0.5 if upright else 1}
    if upright:
        axes.add_artist(Line2D([at, at], ends, **line))
        axes.add_artist(Line2D([at], [middle], **mark))
    else:
        axes.add_artist(Line2D(ends, [at, at], **line))
        axes.add_artist(Line2D([middle], [at], **mark))


def draw_trend(sheet: Sheet, chart: Trend) -> list[Area]:
    area = Area(_LEFT, sheet.y, RIGHT + 5 - _LEFT, _HEIGHT)
    axes = sheet.axes(area)
    points = [point for line in chart.lines for point in line.points]
    place = _x_axis(axes, sorted({point.x for point in points}))
    (left, right), (bottom, top) = axes.get_xlim(), doublings_around([point.horizon for point in points])
    axes.set_ylim(bottom, top)
    axes.set_yticks(*doubling_ticks(bottom, top))
    axes.grid(axis="y")
    sheet.y_label(chart.y_label, area.top, _HEIGHT)

    scale = area.width / (right - left)
    spots = set_apart(
        [
            (
                area.left + (place(point.x) - left) * scale,
                area.top + (top - math.log2(point.horizon.value or 1)) / (top - bottom) * _HEIGHT,
            )
            for point in points
        ]
    )
    places = iter(left + (x - area.left) / scale for x, _ in spots)
    entries: list[tuple[Artist, str]] = []
    for line in chart.lines:
        look = look_of(line.style)
        if not line.joined:
            look["linestyle"] = ""
        xs = [next(places) for _ in line.points]
        axes.plot(xs, [math.log2(point.horizon.value or 1) for point in line.points], **look)[0].set_marker(
            ""
        )
        for x, point in zip(xs, line.points, strict=True):
            draw_horizon(axes, point.horizon, x, (bottom, top), look, upright=True)
        if line.label:
            entries.append((Line2D([], [], **look), line.label))
    sheet.x_label(chart.x_label + (", log scale" if place is math.log2 else ""), area)
    if entries:
        sheet.legend(entries)
    return click_areas(spots)


def _x_axis(axes: Axes, values: Sequence[float]) -> Callable[[float], float]:
    """Sets up the axis, and gives the function that places a value on it."""
    is_wide = values[0] > 0 and values[-1] >= _WIDE * values[0]
    steps = {round(after - before, 9) for before, after in pairwise(values)}
    place: Callable[[float], float] = math.log2 if is_wide and len(steps) > 1 else float
    first, last = place(values[0]), place(values[-1])
    pad = (last - first) * 0.07 or 1
    axes.set_xlim(first - pad, last + pad)
    if place is math.log2:
        ticks = [float(f"{2 ** (first + (last - first) * step / 3):.1g}") for step in range(4)]
    else:
        ticks = list(MaxNLocator(4).tick_values(first, last))
    is_setting = len(values) <= _MOST_X_TICKS and all(float(f"{value:.6g}") == value for value in values)
    gaps = [place(after) - place(before) for before, after in pairwise(values)]
    if is_setting and min(gaps, default=1) > (last - first) / 8:
        ticks = list(values)
    ticks = [tick for tick in ticks if first - pad <= place(tick) <= last + pad]
    axes.set_xticks([place(tick) for tick in ticks], [f"{tick:,.8g}" for tick in ticks])
    return place
