"""Which plots and tables a report has, in the order of the page."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from benchfck.families.reading.scoring import Parser
from benchfck.report import wording
from benchfck.report.figures import breakdowns, comparisons, failures, horizons
from benchfck.report.figures.exhibits import Exhibit, RunView, Section
from benchfck.report.records import Report


@dataclass(frozen=True)
class Outline:
    # Each suite's name, to the sections that show its runs together.
    suites: dict[str, list[Section]]
    # Each run's own sections.
    runs: list[list[Section]]

    def exhibits(self) -> Iterator[Exhibit]:
        for sections in (*self.suites.values(), *self.runs):
            for section in sections:
                yield from section.exhibits


def outline(report: Report, parser: Parser) -> Outline:
    """Suites of one name, such as `ladder` under two seeds, are shown together."""
    views = [RunView(number, run, parser) for number, run in enumerate(report.runs)]
    suites: dict[str, list[RunView]] = {}
    for view in views:
        suites.setdefault(view.run.identity.suite_name, []).append(view)
    suffix = "-strict" if parser == "strict_exact" else ""
    taken: set[tuple[type, str]] = set()

    def named(sections: Iterator[Section], prefix: str) -> list[Section]:
        return [
            replace(
                section, exhibits=[_named(e, f"{prefix}{e.name}{suffix}", taken) for e in section.exhibits]
            )
            for section in sections
            if section.exhibits or section.notes
        ]

    together = {
        name: named(_together(report, runs), f"suite{number}-" if len(suites) > 1 else "")
        for number, (name, runs) in enumerate(suites.items(), 1)
    }
    own = [
        named(
            _own(view, alone=len(suites[view.run.identity.suite_name]) == 1),
            f"run{view.number + 1}-" if len(views) > 1 else "",
        )
        for view in views
    ]
    return Outline(together, own)


def _named(exhibit: Exhibit, name: str, taken: set[tuple[type, str]]) -> Exhibit:
    """A name for its files, which stays its own where letter case is ignored."""
    name = re.sub(r"[^A-Za-z0-9]+", "-", name).strip("-")
    while (type(exhibit), name.lower()) in taken:
        name += "-2"
    taken.add((type(exhibit), name.lower()))
    return replace(exhibit, name=name)


def _conditions(runs: Sequence[RunView]) -> list[str]:
    factors = ("family",) if runs[0].is_choice else ("family", "encoding")
    return list(
        dict.fromkeys(str(value) for factor in factors for view in runs for value in view.values(factor))
    )


def _together(report: Report, runs: Sequence[RunView]) -> Iterator[Section]:
    first, alone = runs[0], len(runs) == 1
    scored = [view for view in runs if not view.run.identity.adaptive]
    accuracy = [
        *(breakdowns.accuracy_table(first) if alone and scored else breakdowns.accuracy_by_run(scored))
    ]
    if plots := [*horizons.horizon_plots(runs)]:
        table = horizons.horizon_table(first) if alone else horizons.horizons_by_run(runs)
        units = [unit for _, unit in horizons.scales(runs)]
        terms = ["horizon", *units, *(["ceiling"] if alone else []), "blind", *_conditions(runs)]
        yield Section("", [plots[0], *table], terms)
        yield Section("More curves", plots[1:])
    else:
        yield Section("", [*breakdowns.accuracy_plot(scored), *accuracy], [*_conditions(runs), "blind"])
        accuracy = []
    mistakes = [*failures.mistakes(runs)]
    kinds = [row.label for view in runs for row in view.own(view.run.mistakes) if row.count]
    yield Section("Where and why it fails", [*failures.still_right_plots(runs), *mistakes], kinds)
    yield Section("Accuracy over all tasks", accuracy, ["blind"] if alone else [])

    names = [view.name for view in runs]
    ratios = [row for row in first.own(report.horizon_ratios) if row.first in names]
    contrasts = [row for row in first.own(report.contrasts) if row.first in names]
    yield Section(
        "Run against run",
        [
            *comparisons.ratios("Horizons, run against run", ratios),
            *comparisons.contrasts("Accuracy, run against run", contrasts),
        ],
        notes=wording.unpaired([pair for pair in report.unpaired if pair.first in names]),
    )


def _own(view: RunView, *, alone: bool) -> Iterator[Section]:
    """`alone` says that no other run shares its suite, so its horizons and accuracy have been shown."""
    run, scored = view.run, not view.run.identity.adaptive
    if not alone:
        yield Section(
            "", [*horizons.horizon_table(view), *(breakdowns.accuracy_table(view) if scored else ())]
        )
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
        "Wording against wording" if view.is_choice else "Encoding against encoding",
        [
            *comparisons.ratios(f"Horizons of {view.name}, by encoding", view.own(run.horizon_ratios)),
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
