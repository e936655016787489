"""Where `legacy` offers the methods of earlier releases. Every start imports this, so it stays light."""

from typing import TYPE_CHECKING

from benchfck.base.registry import Registry

if TYPE_CHECKING:
    from benchfck.measuring.report.method import ReportMethod

EARLIER_METHODS: Registry[int, "ReportMethod"] = Registry()
