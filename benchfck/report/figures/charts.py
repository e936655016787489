"""The kinds of chart, as plain data. A `link` names the replies that a mark opens on the page.

Links do not count when charts are compared, so a chart that is alike under both parsers is drawn once.
"""

from dataclasses import dataclass, field
from typing import Literal

from benchfck.statistics.intervals import Estimate


@dataclass(frozen=True)
class Link:
    """An accuracy cell of a run, narrowed to one outcome or one kind of mistake if `only` names it."""

    run: int
    cell: int
    label: str
    only: str = ""

    @property
    def address(self) -> str:
        return f"#cell-{self.run}-{self.cell}" + (f"-{self.only}" if self.only else "")


@dataclass(frozen=True)
class Point:
    x: float
    share: Estimate
    link: Link | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Span:
    """A place on an axis with its interval. An end that is None runs off the axis."""

    value: float | None
    low: float | None
    high: float | None
    # If the horizon lies beyond the tasks that were asked, `value` is the last of them.
    beyond: Literal["", "below", "above"] = ""


@dataclass(frozen=True)
class _Noted:
    # Printed beneath the chart, so that its file can be read without the page.
    notes: tuple[str, ...] = field(default=(), kw_only=True)


@dataclass(frozen=True)
class Series:
    label: str
    # Picks the colour, marker and dashes, so that a run looks the same in every chart.
    style: int
    points: tuple[Point, ...]
    # With a fitted curve, the points are not joined.
    fit: tuple[tuple[float, float], ...] = ()
    horizon: Span | None = None


@dataclass(frozen=True)
class Curves(_Noted):
    """Shares against a logarithmic axis."""

    title: str
    x_label: str
    y_label: str
    series: tuple[Series, ...]
    baseline: tuple[tuple[float, float], ...] = ()
    # A band takes the place of error bars.
    banded: bool = False

    def links(self) -> list[Link | None]:
        return [point.link for series in self.series for point in series.points]


@dataclass(frozen=True)
class Part:
    name: str
    count: int
    link: Link | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Bar:
    label: str
    parts: tuple[Part, ...]


@dataclass(frozen=True)
class Bars(_Noted):
    """Counts, as shares of each bar. A part's place in `names` gives its colour and hatching."""

    title: str
    x_label: str
    names: tuple[str, ...]
    bars: tuple[Bar, ...]

    def links(self) -> list[Link | None]:
        return [part.link for bar in self.bars for part in bar.parts]


@dataclass(frozen=True)
class Interval:
    label: str
    estimate: Estimate
    heading: str = ""
    solid: bool = True
    tick: float | None = None
    link: Link | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Intervals(_Noted):
    """One estimate a row. `meanings` are the legend's words for a solid dot, a hollow one and a tick."""

    title: str
    x_label: str
    rows: tuple[Interval, ...]
    meanings: tuple[str, str, str]
    # Shares run from 0 to 100%; differences lie around 0; ratios lie around 1, on a logarithmic axis.
    scale: Literal["share", "difference", "ratio"] = "share"

    def links(self) -> list[Link | None]:
        return [row.link for row in self.rows]


@dataclass(frozen=True)
class Ranked:
    label: str
    horizon: Span
    groups: str
    link: Link | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Ranking(_Noted):
    """One horizon a row, on a logarithmic axis."""

    title: str
    x_label: str
    rows: tuple[Ranked, ...]

    def links(self) -> list[Link | None]:
        return [row.link for row in self.rows]


@dataclass(frozen=True)
class HorizonAt:
    x: float
    horizon: Span
    link: Link | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Line:
    label: str
    style: int
    points: tuple[HorizonAt, ...]
    joined: bool = True


@dataclass(frozen=True)
class Trend(_Noted):
    """Horizons, on a logarithmic axis, against a number."""

    title: str
    x_label: str
    y_label: str
    lines: tuple[Line, ...]

    def links(self) -> list[Link | None]:
        return [point.link for line in self.lines for point in line.points]


Chart = Curves | Bars | Intervals | Ranking | Trend
# As many as there are colours.
MOST_SERIES = 8
