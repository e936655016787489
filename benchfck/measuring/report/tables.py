"""The tables: how far each run gets, what happened and what it cost. One with nothing to say has no rows."""

from collections.abc import Iterator, Sequence

import numpy as np

from benchfck.measuring.report import findings, wording
from benchfck.measuring.report.ranking import Ranking, letters
from benchfck.measuring.report.report_records import Accuracy, Horizon, HorizonPart, Where
from benchfck.measuring.report.table_formats import ReportTable, TableCell, TableRow
from benchfck.measuring.report.views import FAILURES, KEY_CHANCE, Link, RunHorizon, RunView, steadiest_measure
from benchfck.measuring.statistics.horizon import Ratio
from benchfck.measuring.statistics.intervals import IntervalEstimate

INTERVALS = "In brackets are 95% intervals."
LETTERS = "Runs that share a letter cannot be told apart, at the 5% level over all pairs."


def number_cell(value: float | None, link: Link | None = None) -> TableCell | None:
    return None if value is None else TableCell(wording.amount(value), values={"": value}, link=link)


def estimate_cell(
    words: tuple[str, str], estimate: IntervalEstimate | Ratio, link: Link | None = None
) -> TableCell:
    return TableCell(*words, {"": estimate.value, "_low": estimate.low, "_high": estimate.high}, link)


def share_cell(share: IntervalEstimate | float | None, link: Link | None = None) -> TableCell | None:
    if isinstance(share, IntervalEstimate):
        return estimate_cell((wording.percent(share.value), wording.interval(share)), share, link)
    return None if share is None else TableCell(wording.percent(share), values={"": share})


def horizon_cell(horizon: Horizon | HorizonPart) -> TableCell:
    at, (value, interval) = horizon.crossing, wording.crossing(horizon)
    value += "†" if isinstance(horizon, Horizon) and horizon.limits else ""
    numbers = {"": at.steps, "_low": at.low, "_high": at.high, "_status": at.status}
    return TableCell(value, "" if interval.endswith("asked") else interval, numbers)


def accuracy_cells(view: RunView, cell: Accuracy) -> TableRow:
    replies = number_cell(cell.responses, view.link(cell.where))
    return {"replies": replies, "accuracy": share_cell(cell.accuracy)}


def _note(horizon: Horizon) -> TableCell:
    thought = [f"{count:,} thought first"] if (count := horizon.witnesses.get("reasoned")) else []
    return TableCell("; ".join([*findings.doubts(horizon), *thought]))


def _mean(view: RunView, where: Where, amount: str) -> float | None:
    """Over the replies in one condition for which it is known."""
    known = view.rows.amounts[amount][view.asked(where)]
    return None if np.isnan(known).all() else float(np.nanmean(known))


def cost_measure(runs: Sequence[RunHorizon]) -> tuple[str, list[float | None]]:
    """Its name, and each run's value. Dollars are known for a whole run, so it must have one condition."""
    views = [run.view for run in runs]
    if all(view.run.identity.dollars and len(view.conditions) == 1 for view in views):
        identities = [view.run.identity for view in views]
        return "dollars per 100 replies", [100 * (run.dollars or 0) / run.responses for run in identities]
    # A direct answer is as long as its key, whatever the model.
    tokens = [None if r.horizon.witnesses else _mean(r.view, r.horizon.where, "output_tokens") for r in runs]
    return "output tokens per reply", tokens


def _run_cell(view: RunView) -> TableRow:
    return {"run": TableCell(view.label.label, link=view.own_link)}


def _on_easiest(run: RunHorizon, measure: str) -> TableRow:
    rung, _ = run.on_rungs(measure)[0]
    share, blind = run.view.measured(rung, measure)
    heading = f"{measure} at {run.horizon.unit} {rung.where[run.horizon.unit]}"
    guess = "random guess" if measure == KEY_CHANCE else "blind guess"
    return {heading: share_cell(share, run.view.link(rung.where)), guess: share_cell(blind)}


def ranking_table(rankings: Sequence[Ranking]) -> ReportTable:
    """Of one run, it is the table of its horizons."""
    ranked = [(ranking, run) for ranking in rankings for run in ranking.runs]
    runs = [run for _, run in ranked]
    has_several = len({run.view for run in runs}) > 1
    measure, costs = cost_measure(runs)
    # The easiest tasks give a number to a run that has no horizon.
    any_under = any(run.horizon.crossing.status == "below_range" for run in runs)
    steadiest = steadiest_measure(runs) if any_under else ""
    rows = (
        {
            **run.factors,
            **(_run_cell(run.view) if has_several else {}),
            "horizon": horizon_cell(run.horizon),
            "groups": TableCell(letters(run.groups) if len(ranking.runs) > 1 else ""),
            **(_on_easiest(run, steadiest) if steadiest else {}),
            measure: number_cell(cost),
            "note": _note(run.horizon),
        }
        for (ranking, run), cost in zip(ranked, costs, strict=True)
    )
    caption = {
        INTERVALS: True,
        wording.LIMITED: any(run.horizon.limits for run in runs),
        LETTERS: len(runs) > len(rankings),
        "Letters hold only among rows of the same tasks.": len(runs) > len(rankings) > 1,
        wording.KEY_CHANCE: steadiest == KEY_CHANCE,
    }
    name = "ranking" if has_several else "horizons"
    return ReportTable(name, name.capitalize(), wording.those_that_apply(caption), rows)


def what_happened(views: Sequence[RunView]) -> ReportTable:
    counted = [(view, where, view.failures(at)) for view in views for where, at in view.conditions]
    present = [failure for failure in FAILURES if any(counts[failure] for *_, counts in counted)]

    def rows() -> Iterator[TableRow]:
        for view, where, counts in counted:
            [cell] = view.by(*where, **where)
            yield {
                **view.factors(where),
                **(_run_cell(view) if len(views) > 1 else {}),
                "requests": number_cell(cell.expected, view.link(where)),
                "accuracy": share_cell(cell.accuracy),
                "blind guess": share_cell(cell.baseline) if cell.accuracy else None,
                **{f: number_cell(counts[f], view.link(where, f) if counts[f] else None) for f in present},
            }

    caption = ["Numbers of requests, at any difficulty."]
    caption += [f"{failure.capitalize()}: {FAILURES[failure]}." for failure in present if FAILURES[failure]]
    if any(view.rows.adaptive for view in views):
        caption.append("An adaptive run is steered to about half right, so these counts are no score.")
    if not all(view.rows.adaptive for view in views):
        caption.append(INTERVALS)
    return ReportTable("what-happened", "What happened", " ".join(caption), rows())


def by_difficulty(views: Sequence[RunView]) -> ReportTable:
    rows = (
        {
            **run.factors,
            "rung": TableCell(f"{run.horizon.unit} {rung}", values={"": rung}),
            **accuracy_cells(view, cell),
            "blind guess": share_cell(cell.baseline),
            KEY_CHANCE: share_cell(chance),
            "random guess": share_cell(blind),
        }
        for view in views
        for run in view.horizons
        for cell in run.rungs
        for rung, chance, blind in [(cell.where[run.horizon.unit], *view.measured(cell, KEY_CHANCE))]
    )
    defined = f" {wording.KEY_CHANCE}" if any(view.run.key_probabilities for view in views) else ""
    caption = f"A rung is the tasks of about one difficulty.{defined} {INTERVALS}"
    return ReportTable("by-difficulty", "Each rung", caption, rows)


def cost_table(view: RunView) -> ReportTable:
    amounts = {
        "input tokens": "input_tokens",
        "output tokens": "output_tokens",
        "reasoning tokens": "reasoning_tokens",
        "seconds": "latency_seconds",
    }
    costs = [
        (where, {heading: number_cell(_mean(view, where, name)) for heading, name in amounts.items()})
        for where, _ in view.conditions
    ]
    rows = ({**view.factors(where), **cells} for where, cells in costs if any(cells.values()))
    return ReportTable("cost", "Cost of a reply", "Means. Tokens are as the server counted them.", rows)


def kinds(view: RunView) -> ReportTable:
    rows = (
        {
            **run.factors,
            "kind": TableCell(part.label),
            "replies": number_cell(part.responses),
            "horizon": horizon_cell(part),
            "over the mix": estimate_cell(wording.ratio(part.ratio), part.ratio) if part.ratio else None,
        }
        for run in view.horizons
        for part in run.horizon.kinds
    )
    caption = f"Each kind’s own horizon. A kind with few replies is left out. {INTERVALS}"
    return ReportTable("kinds", "Kinds of algorithm", caption, rows)


def _accuracy_by(view: RunView, factor: str) -> list[TableRow]:
    cells = view.by("family", factor)
    return [{**view.factors(cell.where), **accuracy_cells(view, cell)} for cell in cells if len(cells) > 1]


def groups(view: RunView) -> ReportTable:
    return ReportTable("groups", "Groups compared", INTERVALS, _accuracy_by(view, "group"))


def key_positions(view: RunView) -> ReportTable:
    chosen = {row.label: row.chosen for row in view.own(view.run.chosen_labels) if len(row.where) == 1}
    rows = (
        {**row, "chosen": share_cell(chosen.get(str(row["key_label"])))}
        for row in _accuracy_by(view, "key_label")
    )
    caption = f"Accuracy where the key has this label, and the share of replies that chose it. {INTERVALS}"
    return ReportTable("key-positions", "The key’s position", caption, rows)


def parsers(view: RunView) -> ReportTable:
    """By template where there are several, since a wording may invite more than the bare answer."""
    gaps = [gap for gap in view.run.parser_gaps if "template" in gap.where] or view.run.parser_gaps
    right = {(cell.parser, *cell.where.items()): cell.correct for cell in view.run.accuracy}
    rows = (
        {
            **view.factors(gap.where),
            "parser": "both",
            "replies": number_cell(gap.responses),
            "right if strict": number_cell(right["strict_exact", *gap.where.items()]),
            "right if permissive": number_cell(right["permissive_extract", *gap.where.items()]),
        }
        for gap in gaps
        if any(gap.gap.value for gap in gaps)
    )
    caption = "Strict takes only a bare answer. Permissive takes the last answer, whatever is around it."
    return ReportTable("parsers", "The two parsers", caption, rows)
