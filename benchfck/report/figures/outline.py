"""Which plots and tables a report has, in the order of the page."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from benchfck.families.reading.scoring import Parser
from benchfck.report import wording
from benchfck.report.entries import Entry, entries_of
from benchfck.report.figures import breakdowns, comparisons, failures, horizons, rankings, reach
from benchfck.report.figures.charts import MOST_SERIES
from benchfck.report.figures.exhibits import Exhibit, Plot, RunView, Section
from benchfck.report.figures.standings import leagues
from benchfck.report.figures.trends import trend_plots
from benchfck.report.findings import findings
from benchfck.report.records import Report

# More runs than this have no curves of accuracy: nobody would read them all, and they take long to draw.
_MOST_WITH_CURVES = 3 * MOST_SERIES
_SUITES_NAMED = 3


@dataclass(frozen=True)
class Outline:
    # Each suite's name, to the sections that show its runs together.
    suites: dict[str, list[Section]]
    # Each run's own sections.
    runs: list[list[Section]]

    def sections(self) -> Iterator[Section]:
        for sections in (*self.suites.values(), *self.runs):
            yield from sections

    def exhibits(self) -> Iterator[Exhibit]:
        for section in self.sections():
            yield from section.exhibits


def outline(report: Report, parser: Parser, entries: Sequence[Entry] | None = None) -> Outline:
    """Suites of one name, such as `ladder` under two seeds, are shown together."""
    entries = entries or entries_of(report.runs)
    views = [RunView(number, run, parser, entries[number]) for number, run in enumerate(report.runs)]
    suites: dict[str, list[RunView]] = {}
    for view in views:
        suites.setdefault(view.run.identity.suite_name, []).append(view)
    suffix = "-strict" if parser == "strict_exact" else ""
    taken: set[tuple[type, str]] = set()

    def finished(sections: Iterator[Section], prefix: str, runs: Sequence[RunView]) -> list[Section]:
        about = _about(runs)
        kept = []
        for section in sections:
            exhibits = [
                _named(_alone(exhibit, about, runs), f"{prefix}{exhibit.name}{suffix}", taken)
                for exhibit in section.exhibits
                if len(views) <= MOST_SERIES or len(runs) > 1 or not isinstance(exhibit, Plot)
            ]
            if exhibits or section.notes or section.findings:
                kept.append(replace(section, exhibits=exhibits))
        return kept

    together = {
        name: finished(_together(report, runs), f"suite{number}-" if len(suites) > 1 else "", runs)
        for number, (name, runs) in enumerate(suites.items(), 1)
    }
    own = [
        finished(
            _own(view, alone=len(suites[view.run.identity.suite_name]) == 1),
            f"run{view.number + 1}-" if len(views) > 1 else "",
            [view],
        )
        for view in views
    ]
    return Outline(together, own)


def _about(runs: Sequence[RunView]) -> dict[str, str]:
    ids = list(dict.fromkeys(view.run.identity.suite_id[:12] for view in runs))
    which = ", ".join(ids) if len(ids) <= _SUITES_NAMED else f"{len(ids)} seeds"
    run = {"Run": runs[0].name} if len(runs) == 1 else {}
    controls = sum(view.run.identity.source == "control" for view in runs)
    if controls:
        run["Controls, not models"] = f"{controls:,} of {len(runs):,}"
    return run | {"Suite": f"{runs[0].run.identity.suite_name} ({which})", "Parser": runs[0].parser}


def _alone(exhibit: Exhibit, about: dict[str, str], runs: Sequence[RunView]) -> Exhibit:
    """The exhibit with what its file needs to stand alone."""
    if not isinstance(exhibit, Plot):
        return replace(exhibit, about={**exhibit.about, **about})
    if all(view.parsers_agree for view in runs):
        about = about | {"Parser": "either"}  # the chart is then drawn once for both
    source = " ".join(f"{name}: {value}." for name, value in about.items())
    notes = filter(None, (*exhibit.chart.notes, exhibit.caption, source))
    return replace(exhibit, caption="", chart=replace(exhibit.chart, notes=tuple(notes)))


def _named(exhibit: Exhibit, name: str, taken: set[tuple[type, str]]) -> Exhibit:
    """A name for its files, which stays its own where letter case is ignored."""
    stem = name = re.sub(r"[^A-Za-z0-9]+", "-", name).strip("-")
    number = 1
    while (type(exhibit), name.lower()) in taken:
        number += 1
        name = f"{stem}-{number}"
    taken.add((type(exhibit), name.lower()))
    return replace(exhibit, name=name)


def _conditions(runs: Sequence[RunView]) -> list[str]:
    factors = ("family",) if runs[0].is_choice else ("family", "encoding")
    return list(
        dict.fromkeys(str(value) for factor in factors for view in runs for value in view.values(factor))
    )


def _together(report: Report, runs: Sequence[RunView]) -> Iterator[Section]:
    first, alone, many = runs[0], len(runs) == 1, len(runs) > MOST_SERIES
    scored = breakdowns.by_accuracy([view for view in runs if not view.run.identity.adaptive])
    accuracy = [
        *(breakdowns.accuracy_table(first) if alone and scored else breakdowns.accuracy_by_run(scored))
    ]
    units = [unit for _, unit in horizons.scales(runs)]
    terms = ["horizon", *units, *(["ceiling", "blind"] if alone else []), *_conditions(runs)]
    if not units:
        exhibits: list[Exhibit] = [*breakdowns.accuracy_plot(scored), *accuracy]
        yield Section("", exhibits, [*_conditions(runs), "blind"], leading=True)
        accuracy = []
    elif alone:
        plots = [*horizons.horizon_plots(runs)]
        found = list(findings(first.run, first.parser))
        yield Section("", [*plots[:1], *horizons.horizon_table(first)], terms, findings=found, leading=True)
        yield Section("Kinds of algorithm", [*reach.kinds_of_algorithm(first)], leading=True)
        yield Section("More curves", plots[1:])
    else:
        yield from _ranked(runs, terms)
    curves = [] if many else [*failures.still_right_plots(runs)]
    mistakes = [each for each in failures.mistakes(runs) if not (many and isinstance(each, Plot))]
    kinds = [row.label for view in runs for row in view.own(view.run.mistakes) if row.count]
    yield Section("Where and why it fails", [*curves, *mistakes, *reach.slips(runs)], kinds, folded=many)
    yield Section("Accuracy over all tasks", accuracy, ["blind"] if alone else [], folded=many)

    names = {view.name for view in runs}
    ratios = [row for row in first.own(report.horizon_ratios) if row.first in names]
    contrasts = [row for row in first.own(report.contrasts) if row.first in names]
    yield Section(
        "Run against run",
        [
            *comparisons.ratios("Horizons, run against run", comparisons.higher_first(ratios)),
            *comparisons.contrasts("Accuracy, run against run", contrasts),
        ],
        notes=wording.unpaired([pair for pair in report.unpaired if pair.first in names]),
        folded=bool(units),
    )


def _ranked(runs: Sequence[RunView], terms: Sequence[str]) -> Iterator[Section]:
    """The top of the page for several runs that have horizons."""
    main, *others = found = leagues(runs)
    plot, grid = [*rankings.ranking_plot(main, "")], [*rankings.grid(main, "")]
    table, trends = [*rankings.ranking_table(found)], [*trend_plots(main, "")]
    verdicts = [sentence for league in found[:2] for sentence in rankings.verdict(league)]
    yield Section("", [*plot, *(grid or table)], terms, findings=verdicts, leading=True)
    yield Section("What moves the horizon", trends, leading=True)
    yield Section("Every run", table if grid else [], leading=True)
    for league in others:
        suffix = f"-{league.tasks}-{league.unit}"
        exhibits: list[Exhibit] = [
            *rankings.ranking_plot(league, suffix),
            *rankings.grid(league, suffix),
            *trend_plots(league, suffix),
        ]
        yield Section(f"On {league.tasks}, in {league.unit}", exhibits, folded=True)
    if len(runs) > _MOST_WITH_CURVES:
        return
    if len(runs) > MOST_SERIES:  # neighbours in the ranking share a plot
        runs = list(dict.fromkeys([*(standing.view for standing in main.standings), *runs]))
    curves = [*horizons.horizon_plots(runs)]
    yield Section("Accuracy against difficulty", curves[:1], ["blind"], leading=True)
    yield Section("More curves", curves[1:], folded=True)


def _own(view: RunView, *, alone: bool) -> Iterator[Section]:
    """`alone` says that no other run shares its suite, so its horizons and accuracy have been shown."""
    run, scored = view.run, not view.run.identity.adaptive
    if not alone:
        tables = [*horizons.horizon_table(view), *(breakdowns.accuracy_table(view) if scored else ())]
        yield Section("", tables, findings=list(findings(run, view.parser)))
        yield Section("Kinds of algorithm", [*reach.kinds_of_algorithm(view)], folded=True)
    seen = [wording.spaced(name) for cell in view.by("family") for name, n in cell.outcomes.items() if n]
    yield Section(
        "Outcomes", [*failures.outcome_plot(view), *breakdowns.outcomes(view)], seen, folded=not alone
    )
    yield Section(
        "Where the state goes wrong",
        [*failures.first_failures(view), *failures.wrong_fields(view)],
        folded=not alone,
    )
    if view.is_choice:
        yield Section("Labels and groups", [*breakdowns.choices(view)], folded=not alone)
    contrasts = view.own(run.contrasts)
    kinds = {contrast.kind for contrast in contrasts}
    yield Section(
        "Wording against wording" if view.is_choice else "Encodings and wordings",
        [
            *comparisons.ratios(f"Horizons of {view.name}, compared", view.own(run.horizon_ratios)),
            *comparisons.contrasts(f"Paired contrasts of {view.name}", contrasts),
        ],
        [
            term
            for term, kind in {"twin": "length", "level": "level", "template": "template"}.items()
            if kind in kinds
        ],
        folded=not alone,
    )
    yield Section("By difficulty", [*horizons.rung_tables(view)], ["blind"], folded=True)
    if scored and not view.is_choice:
        for factor in ("template", "tier", "constructor"):
            yield Section(
                f"By {factor}", [*breakdowns.breakdown(view, factor)], [factor, "item"], folded=True
            )
        yield Section("Length twins", [*breakdowns.twins(view)], ["twin"], folded=True)
    yield Section("Consistency", [*breakdowns.consistency(view)], folded=True)
    yield Section("The two parsers", [*breakdowns.parser_gaps(view)], folded=True)
    yield Section("Cost", [*breakdowns.costs(view)], folded=True)
