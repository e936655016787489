"""Filling the page's templates."""

import base64
import hashlib
import json
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import cache
from pathlib import Path

import jinja2

from benchfck.measuring.page.examples import Comment, packed, packed_examples
from benchfck.measuring.page.figures.plots import Palette, plots_of
from benchfck.measuring.report.contents import contents_of, contents_of_run
from benchfck.measuring.report.report_records import Report
from benchfck.measuring.report.views import RunView
from benchfck.measuring.report.wording import printable
from benchfck.measuring.run.spending import money
from benchfck.tasks.answers.family_names import family_named
from benchfck.tasks.answers.scoring import Parser
from benchfck.tasks.suite.suite_records import SPEC

MAX_PAGE_BYTES = 18_000_000
# With more runs than this, their own curves would take minutes to draw.
_MOST_WITH_OWN_PLOTS = 24
_ASSETS = Path(__file__).with_name("assets")
_SCRIPTS = ("text.js", "page.js", "replies.js")
_EXAMPLES = "<!-- examples -->"


class ParserPage:
    """What the page shows under one parser. Of several runs, `runs` has what opens from each one's row."""

    def __init__(self, report: Report, views: Sequence[RunView]) -> None:
        self.contents = contents_of(report, views)
        self.plots = plots_of(self.contents)
        palette, has_plots = Palette(self.contents), len(views) <= _MOST_WITH_OWN_PLOTS
        own = [contents_of_run(view) for view in views if len(views) > 1]
        self.runs = [(contents, plots_of(contents, palette) if has_plots else []) for contents in own]

    def exports(self) -> dict[str, bytes]:
        """Each plot and table, by the name of its file. A run among others has none of its own."""
        suffix = "-strict" if self.contents.views[0].parser == "strict_exact" else ""
        plots = {f"{p.name}{suffix}.{kind}": p.saved(kind) for p in self.plots for kind in ("svg", "pdf")}
        tables = self.contents.tables
        return plots | {f"{t.name}{suffix}.{kind}": t.saved(kind) for t in tables for kind in ("csv", "tex")}


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_ASSETS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        printable=printable,
        money=money,
        base64=lambda data: base64.b64encode(data).decode(),
        json=lambda value: json.dumps(value, ensure_ascii=False, default=asdict),
    )
    return environment.get_template("page.html.jinja")


def render_page(
    pages: Mapping[Parser, ParserPage],
    parser: Parser,
    files: Mapping[str, bytes],
    comment: Comment | None,
    *,
    keys: bool,
) -> bytes:
    """It opens at `parser`. `files` are summary.json and summary.csv, which it offers as downloads."""
    script = '"use strict";\n' + "\n".join((_ASSETS / name).read_text(encoding="utf-8") for name in _SCRIPTS)
    page = _template().render(
        pages=pages,
        opening_parser=parser,
        asked=dict.fromkeys(_what_is_asked(pages[parser].contents.views)),
        keys=keys,
        style=(_ASSETS / "page.css").read_text(encoding="utf-8"),
        script=script,
        script_sha256=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        files=packed({name: content.decode() for name, content in files.items()}),
    )
    # The examples take the room that is left. No name can spell the marker, since names are escaped.
    runs = list(zip(*(each.contents.views for each in pages.values()), strict=True))
    examples = packed_examples(runs, MAX_PAGE_BYTES - len(page.encode()), comment, keys=keys)
    return page.replace(_EXAMPLES, examples).encode()


def _what_is_asked(views: Sequence[RunView]) -> Iterator[str]:
    """Each family's question, and each encoding in the words of its own spec."""
    tasks = [where for view in views for where, _ in view.conditions]
    for where in tasks:
        family = family_named(str(where["family"]))
        yield f"{family.title}: {family.summary}"
    for suite in dict.fromkeys(view.rows.run.suite for view in views):
        for encoding in tomllib.loads(suite.path(SPEC).read_text(encoding="utf-8")).get("encodings", []):
            if encoding.get("description") and any(where["encoding"] == encoding["name"] for where in tasks):
                yield f"{encoding['name']}: {encoding['description']}."
