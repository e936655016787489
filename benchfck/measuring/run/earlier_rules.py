"""Where the rules of earlier releases are found, for the runs that were stored under them."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from benchfck.base.registry import Registry

if TYPE_CHECKING:
    from benchfck.measuring.run.policies.ladders import PolicyRules
    from benchfck.measuring.run.store.run_records import Summary
    from benchfck.measuring.run.store.stored_run import StoredRun

EARLIER_POLICIES: "Registry[int, PolicyRules]" = Registry()
# By a summary's revision: the fields that it gives otherwise than today's.
EARLIER_SUMMARIES: "Registry[int, Callable[[StoredRun, Summary], dict[str, Any]]]" = Registry()
