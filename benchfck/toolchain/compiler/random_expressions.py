"""The expressions of the population's random programs."""

from dataclasses import dataclass, field, replace

from benchfck.base.seeds import Rng
from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.nodes import Binary, Constant, Expression, Name, Procedure, Type
from benchfck.toolchain.ir.rewrites.stack import as_byte as as_byte

# A recursive procedure's first argument. It starts small, falls with each call, and stops the calls at 0.
FUEL = "fuel"
_EDGE_VALUES = (0, 1, 2, 3, 7, 127, 128, 254, 255)


@dataclass(frozen=True)
class Scope:
    types: dict[str, Type]
    assignable: list[str] = field(default_factory=list)
    # Each array's length, or 0 for an argument.
    arrays: dict[str, int] = field(default_factory=dict)
    nesting: int = 0
    in_loop: bool = False
    # The procedure that is being written, and those that it may call recursively.
    procedure: Procedure | None = None
    group: list[Procedure] = field(default_factory=list)

    def copy(self) -> "Scope":
        return replace(
            self, types=dict(self.types), assignable=list(self.assignable), arrays=dict(self.arrays)
        )

    def inner(self) -> "Scope":
        return replace(self.copy(), nesting=self.nesting + 1)

    def declare(self, name: str, type: Type) -> None:
        self.types[name] = type
        self.assignable.append(name)

    def arrays_for(self, procedure: Procedure) -> list[str]:
        return [name for name, length in self.arrays.items() if not length or procedure not in self.group]

    def can_call(self, procedure: Procedure) -> bool:
        return bool(self.arrays_for(procedure)) or all(each.type != "array" for each in procedure.arguments)


class Expressions:
    def __init__(self, rng: Rng) -> None:
        self.rng = rng
        # Whether the program may use the constructs that need a rewrite.
        self.rich = not rng.below(3)
        self.procedures: list[Procedure] = []
        # How many more of these may be written.
        self.slow_operators = self.calls = 0

    def type(self) -> Type:
        return "u8" if self.rng.below(4) else "bool"

    def byte(self) -> int:
        return self.rng.choice(_EDGE_VALUES) if self.rng.below(2) else self.rng.below(256)

    def callable_in(self, scope: Scope) -> list[Procedure]:
        procedures = self.procedures + scope.group if self.calls > 0 else []
        return [procedure for procedure in procedures if scope.can_call(procedure)]

    def call(self, procedure: Procedure, scope: Scope, depth: int) -> nodes.Call:
        recurses = procedure in scope.group
        self.calls -= self.rich
        arguments: list[Expression] = []
        for argument in procedure.arguments:
            if argument.type == "array":
                arguments.append(Name(self.rng.choice(scope.arrays_for(procedure))))
            elif argument.name != FUEL:
                arguments.append(self.expression(scope, argument.type, depth))
            elif recurses:
                arguments.append(Binary("-", Name(FUEL), Constant(1)))
            elif scope.procedure or self.rng.below(2):
                arguments.append(Constant(1 if scope.procedure else 2))
            else:
                arguments.append(Binary("%", self.expression(scope, "u8", 0), Constant(4)))
        return nodes.Call(procedure.name, tuple(arguments))

    def expression(self, scope: Scope, type: Type, depth: int) -> Expression:
        rng = self.rng
        roll = rng.below(12) if depth else 0
        if roll < 2:
            return self._leaf(scope, type)
        procedures = [each for each in self.callable_in(scope) if each.type == type]
        if procedures and (roll == 2 or (self.rich and roll == 8)):
            return self.call(rng.choice(procedures), scope, depth - 1)
        if roll > 8 and type == "u8" and scope.arrays:
            return nodes.Element(rng.choice(list(scope.arrays)), self.expression(scope, "u8", depth - 1))
        if roll == 3:
            return nodes.Unary("-" if type == "u8" else "not", self.expression(scope, type, depth - 1))
        if roll == 4 and type == "u8":
            return as_byte(self.expression(scope, "bool", depth), "bool")
        return self._binary(scope, type, depth, on_flags=type == "bool" and roll < 7)

    def _leaf(self, scope: Scope, type: Type) -> Expression:
        rng = self.rng
        if self.rich and type == "u8" and scope.arrays and not rng.below(16):
            return nodes.Length(rng.choice(list(scope.arrays)))
        names = [name for name, found in scope.types.items() if found == type]
        if names and rng.below(4):
            return Name(rng.choice([name for name in names if name in scope.assignable] * 2 + names))
        return Constant(self.byte()) if type == "u8" else Constant(rng.below(2), "bool")

    def _binary(self, scope: Scope, type: Type, depth: int, *, on_flags: bool) -> Expression:
        quick, slow = ["==", "!="], ["<", "<=", ">", ">="]
        if type == "u8":
            quick, slow = ["+", "-"], ["*", "//", "%", *(["&", "|", "^", "<<", ">>"] if self.rich else [])]
        affordable = quick + slow if self.slow_operators > 0 else quick
        operator = self.rng.choice(["and", "or", *quick] if on_flags else affordable)
        self.slow_operators -= operator in slow
        operands: Type = "bool" if on_flags else "u8"
        left = self.expression(scope, operands, depth - 1)
        is_aliased = not self.rng.below(8)
        return Binary(operator, left, left if is_aliased else self.expression(scope, operands, depth - 1))
