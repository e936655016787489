"""What a section of the report is made of, and a run's numbers as the sections look them up."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol, TypeVar

from benchfck.families.reading.scoring import Parser
from benchfck.report import wording
from benchfck.report.entries import Entry
from benchfck.report.figures.charts import Chart, Link
from benchfck.report.figures.tables import Cell, Table
from benchfck.report.records import Accuracy, RunReport, Where
from benchfck.statistics.intervals import Estimate

EMPTY = Cell("")


class _OfOneParser(Protocol):
    parser: Parser


Record = TypeVar("Record", bound=_OfOneParser)


@dataclass(frozen=True)
class Plot:
    name: str
    caption: str
    chart: Chart


Exhibit = Plot | Table


@dataclass(frozen=True)
class Section:
    title: str
    exhibits: Sequence[Exhibit]
    # The words that the page explains beneath it.
    terms: Sequence[str] = ()
    notes: Sequence[str] = field(default=())
    # Closed until the reader opens it.
    folded: bool = False
    # Sentences that say what was found, above the exhibits.
    findings: Sequence[str] = ()
    # A paper needs these exhibits, so --figures keeps them apart from the rest.
    leading: bool = False


class RunView:
    """One run's numbers under one parser. `number` is the run's place in the report."""

    def __init__(self, number: int, run: RunReport, parser: Parser, entry: Entry | None = None) -> None:
        self.number, self.run, self.parser, self.name = number, run, parser, run.name
        self.entry = entry or Entry(label=run.name)
        self._places = {
            frozenset(cell.where.items()): place
            for place, cell in enumerate(run.accuracy)
            if cell.parser == parser
        }
        self._cells = self.own(run.accuracy)
        self.is_choice = run.identity.suite_kind == "questions"
        # What tells a family's tasks apart, first of all.
        self.main_factor = "template" if self.is_choice else "encoding"

    @cached_property
    def parsers_agree(self) -> bool:
        others = [cell for cell in self.run.accuracy if cell.parser != self.parser]
        return [cell.outcomes for cell in others] == [cell.outcomes for cell in self._cells]

    def own(self, records: Iterable[Record]) -> list[Record]:
        return [record for record in records if record.parser == self.parser]

    def at(self, **where: str | int) -> Accuracy | None:
        place = self._places.get(frozenset(where.items()))
        return None if place is None else self.run.accuracy[place]

    def by(self, *factors: str, **fixed: str | int) -> list[Accuracy]:
        """The cells of exactly these factors that have the `fixed` values."""
        return [c for c in self._cells if tuple(c.where) == factors and fixed.items() <= c.where.items()]

    def values(self, factor: str) -> list[str | int]:
        return list(dict.fromkeys(cell.where[factor] for cell in self._cells if factor in cell.where))

    def link(self, where: Where, only: str = "") -> Link:
        label = f"{self.name}, {wording.condition(where)}" + (f": {wording.spaced(only)}" if only else "")
        return Link(self.number, self._places[frozenset(where.items())], label, only)

    def accuracy(self, **where: str | int) -> Cell:
        """A table's cell, which opens to its replies."""
        cell = self.at(**where)
        if cell is None:
            return EMPTY
        if cell.accuracy is None:
            return Cell(wording.NOTHING, "no score" if cell.responses else "no reply", link=self.link(where))
        shown = share_cell(cell.accuracy)
        detail = shown.detail + (f"; {wording.percent(cell.coverage)} answered" if cell.coverage < 1 else "")
        return Cell(shown.text, detail, shown.numbers, self.link(where), cell.accuracy.value)


def share_cell(share: Estimate | float | None) -> Cell:
    if isinstance(share, Estimate):
        return Cell(wording.percent(share), wording.interval(share), (share.value, share.low, share.high))
    return EMPTY if share is None else Cell(wording.percent(share), numbers=[share])


def amount_cell(amount: float | None) -> Cell:
    return EMPTY if amount is None else Cell(wording.amount(amount), numbers=[amount])


def baseline_cell(cell: Accuracy | None) -> Cell:
    if cell is None or cell.baseline is None:
        return EMPTY
    return Cell(wording.percent(cell.baseline), cell.baseline_name or "", [cell.baseline])


def table(
    name: str, title: str, caption: str, header: Sequence[str], rows: Iterable[Sequence[Cell | str]]
) -> Iterator[Table]:
    """The table without its empty columns, or nothing if it has no rows."""
    cells = [[Cell(cell) if isinstance(cell, str) else cell for cell in row] for row in rows]
    if cells:
        kept = [n for n in range(len(header)) if any(row[n].text for row in cells)]
        yield Table(
            name, title, caption, [header[n] for n in kept], [[row[n] for n in kept] for row in cells]
        )
