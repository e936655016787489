"""Random well-typed programs that use every construct of the IR, and always halt.

One in three is rich: it may use what needs a rewrite. It makes few calls, since each is copied.
"""

from dataclasses import replace

from benchfck.base.seeds import Rng, Seed
from benchfck.toolchain.compiler.random_expressions import FUEL, Expressions, Scope, as_byte
from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.nodes import Binary, Block, Constant, Expression, Name, Procedure, Program

_ARRAY_LENGTHS = (1, 2, 3, 4, 5, 8)
_MAX_TRIPS = 3
_MAX_NESTING = 3
# Operators that can take a hundred thousand steps are kept few, so that the population runs in minutes.
_SLOW_OPERATORS_PER_PROGRAM = 5


def random_program(seed: Seed, index: int) -> Program:
    return _Generator(Rng(seed, "population", index)).program()


class _Generator(Expressions):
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
        return Procedure(
            name, tuple(arguments), None if self.rich and not rng.below(3) else self.type(), (), None
        )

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
        name, length = (
            f"m{len(scope.arrays)}",
            self.rng.choice(_ARRAY_LENGTHS[:4] if self.rich else _ARRAY_LENGTHS),
        )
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
        return nodes.Let(name, None, start), nodes.While(
            condition, (advance, *body) if self.rich else (*body, advance)
        )
