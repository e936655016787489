"""Telling a loop's counters from its data."""

from collections.abc import Collection
from functools import lru_cache

from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.flat import FlatProgram


@lru_cache(maxsize=1)  # a program is tried on one input after another
def loop_counters(flat: FlatProgram) -> set[str]:
    """Variables that a loop tests, and that get their values only from numbers and each other."""
    if not flat.loops:
        return set()
    everywhere, by_owner = _while_counters(flat), _for_counters(flat)
    counters = set()
    for slot in flat.slots:
        owner, _, name = slot.rpartition(".")
        if name in everywhere or (by_owner and (owner.partition("#")[0], name) in by_owner):
            counters.add(slot)
    return counters


def _while_counters(flat: FlatProgram) -> set[str]:
    statements = flat.statements
    conditions = tuple(each.condition for each in statements if isinstance(each, nodes.While))
    branches = tuple(each for each in statements if isinstance(each, nodes.If))
    in_branches = {each.name for each in nodes.statements_in(branches) if isinstance(each, nodes.Assign)}
    declared = {each.name for each in statements if isinstance(each, nodes.Let)}
    counters = declared.intersection(nodes.names_in(conditions)) - in_branches
    writes = [each for each in statements if isinstance(each, nodes.Let | nodes.Assign)]
    while True:
        known = counters | flat.parameters
        fed = {each.name for each in writes if each.name in counters and not _made_of(each.value, known)}
        if not fed:
            return counters
        counters -= fed


def _for_counters(flat: FlatProgram) -> set[tuple[str, str]]:
    """Each with its procedure. A name that also holds data there is left out, since the two share a slot."""
    counters: set[tuple[str, str]] = set()
    data: set[tuple[str, str]] = set()
    for owner, each in zip(flat.owners, flat.statements, strict=True):
        if isinstance(each, nodes.For):
            known = flat.parameters | {name for place, name in counters - data if place == owner}
            kind = counters if _made_of((each.start, each.stop), known) else data
            kind.add((owner, each.name))
        elif isinstance(each, nodes.Let):
            data.add((owner, each.name))
    return counters - data


def _made_of(tree: object, known: Collection[str]) -> bool:
    """Whether it reads no element, and no variable but these."""
    read = (node for node in nodes.nodes_in(tree) if isinstance(node, nodes.Name | nodes.Element))
    return all(isinstance(node, nodes.Name) and node.name in known for node in read)
