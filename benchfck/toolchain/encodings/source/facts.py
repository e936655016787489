"""What the conditions around a statement say about its variables, with no run of the program."""

from collections.abc import Iterator, Sequence

from benchfck.toolchain.encodings.source.ops import BRANCHING, COMPARISONS, FOR_LOOPS, Term
from benchfck.toolchain.ir.value_ranges import Range

# The ranges of variables that have not changed since they were tested.
Facts = dict[str, Range]

BYTE = (0, 255)


def given(condition: Term, facts: Facts) -> Facts:
    """The facts where the condition holds. Only a variable compared with a number tells anything."""
    op, parts = condition.op, condition.parts
    if op == "and":
        return given(parts[1], given(parts[0], facts))
    if op not in COMPARISONS or (parts[0].op, parts[1].op) != ("variable", "number"):
        return dict(facts)
    name, number = parts[0].parts[0], parts[1].parts[0]
    low, high = facts.get(name, BYTE)
    low, high = {
        "not_equal": (low + 1 if number == low else low, high - 1 if number == high else high),
        "less": (low, min(high, number - 1)),
        "less_equal": (low, min(high, number)),
        "greater": (max(low, number + 1), high),
        "greater_equal": (max(low, number), high),
    }.get(op, (low, high))
    return facts | {name: (low, high)} if low <= high else dict(facts)


def forget(facts: Facts, block: Sequence[Term]) -> None:
    """Drop what the block may make untrue."""
    if facts:
        for name in _written_in(block):
            facts.pop(name, None)


def _written_in(block: Sequence[Term]) -> Iterator[str]:
    for term in block:
        op, parts = term.op, term.parts
        if op in ("let", "assign", "input"):
            yield parts[0]
        elif op in FOR_LOOPS:
            yield from _written_in(parts[2])
        elif op in (*BRANCHING, "else_if", "while"):
            for inner in parts[1:]:
                yield from _written_in(inner)
