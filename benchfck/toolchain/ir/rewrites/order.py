"""Calls move into `let`s wherever a language with another order of evaluation could tell.

C leaves the order of operands open, Python works out a store's value before its index, and most languages
skip the right side of `and` and `or`.
"""

from functools import partial

from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.calls import CallGraph
from benchfck.toolchain.ir.nodes import Expression, Program, Statement
from benchfck.toolchain.ir.rewrites.editing import FreshNames, with_each_body
from benchfck.toolchain.ir.rewrites.hoisting import Hoister, clash, has_call_of, operands_of
from benchfck.toolchain.ir.rewrites.survey import Survey


def is_in(survey: Survey) -> bool:
    graph, program = survey.graph, survey.program
    if not graph.acting and not graph.recursive:
        return False
    bodies = (program.body, *(procedure.whole for procedure in program.procedures))
    return any(_depends_on_order(graph, each) for body in bodies for each in nodes.statements_in(body))


def remove(program: Program) -> Program:
    graph = CallGraph(program)
    hoister = Hoister(graph, graph.acting | graph.recursive, FreshNames.beside(program))
    return with_each_body(program, partial(hoister.block, only_where=partial(_depends_on_order, graph)))


def _depends_on_order(graph: CallGraph, node: Statement | Expression) -> bool:
    operands = operands_of(node)
    if not has_call_of(graph.acting | graph.recursive, operands):
        return False
    may_be_skipped = isinstance(node, nodes.Binary) and node.operator in ("and", "or")
    return (
        (may_be_skipped and has_call_of(graph.acting | graph.recursive, operands[1]))
        or any(clash(graph, operands[:split], operands[split]) for split in range(1, len(operands)))
        or any(_depends_on_order(graph, operand) for operand in operands)
    )
