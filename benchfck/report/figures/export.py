"""Each plot as SVG and PDF, and each table as CSV and LaTeX."""

from collections.abc import Callable, Iterable

from benchfck.report.figures.charts import Chart
from benchfck.report.figures.drawing import Drawing
from benchfck.report.figures.exhibits import Exhibit, Plot
from benchfck.report.figures.tables import as_csv, as_latex


def exported(exhibits: Iterable[Exhibit], drawn: Callable[[Chart], Drawing]) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for exhibit in exhibits:
        if isinstance(exhibit, Plot):
            drawing = drawn(exhibit.chart)
            contents = {"svg": drawing.svg, "pdf": drawing.pdf()}
        else:
            contents = {"csv": as_csv(exhibit).encode(), "tex": as_latex(exhibit).encode()}
        files |= {f"{exhibit.name}.{kind}": content for kind, content in contents.items()}
    return files
