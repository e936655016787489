"""Earlier methods of a report. They need scipy, so each is loaded only to verify a report that names it."""

from typing import TYPE_CHECKING

from benchfck.measuring.report.earlier_methods import EARLIER_METHODS

if TYPE_CHECKING:
    from benchfck.measuring.report.method import ReportMethod


@EARLIER_METHODS.offer(1)
def _method_1() -> "ReportMethod":
    from benchfck.legacy.reports.methods import Method1

    return Method1()


@EARLIER_METHODS.offer(2)
def _method_2() -> "ReportMethod":
    from benchfck.legacy.reports.methods import Method2

    return Method2()
