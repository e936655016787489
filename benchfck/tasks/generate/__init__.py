"""From a suite spec to a frozen suite: constructors, then gates, then items, then tasks."""

from typing import TYPE_CHECKING

from benchfck.registries import SUITE_KINDS

if TYPE_CHECKING:
    from benchfck.tasks.suite.kinds import SuiteKind


@SUITE_KINDS.offer("programs")
def _programs() -> "SuiteKind":
    from benchfck.tasks.generate.coordinator import build_suite  # loads numba
    from benchfck.tasks.generate.validation_text import build_notes
    from benchfck.tasks.suite.kinds import SuiteKind

    return SuiteKind(build_suite, build_notes)
