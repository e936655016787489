"""The value of each dial on one run."""

from collections.abc import Callable, Collection

from benchfck.tasks.suite.dials import DIALS
from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.counters import loop_counters
from benchfck.toolchain.ir.measures import memory
from benchfck.toolchain.ir.trace import Trace


def _depth(run: Trace) -> int:
    """The most assignments in a row, each reading the one before, that lead to a printed number."""
    depths: dict[str, int] = {}
    deepest = 0
    for number in run.statements.tolist():
        statement = run.flat.statements[number]
        if isinstance(statement, nodes.Let | nodes.Assign | nodes.Output):
            value = statement.value
            if isinstance(value, nodes.Call):
                value = run.flat.results.get(value.name) or value
            read = [depths.get(name, 0) for name in nodes.names_in(value)]
            reached = max(read, default=0) + (bool(read) and not isinstance(value, nodes.Name))
            if isinstance(statement, nodes.Output):
                deepest = max(deepest, reached)
            else:
                depths[statement.name] = reached
    return deepest


def _forks(run: Trace) -> int:
    """The fewest tests on the data that come between one printed number, or the start, and the next."""
    counters, gaps, tests = loop_counters(run.flat), [], 0
    for number in run.statements.tolist():
        statement = run.flat.statements[number]
        if isinstance(statement, nodes.Output):
            gaps.append(tests)
            tests = 0
        elif isinstance(statement, nodes.If | nodes.While):
            tests += any(name not in counters for name in nodes.names_in(statement.condition))
    return min(gaps, default=0)


_MEASURES: dict[str, Callable[[Trace], int]] = {
    "work": lambda run: run.work,
    "size": lambda run: len(run.flat.statements),
    "memory": memory,
    "depth": _depth,
    "forks": _forks,
}


def dials_of(run: Trace, wanted: Collection[str] = ()) -> dict[str, int]:
    """A short dial is measured only if it is wanted."""
    return {
        dial.name: _MEASURES[dial.name](run) for dial in DIALS if not dial.is_short or dial.name in wanted
    }
