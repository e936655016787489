"""A run of a source text: a line for each unit of work, and for each call and each jump.

x = read() | x=5
for i in range(3): | i=0
if x > 9: | no
def twice(v): | call v=5
return 2 * v | return 10
write(twice(x)) | print 10
"""

from functools import cache
from typing import assert_never

from benchfck.tasks.generate.traces.solutions import MAX_LINES, TooLong, line
from benchfck.toolchain.encodings.source.source_codec import line_at
from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.walker import Names, Walker


def source_trace(text: str, program: nodes.Program, data: list[int]) -> tuple[list[str], list[int]]:
    """The lines, and the output. `program` was parsed from `text`, and has the names that it shows."""
    narrator = _Narrator(text, program, data)
    for binding, value in zip(program.inputs, data, strict=True):
        narrator.say(binding, f"{binding.name}={value}")
    output = narrator.run().output
    return narrator.lines, output


class _Narrator(Walker):
    def __init__(self, text: str, program: nodes.Program, data: list[int]) -> None:
        super().__init__(program, data)
        self.lines: list[str] = []
        self._row = cache(lambda offset: line_at(text, offset))
        # Each `if` and `while`, by the id of its condition.
        self._tests = {
            id(node.condition): node
            for node in nodes.nodes_in(program)
            if isinstance(node, nodes.If | nodes.While)
        }
        # The name under which each array was made, by its id.
        self._array_names: dict[int, str] = {}
        # For each call under way, the `return` that ends it, so far as that is known.
        self._returns: list[nodes.Node | None] = []

    def say(self, node: nodes.Node, effect: str) -> None:
        if len(self.lines) == MAX_LINES:
            raise TooLong
        self.lines.append(line(self._row(node.offset), effect))

    def block(self, block: nodes.Block, names: Names) -> nodes.Jump | None:
        for statement in block:
            if isinstance(statement, nodes.Store):
                self._store(statement, names)
                continue
            jump = super().block((statement,), names)
            self._say_what_it_did(statement, names)
            if jump is not None:
                return jump
        return None

    def _store(self, store: nodes.Store, names: Names) -> None:
        array = names[store.name]
        index = self.value(store.index, names) % len(array)
        array[index] = self.value(store.value, names)
        self.say(store, f"{store.name}[{index}]={array[index]}")

    def _say_what_it_did(self, statement: nodes.Statement, names: Names) -> None:
        match statement:
            case nodes.Let(name) | nodes.Assign(name):
                self.say(statement, f"{name}={names[name]}")
            case nodes.Output():
                self.say(statement, f"print {self.output[-1]}")
            case nodes.Array(name) | nodes.ArrayOf(name):
                self._array_names[id(names[name])] = name
                if isinstance(statement, nodes.ArrayOf):
                    self.say(statement, f"{name}={names[name]}")
            case nodes.Break():
                self.say(statement, "leave the loop")
            case nodes.Continue():
                self.say(statement, "next trip")
            case nodes.Return():
                self._returns[-1] = statement
            case nodes.If() | nodes.While() | nodes.For() | nodes.Store() | nodes.Perform():
                pass  # these spoke while they ran
            case _:
                assert_never(statement)

    def unit(self, expression: nodes.Expression, names: Names) -> int:
        value = super().unit(expression, names)
        if id(expression) in self._tests:
            self.say(self._tests[id(expression)], "yes" if value else "no")
        return value

    def for_loop(self, loop: nodes.For, names: Names) -> nodes.Return | None:
        for number in range(self.value(loop.start, names), self.value(loop.stop, names)):
            names[loop.name] = number
            self.say(loop, f"{loop.name}={number}")
            jump = self.block(loop.body, names)
            if isinstance(jump, nodes.Return):
                return jump
            if isinstance(jump, nodes.Break):
                return None
        self.say(loop, "done")
        return None

    def call(self, call: nodes.Call, names: Names) -> int:
        if call.name == "u8":
            return super().call(call, names)
        procedure = self.procedures[call.name]
        pairs = zip(procedure.arguments, call.arguments, strict=True)
        given = {argument.name: self.value(value, names) for argument, value in pairs}
        shown = {name: self._array_names[id(v)] if isinstance(v, list) else v for name, v in given.items()}
        self.say(procedure, " ".join(["call", *(f"{name}={value}" for name, value in shown.items())]))
        self._returns.append(procedure.result)
        result = super().call(nodes.Call(call.name, tuple(map(nodes.Name, given))), given)
        ending = self._returns.pop()
        if ending is not None:
            self.say(ending, f"return {result}" if procedure.type else "return")
        return result
