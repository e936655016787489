"""Accuracy by each factor, and a run's other numbers: consistency, the parsers' gap and cost."""

from collections.abc import Iterator, Sequence

from benchfck.families.reading.scoring import OUTCOMES
from benchfck.report import wording
from benchfck.report.figures.charts import Interval, Intervals
from benchfck.report.figures.exhibits import (
    EMPTY,
    Exhibit,
    Plot,
    RunView,
    amount_cell,
    baseline_cell,
    share_cell,
    table,
)
from benchfck.report.figures.tables import Cell, Table
from benchfck.report.records import Cost

_INTERVALS = "With 95% intervals."
_ACCURACY_AXIS = "Accuracy (95% interval)"
_MOST_PLOTTED = 60


def _titles(families: Sequence[str | int]) -> list[str]:
    return [wording.factor_value("family", family) for family in families]


def accuracy_table(view: RunView) -> Iterator[Table]:
    factor, families = view.main_factor, view.values("family")
    values = view.values(factor)
    rows: list[list[Cell | str]] = [
        [str(value), *(view.accuracy(family=family, **{factor: value}) for family in families)]
        for value in values
    ]
    if len(values) > 1:
        rows.append(["all", *(view.accuracy(family=family) for family in families)])
    if any(cell.baseline is not None for cell in view.by("family")):
        rows.append(["blind", *(baseline_cell(view.at(family=family)) for family in families)])
    return table(
        "accuracy", f"Accuracy of {view.name}", _INTERVALS, [factor.capitalize(), *_titles(families)], rows
    )


def by_accuracy(runs: Sequence[RunView]) -> list[RunView]:
    """The most accurate first, by the first family."""

    def accuracies(view: RunView) -> list[float]:
        return [cell.accuracy.value for cell in view.by("family") if cell.accuracy]

    return sorted(runs, key=accuracies, reverse=True)


def accuracy_by_run(runs: Sequence[RunView]) -> Iterator[Table]:
    families = sorted({family for view in runs for family in view.values("family")})
    suites = {view.run.identity.suite_id for view in runs}
    return table(
        "accuracy",
        "Accuracy by run",
        f"{_INTERVALS} Each cell covers its own run’s tasks.",
        ["Run", "Suite", *_titles(families)],
        (
            [
                view.name,
                view.run.identity.suite_id[:12] if len(suites) > 1 else "",
                *(view.accuracy(family=family) for family in families),
            ]
            for view in runs
        ),
    )


def accuracy_plot(runs: Sequence[RunView]) -> Iterator[Plot]:
    """The finding, where there is no dial to plot against."""
    one = len(runs) == 1
    cells = [(view, c) for view in runs for c in view.by("family", *([view.main_factor] if one else []))]
    rows = tuple(
        Interval(
            str(cell.where[view.main_factor]) if one else view.name,
            cell.accuracy,
            wording.factor_value("family", cell.where["family"]),
            tick=cell.baseline,
            link=view.link(cell.where),
        )
        for view, cell in sorted(cells, key=lambda entry: entry[1].where["family"])
        if cell.accuracy
    )
    if 0 < len(rows) <= _MOST_PLOTTED:
        title = f"Accuracy of {runs[0].name}" if one else "Accuracy by run"
        yield Plot(
            "accuracy", "", Intervals(title, _ACCURACY_AXIS, rows, ("accuracy", "", "best blind guess"))
        )


def breakdown(view: RunView, factor: str) -> Iterator[Table]:
    encodings = view.values("encoding") if len(view.values("encoding")) > 1 else []
    for family in view.values("family"):
        cells = view.by("family", factor, family=family)
        yield from table(
            f"by-{factor}-{family}",
            f"{wording.factor_value('family', family)}: accuracy by {factor}",
            _INTERVALS,
            [factor.capitalize(), "Items", "All", *map(str, encodings)],
            (
                [
                    str(cell.where[factor]) if cell.where[factor] != "" else f"no {factor}",
                    amount_cell(cell.items),
                    view.accuracy(**cell.where),
                    *(view.accuracy(**cell.where, encoding=encoding) for encoding in encodings),
                ]
                for cell in cells
            ),
        )


def twins(view: RunView) -> Iterator[Table]:
    return table(
        "twins",
        "Accuracy on length twins",
        f"{_INTERVALS} Twins count in no other cell.",
        ["Tasks", "Accuracy"],
        (
            [wording.condition(c.where), view.accuracy(**c.where)]
            for c in view.by("family", "encoding", "twin")
        ),
    )


def choices(view: RunView) -> Iterator[Exhibit]:
    for factor, name in ("key_label", "the key’s position"), ("group", "group"):
        cells = view.by("family", factor)
        overall = view.by("family")[0].accuracy
        rows = tuple(
            Interval(
                wording.factor_value(factor, cell.where[factor]),
                cell.accuracy,
                tick=overall.value,
                link=view.link(cell.where),
            )
            for cell in cells
            if cell.accuracy and overall
        )
        if 0 < len(rows) <= _MOST_PLOTTED:
            title = f"Accuracy of {view.name} by {name}"
            yield Plot(
                f"by-{factor}", "", Intervals(title, _ACCURACY_AXIS, rows, ("accuracy", "", "over all"))
            )
        yield from table(
            f"by-{factor}",
            f"Accuracy by {name}",
            _INTERVALS,
            [name.removeprefix("the ").capitalize(), "Replies", "Accuracy"],
            (
                [
                    wording.factor_value(factor, c.where[factor]),
                    amount_cell(c.responses),
                    view.accuracy(**c.where),
                ]
                for c in cells
            ),
        )
    if labels := [c for c in view.own(view.run.chosen_labels) if "template" not in c.where]:
        title, rows = (
            f"Labels that {view.name} chose",
            tuple(Interval(c.label, c.chosen, tick=c.keyed) for c in labels),
        )
        chart = Intervals(title, "Share of replies (95% interval)", rows, ("chosen", "", "is the key"))
        yield Plot("chosen-labels", "", chart)
        shares: list[list[Cell | str]] = [
            [c.label, share_cell(c.chosen), share_cell(c.keyed)] for c in labels
        ]
        yield from table("chosen-labels", title, _INTERVALS, ["Label", "Chosen", "Is the key"], shares)


def outcomes(view: RunView) -> Iterator[Table]:
    """Right replies over all rungs are no score of an adaptive run, so they are not counted for one."""
    shown = [outcome for outcome in OUTCOMES if not (view.run.identity.adaptive and outcome == "correct")]
    cells = view.by("family", view.main_factor)
    shown = [outcome for outcome in shown if any(cell.outcomes.get(outcome) for cell in cells)]
    rows: list[list[Cell | str]] = []
    for cell in cells if shown else []:
        counts = {outcome: cell.outcomes.get(outcome, 0) for outcome in shown}
        linked = [
            Cell(f"{n:,}", "", [n], view.link(cell.where, name) if n else None) for name, n in counts.items()
        ]
        rows.append([wording.short_condition(cell.where), *linked])
    return table("outcomes", "Outcomes", "Numbers of requests.", ["Tasks", *map(wording.spaced, shown)], rows)


def consistency(view: RunView) -> Iterator[Table]:
    return table(
        "consistency",
        "Consistency",
        "A set is the replies to one question. Of the pairs within a set: how many give the same answer"
        + (" (the same option, whatever its label)" if view.is_choice else "")
        + ", and the same verdict. Of the sets: how many are correct throughout.",
        ["Across", "Tasks", "Sets", "Same answer", "Same verdict", "All correct"],
        (
            [
                a.across,
                wording.short_condition(a.where),
                amount_cell(a.sets),
                *map(share_cell, (a.same_answer, a.same_verdict, a.all_correct)),
            ]
            for a in view.own(view.run.agreement)
        ),
    )


def parser_gaps(view: RunView) -> Iterator[Table]:
    strict, permissive = (RunView(0, view.run, parser) for parser in ("strict_exact", "permissive_extract"))
    return table(
        "parsers",
        "The gap between the parsers",
        "The gap is the replies that are correct only once the answer is picked out of other text.",
        ["Tasks", "Strict", "Permissive", "Gap"],
        (
            [
                wording.condition(gap.where),
                *(
                    share_cell(c.accuracy) if (c := side.at(**gap.where)) else EMPTY
                    for side in (strict, permissive)
                ),
                share_cell(gap.gap),
            ]
            for gap in view.run.parser_gaps
        ),
    )


def costs(view: RunView) -> Iterator[Table]:
    columns = {
        "Prompt": ("prompt_tokens", "mean"),
        "Input": ("input_tokens", "mean"),
        "Output": ("output_tokens", "mean"),
        "Reasoning": ("reasoning_tokens", "mean"),
        "Median seconds": ("latency_seconds", "median"),
        "95th percentile": ("latency_seconds", "p95"),
    }
    dollars = view.run.identity.dollars
    return table(
        "cost",
        "Cost",
        "Mean tokens for each response: of the prompt under cl100k_base, and the rest "
        "as the server reported them." + ("" if dollars is None else f" The run cost ${dollars:,.4f}."),
        ["Tasks", "Responses", *columns],
        (
            [
                wording.condition(cost.where),
                amount_cell(cost.responses),
                *(_amount(cost, *c) for c in columns.values()),
            ]
            for cost in view.run.cost
        ),
    )


def _amount(cost: Cost, name: str, statistic: str) -> Cell:
    if (amount := cost.amounts.get(name)) is None:
        return EMPTY
    value = getattr(amount, statistic)
    return Cell(
        wording.amount(value),
        f"of {amount.responses:,}" if amount.responses < cost.responses else "",
        [value],
    )
