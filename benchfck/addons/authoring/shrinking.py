"""Making a program smaller for as long as it still shows a fault."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from benchfck.base.errors import InputError, Source
from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.call_order import operands_of
from benchfck.toolchain.ir.checker import load_program
from benchfck.toolchain.ir.printer import print_program

_MAX_SECONDS = 60


def shrink(program: nodes.Program, is_faulty: Callable[[nodes.Program], bool]) -> nodes.Program:
    """A faulty program from which no one part can be taken, or the smallest that a minute finds."""
    deadline, tried = time.monotonic() + _MAX_SECONDS, set[str]()
    place, has_shrunk = 0, False
    while time.monotonic() < deadline:
        candidate = next(islice(_smaller(program), place, None), None)
        if candidate is None:
            if not has_shrunk:
                break
            place, has_shrunk = 0, False
            continue
        text = print_program(candidate)
        checked = None if text in tried else _checked(text)
        tried.add(text)
        if checked is not None and is_faulty(checked):
            program, has_shrunk = checked, True
        else:
            place += 1
    return program


def _checked(text: str) -> nodes.Program | None:
    try:
        return load_program(Source(text))
    except InputError:
        return None


def _smaller(tree: Any) -> Iterator[Any]:
    """The tree with one part gone or made simpler, the larger changes first. Most are ill-typed."""
    if isinstance(tree, tuple):
        # From the end, since what comes later uses what comes before.
        places = range(len(tree))[::-1]
        for ways in (_in_place_of, _smaller_entries):
            for place in places:
                yield from (tree[:place] + new + tree[place + 1 :] for new in ways(tree[place]))
    elif isinstance(tree, nodes.Node):
        if isinstance(tree, nodes.Expression) and not isinstance(tree, nodes.Constant):
            yield from operands_of(tree)
            yield from (nodes.Constant(0), nodes.Constant(1))
        for name, part in reversed(nodes.parts_of(tree).items()):
            yield from (replace(tree, **{name: new}) for new in _smaller(part))


def _smaller_entries(entry: object) -> Iterator[tuple[object]]:
    return ((new,) for new in _smaller(entry))


def _in_place_of(entry: object) -> Iterator[tuple[object, ...]]:
    """Nothing, or one of a statement's blocks, or the printing of one of its values."""
    yield ()
    if isinstance(entry, nodes.If):
        yield from (entry.then, entry.otherwise)
    if isinstance(entry, nodes.Loop):
        yield entry.body
    if isinstance(entry, nodes.Statement) and not isinstance(entry, nodes.Output):
        yield from ((nodes.Output(value),) for value in operands_of(entry))
