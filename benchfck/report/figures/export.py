"""Each plot as SVG and PDF, and each table as CSV and LaTeX."""

from collections.abc import Callable, Iterable

from benchfck.report.figures.charts import Chart
from benchfck.report.figures.drawing import Drawing
from benchfck.report.figures.exhibits import Plot, Section
from benchfck.report.figures.tables import as_csv, as_latex

# The folder of all but the few that a paper needs.
THE_REST = "more"


def exported(sections: Iterable[Section], drawn: Callable[[Chart], Drawing]) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for section in sections:
        for exhibit in section.exhibits:
            if isinstance(exhibit, Plot):
                drawing = drawn(exhibit.chart)
                contents = {"svg": drawing.svg, "pdf": drawing.pdf()}
            else:
                contents = {"csv": as_csv(exhibit).encode(), "tex": as_latex(exhibit).encode()}
            stem = exhibit.name if section.leading else f"{THE_REST}/{exhibit.name}"
            files |= {f"{stem}.{kind}": content for kind, content in contents.items()}
    return files
