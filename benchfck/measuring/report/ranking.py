"""Sorting horizons, and finding those that cannot be told apart."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from string import ascii_lowercase

from scipy.special import ndtri, stdtr

from benchfck.measuring.report.report_records import Horizon
from benchfck.measuring.report.views import RunHorizon, RunView, shared_factors
from benchfck.measuring.statistics.horizon import Crossing
from benchfck.measuring.statistics.intervals import UPPER_TAIL
from benchfck.measuring.statistics.significance import holm

SIGNIFICANT = 0.05
_LETTERS_SPELT_OUT = 3


class Ranking:
    """The runs' horizons under one condition, the highest first. Those that cannot be placed come last."""

    def __init__(self, runs: Sequence[RunHorizon]) -> None:
        placed = sorted(
            (run for run in runs if place(run.horizon)), key=lambda run: -(place(run.horizon) or 0)
        )
        numbers = groups(len(placed), told_apart([run.horizon for run in placed]))
        self.placed = [replace(run, groups=own) for run, own in zip(placed, numbers, strict=True)]
        self.unplaced = [replace(run, groups=()) for run in runs if not place(run.horizon)]
        self.runs = [*self.placed, *self.unplaced]

    @property
    def factors(self) -> dict[str, str]:
        """What holds for all its runs."""
        return shared_factors([run.factors for run in self.runs])

    @property
    def leaders(self) -> list[str]:
        """The names of the highest run, and of those that cannot be told apart from it."""
        return [run.view.name for run in self.placed if set(run.groups) & set(self.placed[0].groups)]

    def without_thinking(self) -> "Ranking":
        """From the replies to direct tasks that are known to have come without thinking."""
        return Ranking([replace(run, horizon=_without_thinking(run.horizon)) for run in self.runs])


def _without_thinking(horizon: Horizon) -> Horizon:
    if part := next((part for part in horizon.subsets if part.label == "clean"), None):
        horizon = replace(horizon, first_step=part.first_step, last_step=part.last_step)
        return replace(horizon, crossings=[part.crossing], items=part.items)
    is_known = not horizon.witnesses or horizon.witnesses["clean"]
    return horizon if is_known else replace(horizon, crossings=[Crossing(0.5, "too_few_probes")])


def rankings_of(views: Sequence[RunView]) -> list[Ranking]:
    """One for each condition, unit and name of suite. Those with the most runs come first."""
    alike = defaultdict(list)
    for view in views:
        # A study that varies the encoding asks how the encodings compare.
        varied = [f for f in view.label.varied if f in view.rows.factors and not view.rows.varies(f)]
        for run in view.horizons:
            held = [
                value for factor, value in run.condition.items() if factor == "family" or factor not in varied
            ]
            alike[view.run.identity.suite_name, run.horizon.unit, *held].append(run)
    return [Ranking(runs) for runs in sorted(alike.values(), key=len, reverse=True)]


def place(horizon: Horizon) -> float | None:
    """The 50% horizon or, if it lies beyond the tasks that were asked, the bound that it lies beyond."""
    half = horizon.crossing
    ends = {"below_range": horizon.first_step, "above_range": horizon.last_step}
    return ends.get(half.status, half.steps)


def _error(horizon: Horizon, *, upwards: bool) -> float:
    """The standard error in doublings, on one side. It is infinite where the interval is open."""
    half, middle = horizon.crossing, place(horizon)
    bound = half.high if upwards else half.low
    if middle and bound:
        return abs(math.log2(bound / middle)) / float(ndtri(UPPER_TAIL))
    # Beyond the tasks, an absent bound on the near side means that the whole interval lies beyond them.
    return 0.0 if half.status == ("below_range" if upwards else "above_range") else math.inf


def _p_value(higher: Horizon, lower: Horizon) -> float:
    gap = math.log2((place(higher) or 1) / (place(lower) or 1))
    error = math.hypot(_error(higher, upwards=False), _error(lower, upwards=True))
    if not error:
        return 0.0 if gap else 1.0
    # The correction asks about tails far beyond the interval's, where few items make surprises likelier.
    freedom = max(1, min(higher.items, lower.items) - 1)
    return float(2 * stdtr(freedom, -gap / error))


def told_apart(ranked: Sequence[Horizon]) -> set[tuple[int, int]]:
    """The pairs of places that differ, by Holm's correction over all pairs. The highest horizon is first."""
    pairs = list(combinations(range(len(ranked)), 2))
    corrected = holm([_p_value(ranked[first], ranked[second]) for first, second in pairs])
    return {pair for pair, p in zip(pairs, corrected, strict=True) if p <= SIGNIFICANT}


def groups(count: int, apart: set[tuple[int, int]]) -> list[list[int]]:
    """For each place, the numbers of its groups. Two places share a group just if they are not apart."""
    found: list[list[int]] = [[] for _ in range(count)]
    number = 0
    for first in range(count):
        for second in range(first, count):
            if (first, second) in apart or set(found[first]) & set(found[second]):
                continue
            if first == second and any((first, later) not in apart for later in range(first + 1, count)):
                continue  # it gets a group with a later one
            members = {first, second}
            for other in range(count):
                if not any((min(other, member), max(other, member)) in apart for member in members):
                    members.add(other)
            for member in members:
                found[member].append(number)
            number += 1
    return found


def letters(numbers: Sequence[int]) -> str:
    """Such as "a b", or "c–h" for a long run. After z comes a2."""
    runs: list[list[str]] = []
    for number in numbers:
        lap, letter = divmod(number, len(ascii_lowercase))
        if number - 1 not in numbers:
            runs.append([])
        runs[-1].append(ascii_lowercase[letter] + (str(lap + 1) if lap else ""))
    return " ".join(
        " ".join(run) if len(run) <= _LETTERS_SPELT_OUT else f"{run[0]}–{run[-1]}" for run in runs
    )
