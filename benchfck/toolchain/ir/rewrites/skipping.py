"""Leaving a block early with no jump: a flag is cleared, and what follows runs only while it is set."""

from dataclasses import replace

from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.nodes import Block
from benchfck.toolchain.ir.rewrites.editing import FALSE, TRUE


def clear(flag: str) -> nodes.Assign:
    return nodes.Assign(flag, FALSE)


def skipping_after(flag: str, block: Block) -> Block:
    """The block, of which no more runs once it has cleared the flag. A loop in it must end by itself."""
    guarded = _guarded(flag, block)
    if nodes.Name(flag) in nodes.nodes_in(guarded):
        return nodes.Let(flag, None, TRUE), *guarded
    return nodes.transformed(guarded, lambda node: () if node == clear(flag) else node)


def _guarded(flag: str, block: Block) -> Block:
    index = next((index for index, each in enumerate(block) if flag in nodes.names_in(each)), None)
    if index is None:
        return block
    before, statement = block[:index], block[index]
    if statement == clear(flag):
        return *before, statement
    rest = _guarded(flag, block[index + 1 :])
    if isinstance(statement, nodes.If):
        then, otherwise = _guarded(flag, statement.then), _guarded(flag, statement.otherwise)
        if clear(flag) in then and not otherwise:  # as in `if found { break }`, which needs no second test
            return *before, replace(statement, then=then, otherwise=rest)
        statement = replace(statement, then=then, otherwise=otherwise)
    return (*before, statement, nodes.If(nodes.Name(flag), rest, ())) if rest else (*before, statement)
