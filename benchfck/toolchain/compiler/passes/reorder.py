"""Core to core: a seeded order of the statements, among those that respect what each reads and writes."""

from collections import defaultdict
from dataclasses import replace

from benchfck.toolchain.compiler import core
from benchfck.toolchain.compiler.context import Context

# Input and output keep their order by all writing this name. So do loops and branches, which may not return.
_WORLD = " "


def reorder(block: core.Block, context: Context) -> core.Block:
    waits_for = _dependencies(block)
    unblocks = defaultdict(list)
    for index, earlier in enumerate(waits_for):
        for other in earlier:
            unblocks[other].append(index)
    ready = [index for index, earlier in enumerate(waits_for) if not earlier]
    ordered = []
    while ready:
        index = ready.pop(context.rng.below(len(ready)))
        ordered.append(_reorder_within(block[index], context))
        for later in unblocks[index]:
            waits_for[later].remove(index)
            if not waits_for[later]:
                ready.append(later)
    return tuple(ordered)


def _reorder_within(statement: core.Statement, context: Context) -> core.Statement:
    match statement:
        case core.Branch(_, then, otherwise):
            return replace(statement, then=reorder(then, context), otherwise=reorder(otherwise, context))
        case core.Loop(_, body):
            return replace(statement, body=reorder(body, context))
    return statement


def _dependencies(block: core.Block) -> list[set[int]]:
    last_writer: dict[str, int] = {}
    readers: defaultdict[str, list[int]] = defaultdict(list)
    waits_for = []
    for index, statement in enumerate(block):
        reads, writes = core.reads(statement), core.writes(statement)
        if isinstance(statement, core.Read | core.Write | core.Branch | core.Loop):
            writes.append(_WORLD)
        earlier = {last_writer[name] for name in reads + writes if name in last_writer}
        for name in writes:
            earlier.update(readers.pop(name, ()))
        for name in reads:
            readers[name].append(index)
        last_writer.update(dict.fromkeys(writes, index))
        waits_for.append(earlier)
    return waits_for
