"""Where the rules of earlier releases are found, for the runs that were stored under them."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from benchfck.base.registry import Registry

if TYPE_CHECKING:
    from benchfck.run.policies.ladders import PolicyRules
    from benchfck.run.store.reader import StoredRun
    from benchfck.run.store.records import Summary

EARLIER_POLICIES: "Registry[int, PolicyRules]" = Registry()
# By a summary's revision: the fields that it gives otherwise than today's.
EARLIER_SUMMARIES: "Registry[int, Callable[[StoredRun, Summary], dict[str, Any]]]" = Registry()
