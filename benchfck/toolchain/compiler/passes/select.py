"""Core to cells: give each variable a cell while it is live, and pick a lowering for each statement."""

from collections.abc import Callable
from functools import partial
from typing import assert_never

from benchfck.toolchain.compiler import core
from benchfck.toolchain.compiler.builder import Builder, Operand
from benchfck.toolchain.compiler.cells import Op, Ops
from benchfck.toolchain.compiler.context import Context
from benchfck.toolchain.compiler.lowerings import LOWERINGS
from benchfck.toolchain.machine.program import INPUT, OUTPUT

Live = frozenset[str]


def select(block: core.Block, context: Context) -> Ops:
    builder = Builder(LOWERINGS, context)
    _Selector(builder).block(block, frozenset())
    return builder.ops


def _live_before(block: core.Block, live: Live) -> Live:
    for statement in reversed(block):
        match statement:
            case core.Branch(flag, then, otherwise):
                live = _live_before(then, live) | _live_before(otherwise, live) | {flag}
            case core.Loop(counter, body):
                live = live | _live_before(body, frozenset()) | {counter}
            case _:
                live = live.difference(core.writes(statement)).union(core.reads(statement))
    return live


class _Selector:
    def __init__(self, builder: Builder) -> None:
        self._b = builder
        self._homes: dict[str, int] = {}
        self._arrays: dict[str, list[int]] = {}
        # Variables of enclosing blocks. Every path through a block must leave them in the same cells.
        self._pinned: Live = frozenset()

    def block(self, block: core.Block, live_after: Live) -> None:
        outer, self._pinned = self._pinned, frozenset(self._homes)
        outer_arrays = set(self._arrays)
        lives = [live_after]
        for statement in block[:0:-1]:
            lives.append(_live_before((statement,), lives[-1]))
        for statement in block:
            live = lives.pop()
            self._statement(statement, live)
            for name in self._homes.keys() - live - self._pinned:
                self._b.release(self._homes.pop(name))
        for name in self._arrays.keys() - outer_arrays:
            for cell in self._arrays.pop(name):
                self._b.release(cell)
        self._pinned = outer

    def _cleared(self, name: str) -> int:
        if name in self._homes:
            self._b.lower("clear", self._homes[name])
        else:
            self._homes[name] = self._b.acquire()
        return self._homes[name]

    def _operands(self, live: Live, *names: str) -> list[Operand]:
        return [Operand(self._homes[name], name not in live and names.count(name) == 1) for name in names]

    def _statement(self, statement: core.Statement, live: Live) -> None:
        b = self._b
        match statement:
            case core.Read(target):
                b.ops.append(Op(INPUT, self._cleared(target)))
            case core.Write(source):
                b.ops.append(Op(OUTPUT, self._homes[source]))
            case core.Linear():
                self._linear(statement, live)
            case core.Combine(target, operator, left, right):
                kind = "multiply" if operator == "*" else "less"
                b.lower(kind, self._cleared(target), *self._operands(live, left, right))
            case core.Nonzero(target, source):
                b.lower("nonzero", self._cleared(target), *self._operands(live, source))
            case core.Divide(quotient, remainder, dividend, divisor):
                targets = self._cleared(quotient) if quotient in live else None, self._cleared(remainder)
                kept = Operand(self._homes[divisor]) if isinstance(divisor, str) else divisor
                divided = Operand(self._homes[dividend], dividend not in {*live, divisor})
                b.lower("divide", *targets, divided, kept)
            case core.Fill(array, values):
                self._arrays[array] = [b.acquire() for _ in values]
                for cell, value in zip(self._arrays[array], values, strict=True):
                    b.add_constant(cell, value)
            case core.Load(target, array, index):
                cell = self._cleared(target)
                self._element(array, index, live, lambda element: b.lower("add", cell, element, 1))
            case core.StoreElement(array, index, source):
                stored = Operand(self._homes[source], source not in {*live, index})
                self._element(array, index, live | {source}, partial(self._overwrite, value=stored))
            case core.Branch(flag, then, otherwise):
                self._house(statement, live)
                spent = flag not in live.union(core.reads(statement)[1:], core.writes(statement))
                branches = partial(self.block, then, live), otherwise and partial(self.block, otherwise, live)
                b.lower("branch", Operand(self._homes[flag], spent), *branches)
            case core.Loop(counter, body):
                live = _live_before((statement,), live)
                self._house(statement, live)
                with b.loop(self._homes[counter]):
                    self.block(body, live)
            case _:
                assert_never(statement)

    def _element(self, array: str, index: str | int, live: Live, action: Callable[[int], None]) -> None:
        if isinstance(index, int):
            action(self._arrays[array][index])
        else:
            self._b.lower("index", self._arrays[array], *self._operands(live, index), action)

    def _overwrite(self, cell: int, value: Operand) -> None:
        self._b.lower("clear", cell)
        self._b.accumulate(cell, value, 1)

    def _house(self, statement: core.Statement, live: Live) -> None:
        """Give a cell to what a nested block sets for the code after it."""
        for name in core.writes(statement):
            if name in live and name not in self._homes and name not in self._arrays:
                self._cleared(name)

    def _linear(self, statement: core.Linear, live: Live) -> None:
        target, terms = statement.target, dict(statement.terms)
        spent = [name for name, factor in terms.items() if factor == 1 and name not in live | self._pinned]
        if target in terms:
            del terms[target]
        elif spent and target not in self._homes:
            del terms[spent[0]]
            self._homes[target] = self._homes.pop(spent[0])
        else:
            self._cleared(target)
        for name, factor in terms.items():
            self._b.accumulate(self._homes[target], self._operands(live, name)[0], factor)
        self._b.add_constant(self._homes[target], statement.constant)
