"""Where `legacy` offers the methods of earlier releases. Every start imports this, so it stays light."""

from typing import TYPE_CHECKING

from benchfck.base.registry import Registry

if TYPE_CHECKING:
    from benchfck.measuring.report.measures.baselines import Baselines
    from benchfck.measuring.report.method import ReportMethod

EARLIER_METHODS: Registry[int, "ReportMethod"] = Registry()
# By the revision of a suite's validation.json.
EARLIER_BASELINES: Registry[int, "type[Baselines]"] = Registry()
