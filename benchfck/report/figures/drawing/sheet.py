"""A figure one column wide, laid out from the top down, in points.

matplotlib's own layout engines draw a figure several times to measure it, which would make a report slow.
"""

import io
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font

from benchfck.report.wording import printable

# 3.25 inches: one column of a two-column paper.
WIDTH = 234.0
MARGIN = 3.0
SIZE = 7.0
LINE = 8.6
INK, QUIET, RULE = "#1b1f24", "#57606a", "#d8dee4"

_STYLE: dict[str, Any] = {
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "font.size": SIZE,
    "text.parse_math": False,  # a name with two dollar signs is not a formula
    "text.color": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "grid.color": RULE,
    "grid.linewidth": 0.4,
    "hatch.linewidth": 0.4,
    "svg.fonttype": "none",  # text stays text
    "svg.hashsalt": "benchfck",  # the same chart gives the same bytes
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
}
_NO_DATE = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_LONGEST_LABEL = 200
_SMALL = 0.8


class Area(NamedTuple):
    """A rectangle, measured from the sheet's top left corner."""

    left: float
    top: float
    width: float
    height: float


@contextmanager
def house_style() -> Iterator[None]:
    """Whatever the user's matplotlibrc says."""
    with matplotlib.style.context(_STYLE, after_reset=True), warnings.catch_warnings():
        # An SVG's text is set by whatever shows it, which has more fonts than matplotlib ships.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


@cache
def _advance(character: str) -> float:
    font = get_font(findfont(FontProperties(family=["DejaVu Sans"])))
    if not font.get_char_index(ord(character)):
        return SIZE
    font.set_size(SIZE, 72)
    return float(font.load_char(ord(character)).linearHoriAdvance) / 65536


def text_width(text: str) -> float:
    return sum(map(_advance, text))


def wrapped(text: str, width: float) -> list[str]:
    text = printable(text if len(text) <= _LONGEST_LABEL else text[:_LONGEST_LABEL] + "…")
    for characters in range(min(len(text), int(width / _advance("i"))), 1, -1):
        lines = textwrap.wrap(text, characters)
        if all(text_width(line) <= width for line in lines):
            return lines or [""]
    return [text]


class Sheet:
    """`y` is how far down the sheet has been filled."""

    def __init__(self, title: str) -> None:
        self.figure = Figure(dpi=72)
        self.y = MARGIN
        self._title = printable(title)
        self._axes: list[tuple[Axes, Area]] = []
        # Places count down from the top, which is known only at the end.
        self._from_top = matplotlib.transforms.Affine2D().scale(1, -1)
        self._points = self._from_top + matplotlib.transforms.Affine2D().scale(1 / 72)
        self._points += self.figure.dpi_scale_trans
        self.paragraph(title, weight="bold")
        self.y += 3

    def text(self, x: float, y: float, text: str, **style: Any) -> None:
        """One line, whose middle is at the height `y`."""
        self.figure.text(x, y + SIZE * 0.35, text, transform=self._points, **style)

    def paragraph(self, text: str, left: float = MARGIN, **style: Any) -> None:
        room = (WIDTH - MARGIN - left) / (1.15 if style.get("weight") else 1)
        for line in wrapped(text, room):
            self.text(left, self.y + LINE / 2, line, **style)
            self.y += LINE

    def axes(self, area: Area) -> Axes:
        axes = self.figure.add_axes((0, 0, 1, 1))
        self._axes.append((axes, area))
        return axes

    def x_label(self, text: str, area: Area) -> None:
        """Below the ticks of the axes at `area`."""
        self.y = area.top + area.height + 15
        middle = area.left + area.width / 2
        for line in wrapped(text, 2 * (WIDTH - MARGIN - middle)):
            self.text(middle, self.y + LINE / 2, line, ha="center")
            self.y += LINE
        self.y += 3

    def y_label(self, text: str, top: float, height: float) -> None:
        """Upright at the left edge. A long one is set smaller."""
        size = SIZE * min(1, height / max(text_width(text), 1))
        upright = {"rotation": 90, "ha": "center", "rotation_mode": "anchor"}
        self.text(MARGIN + 5, top + height / 2 - 2, text, size=size, **upright)

    def legend(self, entries: Sequence[tuple[Artist, str]]) -> None:
        """In as many columns as fit."""
        handle, gap = 3.2 * SIZE, SIZE
        labels = [wrapped(label, WIDTH - 2 * MARGIN - handle) for _, label in entries]
        widest = max(text_width(line) for lines in labels for line in lines)
        columns = max(1, min(len(entries), int((WIDTH - 2 * MARGIN + gap) / (widest + handle + gap))))
        legend = self.figure.legend(
            [artist for artist, _ in entries],
            ["\n".join(lines) for lines in labels],
            loc="upper left",
            bbox_to_anchor=(MARGIN, self.y),
            bbox_transform=self._points,
            ncols=columns,
            frameon=False,
            borderpad=0,
            borderaxespad=0,
            handlelength=2.6,
            handleheight=1.0,
            handletextpad=0.6,
            columnspacing=1.0,
            labelspacing=0.3,
        )
        self.y += legend.get_window_extent().height

    def notes(self, notes: Sequence[str]) -> None:
        """In small type, what a reader of the file alone must know."""
        self.y += 3
        for note in notes:
            for line in wrapped(note, (WIDTH - 2 * MARGIN) / _SMALL):
                self.text(MARGIN, self.y + LINE * _SMALL / 2, line, color=QUIET, size=SIZE * _SMALL)
                self.y += LINE * _SMALL

    def finish(self) -> float:
        """Fixes the sheet's height, and gives it."""
        height = self.y + MARGIN
        self.figure.set_size_inches(WIDTH / 72, height / 72)
        self._from_top.translate(0, height)
        for axes, (left, top, width, tall) in self._axes:
            axes.set_position((left / WIDTH, 1 - (top + tall) / height, width / WIDTH, tall / height))
        return height

    def saved(self, kind: str) -> bytes:
        file = io.BytesIO()
        metadata = {"Title": self._title, "Creator": "benchfck", **_NO_DATE[kind]}
        self.figure.savefig(file, format=kind, metadata=metadata)
        return file.getvalue()
