"""The meaning of the IR. Every value is an array with one byte for each input, and a bool is 0 or 1."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from benchfck.ir import nodes
from benchfck.ir.evaluation import Bytes, Evaluation, Mask, Printed, Unfinished, quotient, remainder
from benchfck.ir.nodes import Block, Expression, Program

_OPERATORS: dict[str, Callable[[Bytes, Bytes], Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "//": quotient,
    "%": remainder,
    "==": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
}

# A run is given up past either. An operation on few lanes costs about as much as one on _CHEAP_LANES.
_MAX_LANE_OPERATIONS, _CHEAP_LANES = 8_000_000_000, 8192
_MAX_PRINTED_BYTES = 64_000_000

Variables = dict[str, Bytes]


@dataclass(frozen=True)
class Interpreted:
    printed: Printed
    # The inputs on which every statement ran.
    covering: Mask


def interpret(program: Program, inputs: Bytes) -> Interpreted:
    """Run a checked program on each column of `inputs`. Raises Unfinished if it goes on too long."""
    interpreter = _Interpreter(program, inputs.shape[1])
    variables = interpreter.parameters | {b.name: row for b, row in zip(program.inputs, inputs, strict=True)}
    interpreter.block(program.body, variables, interpreter.everywhere)
    covering = interpreter.everywhere.copy()
    for block in (program.body, *(procedure.body for procedure in program.procedures)):
        for statement in nodes.statements_in(block):
            covering &= interpreter.ran.get(id(statement), False)
    return Interpreted(interpreter.printed(), covering)


class _Interpreter(Evaluation):
    def __init__(self, program: Program, lanes: int) -> None:
        super().__init__(lanes)
        self.parameters = {p.name: self.constant(p.value or 0) for p in program.parameters}
        self.ran: dict[int, Mask] = {}
        self._procedures = {procedure.name: procedure for procedure in program.procedures}
        self._operations_left = _MAX_LANE_OPERATIONS // max(lanes, _CHEAP_LANES)

    def block(self, block: Block, variables: Variables, active: Mask) -> None:
        if not active.any():
            return
        if self._operations_left < 0:
            raise Unfinished
        for statement in block:
            self.ran[id(statement)] = active | self.ran.get(id(statement), False)
            match statement:
                case nodes.Let(name, _, value):
                    variables[name] = self._value(value, variables, active)
                case nodes.Assign(name, value):
                    variables[name] = np.where(active, self._value(value, variables, active), variables[name])
                case nodes.Output(value):
                    if self._bytes.size > _MAX_PRINTED_BYTES:
                        raise Unfinished
                    self.print(self._value(value, variables, active), active)
                case nodes.If(condition, then, otherwise):
                    holds = self._value(condition, variables, active) != 0
                    self.block(then, variables, active & holds)
                    self.block(otherwise, variables, active & ~holds)
                case nodes.While(condition, body):
                    inside = active
                    while self.another_trip(
                        inside := inside & (self._value(condition, variables, inside) != 0)
                    ):
                        self.block(body, variables, inside)

    def _value(self, expression: Expression, variables: Variables, active: Mask) -> Bytes:
        self._operations_left -= 1
        match expression:
            case nodes.Name(name):
                return variables[name]
            case nodes.Constant(value):
                return self.constant(value)
            case nodes.Binary(operator, left, right):
                operands = self._value(left, variables, active), self._value(right, variables, active)
                result: Bytes = _OPERATORS[operator](*operands).view(np.uint8)
                return result
            case nodes.Unary(operator, operand):
                return self.constant(operator == "not") - self._value(operand, variables, active)
            case nodes.Call(name, arguments):
                values = [self._value(argument, variables, active) for argument in arguments]
                if name == "u8":
                    return values[0]
                procedure = self._procedures[name]
                own = self.parameters | {b.name: v for b, v in zip(procedure.arguments, values, strict=True)}
                self.block(procedure.body, own, active)
                return self._value(procedure.result, own, active)
