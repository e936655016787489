"""Passes from IR to IR. Each writes one construct in others, for a target that has no form for it.

A rewritten program prints the same, but may do other work. With all of them gone, what is left is
`let`, assignment, arrays of numbers, `output`, `if`, `while`, and procedures that only compute a value.
"""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

from benchfck.base.errors import InputError
from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.constructs import CONSTRUCTS, Survey
from benchfck.toolchain.ir.nodes import Program
from benchfck.toolchain.ir.parser import MAX_TREE_DEPTH
from benchfck.toolchain.ir.rewrites import (
    array_of,
    bitwise,
    early_return,
    for_loop,
    forward_call,
    length,
    loop_exit,
    order,
    recursion,
    rich_procedure,
)


@dataclass(frozen=True)
class Rewrite:
    remove: Callable[[Program], Program]
    # The constructs that `remove` cannot cope with.
    after: tuple[str, ...] = ()


# No pass brings back a construct that stands above it.
REWRITES = {
    "array_of": Rewrite(array_of.remove),
    "order": Rewrite(order.remove),
    "for": Rewrite(for_loop.remove),
    "recursion": Rewrite(recursion.remove, ("array_of", "for")),
    "early_return": Rewrite(early_return.remove),
    "rich_procedure": Rewrite(rich_procedure.remove, ("recursion", "early_return")),
    "len": Rewrite(length.remove),
    "loop_exit": Rewrite(loop_exit.remove, ("for",)),
    "bitwise": Rewrite(bitwise.remove),
    "forward_call": Rewrite(forward_call.remove),
}


def rewrite(program: Program, without: Collection[str]) -> Program:
    """The checked program with none of these constructs. It is the same object if it has none."""
    done = rewrites(program, without)
    return done[-1][1] if done else program


def rewrites(program: Program, without: Collection[str]) -> list[tuple[str, Program]]:
    """Each pass that had something to do, and the program as it left it."""
    if unknown := set(without) - CONSTRUCTS.keys():
        raise ValueError(f"no such construct: {sorted(unknown)}")
    done = [("source", Survey(program))]
    if "forward_call" in without and forward_call.is_unavoidable_in(done[0][1]):
        without = {*without, "recursion"}
    for name in REWRITES:
        if name in without:
            _remove(name, done)
    return [(name, survey.program) for name, survey in done[1:]]


def _remove(name: str, done: list[tuple[str, Survey]]) -> None:
    if not CONSTRUCTS[name](done[-1][1]):
        return
    for earlier in REWRITES[name].after:
        _remove(earlier, done)
    too_deep = InputError(
        f"without '{name}', the program nests deeper than the limit of {MAX_TREE_DEPTH} levels"
    )
    try:
        program = REWRITES[name].remove(done[-1][1].program)
    except RecursionError:
        raise too_deep from None
    if any(depth > MAX_TREE_DEPTH for depth in _depths(program)):
        raise too_deep
    done.append((name, Survey(program)))


def _depths(program: Program) -> Iterator[int]:
    """Flags turn a run of exits into nested blocks."""
    pending = [(0, program.body), *((0, procedure.body) for procedure in program.procedures)]
    while pending:
        depth, block = pending.pop()
        yield depth
        for statement in block:
            if isinstance(statement, nodes.If):
                pending.append((depth + 1, statement.then + statement.otherwise))
            elif isinstance(statement, nodes.Loop):
                pending.append((depth + 1, statement.body))
