"""`break` and `continue` become flags: one skips the rest of the trip, and the other ends the loop."""

from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.flow import jumps_out_of
from benchfck.toolchain.ir.nodes import Block, Program
from benchfck.toolchain.ir.rewrites.editing import TRUE, FreshNames, with_own_jumps
from benchfck.toolchain.ir.rewrites.skipping import clear, skipping_after


def remove(program: Program) -> Program:
    names = FreshNames.beside(program)
    return nodes.transformed(
        program, lambda node: _flagged(node, names) if isinstance(node, nodes.While) else node
    )


def _flagged(loop: nodes.While, names: FreshNames) -> nodes.While | Block:
    jumps = set(jumps_out_of(loop.body))
    if nodes.Break() not in jumps and nodes.Continue() not in jumps:
        return loop
    in_trip, looping = names.new("in_trip"), names.new("looping")
    flags = {nodes.Break(): (clear(looping), clear(in_trip)), nodes.Continue(): (clear(in_trip),)}
    body = skipping_after(in_trip, with_own_jumps(loop.body, flags.__getitem__))
    if nodes.Break() not in jumps:
        return nodes.While(loop.condition, body)
    # After a `break` the test is not made again, for a call in it might act.
    if loop.condition != TRUE:
        body += (nodes.If(nodes.Name(looping), (nodes.Assign(looping, loop.condition),), ()),)
    return nodes.Let(looping, None, loop.condition), nodes.While(nodes.Name(looping), body)
