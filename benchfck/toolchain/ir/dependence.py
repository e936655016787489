"""How far one run's operations depend on each other."""

from collections.abc import Collection

from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.trace import Trace


def depth(run: Trace) -> int:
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


def forks(run: Trace, counters: Collection[str]) -> int:
    """The fewest tests on the data that come between one printed number, or the start, and the next."""
    gaps, tests = [], 0
    for number in run.statements.tolist():
        statement = run.flat.statements[number]
        if isinstance(statement, nodes.Output):
            gaps.append(tests)
            tests = 0
        elif isinstance(statement, nodes.If | nodes.While):
            tests += any(name not in counters for name in nodes.names_in(statement.condition))
    return min(gaps, default=0)
