"""Horizons against cost, against the step of training, and against each setting that is a number."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from benchfck.report.entries import spelt
from benchfck.report.figures.charts import MOST_SERIES, HorizonAt, Line, Trend
from benchfck.report.figures.exhibits import Plot
from benchfck.report.figures.rankings import BEYOND
from benchfck.report.figures.standings import League, Standing

_STEP = "step"
_Points = Sequence[tuple[float, Standing]]


def trend_plots(league: League, suffix: str) -> Iterator[Plot]:
    numbers = [(_numbers(standing), standing) for standing in league.placed]
    for name in dict.fromkeys(name for known, _ in numbers for name in known):
        points = [(known[name], standing) for known, standing in numbers if name in known]
        if len({x for x, _ in points}) > 1:
            axis = "Step of training" if name == _STEP else name
            yield from _plot(league, name, axis, suffix, _lines_along(name, points))
    axis, costs = _costs(league.placed)
    if len({x for x, _ in costs}) > 1:
        yield from _plot(league, "cost", axis, suffix, _lines_by_model(costs))


def _numbers(standing: Standing) -> dict[str, float]:
    entry = standing.view.entry
    known: dict[str, Any] = {_STEP: entry.step} | standing.view.run.identity.settings
    known |= {name.removeprefix("param."): value for name, value in entry.varied.items()}
    return {name: value for name, value in known.items() if type(value) in (int, float)}


def _costs(standings: Sequence[Standing]) -> tuple[str, _Points]:
    """For each reply, since runs differ in length. Tokens stand in where fewer than two have a price."""
    dollars = [
        (100 * identity.dollars / identity.responses, standing)
        for standing, identity in ((standing, standing.view.run.identity) for standing in standings)
        if identity.dollars
    ]
    if len(dollars) > 1:
        return "Dollars for 100 of the run’s replies", dollars
    tokens = [(standing.per_reply("output_tokens"), standing) for standing in standings]
    return "Output tokens a reply", [(mean, standing) for mean, standing in tokens if mean]


def _lines_along(name: str, points: _Points) -> list[Line]:
    """A line joins runs that differ only in this number. Checkpoints may each have a label of their own."""
    others: dict[tuple[str, ...], list[tuple[float, Standing]]] = defaultdict(list)
    for x, standing in points:
        varied = standing.view.entry.varied.items()
        rest = [
            f"{option}={spelt(value)}" for option, value in varied if option.removeprefix("param.") != name
        ]
        others[tuple(rest)].append((x, standing))
    lines: dict[str, list[tuple[float, Standing]]] = defaultdict(list)
    for settings, alike in others.items():
        labels = [each.view.entry.label if name == _STEP else each.label for _, each in alike]
        models = [each.view.run.identity.model for _, each in alike]
        is_one_series = name == _STEP and len(set(labels)) == len(alike) == len({x for x, _ in alike})
        for point, label, model in zip(alike, labels, models, strict=True):
            # One model may be listed under a label for each value.
            places = {x for (x, _), other in zip(alike, models, strict=True) if other == model}
            is_listed_apart = labels.count(label) == 1 and len(places) == models.count(model) > 1
            series = "" if is_one_series else model if is_listed_apart else label
            lines[", ".join(filter(None, [series, *settings]))].append(point)
    return _styled(lines)


def _lines_by_model(points: _Points) -> list[Line]:
    """Of many models, those that no cheaper one beats are named, and the rest are grey."""
    models: dict[str, list[tuple[float, Standing]]] = defaultdict(list)
    for point in points:
        models[point[1].label].append(point)
    if len(models) <= MOST_SERIES:
        return _styled(models)
    named, cheapest = [], float("inf")
    for cost, standing in points:  # the highest horizon first
        if cost < cheapest and standing.label not in named:
            named.append(standing.label)
        cheapest = min(cost, cheapest)
    named = named[: MOST_SERIES - 1]
    rest = [point for point in points if point[1].label not in named]
    return [
        _line("other models", MOST_SERIES - 1, rest, joined=False),
        *(_line(label, style, models[label]) for style, label in enumerate(named)),
    ]


def _styled(lines: Mapping[str, _Points]) -> list[Line]:
    """A few keep the order of the runs, and so their colours in other plots. Many stay sorted by horizon."""
    labels = list(lines)
    if len(labels) <= MOST_SERIES:
        labels.sort(key=lambda label: min(standing.view.number for _, standing in lines[label]))
    return [_line(label, style, lines[label]) for style, label in enumerate(labels)]


def _line(label: str, style: int, points: _Points, *, joined: bool = True) -> Line:
    in_order = sorted(points, key=lambda point: point[0])
    marks = tuple(HorizonAt(x, standing.span, standing.link) for x, standing in in_order)
    return Line(label, style, marks, joined and len(marks) > 1)


def _plot(league: League, name: str, axis: str, suffix: str, lines: Sequence[Line]) -> Iterator[Plot]:
    """More lines than colours go into further plots."""
    for start in range(0, len(lines), MOST_SERIES):
        shown = tuple(lines[start : start + MOST_SERIES])
        notes = ["Upright lines are 95% intervals."]
        if any(point.horizon.beyond for line in shown for point in line.points):
            notes.append(BEYOND)
        title = f"Horizon against {name}, on {league.tasks}"
        chart = Trend(title, axis, f"50% horizon, in {league.unit}", shown, notes=(" ".join(notes),))
        yield Plot(f"horizon-by-{name}{suffix}", "", chart)
