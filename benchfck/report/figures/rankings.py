"""The answer for several runs: which has the highest horizon, and which cannot be told apart."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from benchfck.report.entries import spelt
from benchfck.report.figures.charts import Ranked, Ranking
from benchfck.report.figures.exhibits import EMPTY, Plot, amount_cell, table
from benchfck.report.figures.horizons import LIMITED, horizon_cell, limited_by
from benchfck.report.figures.standings import League, Standing
from benchfck.report.figures.tables import Cell, Table
from benchfck.report.findings import main_ending
from benchfck.report.ranking import letters
from benchfck.run.spending import money

BEYOND = "A triangle: the horizon lies beyond the tasks that were asked."
_GROUPS = "Rows that share a letter cannot be told apart, at 5% with Holm’s correction over all pairs."
# A taller plot would not fit a screen, and a wider grid a page. The table has every row.
_MOST_PLOTTED, _MOST_COLUMNS = 24, 8
_RIVALS_NAMED = 3
_BESIDE_THE_HORIZON = ("Group", "Run’s dollars", "Tokens a reply", "Commonest failure", "Note")


def verdict(league: League) -> Iterator[str]:
    if len(league.placed) < 2:
        return
    best, *others = league.placed
    rivals = [other.view.name for other in others if set(other.groups) & set(best.groups)]
    found = horizon_cell(best.horizon, best.horizon.crossings[0])
    if not rivals:
        rest = "It is told apart from every other."
    elif len(rivals) == len(others):
        rest = "It cannot be told apart from any other."
    elif len(rivals) <= _RIVALS_NAMED:
        rest = f"It cannot be told apart from {'; '.join(rivals)}."
    else:
        rest = f"It cannot be told apart from {len(rivals):,} of the {len(others):,} others."
    yield f"The highest horizon on {league.tasks}, in {league.unit}, is {found}: {best.view.name}. {rest}"


def ranking_plot(league: League, suffix: str) -> Iterator[Plot]:
    placed = league.placed
    if len(placed) < 2:
        return
    shown = placed[:_MOST_PLOTTED]
    rows = tuple(
        Ranked(
            ", ".join([each.label, *each.settings]) + ("†" if each.horizon.limits else ""),
            each.span,
            letters(each.groups),
            each.link,
        )
        for each in shown
    )
    notes = {
        f"After each name: {', '.join(league.varied)}.": league.varied,
        _GROUPS: True,
        BEYOND: any(row.horizon.beyond for row in rows),
        LIMITED: any(each.horizon.limits for each in shown),
    }
    part = f": {len(shown)} of {len(league.standings)}" if len(shown) < len(league.standings) else ""
    chart = Ranking(
        f"Highest horizons on {league.tasks}{part}",
        f"50% horizon, in {league.unit} (95% interval)",
        rows,
        notes=tuple(note for note, applies in notes.items() if applies),
    )
    yield Plot(f"ranking{suffix}", "", chart)


def _horizon(standing: Standing) -> Cell:
    return replace(horizon_cell(standing.horizon, standing.horizon.crossings[0]), link=standing.link)


def _limits(standings: Sequence[Standing]) -> str:
    return f" {LIMITED}" if any(each.horizon.limits for each in standings) else ""


def grid(league: League, suffix: str) -> Iterator[Table]:
    """A row for each model and a column for each combination of settings, where there are several of both."""
    rows: dict[str, dict[str, Standing]] = {}
    for standing in league.standings:
        rows.setdefault(standing.label, {})[", ".join(standing.settings)] = standing
    in_order = sorted(league.standings, key=lambda standing: standing.view.number)
    columns = list(dict.fromkeys(", ".join(standing.settings) for standing in in_order))
    if len(rows) < 2 or not 1 < len(columns) <= _MOST_COLUMNS:
        return

    # In a large grid, groups and costs would bury the horizons. The table of every run has them.
    is_small = len(league.standings) <= _MOST_PLOTTED
    places = {standing.view: place for place, standing in enumerate(league.placed)}

    def cell(standing: Standing | None) -> Cell:
        if standing is None:
            return EMPTY
        horizon = _horizon(standing)
        more = [letters(standing.groups), _dollars(standing).text] if is_small else []
        shade = 1 - places[standing.view] / len(places) if standing.view in places else None
        return replace(horizon, detail="; ".join(filter(None, [horizon.detail, *more])), shade=shade)

    for found in table(
        f"horizons-by-setting{suffix}",
        f"Horizons on {league.tasks}, in {league.unit}, by {' and '.join(league.varied)}",
        "Where fitted accuracy falls to 50%, with 95% intervals."
        + (f" {_GROUPS.replace('Rows', 'Cells')}" if is_small else "")
        + _limits(league.standings),
        ["Model", *(column or "not set" for column in columns)],
        ([label, *(cell(row.get(column)) for column in columns)] for label, row in rows.items()),
    ):
        quantity = f"50% horizon in {league.unit} on {league.tasks}, by {', '.join(league.varied)}"
        yield replace(found, about={"Quantity": quantity})


def ranking_table(found: Sequence[League]) -> Iterator[Table]:
    varied = list(dict.fromkeys(name for league in found for name in league.varied))
    rows = [(league, standing) for league in found for standing in league.standings]
    about = {"Tasks": {league.tasks for league in found}, "Unit": {league.unit for league in found}}
    same = {name: values.pop() for name, values in about.items() if len(values) == 1}
    for ranked in table(
        "horizons",
        "Horizons"
        + (f" on {same['Tasks']}" if "Tasks" in same else "")
        + (f", in {same['Unit']}" if "Unit" in same else ""),
        f"Where fitted accuracy falls to 50%, with 95% intervals. {_GROUPS}"
        + (" Letters hold within one kind of task." if len(found) > 1 else "")
        + _limits([standing for _, standing in rows]),
        ["Model", *varied, "Tasks", "Unit", "50% horizon", *_BESIDE_THE_HORIZON],
        (
            [
                each.label,
                *(spelt(each.view.entry.varied.get(name, "")) for name in varied),
                "" if "Tasks" in same else league.tasks,
                "" if "Unit" in same else league.unit,
                _horizon(each),
                letters(each.groups),
                _dollars(each),
                amount_cell(each.per_reply("output_tokens")),
                main_ending(each.horizon),
                _note(each),
            ]
            for league, each in rows
        ),
    ):
        yield replace(ranked, about=same)


def _dollars(standing: Standing) -> Cell:
    dollars = standing.view.run.identity.dollars
    return EMPTY if dollars is None else Cell(money(dollars), numbers=[dollars])


def _note(standing: Standing) -> str:
    identity, witnesses = standing.view.run.identity, standing.horizon.witnesses
    notes = {
        "control": identity.source == "control",
        f"{identity.responses:,} of {identity.expected:,} replies": identity.responses < identity.expected,
        f"{witnesses.get('reasoned', 0):,} reasoned": witnesses.get("reasoned"),
        f"{witnesses.get('unwitnessed', 0):,} unwitnessed": witnesses.get("unwitnessed"),
        "the points contradict the fit": standing.horizon.misfit,
        "falls twice": standing.horizon.two_falls,
        "above a dip": standing.horizon.dip,
        f"limited by {limited_by([standing.horizon])}": standing.horizon.limits,
    }
    return "; ".join(note for note, applies in notes.items() if applies)
