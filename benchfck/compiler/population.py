"""Random well-typed programs that use every construct of the IR, and always halt."""

from dataclasses import dataclass, field

from benchfck.base.seeds import Rng, Seed
from benchfck.ir import nodes
from benchfck.ir.nodes import Binary, Block, Constant, Expression, Name, Program, Type

_EDGE_VALUES = (0, 1, 2, 3, 7, 127, 128, 254, 255)
_ARRAY_LENGTHS = (1, 2, 3, 4, 5, 8)
_MAX_TRIPS = 3
_MAX_NESTING = 3
# Operators that can take a hundred thousand steps are kept few, so that the population runs in minutes.
_SLOW_OPERATORS_PER_PROGRAM = 5


def random_program(seed: Seed, index: int) -> Program:
    return _Generator(Rng(seed, "population", index)).program()


@dataclass(frozen=True)
class _Scope:
    types: dict[str, Type]
    assignable: list[str] = field(default_factory=list)
    nesting: int = 0
    may_output: bool = True
    arrays: dict[str, int] = field(default_factory=dict)

    def inner(self) -> "_Scope":
        return _Scope(
            dict(self.types), list(self.assignable), self.nesting + 1, self.may_output, dict(self.arrays)
        )

    def declare(self, name: str, type: Type) -> None:
        self.types[name] = type
        self.assignable.append(name)


class _Generator:
    def __init__(self, rng: Rng) -> None:
        self._rng = rng
        self._procedures: list[nodes.Procedure] = []
        self._slow_operators = _SLOW_OPERATORS_PER_PROGRAM

    def program(self) -> Program:
        rng = self._rng
        parameters = tuple(nodes.Parameter(f"k{n}", self._byte()) for n in range(rng.below(3)))
        constants: dict[str, Type] = {parameter.name: "u8" for parameter in parameters}
        for number in range(rng.below(3)):
            self._procedures.append(self._procedure(f"f{number}", _Scope(dict(constants), [], 2, False)))
        self._slow_operators = _SLOW_OPERATORS_PER_PROGRAM
        inputs = tuple(nodes.Binding(name) for name in "xyz"[: rng.choice((0, 1, 1, 1, 1, 1, 1, 1, 2, 3))])
        scope = _Scope(constants)
        for binding in inputs:
            scope.declare(binding.name, "u8")
        arrays = [self._array(scope) for _ in range(rng.choice((0, 0, 1)))]
        body = (*arrays, *self._block(scope, rng.between(2, 5)))
        # Showing only some variables lets the others die early, which the compiler exploits.
        shown = [self._as_byte(Name(name), scope.types[name]) for name in scope.assignable if rng.below(4)]
        for name, length in scope.arrays.items():
            shown += [nodes.Element(name, Constant(index)) for index in range(length)]
        return Program(parameters, inputs, tuple(self._procedures), (*body, *map(nodes.Output, shown)))

    def _procedure(self, name: str, scope: _Scope) -> nodes.Procedure:
        self._slow_operators = 1
        arguments = tuple(nodes.Binding(f"a{n}", self._type()) for n in range(self._rng.below(3)))
        for argument in arguments:
            scope.declare(argument.name, argument.type)
        body, type = self._block(scope, self._rng.below(3)), self._type()
        return nodes.Procedure(name, arguments, type, body, self._expression(scope, type, 1))

    def _type(self) -> Type:
        return "u8" if self._rng.below(4) else "bool"

    def _byte(self) -> int:
        return self._rng.choice(_EDGE_VALUES) if self._rng.below(2) else self._rng.below(256)

    @staticmethod
    def _as_byte(value: Expression, type: Type) -> Expression:
        return value if type == "u8" else nodes.Call("u8", (value,))

    def _block(self, scope: _Scope, length: int) -> Block:
        return tuple(statement for _ in range(length) for statement in self._statements(scope))

    def _statements(self, scope: _Scope) -> Block:
        rng = self._rng
        roll = rng.below(10 if scope.nesting < _MAX_NESTING else 7)
        name = f"v{len(scope.types)}"  # sibling blocks reuse names
        if not rng.below(25):
            return (self._array(scope),)
        if scope.arrays and not rng.below(4):
            array, index = rng.choice(list(scope.arrays)), self._expression(scope, "u8", 1)
            return (nodes.Store(array, index, self._expression(scope, "u8", rng.below(3))),)
        if roll < 4 and scope.assignable:
            name = rng.choice(scope.assignable)
            return (nodes.Assign(name, self._expression(scope, scope.types[name], 2)),)
        if roll == 4 and scope.may_output:
            return (nodes.Output(self._expression(scope, "u8", 2)),)
        if roll < 7:
            type = self._type()
            let = nodes.Let(name, type if rng.below(2) else None, self._expression(scope, type, 2))
            scope.declare(name, type)
            return (let,)
        if roll < 9:
            condition = self._expression(scope, "bool", 2)
            then = self._block(scope.inner(), rng.between(0, 2))
            return (nodes.If(condition, then, self._block(scope.inner(), rng.between(0, 2))),)
        return self._loop(scope, name)

    def _array(self, scope: _Scope) -> nodes.Array:
        name, length = f"m{len(scope.arrays)}", self._rng.choice(_ARRAY_LENGTHS)
        scope.arrays[name] = length
        values = tuple(self._byte() for _ in range(length)) if self._rng.below(4) else (0,) * length
        return nodes.Array(name, values)

    def _loop(self, scope: _Scope, name: str) -> Block:
        """Only the loop itself changes its counter."""
        rng, counter = self._rng, Name(name)
        start = Binary("%", self._expression(scope, "u8", 1), Constant(rng.between(2, _MAX_TRIPS + 1)))
        scope.types[name] = "u8"
        tests = {"-": ("!=", 0), "+": ("<", _MAX_TRIPS)}
        step = rng.choice("-+")
        condition: Expression = Binary(tests[step][0], counter, Constant(tests[step][1]))
        if not rng.below(3):
            condition = Binary("and", condition, self._expression(scope, "bool", 1))
        body = self._block(scope.inner(), rng.between(1, 2))
        advance = nodes.Assign(name, Binary(step, counter, Constant(1)))
        return nodes.Let(name, None, start), nodes.While(condition, (*body, advance))

    def _expression(self, scope: _Scope, type: Type, depth: int) -> Expression:
        rng = self._rng
        roll = rng.below(12) if depth else 0
        if roll < 2:
            names = [name for name, found in scope.types.items() if found == type]
            if names and rng.below(4):
                return Name(rng.choice([name for name in names if name in scope.assignable] * 2 + names))
            return Constant(self._byte()) if type == "u8" else Constant(rng.below(2), "bool")
        callable_here = [procedure for procedure in self._procedures if procedure.type == type]
        if roll == 2 and callable_here:
            procedure = rng.choice(callable_here)
            arguments = (self._expression(scope, a.type, depth - 1) for a in procedure.arguments)
            return nodes.Call(procedure.name, tuple(arguments))
        if roll > 8 and type == "u8" and scope.arrays:
            return nodes.Element(rng.choice(list(scope.arrays)), self._expression(scope, "u8", depth - 1))
        if roll == 3:
            return nodes.Unary("-" if type == "u8" else "not", self._expression(scope, type, depth - 1))
        if roll == 4 and type == "u8":
            return self._as_byte(self._expression(scope, "bool", depth), "bool")
        return self._binary(scope, type, depth, on_flags=type == "bool" and roll < 7)

    def _binary(self, scope: _Scope, type: Type, depth: int, *, on_flags: bool) -> Expression:
        quick, slow = (
            (("+", "-"), ("*", "//", "%")) if type == "u8" else (("==", "!="), ("<", "<=", ">", ">="))
        )
        affordable = quick + slow if self._slow_operators > 0 else quick
        operator = self._rng.choice(("and", "or", *quick) if on_flags else affordable)
        self._slow_operators -= operator in slow
        left = self._expression(scope, "bool" if on_flags else "u8", depth - 1)
        aliased = not self._rng.below(8)
        return Binary(
            operator,
            left,
            left if aliased else self._expression(scope, "bool" if on_flags else "u8", depth - 1),
        )
