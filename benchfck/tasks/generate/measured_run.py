"""One run of a program on one input, and the value of each dial on it."""

from collections.abc import Collection
from dataclasses import dataclass

from benchfck.tasks.suite.dials import DIALS
from benchfck.toolchain.ir import dependence, measures
from benchfck.toolchain.ir.trace import Trace


@dataclass
class MeasuredRun:
    trace: Trace
    # The variables that only count a loop's trips.
    counters: Collection[str]

    def dials(self, wanted: Collection[str] = ()) -> dict[str, int]:
        """A short dial is measured only if it is wanted."""
        names = (dial.name for dial in DIALS if not dial.is_short or dial.name in wanted)
        return {name: getattr(self, name) for name in names}

    @property
    def work(self) -> int:
        return self.trace.work

    @property
    def size(self) -> int:
        return len(self.trace.flat.statements)

    @property
    def memory(self) -> int:
        return measures.memory(self.trace, self.counters)

    @property
    def depth(self) -> int:
        return dependence.depth(self.trace)

    @property
    def forks(self) -> int:
        return dependence.forks(self.trace, self.counters)
