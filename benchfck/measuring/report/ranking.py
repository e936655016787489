"""Sorting the runs under each condition, and giving letters to those that cannot be told apart."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from string import ascii_lowercase

import numpy as np

from benchfck.measuring.report.measures.horizons import horizon_of
from benchfck.measuring.report.views import RunHorizon, RunView, shared_factors
from benchfck.measuring.statistics.separation import Contender, groups, told_apart

_LETTERS_SPELT_OUT = 3


class Ranking:
    """The runs' horizons under one condition, the highest first. Those that cannot be placed come last."""

    def __init__(self, runs: Sequence[RunHorizon]) -> None:
        placed = [(run, _contender(run, place)) for run in runs if (place := run.horizon.place)]
        placed.sort(key=lambda pair: pair[1].height, reverse=True)
        numbers = groups(len(placed), told_apart([contender for _, contender in placed]))
        self.placed = [replace(run, groups=own) for (run, _), own in zip(placed, numbers, strict=True)]
        self.unplaced = [replace(run, groups=()) for run in runs if not run.horizon.place]
        self.runs = [*self.placed, *self.unplaced]

    @property
    def factors(self) -> dict[str, str]:
        """What holds for all its runs."""
        return shared_factors([run.factors for run in self.runs])

    @property
    def has_horizons(self) -> bool:
        return any(run.horizon.crossing.status != "below_range" for run in self.placed)

    @property
    def leaders(self) -> list[str]:
        """The names of the highest run, and of those that cannot be told apart from it."""
        return [run.view.name for run in self.placed if set(run.groups) & set(self.placed[0].groups)]

    def without_thinking(self) -> "Ranking":
        """From the replies to direct tasks that are known to have come without thinking."""
        runs = []
        for run in self.runs:
            rows, whole = run.view.rows, run.horizon
            clean = run.at[rows.witness.equals("clean")[run.at]] if whole.witnesses else run.at
            if len(clean):
                horizon = horizon_of(rows, whole.parser, whole.where, whole.unit, clean)
                runs.append(RunHorizon(run.view, horizon, clean))
        return Ranking(runs)


def _contender(run: RunHorizon, place: float) -> Contender:
    rows, at, rungs = run.view.rows, run.at, run.view.rows.factors[run.horizon.unit]
    replies = np.array(rungs.values)[rungs.codes[at]], rows.correct(run.view.parser, at), rows.item[at]
    return Contender(run.horizon.crossing, place, np.transpose(run.horizon.curve), np.stack(replies))


def rankings_of(views: Sequence[RunView]) -> list[Ranking]:
    """One for each condition, unit and name of suite. Those with the most runs come first."""
    alike = defaultdict(list)
    for view in views:
        # A study that varies the encoding asks how the encodings compare.
        varied = [f for f in ("encoding", "template") if f in view.label.varied and not view.rows.varies(f)]
        for run in view.horizons:
            held = [value for name, value in run.condition.items() if name not in varied]
            alike[view.run.identity.suite_name, run.horizon.unit, *held].append(run)
    return [Ranking(runs) for runs in sorted(alike.values(), key=len, reverse=True)]


def letter(number: int) -> str:
    """After z comes a2."""
    lap, place = divmod(number, len(ascii_lowercase))
    return ascii_lowercase[place] + (str(lap + 1) if lap else "")


def letters(numbers: Sequence[int]) -> str:
    """Such as "a b", or "c–h" for a long run."""
    runs: list[list[str]] = []
    for number in numbers:
        if number - 1 not in numbers:
            runs.append([])
        runs[-1].append(letter(number))
    return " ".join(
        " ".join(run) if len(run) <= _LETTERS_SPELT_OUT else f"{run[0]}–{run[-1]}" for run in runs
    )
