"""The finding: accuracy against a dial, and the horizons."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from benchfck.report import wording
from benchfck.report.figures.charts import MOST_SERIES, Curves, Point, Series, Span
from benchfck.report.figures.exhibits import (
    EMPTY,
    Plot,
    RunView,
    amount_cell,
    baseline_cell,
    share_cell,
    table,
)
from benchfck.report.figures.tables import Cell, Table
from benchfck.report.records import Accuracy, Horizon, Where
from benchfck.statistics.horizon import Crossing
from benchfck.statistics.intervals import Estimate
from benchfck.suite.records import STEPS

# With more curves than this, each encoding gets a plot of its own.
_MOST_CURVES = 6
LIMITED = "† A limit on tokens or time may have set this horizon."

# A family, and the unit that its difficulty is counted in.
Scale = tuple[str, str]


def _scale(horizon: Horizon) -> Scale:
    return str(horizon.where["family"]), horizon.unit


def scales(runs: Sequence[RunView]) -> list[Scale]:
    """Dials before steps, and then those with the most replies first."""
    replies: Counter[Scale] = Counter()
    for view in runs:
        for horizon in view.own(view.run.horizons):
            replies[_scale(horizon)] += horizon.responses
    return sorted(replies, key=lambda scale: (scale[1] == STEPS, -replies[scale]))


def curve_name(where: Where) -> str:
    """The encoding, and the template if a run has several."""
    return " ".join(str(value) for factor, value in where.items() if factor != "family")


def _horizons(view: RunView, scale: Scale) -> dict[str, Horizon]:
    return {curve_name(h.where): h for h in view.own(view.run.horizons) if _scale(h) == scale}


def _rungs(view: RunView, horizon: Horizon) -> list[Accuracy]:
    return view.by(*horizon.where, horizon.unit, **horizon.where)


def overlays(
    runs: Sequence[RunView], found: Sequence[tuple[RunView, str]]
) -> Iterator[tuple[str, list[tuple[RunView, str, str, int]]]]:
    """Shares out curves, each a run and an encoding, among plots, so that none in a plot look alike.

    Gives each plot's encoding, if it has only one, and its curves with their labels and styles.
    """
    encodings = list(dict.fromkeys(encoding for _, encoding in found))
    if len(runs) > 1 and (len(found) > _MOST_CURVES or len(encodings) == 1):
        plots = {
            only: [(view, only, view.name, runs.index(view)) for view, name in found if name == only]
            for only in encodings
        }
    else:
        plots = {"": [(view, name, f"{view.name}, {name}", n) for n, (view, name) in enumerate(found)]}
    for only, curves in plots.items():
        for _, alike in groupby(curves, key=lambda curve: curve[3] // MOST_SERIES):
            yield only, list(alike)


def horizon_plots(runs: Sequence[RunView]) -> Iterator[Plot]:
    for scale in scales(runs):
        family, unit = scale
        for only, curves in overlays(
            runs, [(view, name) for view in runs for name in _horizons(view, scale)]
        ):
            series, blind = [], dict[str | int, tuple[float, float]]()
            for view, encoding, label, style in curves:
                horizon = _horizons(view, scale)[encoding]
                series.append(_series(view, horizon, label, style))
                for rung in _rungs(view, horizon):
                    if rung.baseline is not None and rung.mean_step:
                        blind[rung.where[unit]] = rung.mean_step, rung.baseline
            notes = [
                f"Points are measured and lines fitted. After each name is its horizon: the {unit} at which "
                "accuracy falls to 50%. The strip below shows it with its 95% interval.",
                *([LIMITED] if any("†" in each.label for each in series) else []),
            ]
            chart = Curves(
                wording.factor_value("family", family)
                + (f" in {only}" if only else "")
                + f": accuracy against {unit}",
                wording.AXES[unit] + ", log scale",
                "Accuracy",
                tuple(series),
                tuple(sorted(blind.values())),
                notes=tuple(notes),
            )
            yield Plot(f"accuracy-{family}-{unit}-{only}", "", chart)


def _series(view: RunView, horizon: Horizon, label: str, style: int) -> Series:
    half = horizon.crossings[0]
    return Series(
        f"{label}: {horizon_cell(horizon, half).text}",
        style,
        tuple(
            Point(rung.mean_step, rung.accuracy, view.link(rung.where))
            for rung in _rungs(view, horizon)
            if rung.accuracy and rung.mean_step
        ),
        tuple((x, share) for x, share in horizon.curve),
        Span(half.steps, half.low, half.high) if half.steps else None,
    )


def horizon_cell(horizon: Horizon, at: Crossing) -> Cell:
    text, detail = wording.crossing(horizon, at)
    return Cell(text + ("†" if horizon.limits else ""), detail, (at.steps or text, at.low, at.high))


def ceiling_cell(horizon: Horizon) -> Cell:
    if horizon.ceiling is None or horizon.ceiling_low is None or horizon.ceiling_high is None:
        return EMPTY
    return share_cell(Estimate(horizon.ceiling, horizon.ceiling_low, horizon.ceiling_high))


def limited_by(horizons: Sequence[Horizon]) -> str:
    return ", ".join(dict.fromkeys(wording.spaced(limit.cause) for h in horizons for limit in h.limits))


def horizon_table(view: RunView) -> Iterator[Table]:
    horizons = [horizon for scale in scales([view]) for horizon in _horizons(view, scale).values()]
    units = list(dict.fromkeys(horizon.unit for horizon in horizons))
    # A limit is part of the finding, so it goes wherever the table goes.
    caption = ["Where fitted accuracy falls to 50% and to 80%, with 95% intervals."]
    caption += wording.limits(view.run, view.parser)
    found = table(
        "horizons",
        f"Horizons of {view.name}, in {' and '.join(units)}",
        " ".join(caption),
        ["Tasks", "Unit", "50% horizon", "80% horizon", "Ceiling", "Work per 1,000 tokens", "Limited by"],
        (
            [
                wording.short_condition(horizon.where),
                horizon.unit if len(units) > 1 else "",
                *(horizon_cell(horizon, at) for at in horizon.crossings),
                ceiling_cell(horizon),
                amount_cell(horizon.work_per_1k_tokens),
                limited_by([horizon]),
            ]
            for horizon in horizons
        ),
    )
    return (replace(each, about={"Unit": " and ".join(units)}) for each in found)


def rung_tables(view: RunView) -> Iterator[Table]:
    for family, unit in scales([view]):
        curves = _horizons(view, (family, unit))
        rungs = {cell.where[unit]: cell for horizon in curves.values() for cell in _rungs(view, horizon)}
        yield from table(
            f"rungs-{family}-{unit}",
            f"{wording.factor_value('family', family)}: accuracy by {unit}",
            "With 95% intervals. Each blind score is measured on that row’s own tasks.",
            [unit.capitalize(), *curves, "Blind"],
            (
                [
                    wording.factor_value(unit, rung).removeprefix(f"{unit} "),
                    *(view.accuracy(**horizon.where, **{unit: rung}) for horizon in curves.values()),
                    baseline_cell(rungs[rung]),
                ]
                for rung in sorted(rungs)
            ),
        )
