"""A program as one table of three-address instructions, which is what the interpreter runs.

Every variable, array element, constant and intermediate value has a numbered slot. With `x` in slot 0,
`x = x * 3 + 1` is two rows: MULTIPLY 2, 0, 1 and ADD 0, 2, 3. Procedures are inlined.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from benchfck.base.jit import Ints
from benchfck.ir import nodes
from benchfck.ir.nodes import Block, Expression, Program, Statement

Code = NDArray[np.uint32]

# The columns. The last holds a statement's number if the row completes a unit of work, and else NO_UNIT.
OPERATION, TARGET, LEFT, RIGHT, LENGTH, UNIT = range(6)
NO_UNIT = 2**32 - 1

# These give `target = left OP right`.
ADD, SUBTRACT, MULTIPLY, DIVIDE, REMAINDER, EQUAL, UNEQUAL, LESS, AT_MOST, AND, OR = range(11)
COPY = 11  # target = left
LOAD = 12  # target = the slot `left + right % length`, where `left` is an array's first slot
STORE = 13  # the slot `target + right % length` = left
PRINT = 14  # prints left
TEST = 15  # goes to the row `target` unless left holds
JUMP = 16  # goes to the row `target`

_OPERATIONS = {
    **{"+": ADD, "-": SUBTRACT, "*": MULTIPLY, "//": DIVIDE, "%": REMAINDER, "and": AND, "or": OR},
    **{"==": EQUAL, "!=": UNEQUAL, "<": LESS, "<=": AT_MOST, ">": LESS, ">=": AT_MOST},
}


@dataclass(frozen=True, eq=False)
class FlatProgram:
    code: Code
    # What each slot holds at the start. The inputs go in the first slots.
    initial: Ints
    # In the order of the text, the main program's before the procedures'. An index here numbers a statement.
    statements: tuple[Statement, ...]
    # A statement's number, its first row and the row after its last. One for each time that it is inlined.
    spans: Ints
    # By name: "x", "m[3]", and "f.a" for the variable `a` of the procedure `f`.
    slots: dict[str, int]

    @cached_property
    def names(self) -> dict[int, str]:
        return {slot: name for name, slot in self.slots.items()}

    def numbers_of(self, kind: type[Statement]) -> list[int]:
        return [number for number, statement in enumerate(self.statements) if isinstance(statement, kind)]


def flatten(program: Program) -> FlatProgram:
    """The program must have passed the checker."""
    return _Flattener(program).flat()


class _Flattener:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._code: list[int] = []
        self._spans: list[int] = []
        self._initial: list[int] = []
        self._slots: dict[str, int] = {}
        self._constants: dict[int, int] = {}
        self._arrays: dict[str, tuple[int, int]] = {}
        self._parameters = {parameter.name: parameter.value or 0 for parameter in program.parameters}
        self._statements = list(nodes.statements_in(program.body))
        self._procedures: dict[str, tuple[nodes.Procedure, int]] = {}
        for procedure in program.procedures:
            self._procedures[procedure.name] = procedure, len(self._statements)
            self._statements += nodes.statements_in(procedure.body)
        # What goes before the names of the procedure being inlined, and the next statement's number.
        self._prefix, self._number = "", 0

    def flat(self) -> FlatProgram:
        for binding in self._program.inputs:
            self._variable(binding.name)
        self._block(self._program.body)
        return FlatProgram(
            np.array(self._code, np.uint32).reshape(-1, 6),
            np.array(self._initial, np.int64),
            tuple(self._statements),
            np.array(self._spans, np.int64).reshape(-1, 3),
            self._slots,
        )

    def _new_slot(self, value: int = 0) -> int:
        self._initial.append(value)
        return len(self._initial) - 1

    def _variable(self, name: str) -> int:
        """No name hides another, so variables of the same name never live at once, and can share a slot."""
        name = self._prefix + name
        if name not in self._slots:
            self._slots[name] = self._new_slot()
        return self._slots[name]

    def _constant(self, value: int) -> int:
        if value not in self._constants:
            self._constants[value] = self._new_slot(value)
        return self._constants[value]

    def _row(
        self, operation: int, target: int, left: int, right: int, length: int = 0, unit: int = NO_UNIT
    ) -> int:
        self._code += operation, target, left, right, length, unit
        return self._next_row() - 1

    def _next_row(self) -> int:
        return len(self._code) // 6

    def _land(self, jump: int) -> None:
        self._code[6 * jump + TARGET] = self._next_row()

    def _block(self, block: Block) -> None:
        for statement in block:
            number, start = self._number, self._next_row()
            self._number += 1
            self._statement(statement, number)
            self._spans += number, start, self._next_row()

    def _statement(self, statement: Statement, number: int) -> None:
        match statement:
            case nodes.Assign(name, value) | nodes.Let(name, _, value):
                operation, left, right, length = self._last_step(value)
                self._row(operation, self._variable(name), left, right, length, number)
            case nodes.Output(value):
                slot = self._value(value)
                self._row(PRINT, 0, slot, slot, 0, number)
            case nodes.If(condition, then, otherwise):
                slot = self._value(condition)
                jump = self._row(TEST, 0, slot, slot, 0, number)
                self._block(then)
                if otherwise:
                    test, jump = jump, self._row(JUMP, 0, 0, 0)
                    self._land(test)
                    self._block(otherwise)
                self._land(jump)
            case nodes.While(condition, body):
                start, slot = self._next_row(), self._value(condition)
                test = self._row(TEST, 0, slot, slot, 0, number)
                self._block(body)
                self._row(JUMP, start, 0, 0)
                self._land(test)
            case nodes.Array(name, values):
                sources = [self._constant(value) for value in values]
                self._arrays[self._prefix + name] = len(self._initial), len(values)
                for index, source in enumerate(sources):
                    self._slots[f"{self._prefix}{name}[{index}]"] = slot = self._new_slot()
                    self._row(COPY, slot, source, source)
            case nodes.Store(name, index, value):
                first, length = self._arrays[self._prefix + name]
                place = self._value(index)
                self._row(STORE, first, self._value(value), place, length, number)

    def _value(self, expression: Expression) -> int:
        """The slot that holds the value, after any rows that work it out."""
        operation, left, right, length = self._last_step(expression)
        if operation == COPY and not isinstance(expression, nodes.Call):
            return left
        self._row(operation, target := self._new_slot(), left, right, length)
        return target

    def _last_step(self, expression: Expression) -> tuple[int, int, int, int]:
        """Write all rows of an expression but the last, and return that row's operation and operands."""
        match expression:
            case nodes.Name(name):
                known = name in self._parameters
                slot = self._constant(self._parameters[name]) if known else self._variable(name)
            case nodes.Constant(value):
                slot = self._constant(value)
            case nodes.Binary(operator, left, right):
                first, second = self._value(left), self._value(right)
                if operator in (">", ">="):
                    first, second = second, first
                return _OPERATIONS[operator], first, second, 0
            case nodes.Unary(operator, operand):
                return SUBTRACT, self._constant(1 if operator == "not" else 0), self._value(operand), 0
            case nodes.Element(name, index):
                first, length = self._arrays[self._prefix + name]
                return LOAD, first, self._value(index), length
            case nodes.Call(name, arguments):
                values = [self._value(argument) for argument in arguments]
                slot = values[0] if name == "u8" else self._inline(name, values)
        return COPY, slot, slot, 0

    def _inline(self, name: str, values: list[int]) -> int:
        caller = self._prefix, self._number
        procedure, self._number = self._procedures[name]
        self._prefix = f"{name}."
        for argument, value in zip(procedure.arguments, values, strict=True):
            self._row(COPY, self._variable(argument.name), value, value)
        self._block(procedure.body)
        result = self._value(procedure.result)
        self._prefix, self._number = caller
        return result
