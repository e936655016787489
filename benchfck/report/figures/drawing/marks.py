"""Keeping a plot's points apart, so that each can be seen, and a click on one never opens another."""

from collections.abc import Sequence
from itertools import count

from benchfck.report.figures.drawing.sheet import Area

Spot = tuple[float, float]
# In the sheet's points.
_APART, _REACH = 2.0, 4.0


def set_apart(spots: Sequence[Spot]) -> list[Spot]:
    """A point that would lie on an earlier one moves to the nearest free place beside it."""
    placed: list[Spot] = []
    for x, y in spots:
        level = [other_x for other_x, other_y in placed if abs(other_y - y) < _APART]
        tries = (x + side * steps * _APART / 4 for steps in count() for side in (1, -1))
        placed.append((next(new for new in tries if all(abs(new - other) >= _APART for other in level)), y))
    return placed


def click_areas(spots: Sequence[Spot]) -> list[Area]:
    """A square around each point, cut off halfway to its neighbours."""
    areas = []
    for x, y in spots:
        left, right, top, bottom = x - _REACH, x + _REACH, y - _REACH, y + _REACH
        for other_x, other_y in spots:
            across, down = other_x - x, other_y - y
            if not 0 < max(abs(across), abs(down)) < 2 * _REACH:
                continue
            if abs(across) >= abs(down) and across > 0:
                right = min(right, x + across / 2)
            elif abs(across) >= abs(down):
                left = max(left, x + across / 2)
            elif down > 0:
                bottom = min(bottom, y + down / 2)
            else:
                top = max(top, y + down / 2)
        areas.append(Area(left, top, right - left, bottom - top))
    return areas
