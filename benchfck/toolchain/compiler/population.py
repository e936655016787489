"""Random well-typed programs that use every construct of the IR, and always halt.

One in three is rich: it may use what needs a rewrite. It makes few calls, since each is copied.
"""

from dataclasses import dataclass, field, replace

from benchfck.base.seeds import Rng, Seed
from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.nodes import Binary, Block, Constant, Expression, Name, Procedure, Program, Type
from benchfck.toolchain.ir.rewrites.stack import as_byte

# A recursive procedure's first argument. It starts small, falls with each call, and stops the calls at 0.
FUEL = "fuel"
_EDGE_VALUES = (0, 1, 2, 3, 7, 127, 128, 254, 255)
_ARRAY_LENGTHS = (1, 2, 3, 4, 5, 8)
_MAX_TRIPS = 3
_MAX_NESTING = 3
# Operators that can take a hundred thousand steps are kept few, so that the population runs in minutes.
_SLOW_OPERATORS_PER_PROGRAM = 5


def random_program(seed: Seed, index: int) -> Program:
    return _Generator(Rng(seed, "population", index)).program()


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


class _Generator:
    def __init__(self, rng: Rng) -> None:
        self.rng = rng
        # Whether the program may use the constructs that need a rewrite.
        self.rich = not rng.below(3)
        self.procedures: list[Procedure] = []
        # How many more of these may be written.
        self.slow_operators = self.calls = 0

    def program(self) -> Program:
        rng = self.rng
        parameters = tuple(nodes.Parameter(f"k{n}", self.byte()) for n in range(rng.below(3)))
        constants = Scope({parameter.name: "u8" for parameter in parameters})
        for _ in range(rng.below(3)):
            self._add_procedures(constants)
        self.slow_operators, self.calls = _SLOW_OPERATORS_PER_PROGRAM, 1
        count = rng.choice((0, 1, 1, 1, 1, 1, 1, 1, 2, 3))
        # With one input, a recursion's stack is quickly sized, and so is small.
        inputs = tuple(nodes.Binding(name) for name in "xyz"[: min(count, 1) if self.rich else count])
        scope = constants.copy()
        for binding in inputs:
            scope.declare(binding.name, "u8")
        arrays = [self._array(scope) for _ in range(rng.choice((1, 1, 2) if self.rich else (0, 0, 1)))]
        body = (*arrays, *self._block(scope, rng.between(2, 5)))
        if self.rich and self.procedures:
            body += self._use_of(self.procedures[-1], scope)
        # Showing only some variables lets the others die early, which the compiler exploits.
        shown = [as_byte(Name(name), scope.types[name]) for name in scope.assignable if rng.below(4)]
        for name, length in scope.arrays.items():
            shown += [nodes.Element(name, Constant(index)) for index in range(length)]
        procedures = rng.shuffled(self.procedures) if self.rich else self.procedures
        return Program(parameters, inputs, tuple(procedures), (*body, *map(nodes.Output, shown)))

    def _add_procedures(self, constants: Scope) -> None:
        """One that is not recursive, one that calls itself, or two that call each other."""
        recursive = self.rng.choice((0, 0, 1, 1, 2)) if self.rich else 0
        first = len(self.procedures)
        heads = [self._head(f"f{first + n}", fuelled=bool(recursive)) for n in range(recursive or 1)]
        self.procedures += [self._procedure(head, heads if recursive else [], constants) for head in heads]

    def _head(self, name: str, *, fuelled: bool) -> Procedure:
        rng = self.rng
        arguments = [nodes.Binding(FUEL)] if fuelled else []
        arguments += [nodes.Binding(f"a{n}", self.type()) for n in range(rng.below(3))]
        if self.rich:
            arguments += [nodes.Binding(f"r{n}", "array") for n in range(rng.choice((0, 1, 1, 2)))]
        result = None if self.rich and not rng.below(3) else self.type()
        return Procedure(name, tuple(arguments), result, (), None)

    def _procedure(self, head: Procedure, group: list[Procedure], constants: Scope) -> Procedure:
        self.slow_operators = self.calls = 1
        scope = replace(constants.copy(), nesting=1 if self.rich else 2, procedure=head)
        for argument in head.arguments:
            if argument.type == "array":
                scope.arrays[argument.name] = 0
            elif argument.name == FUEL:
                scope.types[FUEL] = "u8"
            else:
                scope.declare(argument.name, argument.type)
        body: Block = ()
        if group:
            body = (nodes.If(Binary("==", Name(FUEL), Constant(0)), (self._return(scope),), ()),)
            scope = replace(scope, group=group)
            body += self._block(scope, self.rng.below(3)) + self._use_of(self.rng.choice(group), scope)
        body += self._block(scope, self.rng.below(3))
        closing = (self._return(scope),) if head.type else ()
        return nodes.new_procedure(head.name, head.arguments, head.type, body + closing)

    def _return(self, scope: Scope) -> nodes.Return:
        type = scope.procedure and scope.procedure.type
        return nodes.Return(self.expression(scope, type, 1) if type else None)

    def _use_of(self, procedure: Procedure, scope: Scope) -> Block:
        if not scope.can_call(procedure):
            return ()
        call = self.call(procedure, scope, 1)
        if procedure.type and self.rng.below(4):
            return (nodes.Output(as_byte(call, procedure.type)),)
        return (nodes.Perform(call),)

    def _block(self, scope: Scope, length: int) -> Block:
        return tuple(statement for _ in range(length) for statement in self._statements(scope))

    def _statements(self, scope: Scope) -> Block:
        rng = self.rng
        roll = rng.below(10 if scope.nesting < _MAX_NESTING else 7)
        name = f"v{len(scope.types)}"  # sibling blocks reuse names
        if not rng.below(25):
            return (self._array(scope),)
        if self.rich and (scope.in_loop or scope.procedure) and not rng.below(4):
            return self._jump(scope)
        if self.rich and self.callable_in(scope) and not rng.below(8):
            return self._use_of(rng.choice(self.callable_in(scope)), scope)
        if scope.arrays and not rng.below(4):
            array, index = rng.choice(list(scope.arrays)), self.expression(scope, "u8", 1)
            return (nodes.Store(array, index, self.expression(scope, "u8", rng.below(3))),)
        if roll < 4 and scope.assignable:
            name = rng.choice(scope.assignable)
            return (nodes.Assign(name, self.expression(scope, scope.types[name], 2)),)
        if roll == 4 and (self.rich or not scope.procedure):
            return (nodes.Output(self.expression(scope, "u8", 2)),)
        if roll < 7:
            type = self.type()
            let = nodes.Let(name, type if rng.below(2) else None, self.expression(scope, type, 2))
            scope.declare(name, type)
            return (let,)
        if roll < (8 if self.rich else 9):
            condition = self.expression(scope, "bool", 2)
            then = self._block(scope.inner(), rng.between(0, 2))
            return (nodes.If(condition, then, self._block(scope.inner(), rng.between(0, 2))),)
        return self._for(scope, name) if self.rich and rng.below(2) else self._while(scope, name)

    def _jump(self, scope: Scope) -> Block:
        jumps: list[nodes.Jump] = [nodes.Break(), nodes.Continue()] if scope.in_loop else []
        if scope.procedure:
            jumps.append(self._return(scope))
        jump = (self.rng.choice(jumps),)
        if not self.rng.below(6):
            return jump
        then, otherwise = (jump, ()) if self.rng.below(4) else ((), jump)
        return (nodes.If(self.expression(scope, "bool", 1), then, otherwise),)

    def _array(self, scope: Scope) -> nodes.NewArray:
        name = f"m{len(scope.arrays)}"
        length = self.rng.choice(_ARRAY_LENGTHS[:4] if self.rich else _ARRAY_LENGTHS)
        values: list[Expression] = [Constant(0)] * length
        if self.rng.below(4):
            values = [Constant(self.byte()) for _ in values]
        for _ in range(self.rng.below(3) if self.rich else 0):
            values[self.rng.below(length)] = self.expression(scope, "u8", 1)
        scope.arrays[name] = length
        return nodes.new_array(name, values)

    def _few(self, scope: Scope) -> Expression:
        return Binary("%", self.expression(scope, "u8", 1), Constant(self.rng.between(2, _MAX_TRIPS + 1)))

    def _for(self, scope: Scope, name: str) -> Block:
        start = self.rng.choice((Constant(0), Constant(1), self._few(scope)))
        stop = self._few(scope) if self.rng.below(2) else Constant(_MAX_TRIPS)
        inner = replace(scope.inner(), in_loop=True)
        inner.types[name] = "u8"
        return (nodes.For(name, start, stop, self._block(inner, self.rng.between(1, 3))),)

    def _while(self, scope: Scope, name: str) -> Block:
        """Only the loop itself changes its counter: first of all, where a `continue` may follow."""
        rng, counter, start = self.rng, Name(name), self._few(scope)
        scope.types[name] = "u8"
        tests = {"-": ("!=", 0), "+": ("<", _MAX_TRIPS)}
        step = rng.choice("-+")
        condition: Expression = Binary(tests[step][0], counter, Constant(tests[step][1]))
        if not rng.below(3):
            condition = Binary("and", condition, self.expression(scope, "bool", 1))
        body = self._block(replace(scope.inner(), in_loop=True), rng.between(1, 2))
        advance = nodes.Assign(name, Binary(step, counter, Constant(1)))
        loop = nodes.While(condition, (advance, *body) if self.rich else (*body, advance))
        return nodes.Let(name, None, start), loop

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
