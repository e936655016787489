"""Where replies go wrong, and why."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from benchfck.families.reading.scoring import OUTCOMES
from benchfck.report import wording
from benchfck.report.figures.charts import Bar, Bars, Curves, Part, Point, Series
from benchfck.report.figures.exhibits import EMPTY, Exhibit, Plot, RunView, amount_cell, share_cell, table
from benchfck.report.figures.horizons import overlays
from benchfck.report.figures.tables import Cell, Table
from benchfck.report.records import StillRight, WrongShare


def still_right_plots(runs: Sequence[RunView]) -> Iterator[Plot]:
    curves: dict[str, dict[tuple[RunView, str], list[StillRight]]] = defaultdict(lambda: defaultdict(list))
    for view in runs:
        for row in view.own(view.run.still_right):
            curves[str(row.where["family"])][view, str(row.where["encoding"])].append(row)
    for family, rows in curves.items():
        for only, found in overlays(runs, list(rows)):
            chart = Curves(
                wording.factor_value("family", family)
                + (f" in {only}" if only else "")
                + ": replies still right",
                "Work done when a number is printed, log scale",
                "Right up to that number",
                tuple(
                    Series(
                        label, style, tuple(Point(row.mean_work, row.share) for row in rows[view, encoding])
                    )
                    for view, encoding, label, style in found
                ),
                banded=True,
            )
            caption = (
                "Of the replies whose program prints a number after this much work, the share that "
                "is right up to "
                "and including it. Bands are 95% intervals."
            )
            yield Plot(f"still-right-{family}-{only}", caption, chart)


def _by_condition(rows: Sequence[WrongShare]) -> dict[str, dict[str, WrongShare]]:
    conditions: dict[str, dict[str, WrongShare]] = defaultdict(dict)
    for row in rows:
        if "encoding" in row.where:
            conditions[wording.short_condition(row.where)][row.label] = row
    return conditions


def mistakes(runs: Sequence[RunView]) -> Iterator[Exhibit]:
    """Of one run by encoding, or of several by run."""
    bars: dict[str, tuple[RunView, dict[str, WrongShare]]] = {}
    for view in runs:
        for condition, kinds in _by_condition(view.own(view.run.mistakes)).items():
            bars[f"{view.name}, {condition}" if len(runs) > 1 else condition] = view, kinds
    if not bars:
        return
    present = [kind for _, kinds in bars.values() for kind, row in kinds.items() if row.count]
    names = list(dict.fromkeys([*wording.MISTAKES, *present]))
    title = "Kinds of mistakes" + (f" of {runs[0].name}" if len(runs) == 1 else "")
    caption = "A wrong answer has the kind of the flawed machine that gives the very same answer."
    chart = Bars(
        title,
        "Share of wrong answers (their number in brackets)",
        tuple(map(wording.spaced, names)),
        tuple(
            Bar(
                label,
                tuple(
                    Part(wording.spaced(kind), kinds[kind].count, view.link(kinds[kind].where, kind))
                    for kind in names
                    if kind in kinds and kinds[kind].count
                ),
            )
            for label, (view, kinds) in bars.items()
        ),
    )
    yield Plot("mistakes", caption, chart)
    shown = [kind for kind in names if kind in present]
    yield from table(
        "mistakes",
        title,
        f"Numbers of wrong answers. {caption}",
        ["Tasks", *map(wording.spaced, shown)],
        (
            [label, *(_count(view, kinds.get(kind)) for kind in shown)]
            for label, (view, kinds) in bars.items()
        ),
    )


def _count(view: RunView, row: WrongShare | None) -> Cell:
    if row is None or not row.count:
        return amount_cell(0)
    return Cell(f"{row.count:,}", "", [row.count], view.link(row.where, row.label), row.share.value)


def wrong_fields(view: RunView) -> Iterator[Table]:
    conditions = _by_condition(view.own(view.run.wrong_fields))
    fields = list(dict.fromkeys(field for rows in conditions.values() for field in rows))
    return table(
        "wrong-fields",
        "What is wrong in a wrong state",
        "The share of wrong answers that have this field wrong, with 95% intervals.",
        ["Field", *conditions],
        (
            [
                field,
                *(share_cell(rows[field].share) if field in rows else EMPTY for rows in conditions.values()),
            ]
            for field in fields
        ),
    )


def first_failures(view: RunView) -> Iterator[Table]:
    return table(
        "first-failures",
        "Where a program is first lost",
        "A program is asked about at several steps, and its first failure is the earliest that is "
        "not correct. "
        "The step is the median, with the quartiles.",
        ["Tasks", "Asked", "Failed", "At once", "Step", "Outcomes", "Most often wrong"],
        (
            [
                wording.short_condition(row.where),
                *map(amount_cell, (row.ladders, row.failed, row.at_first_probe)),
                _quartiles(*row.steps) if row.steps else EMPTY,
                _most_common(row.outcomes),
                _most_common(row.wrong_fields),
            ]
            for row in view.own(view.run.first_failures)
        ),
    )


def _quartiles(low: int, median: int, high: int) -> Cell:
    return Cell(f"{median:,}", f"{low:,} to {high:,}", (median, low, high))


def _most_common(counts: Mapping[str, int]) -> str:
    ranked = sorted(counts.items(), key=lambda entry: -entry[1])[:3]
    return ", ".join(f"{wording.spaced(name)} {count:,}" for name, count in ranked if count)


def outcome_plot(view: RunView) -> Iterator[Plot]:
    """An adaptive run is steered to about half right, so its bars leave the right replies out."""
    adaptive = view.run.identity.adaptive
    shown = [outcome for outcome in OUTCOMES if not (adaptive and outcome == "correct")]
    bars = []
    for cell in view.by("family", view.main_factor):
        counts = {outcome: cell.outcomes[outcome] for outcome in shown if cell.outcomes.get(outcome)}
        parts = [Part(wording.spaced(name), n, view.link(cell.where, name)) for name, n in counts.items()]
        if parts:
            bars.append(Bar(wording.short_condition(cell.where), tuple(parts)))
    if bars:
        what = "requests not answered correctly" if adaptive else "requests"
        chart = Bars(
            f"Outcomes of {view.name}",
            f"Share of {what} (their number in brackets)",
            tuple(map(wording.spaced, OUTCOMES)),
            tuple(bars),
        )
        yield Plot("outcomes", "Each part of a bar opens to its replies.", chart)
