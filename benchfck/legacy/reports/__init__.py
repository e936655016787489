"""Earlier methods of a report. They need scipy, so each is loaded only to verify a report that names it."""

from functools import partial
from typing import TYPE_CHECKING

from benchfck.measuring.report.earlier_methods import EARLIER_BASELINES, EARLIER_METHODS

if TYPE_CHECKING:
    from benchfck.measuring.report.measures.baselines import Baselines
    from benchfck.measuring.report.method import ReportMethod


@EARLIER_BASELINES.offer(1)
def _baselines() -> "type[Baselines]":
    from benchfck.legacy.reports.baselines import BaselinesFromKeys

    return BaselinesFromKeys


def _method(number: int) -> "ReportMethod":
    from benchfck.legacy.reports.methods import Method1, Method2, Method3

    return (Method1, Method2, Method3)[number - 1]()


for _number in (1, 2, 3):
    EARLIER_METHODS.offer(_number)(partial(_method, _number))
