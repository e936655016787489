"""A node that some part of the compiler does not know is an error there, and is never passed over."""

from dataclasses import replace

import pytest

from benchfck.api.one_program import load_codec
from benchfck.base.domain import domain
from benchfck.base.errors import Source
from benchfck.base.seeds import Rng
from benchfck.toolchain.compiler import core
from benchfck.toolchain.compiler.context import Context
from benchfck.toolchain.compiler.lowerings import LOWERINGS
from benchfck.toolchain.compiler.pipeline import PASSES
from benchfck.toolchain.ir import nodes, opcodes
from benchfck.toolchain.ir.call_order import operands_of
from benchfck.toolchain.ir.checker import check_program
from benchfck.toolchain.ir.flat import flatten
from benchfck.toolchain.ir.interpreter import interpret
from benchfck.toolchain.ir.printer import print_program
from benchfck.toolchain.ir.walker import walk

CONTEXT = Context(Rng(0), ["first_use"], {kind: list(ways) for kind, ways in LOWERINGS.items()}, 0)


class Stranger(nodes.Node):
    pass


CONSUMERS = {
    "checker": lambda program: check_program(program, Source("")),
    "printer": print_program,
    "flatten": flatten,
    "walker": lambda program: walk(program, []),
    "expand": lambda program: PASSES["expand"].apply(program, CONTEXT),
    "rewrites": lambda program: [operands_of(node) for node in nodes.nodes_in(program.body)],
    "python": lambda program: load_codec("python", 0).print(program),
}


@pytest.mark.parametrize("consumer", CONSUMERS)
@pytest.mark.parametrize("statement", [Stranger(), nodes.Output(Stranger())], ids=["statement", "expression"])
def test_an_unknown_node_is_an_error(consumer, statement):
    with pytest.raises(AssertionError, match="Stranger"):
        CONSUMERS[consumer](
            nodes.Program((), (), (), (nodes.If(nodes.Constant(1, "bool"), (statement,), ()),))
        )


@pytest.mark.parametrize(
    "statement",
    [nodes.Break(), nodes.Output(nodes.Binary("^", nodes.Constant(1), nodes.Constant(1)))],
    ids=["break", "xor"],
)
def test_what_no_rewrite_removed_is_an_error_further_down(statement):
    with pytest.raises(AssertionError, match="should have rewritten"):
        CONSUMERS["expand"](nodes.Program((), (), (), (statement,)))


CORE_CONSUMERS = {
    "reads": lambda block: core.reads(block[0]),
    "writes": lambda block: core.writes(block[0]),
    "printer": core.print_core,
    "interpreter": lambda block: core.as_program(block, 0),
    "reorder": lambda block: PASSES["reorder"].apply(block, CONTEXT),
    "select": lambda block: PASSES["select"].apply(block, CONTEXT),
}


@pytest.mark.parametrize("consumer", CORE_CONSUMERS)
def test_an_unknown_core_statement_is_an_error(consumer):
    with pytest.raises(AssertionError, match="Stranger"):
        CORE_CONSUMERS[consumer]((Stranger(),))


def test_an_unknown_opcode_is_an_error():
    flat = flatten(nodes.Program((), (), (), (nodes.Output(nodes.Constant(1)),)))
    code = flat.code.copy()
    code[0, opcodes.OPERATION] = len(opcodes.ACCESS)
    with pytest.raises(AssertionError, match="unknown opcode"):
        interpret(replace(flat, code=code), domain(0))
