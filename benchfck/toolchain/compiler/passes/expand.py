"""IR to core: inline procedures, fold constants and sums, and share one division between `//` and `%`."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NoReturn

from benchfck.toolchain.compiler import core
from benchfck.toolchain.compiler.context import Context
from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.nodes import Expression, Program


def expand(program: Program, context: Context) -> core.Block:
    return _Expander(program).main()


@dataclass(frozen=True)
class _Sum:
    """A constant plus multiples of core variables, modulo 256."""

    constant: int = 0
    terms: dict[str, int] = field(default_factory=dict)

    def plus(self, other: "_Sum", factor: int = 1) -> "_Sum":
        terms = dict(self.terms)
        for name, amount in other.terms.items():
            terms[name] = (terms.get(name, 0) + amount * factor) % 256
        return _Sum((self.constant + other.constant * factor) % 256, {n: a for n, a in terms.items() if a})

    def negation(self) -> "_Sum":
        return _Sum(1).plus(self, -1)

    @property
    def variable(self) -> str | None:
        return next(iter(self.terms)) if not self.constant and [*self.terms.values()] == [1] else None


def _of(name: str) -> _Sum:
    return _Sum(0, {name: 1})


@dataclass
class _Frame:
    """The names of the main program, or of one call."""

    values: dict[str, _Sum]
    assigned: set[str]


def _not_rewritten(part: object) -> NoReturn:
    raise AssertionError(f"an earlier pass should have rewritten {part!r:.200}")


def _assigned_in(block: nodes.Block) -> set[str]:
    return {statement.name for statement in nodes.statements_in(block) if isinstance(statement, nodes.Assign)}


class _Expander:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._parameters = {p.name: _Sum(p.value or 0) for p in program.parameters}
        self._procedures = {procedure.name: procedure for procedure in program.procedures}
        self._out: list[core.Statement] = []
        self._uses: Counter[str] = Counter()
        self._lengths: dict[str, int] = {}
        # Divisions whose results still hold at the point being written.
        self._divisions: dict[tuple[str, str | int], core.Divide] = {}

    def main(self) -> core.Block:
        frame = _Frame(dict(self._parameters), _assigned_in(self._program.body))
        for binding in self._program.inputs:
            name = self._fresh(binding.name)
            self._out.append(core.Read(name))
            frame.values[binding.name] = _of(name)
        self._statements(self._program.body, frame)
        return tuple(self._out)

    def _fresh(self, stem: str = "") -> str:
        self._uses[stem] += 1
        return stem if stem and self._uses[stem] == 1 else f"{stem}%{self._uses[stem]}"

    def _store(self, target: str, value: _Sum) -> str:
        if value.terms.get(target, 1) != 1:
            value = _of(self._store(self._fresh(), value))
        self._forget(target)
        self._out.append(core.Linear(target, value.constant, tuple(value.terms.items())))
        return target

    def _forget(self, name: str | None) -> None:
        self._divisions = {key: division for key, division in self._divisions.items() if name not in key}

    def _variable(self, value: _Sum) -> str:
        return value.variable or self._store(self._fresh(), value)

    def _computed(self, kind: Callable[..., core.Statement], *operands: str | int) -> _Sum:
        target = self._fresh()
        self._out.append(kind(target, *operands))
        return _of(target)

    def _define(self, frame: _Frame, name: str, value: _Sum) -> None:
        is_constant = not value.terms and name not in frame.assigned
        frame.values[name] = value if is_constant else _of(self._store(self._fresh(name), value))

    def _statements(self, block: nodes.Block, frame: _Frame) -> None:
        for statement in block:
            match statement:
                case nodes.Let(name, _, value):
                    self._define(frame, name, self._sum(value, frame))
                case nodes.Assign(name, value):
                    self._store(self._variable(frame.values[name]), self._sum(value, frame))
                case nodes.Array(name, values):
                    array = self._fresh(name)
                    self._out.append(core.Fill(array, values))
                    frame.values[name], self._lengths[array] = _of(array), len(values)
                case nodes.Store(name, index, value):
                    array, place = self._element(name, index, frame)
                    self._out.append(core.StoreElement(array, place, self._variable(self._sum(value, frame))))
                case nodes.Output(value):
                    self._out.append(core.Write(self._variable(self._sum(value, frame))))
                case nodes.If(condition, then, otherwise):
                    flag = self._variable(self._sum(condition, frame))
                    self._forget_assigned(then + otherwise, frame)
                    self._out.append(
                        core.Branch(flag, self._nested(then, frame), self._nested(otherwise, frame))
                    )
                case nodes.While():
                    self._loop(statement, frame)
                case _:
                    _not_rewritten(statement)

    def _forget_assigned(self, block: nodes.Block, frame: _Frame) -> None:
        for name in _assigned_in(block) & frame.values.keys():
            self._forget(frame.values[name].variable)

    def _nested(
        self, block: nodes.Block, frame: _Frame, then_test: tuple[str, Expression] | None = None
    ) -> core.Block:
        outer = self._out, dict(self._divisions)
        inner: list[core.Statement] = []
        self._out = inner
        self._statements(block, frame)
        if then_test:
            self._store(then_test[0], self._sum(then_test[1], frame))
        self._out, self._divisions = outer
        return tuple(inner)

    def _loop(self, loop: nodes.While, frame: _Frame) -> None:
        match loop.condition:
            case nodes.Binary("!=" | ">", nodes.Name(name), nodes.Constant(0)):
                counter, test = self._variable(frame.values[name]), None
            case condition:
                counter = self._store(self._fresh("go"), self._sum(condition, frame))
                test = counter, condition
        self._forget_assigned(loop.body, frame)
        self._out.append(core.Loop(counter, self._nested(loop.body, frame, test)))

    def _sum(self, expression: Expression, frame: _Frame) -> _Sum:
        match expression:
            case nodes.Constant(value):
                return _Sum(value)
            case nodes.Name(name):
                return frame.values[name]
            case nodes.Unary(operator, operand):
                return _Sum(int(operator == "not")).plus(self._sum(operand, frame), -1)
            case nodes.Binary(operator, left, right):
                return self._binary(operator, self._sum(left, frame), self._sum(right, frame))
            case nodes.Element(name, index):
                return self._computed(core.Load, *self._element(name, index, frame))
            case nodes.Call(name, arguments):
                values = [self._sum(argument, frame) for argument in arguments]
                return values[0] if name == "u8" else self._inline(self._procedures[name], values)
            case _:
                _not_rewritten(expression)

    def _element(self, name: str, index: Expression, frame: _Frame) -> tuple[str, str | int]:
        array, place = self._variable(frame.values[name]), self._sum(index, frame)
        return array, self._variable(place) if place.terms else place.constant % self._lengths[array]

    def _inline(self, procedure: nodes.Procedure, values: list[_Sum]) -> _Sum:
        frame = _Frame(dict(self._parameters), _assigned_in(procedure.body))
        for argument, value in zip(procedure.arguments, values, strict=True):
            if value.variable and argument.name not in frame.assigned:
                frame.values[argument.name] = value
            else:
                self._define(frame, argument.name, value)
        self._statements(procedure.body, frame)
        return self._sum(procedure.result or _not_rewritten(procedure), frame)

    def _binary(self, operator: str, left: _Sum, right: _Sum) -> _Sum:
        match operator:
            case "+" | "-":
                return left.plus(right, 1 if operator == "+" else -1)
            case "*" | "and":
                return self._multiply(left, right)
            case "//" | "%":
                return self._divide(left, right)[operator == "%"]
            case "!=" | "or":
                return self._nonzero(left.plus(right, 1 if operator == "or" else -1))
            case "==":
                return self._binary("!=", left, right).negation()
            case "<":
                return self._less(left, right)
            case ">":
                return self._less(right, left)
            case "<=" | ">=":
                return self._binary(">" if operator == "<=" else "<", left, right).negation()
            case _:
                _not_rewritten(operator)

    def _multiply(self, left: _Sum, right: _Sum) -> _Sum:
        if not left.terms or not right.terms:
            constant, other = (right, left) if left.terms else (left, right)
            return _Sum().plus(other, constant.constant)
        return self._computed(core.Combine, "*", self._variable(left), self._variable(right))

    def _divide(self, left: _Sum, right: _Sum) -> tuple[_Sum, _Sum]:
        if not right.terms and right.constant < 2:
            return (left, _Sum()) if right.constant else (_Sum(), left)
        if not right.terms and not left.terms:
            return _Sum(left.constant // right.constant), _Sum(left.constant % right.constant)
        key = self._variable(left), self._variable(right) if right.terms else right.constant
        if key not in self._divisions:
            self._divisions[key] = core.Divide(self._fresh(), self._fresh(), *key)
            self._out.append(self._divisions[key])
        return _of(self._divisions[key].quotient), _of(self._divisions[key].remainder)

    def _nonzero(self, value: _Sum) -> _Sum:
        if not value.terms:
            return _Sum(int(value.constant != 0))
        return self._computed(core.Nonzero, self._variable(value))

    def _less(self, left: _Sum, right: _Sum) -> _Sum:
        if not left.terms and not right.terms:
            return _Sum(int(left.constant < right.constant))
        if left == _Sum():
            return self._nonzero(right)
        return self._computed(core.Combine, "<", self._variable(left), self._variable(right))
