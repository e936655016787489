"""Running a program on one input by walking its tree.

This is the second opinion on a key, so it must share no code with the fast engine.
"""

import operator
import sys
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, assert_never

from benchfck.base.plain import lazy
from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.calls import CallGraph
from benchfck.toolchain.ir.evaluation import TooDeep, Unfinished
from benchfck.toolchain.ir.nodes import MAX_CALL_DEPTH, Binary, Block, Constant, Expression, Name, Program

DEFAULT_MAX_WORK = 30_000_000
# Python's own frames for the deepest recursion, with each call inside the deepest nesting.
_PYTHON_FRAMES = 400 * MAX_CALL_DEPTH

# Each result is then taken modulo 256.
_OPERATORS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "//": lambda left, right: left // right if right else 0,
    "%": lambda left, right: left % right if right else left,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "and": operator.and_,
    "or": operator.or_,
}

_SETTERS = nodes.Assign, nodes.Let

# A number for each variable, and a list for each array.
Names = dict[str, Any]


class Walked(NamedTuple):
    output: list[int]
    work: int
    # The work done when each number has been printed.
    work_at: list[int]


def walk(program: Program, data: Sequence[int], *, max_work: int | None = None) -> Walked:
    """Run a checked program. `data` has a byte for each input. Raises Unfinished past `max_work`."""
    return Walker(program, data, max_work).run()


class Walker:
    def __init__(self, program: Program, data: Sequence[int], max_work: int | None = None) -> None:
        self.program = program
        self.data = [int(value) for value in data]
        self.parameters: Names = {parameter.name: parameter.value or 0 for parameter in program.parameters}
        self.procedures = {procedure.name: procedure for procedure in program.procedures}
        self.max_work = DEFAULT_MAX_WORK if max_work is None else max_work
        self.work = 0
        # The procedures that are under way.
        self.calls: list[str] = []
        self.output: list[int] = []
        self.work_at: list[int] = []

    @lazy
    def recursive(self) -> set[str]:
        return CallGraph(self.program).recursive

    def run(self) -> Walked:
        inputs = {binding.name: value for binding, value in zip(self.program.inputs, self.data, strict=True)}
        usual_limit = sys.getrecursionlimit()
        if self.procedures:
            sys.setrecursionlimit(usual_limit + _PYTHON_FRAMES)
        try:
            self.block(self.program.body, self.parameters | inputs)
        finally:
            sys.setrecursionlimit(usual_limit)
        self.require_work_left()
        return Walked(self.output, self.work, self.work_at)

    def block(self, block: Block, names: Names) -> nodes.Jump | None:
        """Returns the `break`, `continue` or `return` that cut the block short, if one did."""
        for statement in block:
            if isinstance(statement, _SETTERS):  # most are, and `match` is slow
                names[statement.name] = self.value(statement.value, names)
                self.work += 1
                continue
            jump = None
            match statement:
                case nodes.If():
                    holds = self.unit(statement.condition, names)
                    jump = self.block(statement.then if holds else statement.otherwise, names)
                case nodes.Store():
                    array = names[statement.name]
                    index = self.value(statement.index, names) % len(array)
                    array[index] = self.unit(statement.value, names)
                case nodes.Output():
                    self.output.append(self.unit(statement.value, names))
                    self.work_at.append(self.work)
                case nodes.While():
                    jump = self.while_loop(statement, names)
                case nodes.For():
                    jump = self.for_loop(statement, names)
                case nodes.Array():
                    names[statement.name] = list(statement.values)
                case nodes.ArrayOf():
                    names[statement.name] = [self.first_value(value, names) for value in statement.values]
                case nodes.Perform():
                    self.call(statement.call, names)
                case nodes.Break() | nodes.Continue() | nodes.Return():
                    jump = statement
                case _:
                    assert_never(statement)
            if jump is not None:
                return jump
        return None

    def while_loop(self, loop: nodes.While, names: Names) -> nodes.Return | None:
        while self.unit(loop.condition, names):
            self.require_work_left()
            jump = self.block(loop.body, names)
            if isinstance(jump, nodes.Return):
                return jump
            if isinstance(jump, nodes.Break):
                break
        return None

    def for_loop(self, loop: nodes.For, names: Names) -> nodes.Return | None:
        for number in range(self.value(loop.start, names), self.value(loop.stop, names)):
            names[loop.name] = number
            self.work += 1
            self.require_work_left()
            jump = self.block(loop.body, names)
            if isinstance(jump, nodes.Return):
                return jump
            if isinstance(jump, nodes.Break):
                return None
        self.work += 1  # the test that ends it
        return None

    def require_work_left(self) -> None:
        if self.work > self.max_work:
            raise Unfinished

    def unit(self, expression: Expression, names: Names) -> int:
        value = self.value(expression, names)
        self.work += 1
        return value

    def first_value(self, value: Expression, names: Names) -> int:
        is_parameter = isinstance(value, nodes.Name) and value.name in self.parameters
        if is_parameter or isinstance(value, nodes.Constant | nodes.Length):
            return self.value(value, names)
        return self.unit(value, names)

    def value(self, expression: Expression, names: Names) -> int:
        """This is most of the time of a walk, and `match` would take twice as long."""
        result: int
        if isinstance(expression, Binary):
            left, right = expression.left, expression.right
            first = names[left.name] if type(left) is Name else self.value(left, names)
            second = right.value if type(right) is Constant else self.value(right, names)
            result = _OPERATORS[expression.operator](first, second) % 256
        elif isinstance(expression, Name):
            result = names[expression.name]
        elif isinstance(expression, Constant):
            result = expression.value
        elif isinstance(expression, nodes.Element):
            array = names[expression.name]
            result = array[self.value(expression.index, names) % len(array)]
        elif isinstance(expression, nodes.Unary):
            operand = self.value(expression.operand, names)
            result = int(not operand) if expression.operator == "not" else -operand % 256
        elif isinstance(expression, nodes.Call):
            result = self.call(expression, names)
        elif isinstance(expression, nodes.Length):
            result = len(names[expression.name])
        else:
            assert_never(expression)
        return result

    def call(self, call: nodes.Call, names: Names) -> int:
        """An array's name gives its list, so the procedure changes the caller's own."""
        values = [self.value(argument, names) for argument in call.arguments]
        if call.name == "u8":
            return values[0]
        procedure = self.procedures[call.name]
        own = dict(self.parameters)
        for argument, value in zip(procedure.arguments, values, strict=True):
            own[argument.name] = value
        self.calls.append(call.name)
        if len(self.calls) > MAX_CALL_DEPTH and sum(map(self.calls.count, self.recursive)) > MAX_CALL_DEPTH:
            raise TooDeep(self.data)
        self.require_work_left()
        jump = self.block(procedure.body, own)
        returned = jump.value if isinstance(jump, nodes.Return) else procedure.result
        result = 0 if returned is None else self.value(returned, own)
        self.calls.pop()
        return result
