"""Where replies go wrong, and why."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence

from benchfck.families.reading.scoring import OUTCOMES
from benchfck.report import wording
from benchfck.report.figures.charts import Bar, Bars, Curves, Link, Part, Point, Series
from benchfck.report.figures.exhibits import EMPTY, Exhibit, Plot, RunView, amount_cell, share_cell, table
from benchfck.report.figures.horizons import curve_name, overlays
from benchfck.report.figures.tables import Cell, Table
from benchfck.report.records import RunReport, StillRight, WrongShare

# A taller chart would not fit a page. Its table still has every row.
_MOST_BARS = 24
# What the page tags the replies with. Those that have another ending are tagged by its own name.
_TAGS = {"slipped": "wrong", "stopped": "stopped_early", "cut_off": "truncated", "unreadable": "unparsed"}

# Each bar's label, to its run and its shares by their own labels.
_Bars = dict[str, tuple[RunView, dict[str, WrongShare]]]


def still_right_plots(runs: Sequence[RunView]) -> Iterator[Plot]:
    curves: dict[str, dict[tuple[RunView, str], list[StillRight]]] = defaultdict(lambda: defaultdict(list))
    for view in runs:
        for row in view.own(view.run.still_right):
            # A point that rests on the few replies that got through would mislead.
            if row.responses >= row.left_out:
                curves[str(row.where["family"])][view, curve_name(row.where)].append(row)
    for family, rows in curves.items():
        for only, found in overlays(runs, list(rows)):
            chart = Curves(
                wording.factor_value("family", family)
                + (f" in {only}" if only else "")
                + ": replies still right",
                "Work done when a number is printed, log scale",
                "Right so far, of replies with an answer",
                tuple(
                    Series(label, style, tuple(Point(row.mean_work, row.share) for row in rows[view, name]))
                    for view, name, label, style in found
                ),
                banded=True,
            )
            caption = (
                "Counts only replies with an answer, to programs that print a number there. Those cut off or "
                "unreadable are left out, and so is a point at which most are. Bands are 95% intervals."
            )
            yield Plot(f"still-right-{family}-{only}", caption, chart)


def _by_condition(rows: Sequence[WrongShare]) -> dict[str, dict[str, WrongShare]]:
    conditions: dict[str, dict[str, WrongShare]] = defaultdict(dict)
    for row in rows:
        conditions[wording.short_condition(row.where)][row.label] = row
    return conditions


def _label(runs: Sequence[RunView], view: RunView, condition: str) -> str:
    return f"{view.name}, {condition}" if len(runs) > 1 else condition


def _bars(runs: Sequence[RunView], shares: Callable[[RunReport], list[WrongShare]]) -> _Bars:
    return {
        _label(runs, view, condition): (view, rows)
        for view in runs
        for condition, rows in _by_condition(view.own(shares(view.run))).items()
    }


def mistakes(runs: Sequence[RunView]) -> Iterator[Exhibit]:
    """Why requests failed, and beneath that the kinds of wrong answers."""
    whose = f" of {runs[0].name}" if len(runs) == 1 else ""
    yield from _shares(
        "causes",
        f"Failures{whose}, by cause",
        "Counts every failed request, at any difficulty. A reply that is right up to a point and then wrong "
        "slipped. One that stopped did so of its own accord; one that was cut off met a limit.",
        "failures",
        list(wording.ENDINGS),
        _bars(runs, lambda run: run.causes),
    )
    yield from _shares(
        "mistakes",
        f"Kinds of wrong answers{whose}",
        "Counts only the answers that could be read. Each has the kind of the flawed machine that gives "
        "the very same answer. All but “stopped early” are slips.",
        "wrong answers",
        list(wording.MISTAKES),
        _bars(runs, lambda run: run.mistakes),
    )


def _shares(
    name: str, title: str, caption: str, whom: str, known: list[str], bars: _Bars
) -> Iterator[Exhibit]:
    present = [label for _, rows in bars.values() for label in rows]
    labels = list(dict.fromkeys([*known, *present]))
    if 0 < len(bars) <= _MOST_BARS:
        chart = Bars(
            title,
            f"Share of {whom} (their number in brackets)",
            tuple(map(wording.spaced, labels)),
            tuple(
                Bar(bar, tuple(_part(view, rows[label]) for label in labels if label in rows))
                for bar, (view, rows) in bars.items()
            ),
        )
        yield Plot(name, caption, chart)
    shown = [label for label in labels if label in present]
    yield from table(
        name,
        title,
        f"Numbers of {whom}. {caption}",
        ["Tasks", *map(wording.spaced, shown)],
        ([bar, *(_count(view, rows.get(label)) for label in shown)] for bar, (view, rows) in bars.items()),
    )


def _link(view: RunView, row: WrongShare) -> Link:
    return view.link(row.where, _TAGS.get(row.label, row.label))


def _part(view: RunView, row: WrongShare) -> Part:
    return Part(wording.spaced(row.label), row.count, _link(view, row))


def _count(view: RunView, row: WrongShare | None) -> Cell:
    if row is None or not row.count:
        return amount_cell(0)
    return Cell(f"{row.count:,}", "", [row.count], _link(view, row), row.share.value)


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
        yield Plot("outcomes", "", chart)
