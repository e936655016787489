"""Colours, markers and ticks. Markers, dashes and hatching repeat what colour says, for grey print."""

import math
from typing import Any

from benchfck.report.figures.drawing.sheet import WIDTH

# Okabe and Ito's colours, which colour-blind readers can tell apart, with a grey for their pale yellow.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#000000", "#cc79a7", "#e69f00", "#56b4e9", "#8c959f")
SHARE_TICKS = (0, 0.25, 0.5, 0.75, 1)
RIGHT = WIDTH - 13
_MARKERS = "osDPX*hp"
_DASHES = ("-", "--", "-.", (0, (4, 1, 1, 1, 1, 1)))
_MOST_TICKS = 8


def look_of(style: int) -> dict[str, Any]:
    return {
        "color": COLOURS[style % len(COLOURS)],
        "marker": _MARKERS[style % len(_MARKERS)],
        "linestyle": _DASHES[style % len(_DASHES)],
        "markersize": 3,
        "markeredgewidth": 0.6,
        "markerfacecolor": "white" if style % 2 else None,
        "linewidth": 1,
    }


def doubling_ticks(left: float, right: float, most: int = _MOST_TICKS) -> tuple[list[float], list[str]]:
    """Places and labels for an axis that is in doublings."""
    powers = range(math.ceil(left), math.floor(right) + 1)
    if len(powers) < 2:
        values = {float(f"{2 ** (left + (right - left) * share):.2g}") for share in (0.15, 0.5, 0.85)}
        return [math.log2(value) for value in sorted(values)], [f"{value:,g}" for value in sorted(values)]
    most = most if powers[-1] < 14 else most - 2
    powers = powers[:: math.ceil(len(powers) / most)]
    return list(powers), [f"{2**power:,}" for power in powers]
