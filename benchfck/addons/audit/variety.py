"""How varied a suite's programs are, and how much of them another suite has, with the constants masked."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Any

import numpy as np

from benchfck.base.columns import columns
from benchfck.tasks.generate.listing import function_of
from benchfck.tasks.suite.frozen_suite import FrozenSuite
from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.engine import LOG_ROW
from benchfck.toolchain.ir.flat import flatten
from benchfck.toolchain.ir.nodes import Block, Expression, Node, Program
from benchfck.toolchain.ir.trace import trace

SHAPES, FORMS, BODIES = "shapes of control flow", "programs", "innermost loop bodies"


@dataclass
class Variety:
    # For each of SHAPES, FORMS and BODIES: how often each occurs.
    counts: dict[str, Counter[object]] = field(default_factory=dict)
    # For each item, on its first input.
    arithmetic: list[float] = field(default_factory=list)

    def commonest(self, title: str) -> int:
        return max(self.counts[title].values(), default=0)


def variety_of(suite: FrozenSuite) -> Variety:
    variety = Variety({title: Counter() for title in (SHAPES, FORMS, BODIES)})
    for item in suite.items():
        program = function_of(item.drawn.ir).program
        variety.counts[SHAPES][shape_of(program)] += 1
        variety.counts[FORMS][_masked(program)] += 1
        variety.counts[BODIES].update(_masked(loop.body) for loop in _innermost_loops(program))
        variety.arithmetic.append(arithmetic_per_unit(program, item.input))
    return variety


def variety_report(suite: FrozenSuite, limit: float) -> tuple[str, list[str]]:
    """The text, and the threshold if it is missed. A shape that only one item has is never too common."""
    variety = variety_of(suite)
    rows = [("", "in all", "distinct", "the commonest")]
    for title, counts in variety.counts.items():
        if counts:
            share = variety.commonest(title) / counts.total()
            rows.append((title, f"{counts.total():,}", f"{len(counts):,}", f"{share:.1%}"))
    lines = [*columns(rows), f"arithmetic operations for each unit of work: {fmean(variety.arithmetic):.2f}"]
    text = "\n  ".join(["Variety, with constants and names masked", *lines]) + "\n"
    commonest, items = variety.commonest(SHAPES), suite.manifest.items
    missed = f"the commonest shape's share is {commonest / items:.3f}, not <= {limit:.3f}"
    return text, [missed] if commonest > max(1, limit * items) else []


def shared_lines(first: Variety, second: Variety) -> Iterator[str]:
    """How much of the second suite the first has too."""
    for title, counts in second.counts.items():
        if counts:
            shared = sum(count for form, count in counts.items() if form in first.counts[title])
            yield f"{title}: {shared:,} of {counts.total():,} ({shared / counts.total():.0%})"


def shape_of(program: Program) -> tuple[object, ...]:
    """How its procedures, loops, branches and exits nest. `for` and `while` are alike."""
    procedures = sorted((_shape(procedure.body) for procedure in program.procedures), key=repr)
    return *procedures, _shape(program.body)


def _shape(block: Block) -> tuple[object, ...]:
    parts: list[object] = []
    for statement in block:
        if isinstance(statement, nodes.If):
            parts.append(
                ("if", _shape(statement.then), _shape(statement.otherwise), bool(statement.otherwise))
            )
        elif isinstance(statement, nodes.Loop):
            parts.append(("loop", _shape(statement.body)))
        elif isinstance(statement, nodes.Jump):
            parts.append(type(statement).__name__)
    return tuple(parts)


def _innermost_loops(program: Program) -> Iterator[nodes.Loop]:
    for loop in (node for node in nodes.nodes_in(program) if isinstance(node, nodes.Loop)):
        if not any(isinstance(inner, nodes.Loop) for inner in nodes.statements_in(loop.body)):
            yield loop


def _masked(tree: Program | Block) -> Program | Block:
    """Every number is 0, every array has no elements, and names are numbered as they are met."""
    numbers: dict[str, str] = {}

    def mask(node: Any) -> Node:
        if isinstance(node, nodes.Constant):
            return nodes.Constant(0)
        if isinstance(node, nodes.Array | nodes.ArrayOf):
            node = nodes.Array(node.name, ())
        if isinstance(node, nodes.Parameter):
            node = replace(node, value=0)
        if hasattr(node, "name"):
            node = replace(node, name=numbers.setdefault(node.name, str(len(numbers))))
        assert isinstance(node, Node)
        return node

    return nodes.transformed(tree, mask)


def arithmetic_per_unit(program: Program, data: list[int]) -> float:
    """The arithmetic and bitwise operators that a run evaluates, for each unit of its work."""
    expressions: dict[int, Expression] = {}
    run = trace(flatten(program, expressions), data)
    rows = [
        row
        for row, expression in expressions.items()
        if isinstance(expression, nodes.Binary) and expression.operator in nodes.ARITHMETIC
    ]
    return int(np.isin(run.log[:, LOG_ROW], rows).sum()) / run.work
