"""A plot one column wide, which says enough to stand alone: its title, axes, legend and small print."""

import io
import math
import re
import textwrap
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib.style
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, MaxNLocator
from matplotlib.transforms import Bbox

from benchfck.measuring.report.views import Link
from benchfck.measuring.report.wording import printable

# matplotlib's keywords for a line and its markers.
LineLook = dict[str, Any]

QUIET = "#57606a"
# Okabe and Ito's colours, which colour-blind readers can tell apart. Any further model is grey.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#882255")
COLOUR_COUNT, _GREY = len(_COLOURS), "#9aa3ad"
# Markers repeat what colour says, for grey print.
_MARKERS = "osDPXph*"
_FILLS = ("full", "none", "left", "bottom", "right", "top")
_DASHES = ("-", (0, (4, 2)), (0, (1, 1.5)), (0, (5, 1.5, 1, 1.5)), (0, (8, 2)), (0, (3, 1, 1, 1, 1, 1)))

# In points. 3.25 inches is one column of a two-column paper.
_WIDTH, _MARGIN = 234.0, 3.0
_SIZE, _SMALL = 7.0, 5.6
# The width of a usual letter, as a share of its size.
_LETTER = 0.54
_STYLE: dict[str, Any] = {
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "font.size": _SIZE,
    "text.parse_math": False,  # a name with two dollar signs is not a formula
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "grid.color": "#d8dee4",
    "grid.linewidth": 0.4,
    "legend.frameon": False,
    "legend.borderpad": 0,
    "legend.borderaxespad": 0,
    "legend.handlelength": 2.8,
    "legend.labelspacing": 0.3,
    "legend.columnspacing": 1.2,
    "lines.linewidth": 1,
    "lines.markersize": 4,
    "lines.markeredgewidth": 0.7,
    "svg.fonttype": "none",  # text stays text
    "svg.hashsalt": "benchfck",  # the same plot gives the same bytes
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
}
_NO_DATE = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_MOST_TICKS = 7
# Numbers that span this factor get a logarithmic axis.
_WIDE = 8


@contextmanager
def house_style() -> Iterator[None]:
    """Whatever the user's matplotlibrc says."""
    with matplotlib.style.context(_STYLE, after_reset=True), warnings.catch_warnings():
        # An SVG's text is set by whatever shows it, which has more fonts than matplotlib ships.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def look_of(model: int | None, setting: int = 0) -> LineLook:
    """A model has a colour and a marker, and a setting has a fill and a dash."""
    return {
        "color": _GREY if model is None else _COLOURS[model % COLOUR_COUNT],
        "marker": _MARKERS[(model or 0) % COLOUR_COUNT],
        "fillstyle": _FILLS[setting % len(_FILLS)],
        "linestyle": _DASHES[setting % len(_DASHES)],
    }


def shortened(name: str, most: int) -> str:
    """Names differ at their ends more often than in their middles."""
    name = printable(name)
    return name if len(name) <= most else f"{name[: most // 3]}…{name[most // 3 + 1 - most :]}"


class Plot:
    """Draw on it within `house_style`, and then `finish`."""

    def __init__(self, name: str, title: str, height: float = 150) -> None:
        self.name = re.sub(r"[^A-Za-z0-9]+", "-", name)
        self.title, self._height = printable(title), height
        self.figure = Figure(dpi=72)
        self.axes = self.figure.add_subplot()
        # What each point opens on the page.
        self.points: list[tuple[float, float, Link]] = []
        self.notes: list[str] = []

    def line(self, points: Sequence[Sequence[float]], look: LineLook) -> None:
        self.axes.plot([x for x, _ in points], [y for _, y in points], **look)[0].set_marker("")

    def point(self, x: float, y: float, look: LineLook, link: Link) -> None:
        self.axes.plot(x, y, **look)
        self.points.append((x, y, link))

    def log_axis(
        self, axis: str, label: str, values: Sequence[float], *, doublings: bool
    ) -> tuple[float, float]:
        """Makes the axis "x" or "y" hold these values, and gives its ends."""
        pad = max(1.2, (max(values) / min(values)) ** 0.06)
        low, high = min(values) / pad, max(values) * pad
        ticks = LogLocator(
            subs=(1, 2, 5) if high < 50 * low else (1, 3) if high < 2000 * low else (1,)
        ).tick_values(low, high)
        if doublings:
            ticks = [2.0**n for n in range(math.floor(math.log2(low)), math.ceil(math.log2(high)))]
        if sum(low <= tick <= high for tick in ticks) < 3:
            ticks = MaxNLocator(4).tick_values(low, high)
        ticks = [tick for tick in ticks if low <= tick <= high]
        self.axes.set(
            **{f"{axis}scale": "log", f"{axis}label": f"{label} (log scale)", f"{axis}lim": (low, high)}
        )
        _set_ticks(getattr(self.axes, f"{axis}axis"), ticks[:: math.ceil(len(ticks) / _MOST_TICKS)])
        return low, high

    def x_axis(self, label: str, values: Sequence[float]) -> None:
        if 0 < _WIDE * min(values) <= max(values):
            self.log_axis("x", printable(label), values, doublings=False)
        else:
            self.axes.set_xlabel(printable(label))
            _set_ticks(self.axes.xaxis, MaxNLocator(4).tick_values(min(values), max(values)))

    def finish(self, legend: Mapping[str, LineLook], source: str) -> None:
        """Stacks the parts from the bottom up, and makes the figure as tall as they are."""
        bottom = self._small_print = self._text(" ".join([*self.notes, source]), 0, _SMALL, color=QUIET)
        if legend:
            names = [shortened(name, 50) for name in legend]
            columns = max(1, int(_WIDTH / (_SIZE * (4.5 + _LETTER * max(map(len, names))))))
            handles = [Line2D([], [], **look) for look in legend.values()]
            key = self.figure.legend(handles, names, loc="lower left", ncols=columns)
            key.set_bbox_to_anchor((_MARGIN / 72, bottom / 72), self.figure.dpi_scale_trans)
            bottom = key.get_window_extent().y1
        top = bottom + self._height
        total = self._text(self.title, top - _MARGIN, _SIZE * 1.1, weight="bold")
        self.figure.set_size_inches(_WIDTH / 72, total / 72)
        self.figure.tight_layout(pad=0.6, rect=(0, bottom / total, 1, top / total))
        taken = -math.inf
        for label in self.axes.get_xticklabels():  # one that would touch its neighbour is left out
            box = label.get_window_extent()
            label.set_visible(box.x0 > taken + _MARGIN)
            taken = box.x1 if label.get_visible() else taken

    def _text(self, text: str, bottom: float, size: float, **style: Any) -> float:
        """Gives the height up to which the figure is then filled."""
        width = int(_WIDTH / (_LETTER * size * (1.2 if "weight" in style else 1)))
        lines = textwrap.fill(printable(text), width, max_lines=20)
        style |= {"size": size, "va": "bottom", "transform": self.figure.dpi_scale_trans}
        shown = self.figure.text(_MARGIN / 72, (bottom + _MARGIN) / 72, lines, **style)
        return float(shown.get_window_extent().y1) + _MARGIN

    def name_points(self, names: Sequence[str]) -> None:
        """After `finish`. Each name takes the nearest place beside its point that covers nothing else."""
        to_points, frame = self.axes.transData, self.axes.bbox
        taken = [line.get_window_extent().padded(1) for line in self.axes.lines]
        for name, point in zip(names, self.points, strict=True):
            x, y = to_points.transform(point[:2])
            text = self.axes.text(0, 0, name, size=_SMALL, va="center")
            width, height = text.get_window_extent().size
            boxes = [
                Bbox.from_bounds(left, y + rise - height / 2, width, height)
                for rise in sorted(range(-60, 61, 4), key=abs)
                for left in (x + 6, x - 6 - width)
            ]
            inside = [box for box in boxes if frame.contains(*box.min) and frame.contains(*box.max)]
            box = min(inside or boxes, key=lambda box: box.count_overlaps(taken))
            taken.append(box.padded(0.5))
            start, end = to_points.inverted().transform(
                [(side, box.y0 + height / 2) for side in box.intervalx]
            )
            text.set_position(start)
            leader = zip(point[:2], start if box.x0 > x else end, strict=True)
            self.axes.add_artist(Line2D(*leader, color=QUIET, linewidth=0.3, zorder=1))

    @property
    def shown_size(self) -> tuple[float, float]:
        """Without the small print, which the page says in its own text."""
        return _WIDTH, self.figure.bbox.height - self._small_print + _MARGIN / 2

    def links(self) -> Iterator[tuple[Link, float, float]]:
        """With each point's place from the top left, as shares of the size that is shown."""
        for across, up, link in self.points:
            x, y = self.axes.transData.transform((across, up))
            yield link, x / _WIDTH, (self.figure.bbox.height - y) / self.shown_size[1]

    def saved(self, kind: str) -> bytes:
        file, metadata = io.BytesIO(), {"Title": self.title, "Creator": "benchfck", **_NO_DATE[kind]}
        with house_style():
            self.figure.savefig(file, format=kind, metadata=metadata)
        return file.getvalue()


def _set_ticks(axis: Axis, ticks: Sequence[float]) -> None:
    axis.set_ticks(ticks, [f"{tick:,.12g}" for tick in ticks])
    axis.set_ticks([], minor=True)
