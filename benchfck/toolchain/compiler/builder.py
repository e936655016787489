"""What a lowering writes with: scratch cells, adds, loops, and other lowerings chosen by the seed."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from heapq import heappop, heappush

from benchfck.toolchain.compiler.cells import Op, Ops
from benchfck.toolchain.compiler.context import Context
from benchfck.toolchain.compiler.core import signed
from benchfck.toolchain.machine.program import ADD, CLOSE, OPEN

Lowerings = Mapping[str, Mapping[str, Callable[..., None]]]
# Below this, a loop is longer than the run of adds that it would replace.
_SMALLEST_LOOPED_CONSTANT = 8


@dataclass(frozen=True)
class Operand:
    """A cell to read. If `spent`, nothing needs its value afterwards, so a lowering may destroy it."""

    cell: int
    spent: bool = False


class Builder:
    def __init__(self, lowerings: Lowerings, context: Context) -> None:
        self.ops: Ops = []
        self.rng = context.rng
        self._choices = {
            kind: [ways[name] for name in context.lowerings[kind]] for kind, ways in lowerings.items()
        }
        self._free: list[int] = []
        self._cells = 0

    def lower(self, kind: str, *arguments: object) -> None:
        self.rng.choice(self._choices[kind])(self, *arguments)

    def add(self, cell: int, amount: int) -> None:
        if amount := signed(amount):
            self.ops.append(Op(ADD, cell, amount))

    def add_constant(self, cell: int, value: int) -> None:
        if abs(signed(value)) < _SMALLEST_LOOPED_CONSTANT:
            self.add(cell, value)
        else:
            self.lower("constant", cell, value)

    @contextmanager
    def loop(self, cell: int) -> Iterator[None]:
        self.ops.append(Op(OPEN, cell))
        yield
        self.ops.append(Op(CLOSE, cell))

    @contextmanager
    def counting(self, cell: int, stride: int = -1) -> Iterator[None]:
        """A loop that adds `stride` to its own cell, at the start or the end of each trip, by the seed."""
        before, after = self.rng.choice(((0, stride), (stride, 0)))
        with self.loop(cell):
            self.add(cell, before)
            yield
            self.add(cell, after)

    def drain(self, cell: int, targets: Mapping[int, int], stride: int = -1) -> None:
        """Count `cell` to zero, adding to each target on every trip."""
        with self.counting(cell, stride):
            for target, amount in targets.items():
                self.add(target, amount)

    def acquire(self) -> int:
        """A cell that holds zero. It is always cleared: a later pass drops the clears that do nothing."""
        cell = heappop(self._free) if self._free else self._cells
        self._cells = max(self._cells, cell + 1)
        self.lower("clear", cell)
        return cell

    def release(self, cell: int) -> None:
        heappush(self._free, cell)

    @contextmanager
    def scratch(self) -> Iterator[int]:
        cell = self.acquire()
        yield cell
        self.release(cell)

    @contextmanager
    def taken(self, operand: Operand) -> Iterator[int]:
        """A cell with the operand's value, to destroy."""
        if operand.spent:
            yield operand.cell
        else:
            with self.scratch() as copy:
                self.accumulate(copy, operand, 1)
                yield copy

    def accumulate(self, target: int, operand: Operand | int, factor: int) -> None:
        """target += operand * factor"""
        if isinstance(operand, int):
            self.add(target, operand * factor)
        elif operand.spent:
            self.drain(operand.cell, {target: factor})
        else:
            self.lower("add", target, operand.cell, factor)
