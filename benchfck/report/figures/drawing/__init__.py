"""Drawing a chart with matplotlib."""

from dataclasses import dataclass
from typing import assert_never

from benchfck.report.figures.charts import Bars, Chart, Curves, Intervals, Ranking, Trend
from benchfck.report.figures.drawing.curves import draw_curves
from benchfck.report.figures.drawing.rows import draw_bars, draw_intervals, draw_ranking
from benchfck.report.figures.drawing.sheet import Area, Sheet, house_style
from benchfck.report.figures.drawing.trends import draw_trend


@dataclass(frozen=True)
class Drawing:
    sheet: Sheet
    height: float
    svg: bytes
    # Where each point, part or row lies, in the chart's order.
    marks: list[Area]

    def pdf(self) -> bytes:
        with house_style():
            return self.sheet.saved("pdf")


def draw(chart: Chart) -> Drawing:
    with house_style():
        sheet = Sheet(chart.title)
        match chart:
            case Curves():
                marks = draw_curves(sheet, chart)
            case Bars():
                marks = draw_bars(sheet, chart)
            case Intervals():
                marks = draw_intervals(sheet, chart)
            case Ranking():
                marks = draw_ranking(sheet, chart)
            case Trend():
                marks = draw_trend(sheet, chart)
            case _:
                assert_never(chart)
        sheet.notes(chart.notes)
        return Drawing(sheet, sheet.finish(), sheet.saved("svg"), marks)
