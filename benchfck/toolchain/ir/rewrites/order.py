"""Calls move into `let`s wherever a language with another order of evaluation could tell.

C leaves the order of operands open, Python works out a store's value before its index, and most languages
skip the right side of `and` and `or`.
"""

from dataclasses import replace
from functools import partial

from benchfck.toolchain.ir.call_order import depends_on_order
from benchfck.toolchain.ir.calls import CallGraph
from benchfck.toolchain.ir.nodes import Program
from benchfck.toolchain.ir.rewrites.editing import FreshNames, with_whole
from benchfck.toolchain.ir.rewrites.hoisting import Hoister


def remove(program: Program) -> Program:
    graph = CallGraph(program)
    hoister = Hoister(graph, graph.acting | graph.recursive, FreshNames.beside(program))
    hoisted = partial(hoister.block, only_where=partial(depends_on_order, graph))
    procedures = tuple(with_whole(each, hoisted(each.whole)) for each in program.procedures)
    return replace(program, procedures=procedures, body=hoisted(program.body))
