"""A program as one table of three-address instructions, which is what the fast engine runs.

Every variable, array element, constant and intermediate value has a numbered slot. With `x` in slot 0,
`x = x * 3 + 1` is two rows: MULTIPLY 2, 0, 1 and ADD 0, 2, 3. opcodes.py lists the instructions.
"""

from collections.abc import Sequence
from dataclasses import replace
from types import UnionType

import numpy as np

from benchfck.base.jit import Ints
from benchfck.base.plain import lazy, record
from benchfck.toolchain.ir.engine import LOG_COLUMNS, REGISTERS, RunState
from benchfck.toolchain.ir.flattener import Flattener
from benchfck.toolchain.ir.nodes import Expression, Loop, Program, Statement
from benchfck.toolchain.ir.opcodes import COLUMNS, JUMP, OPERATION, TARGET, Code


@record(eq=False)
class FlatProgram:
    code: Code
    # What each slot holds at the start. The inputs go in the first slots.
    initial: Ints
    # In the order of the text, the main program's before the procedures'. An index here numbers a statement.
    statements: tuple[Statement, ...]
    # For each statement, the name of its procedure, or "".
    owners: tuple[str, ...]
    # A statement's number, its first row and the row after its last. One for each time that it is inlined.
    spans: Ints
    # By name: "x", "m[3]", "f.a" for `a` in the procedure `f`, and "f#2.a" two recursive calls deep.
    slots: dict[str, int]
    parameters: set[str]
    recurses: bool
    # By procedure: what its last line returns.
    results: dict[str, Expression | None]

    @lazy
    def names(self) -> dict[int, str]:
        return {slot: name for name, slot in self.slots.items()}

    @lazy
    def loops(self) -> list[int]:
        return self.numbers_of(Loop)

    def numbers_of(self, kind: type[Statement] | UnionType) -> list[int]:
        return [number for number, statement in enumerate(self.statements) if isinstance(statement, kind)]

    def start(
        self, data: Sequence[int] = (), *, numbers: int = 0, entries: int = 0, expected: Sequence[int] = ()
    ) -> RunState:
        """A run on this input, with room for so many printed numbers and entries of the log."""
        slots = self.initial.copy()
        slots[: len(data)] = data
        return RunState(
            slots,
            registers=np.zeros(REGISTERS, np.int64),
            output=np.empty((numbers, 2), np.int64),
            tally=np.zeros((len(self.statements), 2), np.int64),
            log=np.empty((entries, LOG_COLUMNS), np.int32),
            expected=np.array(expected, np.int64),
        )

    @lazy
    def with_loops_once(self) -> "FlatProgram":
        """The program for a reader who takes every loop for an `if`."""
        code, rows = self.code.copy(), np.arange(len(self.code))
        repeats = (code[:, OPERATION] == JUMP) & (code[:, TARGET] <= rows)
        code[repeats, TARGET] = rows[repeats] + 1
        return replace(self, code=code)


def flatten(program: Program, watched: dict[int, Expression] | None = None) -> FlatProgram:
    """The program must have passed the checker.

    With `watched`, every expression gets a row of its own that gives its value, and is noted there by row.
    """
    flattener = Flattener(program, watched)
    return FlatProgram(
        np.array(flattener.rows.cells, np.uint32).reshape(-1, COLUMNS),
        np.array(flattener.slots.initial, np.int64),
        tuple(flattener.statements),
        tuple(flattener.owners),
        np.array(flattener.spans, np.int64).reshape(-1, 3),
        flattener.slots.named,
        {parameter.name for parameter in program.parameters},
        flattener.recurses,
        {procedure.name: procedure.result for procedure in program.procedures},
    )
