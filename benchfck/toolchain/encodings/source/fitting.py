"""Fitting a program to what one language can write."""

from itertools import accumulate, count

from pydantic import Field

from benchfck.base.errors import InputError
from benchfck.base.specs import Spec
from benchfck.toolchain.encodings.source.syntax import Syntax
from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.constructs import CONSTRUCTS
from benchfck.toolchain.ir.nodes import Program


class Limits(Spec):
    """The deepest nesting that the language accepts. A program that needs more is refused."""

    loops: int | None = Field(default=None, ge=1)
    blocks: int | None = Field(default=None, ge=1)
    brackets: int | None = Field(default=None, ge=1)


def fitted(given: Program, used: set[str], syntax: Syntax) -> tuple[Program, bool]:
    """A program that prints the same, with no parameters and only the constructs that the syntax has.

    `used` are the given program's constructs. The flag says whether the result may do other work.
    """
    program = given
    if used - syntax.constructs:
        from benchfck.toolchain.ir.rewrites import rewrite  # most languages need none of it

        program = rewrite(given, {*CONSTRUCTS} - syntax.constructs)
    if "for" in used and syntax.rereads_stop:
        program = _with_fixed_stops(program)
    return _with_values(program) if program.parameters else program, program is not given


def _with_values(program: Program) -> Program:
    values = {parameter.name: parameter.value or 0 for parameter in program.parameters}

    def change(node: nodes.Node) -> nodes.Node:
        if isinstance(node, nodes.Name) and node.name in values:
            return nodes.Constant(values[node.name])
        return nodes.new_array(node.name, node.values) if isinstance(node, nodes.ArrayOf) else node

    procedures, body = nodes.transformed(program.procedures, change), nodes.transformed(program.body, change)
    return Program((), program.inputs, procedures, body)


def has_moving_stop(node: nodes.Node) -> bool:
    """Whether this is a `for` whose second bound might be another if it were read again."""
    if not isinstance(node, nodes.For):
        return False
    assigned = {each.name for each in nodes.statements_in(node.body) if isinstance(each, nodes.Assign)}
    reads_more = any(isinstance(part, nodes.Element | nodes.Call) for part in nodes.nodes_in(node.stop))
    return reads_more or not assigned.isdisjoint(nodes.names_in(node.stop))


def _with_fixed_stops(program: Program) -> Program:
    if not any(map(has_moving_stop, nodes.nodes_in(program))):
        return program
    taken = {getattr(node, "name", "") for node in nodes.nodes_in(program)}
    names = (f"stop{number or ''}" for number in count())
    free = (name for name in names if name not in taken)

    def change(node: nodes.For) -> nodes.Node | nodes.Block:
        if not has_moving_stop(node):
            return node
        name = next(free)
        return nodes.Let(name, None, node.stop), nodes.For(node.name, node.start, nodes.Name(name), node.body)

    return nodes.transformed(program, change)


def require_within(limits: Limits, program: Program, text: str, encoding: str) -> None:
    if limits.loops or limits.blocks:
        procedures = [_nesting(procedure.body, 0, 1) for procedure in program.procedures]
        loops, blocks = map(max, zip(_nesting(program.body, 0, 0), *procedures, strict=True))
        _require("loops", loops, limits.loops, encoding)
        _require("blocks", blocks, limits.blocks, encoding)
    if limits.brackets and text.count("(") + text.count("[") > limits.brackets:
        depths = accumulate((character in "([") - (character in ")]") for character in text)
        _require("brackets", max(depths), limits.brackets, encoding)


def _require(what: str, depth: int, limit: int | None, encoding: str) -> None:
    if limit and depth > limit:
        raise InputError(f"the program nests {depth} {what}, and '{encoding}' allows at most {limit}")


def _nesting(block: nodes.Block, loops: int, blocks: int) -> tuple[int, int]:
    """The most loops, and the most blocks, that are open at once, given those around this block."""
    deepest = loops, blocks
    for statement in block:
        if isinstance(statement, nodes.If):
            inner = _nesting(statement.then + statement.otherwise, loops, blocks + 1)
        elif isinstance(statement, nodes.Loop):
            inner = _nesting(statement.body, loops + 1, blocks + 1)
        else:
            continue
        deepest = max(deepest[0], inner[0]), max(deepest[1], inner[1])
    return deepest
