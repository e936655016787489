"""The constructs that a language may lack, and which of them a program holds. `rewrites` removes them."""

from collections.abc import Callable

from benchfck.base.plain import lazy
from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.call_order import depends_on_order
from benchfck.toolchain.ir.calls import CallGraph


class Survey:
    """What a program holds, found once for all the constructs."""

    def __init__(self, program: nodes.Program) -> None:
        self.program = program
        every = list(nodes.nodes_in(program))
        # A procedure's closing `return` is no node.
        self.kinds = set(map(type, every))
        self.operators = {node.operator for node in every if isinstance(node, nodes.Binary)}

    @lazy
    def graph(self) -> CallGraph:
        return CallGraph(self.program)


def rich_procedures(graph: CallGraph) -> set[str]:
    """Those that have no result, output or take an array."""
    return graph.printing | {
        name
        for name, procedure in graph.procedures.items()
        if procedure.type is None or any(argument.type == "array" for argument in procedure.arguments)
    }


def _order_matters(survey: Survey) -> bool:
    graph, program = survey.graph, survey.program
    if not graph.acting and not graph.recursive:
        return False
    bodies = (program.body, *(procedure.whole for procedure in program.procedures))
    return any(depends_on_order(graph, each) for body in bodies for each in nodes.statements_in(body))


def _calls_forward(survey: Survey) -> bool:
    graph = survey.graph
    place = {name: index for index, name in enumerate(graph.procedures)}
    return any(place[callee] > place[name] for name, callees in graph.callees.items() for callee in callees)


def _needs_lengths(survey: Survey) -> bool:
    return nodes.Length in survey.kinds or any(len(each) > 1 for each in survey.graph.lengths.values())


CONSTRUCTS: dict[str, Callable[[Survey], bool]] = {
    "array_of": lambda survey: nodes.ArrayOf in survey.kinds,
    "order": _order_matters,
    "for": lambda survey: nodes.For in survey.kinds,
    "recursion": lambda survey: bool(survey.graph.recursive),
    "early_return": lambda survey: nodes.Return in survey.kinds,
    "rich_procedure": lambda survey: nodes.Perform in survey.kinds or bool(rich_procedures(survey.graph)),
    "len": _needs_lengths,
    "loop_exit": lambda survey: nodes.Break in survey.kinds or nodes.Continue in survey.kinds,
    "bitwise": lambda survey: not survey.operators.isdisjoint(("&", "|", "^", "<<", ">>")),
    "forward_call": _calls_forward,
}


def constructs_in(program: nodes.Program) -> set[str]:
    survey = Survey(program)
    return {name for name, is_in in CONSTRUCTS.items() if is_in(survey)}
