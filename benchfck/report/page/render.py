"""Filling the page's templates."""

import base64
import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import cache
from pathlib import Path

import jinja2

from benchfck.families.scoring import OUTCOMES, PARSERS, Parser
from benchfck.report import wording
from benchfck.report.page import plots
from benchfck.report.page.examples import packed, packed_examples
from benchfck.report.records import Accuracy, Report, RunReport
from benchfck.report.rows import Rows

MAX_PAGE_BYTES = 18_000_000
MAX_TABLE_ROWS = 100
_ASSETS = Path(__file__).with_name("assets")


class Cells:
    """One run's accuracy under one parser, as the templates look it up."""

    def __init__(self, number: int, run: RunReport, parser: Parser) -> None:
        self.number, self.run, self.parser = number, run, parser
        self.other_parser = next(other for other in PARSERS if other != parser)
        self._places = {(c.parser, *c.where.items()): place for place, c in enumerate(run.accuracy)}

    def at(self, **where: str | int) -> Accuracy | None:
        place = self._places.get((self.parser, *where.items()))
        return None if place is None else self.run.accuracy[place]

    def by(self, *factors: str, **fixed: str | int) -> list[Accuracy]:
        """The cells of exactly these factors that have the `fixed` values."""
        return [
            cell
            for cell in self.run.accuracy
            if cell.parser == self.parser
            and tuple(cell.where) == factors
            and fixed.items() <= cell.where.items()
        ]

    def values(self, factor: str) -> list[str | int]:
        return list(dict.fromkeys(cell.where[factor] for cell in self.run.accuracy if factor in cell.where))

    def other(self, cell: Accuracy) -> Accuracy:
        return self.run.accuracy[self._places[(self.other_parser, *cell.where.items())]]

    def address(self, cell: Accuracy) -> str:
        """Where the page's script finds the cell in the embedded summary."""
        return f"{self.number}:{self._places[(cell.parser, *cell.where.items())]}"


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_ASSETS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(say=wording, plots=plots, OUTCOMES=OUTCOMES, MAX_ROWS=MAX_TABLE_ROWS)
    environment.filters.update(
        percent=wording.percent,
        interval=wording.interval,
        points=wording.points,
        amount=wording.amount,
        printable=wording.printable,
        count="{:,}".format,
        css=lambda share: f"{share * 100:.2f}%",
        json=lambda value: json.dumps(value, ensure_ascii=False, default=asdict),
    )
    return environment.get_template("page.html.jinja")


def render_page(report: Report, runs: Sequence[Rows], files: Mapping[str, bytes], *, keys: bool) -> bytes:
    """`files` are summary.json and summary.csv, which the page offers as downloads."""
    script = (_ASSETS / "page.js").read_text(encoding="utf-8")
    context = {
        "report": report,
        "keys": keys,
        "views": [[Cells(n, run, parser) for parser in PARSERS] for n, run in enumerate(report.runs)],
        "style": (_ASSETS / "page.css").read_text(encoding="utf-8"),
        "script": script,
        "script_sha256": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "files": packed({name: content.decode() for name, content in files.items()}),
        "available": sum(int((rows.answered if keys else rows.repeat == 0).sum()) for rows in runs),
    }
    template = _template()
    room = MAX_PAGE_BYTES - len(template.render(context, examples="", shown=0).encode())
    examples, shown = packed_examples(runs, room, keys=keys)
    return template.render(context, examples=examples, shown=shown).encode()
