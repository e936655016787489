"""Filling the page's templates."""

import base64
import hashlib
import json
import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import cache
from pathlib import Path

import jinja2

from benchfck.families.reading.scoring import Parser
from benchfck.families.registry import FAMILIES
from benchfck.report import wording
from benchfck.report.figures.charts import MOST_SERIES, Chart, Link
from benchfck.report.figures.drawing import Drawing
from benchfck.report.figures.drawing.sheet import WIDTH
from benchfck.report.figures.exhibits import Plot
from benchfck.report.figures.outline import Outline
from benchfck.report.figures.tables import Table, as_csv, as_latex
from benchfck.report.page.examples import Comment, packed, packed_examples
from benchfck.report.records import Report
from benchfck.report.rows import Rows
from benchfck.report.top import cautions
from benchfck.suite.records import SPEC

MAX_PAGE_BYTES = 18_000_000
MAX_TABLE_ROWS = 1_000
_ASSETS = Path(__file__).with_name("assets")
_SCRIPTS = ("text.js", "page.js", "cell.js")
_EXAMPLES = "<!-- examples -->"
_PALE, _DEEP = (255, 255, 255), (110, 182, 230)


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_ASSETS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        say=wording, marks=_marks, shade=_shade, MAX_ROWS=MAX_TABLE_ROWS, MOST_OPEN=MOST_SERIES
    )
    environment.globals["cautions_of"] = cautions
    environment.tests["plot"] = lambda exhibit: isinstance(exhibit, Plot)
    environment.filters.update(
        printable=wording.printable,
        base64=lambda data: base64.b64encode(data).decode(),
        json=lambda value: json.dumps(value, ensure_ascii=False, default=asdict),
    )
    return environment.get_template("page.html.jinja")


def render_page(
    report: Report,
    outlines: Mapping[Parser, Outline],
    runs: Sequence[Rows],
    files: Mapping[str, bytes],
    drawn: Callable[[Chart], Drawing],
    comment: Comment | None,
    *,
    keys: bool,
    parser: Parser,
) -> bytes:
    """`files` are summary.json and summary.csv, which the page offers as downloads. It opens at `parser`."""
    downloads = {name: content.decode() for name, content in files.items()}
    for exhibit in (exhibit for each in outlines.values() for exhibit in each.exhibits()):
        if isinstance(exhibit, Table):
            texts = {"csv": as_csv(exhibit), "tsv": as_csv(exhibit, "\t"), "tex": as_latex(exhibit)}
            downloads |= {f"{exhibit.name}.{kind}": text for kind, text in texts.items()}
    script = '"use strict";\n' + "\n".join((_ASSETS / name).read_text(encoding="utf-8") for name in _SCRIPTS)
    page = _template().render(
        report=report,
        outlines=outlines,
        drawn=drawn,
        glossary=_glossary(runs),
        keys=keys,
        opening_parser=parser,
        style=(_ASSETS / "page.css").read_text(encoding="utf-8"),
        script=script,
        script_sha256=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        files=packed(downloads),
    )
    # The examples take the room that is left. No name can spell the marker, since names are escaped.
    examples = packed_examples(report, runs, MAX_PAGE_BYTES - len(page.encode()), comment, keys=keys)
    return page.replace(_EXAMPLES, examples).encode()


def _glossary(runs: Sequence[Rows]) -> dict[str, tuple[str, str]]:
    """Each term, to how it is shown and what it means. An encoding is described by its own spec."""
    terms = {
        term: (wording.spaced(term), meaning) for term, meaning in (wording.TERMS | wording.MISTAKES).items()
    }
    terms |= {name: (family.title, family.summary) for name, family in FAMILIES.items()}
    for suite in {rows.run.suite for rows in runs}:
        for encoding in tomllib.loads(suite.path(SPEC).read_text(encoding="utf-8")).get("encodings", []):
            if description := encoding.get("description"):
                terms[encoding["name"]] = encoding["name"], description
    return terms


def _marks(chart: Chart, drawing: Drawing) -> Iterator[tuple[Link, str]]:
    """Each link of a chart, and the CSS that lays it over its mark."""
    for link, (left, top, width, height) in zip(chart.links(), drawing.marks, strict=True):
        if link:
            across, down = f"left:{left / WIDTH:.3%};width:{width / WIDTH:.3%}", drawing.height
            yield link, f"{across};top:{top / down:.3%};height:{height / down:.3%}"


def _shade(share: float) -> str:
    """One hue, so that only lightness carries the value; dark text is readable on all of it."""
    return (
        "#"
        + bytes(round(pale + share * (deep - pale)) for pale, deep in zip(_PALE, _DEEP, strict=True)).hex()
    )
