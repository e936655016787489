"""What is plotted: a run's curves, and for several runs their ranking, curves and trends."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, Literal

from benchfck.measuring.page.figures import drawing
from benchfck.measuring.page.figures.drawing import QUIET, LineLook, Plot, look_of
from benchfck.measuring.report import wording
from benchfck.measuring.report.contents import Contents
from benchfck.measuring.report.ranking import Ranking, letters
from benchfck.measuring.report.tables import LETTERS, cost_measure, horizon_cell
from benchfck.measuring.report.views import (
    RunHorizon,
    RunView,
    shared_factors,
    short_names,
    steadiest_measure,
)

# Runs, each at its place along an axis.
Line = list[tuple[float, RunHorizon]]

# A plot with more runs than this shows the highest. The ranking's table has them all.
_MOST_ROWS, _MOST_CURVES = 24, 12
# With more curves than this, intervals would hide the points.
_MOST_WITH_INTERVALS = 4
_AXES = {"step": "training step"}
# How strongly the easiest rung is drawn, and the next.
_STRENGTHS = (1, 0.35)
_SHARES = (0, 0.25, 0.5, 0.75, 1)
_BLIND: LineLook = {"color": QUIET, "linestyle": ":", "linewidth": 0.7}


class Palette:
    """Gives a model one colour in every plot. Where all runs are of one model, each run has its own."""

    def __init__(self, contents: Contents) -> None:
        self._views = contents.views
        self._is_by_run = len({view.label.label for view in self._views}) == 1
        ranked = [run.view for ranking in contents.rankings for run in ranking.runs]
        highest = list(dict.fromkeys(map(self._model, ranked)))[: drawing.COLOUR_COUNT]
        self._coloured = [model for model in dict.fromkeys(map(self._model, self._views)) if model in highest]

    def _model(self, view: RunView) -> str:
        return view.name if self._is_by_run else view.label.label

    def _setting(self, view: RunView, along: str) -> str:
        settings = {} if self._is_by_run else view.settings
        return ", ".join(f"{name} {value}" for name, value in settings.items() if name != along)

    def colour(self, view: RunView) -> int | None:
        return self._coloured.index(self._model(view)) if self._model(view) in self._coloured else None

    def look(self, view: RunView, along: str = "") -> LineLook:
        """A setting that the plot runs `along` needs no fill or dash."""
        settings = list(dict.fromkeys(self._setting(other, along) for other in self._views))
        return look_of(self.colour(view), settings.index(self._setting(view, along)))

    def legend(self, runs: Sequence[RunHorizon], along: str = "") -> dict[str, LineLook]:
        models, settings = {}, {}
        for view in (run.view for run in runs):
            colour, in_grey = self.colour(view), self.look(view, along) | {"color": QUIET, "marker": "o"}
            models["others" if colour is None else self._model(view)] = look_of(colour)
            settings[self._setting(view, along) or "not set"] = in_grey
        return models | (settings if len(settings) > 1 else {})


def plots_of(contents: Contents, palette: Palette | None = None) -> list[Plot]:
    """With a `palette`, the run is shown among others, and has only its main plot."""
    with drawing.house_style():
        if len(contents.views) == 1:
            return list(islice(_of_run(contents.views[0], palette), 1 if palette else None))
        return list(_of_rankings(contents.rankings, Palette(contents)))


def _finish(plot: Plot, legend: dict[str, LineLook], runs: Sequence[RunHorizon], of: int) -> Plot:
    if len(runs) < of:
        plot.notes.append(f"Shown are {len(runs):,} of {of:,} runs.")
    if any(run.horizon.limits for run in runs):
        plot.notes.append(wording.LIMITED)
    plot.finish(legend, wording.spelt_out(shared_factors([run.factors for run in runs])))
    return plot


def _of_run(view: RunView, palette: Palette | None) -> Iterator[Plot]:
    alike = defaultdict(list)
    for run in view.horizons:
        alike[run.factors["family"], run.horizon.unit].append(run)
    for (family, unit), runs in alike.items():
        plot = Plot(f"accuracy-{family}-{unit}", f"{family}: accuracy against {unit}")
        looks = [look_of(palette.colour(view) if palette else n, n) for n in range(len(runs))]
        names = short_names([run.factors for run in runs])
        legend = {
            f"{name or 'horizon'}: {horizon_cell(run.horizon)}": look
            for name, run, look in zip(names, runs, looks, strict=True)
        }
        yield _finish(plot, legend | _curves(plot, runs, looks), runs, len(runs))


def _curves(plot: Plot, runs: Sequence[RunHorizon], looks: Sequence[LineLook]) -> dict[str, LineLook]:
    """Draws what a blind guess scores too, and gives its line of the legend."""
    axes, unit = plot.axes, runs[0].horizon.unit
    blind: dict[Any, float] = {}
    has_intervals = len(runs) <= _MOST_WITH_INTERVALS
    ends = [end for run in runs for end in (run.horizon.first_step, run.horizon.last_step)]
    for number, (run, look) in enumerate(zip(runs, looks, strict=True)):
        horizon, half, colour = run.horizon, run.horizon.crossing, look["color"]
        # Curves stand a little apart, so that equal points can each be seen and opened.
        shift = (max(ends) / min(ends)) ** (0.012 * (number - (len(runs) - 1) / 2) * has_intervals)
        plot.line(horizon.curve, look)
        for rung in run.rungs:
            if rung.accuracy and rung.mean_step:
                x, share = rung.mean_step * shift, rung.accuracy
                size = min(5, 1.6 + 0.5 * rung.responses**0.5)
                plot.point(x, share.value, look | {"markersize": size}, run.view.link(rung.where))
                if has_intervals:
                    axes.plot([x, x], [share.low, share.high], color=colour, linewidth=0.5, alpha=0.3)
                if rung.baseline is not None:
                    blind[rung.where[unit]] = max(blind.get(rung.where[unit], 0), rung.baseline)
        if half.steps and has_intervals:
            band = half.low or horizon.first_step, half.high or horizon.last_step
            axes.fill_between(band, 0, 0.5, color=colour, alpha=0.1, linewidth=0)
            axes.plot([half.steps] * 2, [0, 0.5], color=colour, linewidth=0.5)
    plot.line(sorted(blind.items()), _BLIND)
    plot.log_axis("x", unit.capitalize(), [*ends, *(x for x, _, _ in plot.points)], doublings=True)
    _share_axis(plot, "accuracy")
    plot.notes.append("Curves are fitted. Points are measured, and grow with their number of replies.")
    if has_intervals:
        plot.notes.append("Bars are 95% intervals, and so is the band around a horizon.")
    return {"best blind guess": _BLIND} if blind else {}


def _of_rankings(rankings: Sequence[Ranking], palette: Palette) -> Iterator[Plot]:
    """The main ranking has every plot. Each run's own curves show the other conditions."""
    names = short_names([ranking.factors for ranking in rankings])
    for number, (ranking, name) in enumerate(zip(rankings, names, strict=True)):
        if len(ranking.runs) < 2:
            continue
        suffix, tasks = f"-{name or number + 1}" if number else "", f", in {name}" if name else ""
        if ranking.has_horizons and len(ranking.placed) > 1:
            yield _ranking(f"ranking{suffix}", f"Horizons{tasks}", ranking, palette)
        if not number:
            runs = ranking.runs[:_MOST_CURVES]
            plot = Plot("accuracy", f"Accuracy against {ranking.factors['unit']}{tasks}")
            legend = palette.legend(runs) | _curves(plot, runs, [palette.look(run.view) for run in runs])
            yield _finish(plot, legend, runs, len(ranking.runs))
        if len({run.view.label.step for run in ranking.runs} - {None}) > 1:
            yield _easiest_rungs(f"easiest-by-step{suffix}", tasks, ranking, palette)
        if ranking.has_horizons and not number:
            yield from _against_cost(f"Horizon against cost{tasks}", ranking, palette)
            for along in dict.fromkeys(name for run in ranking.placed for name in _numbers(run.view)):
                plot = Plot(f"horizon-by-{along}", f"Horizon against {_AXES.get(along, along)}{tasks}")
                yield from _trend(plot, ranking, along, palette)


def _horizons(
    plot: Plot, marks: Sequence[tuple[float, RunHorizon, LineLook]], axis: Literal["x", "y"]
) -> None:
    """Each horizon with its interval, along one axis. An open interval runs to the edge."""
    horizons = [run.horizon for _, run, _ in marks]
    ends = [end for each in horizons for end in (each.place, each.crossing.low, each.crossing.high) if end]
    least, most = plot.log_axis(axis, f"Horizon, in {horizons[0].unit}", ends, doublings=True)
    plot.axes.grid(axis=axis)
    order, triangles = (-1, "<>") if axis == "x" else (1, "v^")
    for at, run, look in marks:
        half, middle = run.horizon.crossing, run.horizon.place or 1
        low = half.low or (middle if half.status == "above_range" else least)
        high = half.high or (middle if half.status == "below_range" else most)
        plot.line([(at, end)[::order] for end in (low, high)], {"color": look["color"], "linewidth": 0.7})
        x, y = (at, middle)[::order]
        marker = look["marker"] if half.steps else triangles[half.status == "above_range"]
        plot.point(x, y, look | {"marker": marker}, run.view.own_link)
    plot.notes.append("Bars are 95% intervals.")
    if not all(horizon.crossing.steps for horizon in horizons):
        plot.notes.append("A triangle is a horizon beyond the tasks that were asked.")


def _short_name(run: RunHorizon) -> str:
    name = ", ".join([run.view.label.label, *run.view.settings.values()])
    return drawing.shortened(name, 28) + "†" * bool(run.horizon.limits)


def _ranking(name: str, title: str, ranking: Ranking, palette: Palette) -> Plot:
    runs = ranking.placed[:_MOST_ROWS]
    plot = Plot(name, title, 34 + 12 * len(runs))
    _horizons(plot, [(row, run, palette.look(run.view)) for row, run in enumerate(runs)], "x")
    plot.axes.set_ylim(len(runs) - 0.4, -0.6)
    plot.axes.set_yticks(range(len(runs)), map(_short_name, runs))
    plot.axes.tick_params(axis="y", length=0)
    plot.axes.spines["left"].set_visible(False)
    for row, run in enumerate(runs):
        plot.axes.text(1.03, row, letters(run.groups), va="center", transform=plot.axes.get_yaxis_transform())
    plot.notes.append(LETTERS)
    if settings := dict.fromkeys(name for run in runs for name in run.view.settings):
        plot.notes.append(f"After each name: {', '.join(settings)}.")
    return _finish(plot, {}, runs, len(ranking.runs))


def _against_cost(title: str, ranking: Ranking, palette: Palette) -> Iterator[Plot]:
    measure, costs = cost_measure(ranking.runs)
    priced = [(cost, run) for cost, run in zip(costs, ranking.placed, strict=False) if cost][:_MOST_CURVES]
    if len({cost for cost, _ in priced}) > 1:
        plot, runs = Plot("horizon-by-cost", title), [run for _, run in priced]
        _horizons(plot, [(cost, run, palette.look(run.view)) for cost, run in priced], "y")
        plot.x_axis(measure.capitalize(), [cost for cost, _ in priced])
        plot.notes.append("Cost is the mean over the tasks that each run was asked.")
        _finish(plot, {}, runs, len(ranking.runs)).name_points([_short_name(run) for run in runs])
        yield plot


def _numbers(view: RunView) -> dict[str, float]:
    settings: dict[str, Any] = {"step": view.label.step} | view.label.varied
    return {name: value for name, value in settings.items() if type(value) in (int, float)}


def _joined(runs: Sequence[RunHorizon], along: str, palette: Palette) -> Iterator[tuple[Line, LineLook]]:
    """A line joins runs that differ only in this number. Checkpoints may each have a label of their own."""
    points = [(x, run) for run in runs if (x := _numbers(run.view).get(along)) is not None]
    places = {(run.view.label.label, x) for x, run in points}
    is_one_model = len({label for label, _ in places}) == len({x for _, x in places}) == len(places)
    lines = defaultdict(list)
    for x, run in sorted(points, key=lambda point: point[0]):
        others = [value for setting, value in run.view.settings.items() if setting != along]
        lines["" if is_one_model else run.view.label.label, *others].append((x, run))
    for line in lines.values():
        first, last = (palette.look(run.view, along) for _, run in (line[0], line[-1]))
        yield line, first if first["color"] == last["color"] else first | {"color": QUIET}


def _trend(plot: Plot, ranking: Ranking, along: str, palette: Palette) -> Iterator[Plot]:
    points: Line = []
    for line, look in _joined(ranking.placed, along, palette):
        plot.line([(x, run.horizon.place or 1) for x, run in line], look)
        points += line
    if len({x for x, _ in points}) > 1:
        runs = [run for _, run in points]
        _horizons(plot, [(x, run, palette.look(run.view, along)) for x, run in points], "y")
        plot.x_axis(_AXES.get(along, along), [x for x, _ in points])
        yield _finish(plot, palette.legend(runs, along), runs, len(ranking.runs))


def _easiest_rungs(name: str, tasks: str, ranking: Ranking, palette: Palette) -> Plot:
    """Here a checkpoint has a point long before it has a horizon."""
    runs = [run for run in ranking.runs if run.view.label.step is not None]
    measure, unit = steadiest_measure(runs), runs[0].horizon.unit
    plot, legend = Plot(name, f"The easiest tasks during training{tasks}"), palette.legend(runs, "step")
    rungs = {rung.where[unit] for run in runs for rung, _ in run.on_rungs(measure)}
    for value, alpha in zip(sorted(rungs), _STRENGTHS, strict=False):
        legend[f"{unit} {value}"] = {"color": QUIET, "alpha": alpha}
        for line, look in _joined(runs, "step", palette):
            marks = [(x, run, *at) for x, run in line for at in run.on_rungs(measure)]
            marks = [mark for mark in marks if mark[2].where[unit] == value]
            plot.line([(x, share.value) for x, *_, share in marks], look | {"alpha": alpha})
            for x, run, rung, share in marks:
                own = palette.look(run.view, "step") | {"alpha": alpha}
                plot.line([(x, share.low), (x, share.high)], own | {"linewidth": 0.5, "linestyle": "-"})
                plot.point(x, share.value, own, run.view.link(rung.where))
    if (blind := runs[0].view.measured(runs[0].on_rungs(measure)[0][0], measure)[1]) is not None:
        plot.axes.axhline(blind, **_BLIND)
        legend["best blind guess" if measure == "accuracy" else "random guess"] = _BLIND
    plot.x_axis(_AXES["step"], [x for x, _, _ in plot.points])
    _share_axis(plot, measure)
    plot.notes += ["Bars are 95% intervals.", wording.KEY_CHANCE * (measure != "accuracy")]
    return _finish(plot, legend, runs, len(ranking.runs))


def _share_axis(plot: Plot, measure: str) -> None:
    plot.axes.set(ylabel=measure.capitalize(), ylim=(-0.04, 1.04))
    plot.axes.set_yticks(_SHARES, [f"{share:.0%}" for share in _SHARES])
    plot.axes.grid(axis="y")
