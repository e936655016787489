"""Each procedure moves below those that it calls."""

from dataclasses import replace

from benchfck.toolchain.ir.calls import CallGraph
from benchfck.toolchain.ir.constructs import Survey
from benchfck.toolchain.ir.nodes import Program


def is_unavoidable_in(survey: Survey) -> bool:
    """No order will do for procedures that call each other, as the copies for several lengths may."""
    graph = survey.graph
    copied = {name for (name, _), lengths in graph.lengths.items() if len(lengths) > 1}
    return any(len(group) > 1 for group in graph.groups) or not copied.isdisjoint(graph.recursive)


def remove(program: Program) -> Program:
    graph = CallGraph(program)
    return replace(program, procedures=tuple(graph.procedures[name] for (name,) in graph.groups))
