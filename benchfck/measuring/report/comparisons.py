"""Pairs of encodings, twins, templates and runs, as sentences and as tables."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from benchfck.measuring.report import wording
from benchfck.measuring.report.report_records import Contrast, HorizonRatio, Report
from benchfck.measuring.report.table_formats import ReportTable, TableCell, TableRow
from benchfck.measuring.report.tables import INTERVALS, estimate_cell
from benchfck.measuring.report.views import RunView

_FEW_RUNS = 3
# Each kind of pair, to its table.
_TABLES = dict.fromkeys(("encoding", "symbols", "raw", "level"), "encodings")
_TABLES |= {"length": "twins", "length_matched": "twins", "template": "templates", "run": "runs"}
_SHOWS = {
    "symbols": "memorised symbols",
    "raw": "confounded by length",
    "level": "another level",
    "length": "length alone",
    "length_matched": "encoding, at equal length",
}


@dataclass
class ComparedPair:
    """`second` against `first`: by their horizons, by their accuracy on the same questions, or by both."""

    table: str
    # All that it is of.
    factors: dict[str, str]
    first: str
    second: str
    horizons: HorizonRatio | None = None
    contrast: Contrast | None = None

    def cells(self) -> dict[str, TableCell | None]:
        cells: dict[str, TableCell | None] = {}
        if self.horizons and (ratio := self.horizons.ratio):
            value, interval = wording.ratio(ratio)
            cells["ratio of horizons"] = estimate_cell((value + "†" * self.horizons.limited, interval), ratio)
        if contrast := self.contrast:
            gap = contrast.difference
            value, low, high = map(wording.points, (gap.value, gap.low, gap.high))
            cells["difference in accuracy"] = estimate_cell((value, f"{low} to {high}"), gap)
            cells["p"] = TableCell(wording.p_value(contrast.p_holm), values={"": contrast.p_holm})
        return cells

    def sentence(self, about: str) -> str:
        """`about` tells it from the other pairs."""
        parts, cells = [], self.cells()
        if ratio := cells.get("ratio of horizons"):
            parts.append(f"reaches {ratio.text} as far as {self.first} (95% interval {ratio.detail})")
        if gap := cells.get("difference in accuracy"):
            detail = f"95% interval {gap.detail}; p {cells['p']}"
            parts.append(f"differs in accuracy from {self.first} by {gap.text} points ({detail})")
        return f"{about}: " * bool(about) + f"{self.second} {', and '.join(parts)}."


def _pairs(
    view: RunView, ratios: Iterable[HorizonRatio], contrasts: Iterable[Contrast]
) -> list[ComparedPair]:
    """A ratio with no bound says nothing, and nor do two sides that are both all right or all wrong."""
    pairs: dict[object, ComparedPair] = {}

    def pair_of(row: HorizonRatio | Contrast) -> ComparedPair:
        factors = view.factors(row.where)
        if row.kind == "run":  # their names already say what each is
            factors = {factor: factors[factor] for factor in (*row.where, "parser")}
        new = ComparedPair(_TABLES[row.kind], factors, row.first, row.second)
        return pairs.setdefault((new.table, row.first, row.second, *row.where.items()), new)

    for ratio in ratios:
        if ratio.ratio and (ratio.ratio.low or ratio.ratio.high):
            pair_of(ratio).horizons = ratio
    for contrast in contrasts:
        if {contrast.first_accuracy, contrast.second_accuracy} not in ({0}, {1}):
            pair_of(contrast).contrast = contrast
    return list(pairs.values())


def pairs_within(view: RunView) -> list[ComparedPair]:
    """Of many ratios, those against the first side tell the rest."""
    ratios = view.own(view.run.horizon_ratios)
    firsts = {(row.kind, *row.where.items()): row.first for row in reversed(ratios)}
    against_first = [row for row in ratios if row.first == firsts[row.kind, *row.where.items()]]
    return _pairs(view, against_first, view.own(view.run.contrasts))


def pairs_between(report: Report, views: Sequence[RunView]) -> list[ComparedPair]:
    """One model under two settings. Two models too, if they are few or have no ranking to compare them."""
    pairs = _pairs(views[0], views[0].own(report.horizon_ratios), views[0].own(report.contrasts))
    models = {view.name: (view.label.label, view.label.step) for view in views}
    alike = [pair for pair in pairs if models[pair.first] == models[pair.second]]
    return alike or (pairs if len(views) <= _FEW_RUNS or not views[0].horizons else [])


def _side(name: str, accuracy: float | None) -> TableCell:
    if accuracy is not None:
        return TableCell(name, f"{wording.percent(accuracy)} right", {"": name, "_accuracy": accuracy})
    return TableCell(name)


def pair_tables(pairs: Sequence[ComparedPair]) -> list[ReportTable]:
    def row(pair: ComparedPair) -> TableRow:
        contrast = pair.contrast
        return {
            **pair.factors,
            "first": _side(pair.first, contrast.first_accuracy if contrast else None),
            "second": _side(pair.second, contrast.second_accuracy if contrast else None),
            "shows": TableCell(_SHOWS.get(contrast.kind, "") if contrast else ""),
            "unit": pair.horizons.unit if pair.horizons else None,
            **pair.cells(),
        }

    tables = []
    for name in dict.fromkeys(_TABLES.values()):
        own = [pair for pair in pairs if pair.table == name]
        caption = {
            "The ratio is the second’s horizon over the first’s.": any(pair.horizons for pair in own),
            "The difference is the second minus the first, in points, on the same questions; p is corrected "
            "for the number of comparisons.": any(pair.contrast for pair in own),
            "A twin is the same program, padded to the length of another encoding.": name == "twins",
            INTERVALS: True,
            wording.LIMITED: any(pair.horizons and pair.horizons.limited for pair in own),
        }
        title = f"{name.capitalize()} compared"
        tables.append(ReportTable(name, title, wording.those_that_apply(caption), map(row, own)))
    return tables
