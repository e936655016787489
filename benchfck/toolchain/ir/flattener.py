"""Writing a program's rows. A procedure is inlined, unless it is recursive: then it is called."""

from dataclasses import dataclass, field
from typing import NamedTuple, assert_never

from benchfck.base.plain import lazy
from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir import opcodes as op
from benchfck.toolchain.ir.calls import CallGraph
from benchfck.toolchain.ir.flat_table import Rows, Slots
from benchfck.toolchain.ir.nodes import Block, Expression, Program, Statement

# A row without its target: the operation, left, right and length.
Step = tuple[int, int, int, int]


class _Array(NamedTuple):
    # The first element's slot or, if the length is not known, the slot of a reference.
    slot: int
    length: int = 0


@dataclass
class _Body:
    """The main program, or one copy of a procedure, while it is being written."""

    # What goes before its names, and the next statement's number.
    prefix: str = ""
    number: int = 0
    # Where a `return` puts its value.
    result: int = 0
    arrays: dict[str, _Array] = field(default_factory=dict)
    # Jumps that do not yet know where they go.
    returns: list[int] = field(default_factory=list)
    breaks: list[int] = field(default_factory=list)
    continues: list[int] = field(default_factory=list)


class _CallSite(NamedTuple):
    """The rows of one call that name the next frame, whose layout is known only at the end."""

    procedure: str
    arguments: list[int]
    call: int
    result: int


class Flattener:
    def __init__(self, program: Program, watched: dict[int, Expression] | None) -> None:
        self.rows, self.slots = Rows(), Slots()
        self.spans: list[int] = []
        self.statements = list(nodes.statements_in(program.body))
        self.owners = [""] * len(self.statements)
        self._first_numbers: dict[str, int] = {}
        for procedure in program.procedures:
            self._first_numbers[procedure.name] = len(self.statements)
            own = list(nodes.statements_in(procedure.body))
            self.statements += own
            self.owners += [procedure.name] * len(own)
        self._watched = watched
        self._program = program
        self._parameters = {parameter.name: parameter.value or 0 for parameter in program.parameters}
        self._sites: list[_CallSite] = []
        self._body = _Body()
        for binding in program.inputs:
            self._variable(binding.name)
        self._block(program.body)
        self.recurses = bool(self._sites)
        if self.recurses:
            self._recursive_procedures()

    @lazy
    def _graph(self) -> CallGraph:
        return CallGraph(self._program)

    def _variable(self, name: str) -> int:
        return self.slots.variable(self._body.prefix + name)

    def _copy(self, target: int, source: int) -> int:
        return self.rows.add(op.COPY, target, source, source)

    def _block(self, block: Block) -> None:
        for statement in block:
            number, start = self._body.number, len(self.rows)
            self._body.number += 1
            self._statement(statement, number)
            self.spans += number, start, len(self.rows)

    def _statement(self, statement: Statement, number: int) -> None:
        match statement:
            case nodes.Assign() | nodes.Let():
                operation, left, right, length = self._last_step(statement.value)
                self.rows.add(operation, self._variable(statement.name), left, right, length, number)
            case nodes.Output():
                slot = self._value(statement.value)
                self.rows.add(op.PRINT, 0, slot, slot, 0, number)
            case nodes.If():
                self._branch(statement, number)
            case nodes.While():
                start = len(self.rows)
                self._loop(start, self._value(statement.condition), statement.body, number)
            case nodes.For():
                self._counted_loop(statement, number)
            case nodes.Array():
                for slot, value in zip(self._declare(statement), statement.values, strict=True):
                    self._copy(slot, self.slots.constant(value))
            case nodes.ArrayOf():
                self._fill(statement, number)
            case nodes.Store():
                slot, length = self._body.arrays[statement.name]
                index = self._value(statement.index)
                operation = op.STORE if length else op.STORE_VIA
                self.rows.add(operation, slot, self._value(statement.value), index, length, number)
            case nodes.Perform():
                self.rows.add(op.REACH, number, 0, 0)
                self._call(statement.call)
            case nodes.Break():
                self._body.breaks.append(self._leave(number))
            case nodes.Continue():
                self._body.continues.append(self._leave(number))
            case nodes.Return():
                if statement.value is not None:
                    self._copy(self._body.result, self._value(statement.value))
                self._body.returns.append(self._leave(number))
            case _:
                assert_never(statement)

    def _leave(self, number: int) -> int:
        self.rows.add(op.REACH, number, 0, 0)
        return self.rows.jump()

    def _branch(self, branch: nodes.If, number: int) -> None:
        flag = self._value(branch.condition)
        jump = self.rows.add(op.TEST, 0, flag, flag, 0, number)
        self._block(branch.then)
        if branch.otherwise:
            test, jump = jump, self.rows.jump()
            self.rows.land(test)
            self._block(branch.otherwise)
        self.rows.land(jump)

    def _counted_loop(self, loop: nodes.For, number: int) -> None:
        counter, stop, flag = self._variable(loop.name), self.slots.new(), self.slots.new()
        self._copy(counter, self._value(loop.start))
        self._copy(stop, self._value(loop.stop))
        start = self.rows.add(op.LESS, flag, counter, stop)
        self._loop(start, flag, loop.body, number, counter)

    def _loop(self, start: int, flag: int, block: Block, number: int, counter: int | None = None) -> None:
        body = self._body
        outer = body.breaks, body.continues
        body.breaks, body.continues = [self.rows.add(op.TEST, 0, flag, flag, 0, number)], []
        self._block(block)
        self.rows.land(*body.continues)
        if counter is not None:
            self.rows.add(op.ADD, counter, counter, self.slots.constant(1))
        self.rows.jump(start)
        self.rows.land(*body.breaks)
        body.breaks, body.continues = outer

    def _declare(self, array: nodes.NewArray) -> range:
        first = self.slots.array(self._body.prefix + array.name, len(array.values))
        self._body.arrays[array.name] = _Array(first, len(array.values))
        return range(first, first + len(array.values))

    def _fill(self, array: nodes.ArrayOf, number: int) -> None:
        for slot, value in zip(self._declare(array), array.values, strict=True):
            is_parameter = isinstance(value, nodes.Name) and value.name in self._parameters
            is_free = is_parameter or isinstance(value, nodes.Constant | nodes.Length)
            operation, left, right, length = self._last_step(value)
            self.rows.add(operation, slot, left, right, length, op.NO_UNIT if is_free else number)

    def _value(self, expression: Expression) -> int:
        """The slot that holds the value, after any rows that work it out."""
        operation, left, right, length = self._last_step(expression)
        if operation == op.COPY and not isinstance(expression, nodes.Call):
            return left
        target = self.slots.new()
        self.rows.add(operation, target, left, right, length)
        return target

    def _last_step(self, expression: Expression) -> Step:
        """Write all rows of an expression but the last, and return that."""
        step = self._step(expression)
        if self._watched is None:
            return step
        operation, left, right, length = step
        target = self.slots.new()
        self._watched[self.rows.add(operation, target, left, right, length)] = expression
        return op.COPY, target, target, 0

    def _step(self, expression: Expression) -> Step:
        match expression:
            case nodes.Name() if expression.name in self._parameters:
                slot = self.slots.constant(self._parameters[expression.name])
            case nodes.Name():
                slot = self._variable(expression.name)
            case nodes.Constant():
                slot = self.slots.constant(expression.value)
            case nodes.Binary():
                left, right = self._value(expression.left), self._value(expression.right)
                if expression.operator in (">", ">="):
                    left, right = right, left
                return op.OF_OPERATOR[expression.operator], left, right, 0
            case nodes.Unary():
                minuend = self.slots.constant(1 if expression.operator == "not" else 0)
                return op.SUBTRACT, minuend, self._value(expression.operand), 0
            case nodes.Element():
                slot, length = self._body.arrays[expression.name]
                return op.LOAD if length else op.LOAD_VIA, slot, self._value(expression.index), length
            case nodes.Length():
                slot, length = self._body.arrays[expression.name]
                if not length:
                    return op.LENGTH_VIA, slot, slot, 0
                slot = self.slots.constant(length)
            case nodes.Call():
                slot = self._call(expression)
            case _:
                assert_never(expression)
        return op.COPY, slot, slot, 0

    def _call(self, call: nodes.Call) -> int:
        """The slot of the result."""
        if call.name == "u8":
            return self._value(call.arguments[0])
        procedure = self._graph.procedures[call.name]
        given = list(map(self._argument, procedure.arguments, call.arguments))
        if call.name not in self._graph.recursive:
            return self._inline(procedure, given)
        arguments = [self._hand_over(value) for value in given]
        row, result = self.rows.add(op.CALL, 0, 0, 0), self.slots.new()
        self._sites.append(_CallSite(call.name, arguments, row, self._copy(result, 0)))
        return result

    def _argument(self, binding: nodes.Binding, value: Expression) -> int | _Array:
        if binding.type == "array" and isinstance(value, nodes.Name):
            return self._body.arrays[value.name]
        return self._value(value)

    def _hand_over(self, value: int | _Array) -> int:
        if isinstance(value, int):
            return self._copy(0, value)
        return self.rows.add(op.REFER if value.length else op.PASS_ON, 0, value.slot, 0, value.length)

    def _inline(self, procedure: nodes.Procedure, given: list[int | _Array]) -> int:
        caller = self._body
        self._enter(procedure, self.slots.new())
        for argument, value in zip(procedure.arguments, given, strict=True):
            if isinstance(value, _Array):
                self._body.arrays[argument.name] = value
            else:
                self._copy(self._variable(argument.name), value)
        result = self._procedure_body(procedure)
        self._body = caller
        return result

    def _enter(self, procedure: nodes.Procedure, result: int) -> None:
        self._body = _Body(f"{procedure.name}.", self._first_numbers[procedure.name], result)

    def _procedure_body(self, procedure: nodes.Procedure) -> int:
        self._block(procedure.body)
        if procedure.result is not None:
            self._copy(self._body.result, self._value(procedure.result))
        self.rows.land(*self._body.returns)
        return self._body.result

    def _recursive_procedures(self) -> None:
        """Write each one after the main program, and then complete the calls."""
        end = self.rows.jump()
        self.slots.begin_frame()
        link, result = self.slots.new(), self.slots.new()
        starts, arguments, moves = {}, {}, []
        for name, procedure in self._graph.procedures.items():
            if name in self._graph.recursive:
                self._enter(procedure, result)
                starts[name] = len(self.rows)
                arguments[name] = [self._receive(argument) for argument in procedure.arguments]
                self._procedure_body(procedure)
                moves.append(self.rows.add(op.RETURN, 0, link, 0))
        self.rows.land(end)
        frame = self.slots.repeat_frame()
        for site in self._sites:
            for row, slot in zip(site.arguments, arguments[site.procedure], strict=True):
                self.rows.set(row, op.TARGET, slot + frame)
            self.rows.set(site.call, op.TARGET, starts[site.procedure])
            self.rows.set(site.call, op.LEFT, link)
            self.rows.set(site.result, op.LEFT, result + frame)
            moves.append(site.call)
        for row in moves:
            self.rows.set(row, op.LENGTH, frame)

    def _receive(self, argument: nodes.Binding) -> int:
        if argument.type != "array":
            return self._variable(argument.name)
        self._body.arrays[argument.name] = _Array(self.slots.new())
        return self._body.arrays[argument.name].slot
