"""The runs of a suite, sorted by horizon under each condition."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from benchfck.report import ranking, wording
from benchfck.report.entries import labels_of, spelt
from benchfck.report.figures.charts import Link, Span
from benchfck.report.figures.exhibits import RunView
from benchfck.report.figures.horizons import scales
from benchfck.report.records import Horizon


@dataclass(frozen=True)
class Standing:
    """One run's horizon under one condition."""

    view: RunView
    # The model, without the settings that were varied.
    label: str
    horizon: Horizon
    # Empty if the horizon could not be placed.
    groups: Sequence[int]

    @property
    def settings(self) -> list[str]:
        return list(map(spelt, self.view.entry.varied.values()))

    @property
    def span(self) -> Span:
        half, place = self.horizon.crossings[0], ranking.place(self.horizon)
        if half.status == "within_range":
            return Span(place, half.low, half.high)
        return Span(place, None, None, "above" if half.status == "above_range" else "below")

    @property
    def link(self) -> Link | None:
        return self.view.link(self.horizon.where) if self.view.at(**self.horizon.where) else None

    def per_reply(self, amount: str) -> float | None:
        """The mean over the run's replies in this family and encoding, as the server reported it."""
        wanted = {factor: self.horizon.where[factor] for factor in ("family", "encoding")}
        costs = (cost.amounts.get(amount) for cost in self.view.run.cost if cost.where == wanted)
        return next((cost.mean for cost in costs if cost), None)


@dataclass(frozen=True)
class League:
    """Horizons that can be compared, the highest first. Those that could not be placed come last."""

    # Such as "T4 python".
    tasks: str
    unit: str
    standings: Sequence[Standing]

    @property
    def placed(self) -> list[Standing]:
        return [standing for standing in self.standings if standing.groups]

    @property
    def varied(self) -> list[str]:
        return list(dict.fromkeys(name for each in self.standings for name in each.view.entry.varied))


def leagues(runs: Sequence[RunView]) -> list[League]:
    """Those of the main scale first, and then those with the most runs, and at source level."""
    members: dict[tuple[str, str, str], list[tuple[RunView, str, Horizon]]] = defaultdict(list)
    for view, label in zip(runs, labels_of([view.entry for view in runs]), strict=True):
        for horizon in view.own(view.run.horizons):
            # A study that varies the encoding asks how the encodings compare.
            where = {
                factor: value
                for factor, value in horizon.where.items()
                if factor == "family" or factor not in view.entry.varied or len(view.values(factor)) > 1
            }
            key = str(where["family"]), horizon.unit, wording.short_condition(where)
            members[key].append((view, label, horizon))
    order = scales(runs)

    def precedence(key: tuple[str, str, str]) -> tuple[int, int, bool]:
        view, _, horizon = members[key][0]
        level = view.run.identity.levels.get(str(horizon.where["encoding"]))
        return order.index(key[:2]), -len(members[key]), level != "source"

    return [League(key[2], key[1], _ranked(members[key])) for key in sorted(members, key=precedence)]


def _ranked(members: Sequence[tuple[RunView, str, Horizon]]) -> list[Standing]:
    members = sorted(members, key=lambda member: -(ranking.place(member[2]) or 0))
    placed = [horizon for _, _, horizon in members if ranking.place(horizon)]
    groups = ranking.groups(len(placed), ranking.told_apart(placed))
    groups += [[]] * (len(members) - len(placed))
    return [Standing(*member, numbers) for member, numbers in zip(members, groups, strict=True)]
