"""Sorting horizons, and finding those that cannot be told apart."""

import math
from collections.abc import Sequence
from itertools import combinations
from string import ascii_lowercase

from scipy.special import ndtri, stdtr

from benchfck.report.records import Horizon
from benchfck.statistics.intervals import UPPER_TAIL

SIGNIFICANT = 0.05
_LETTERS_SPELT_OUT = 3


def place(horizon: Horizon) -> float | None:
    """The 50% horizon or, if it lies beyond the tasks that were asked, the bound that it lies beyond."""
    half = horizon.crossings[0]
    ends = {"below_range": horizon.first_step, "above_range": horizon.last_step}
    return ends.get(half.status, half.steps)


def _error(horizon: Horizon, *, upwards: bool) -> float:
    """The standard error in doublings, on one side. It is infinite where the interval is open."""
    half, middle = horizon.crossings[0], place(horizon)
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
    pairs = combinations(range(len(ranked)), 2)
    tests = sorted((_p_value(ranked[first], ranked[second]), first, second) for first, second in pairs)
    apart = set()
    for done, (p, first, second) in enumerate(tests):
        if p > SIGNIFICANT / (len(tests) - done):
            break
        apart.add((first, second))
    return apart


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
