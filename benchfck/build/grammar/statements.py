"""Drawing the statements of a program whose variables feed each other.

The variables take turns as `this`, and `last` is the one before. So `this = this + last` gives
`x = x + b; a = a + x; b = b + a`, in which every statement feeds the next.
"""

from collections.abc import Callable, Sequence

from benchfck.base.seeds import Rng
from benchfck.build.grammar.filling import Filler, pick
from benchfck.build.grammar.rules import (
    COUNTER,
    GIVEN,
    LAST,
    OTHER,
    START,
    START_PLACEHOLDERS,
    STATEMENTS,
    TABLE,
    THIS,
    Choice,
    Rules,
    Tables,
)
from benchfck.ir import nodes
from benchfck.ir.nodes import Program, Statement

_INPUTS, _LETTERS = "xyz", "abcdefghnpqrstuvw"


class Drawer:
    def __init__(self, rules: Rules, rng: Rng, variables: int, has_array: bool) -> None:
        self._rules, self._rng, self._has_array = rules, rng, has_array
        self.inputs = list(_INPUTS[: rules.spec.inputs])
        own = range(variables - len(self.inputs))
        self._own = [_LETTERS[number] if number < len(_LETTERS) else f"v{number}" for number in own]
        self.changing = self._own if rules.spec.keep_inputs else self.inputs + self._own
        self._turn = 0

    def program(self, body: Sequence[Statement]) -> Program:
        return Program((), tuple(map(nodes.Binding, self.inputs)), (), tuple(body))

    def first_values(self) -> list[Statement]:
        known, lets = list(self.inputs), list[Statement]()
        tables = self._rules.given(START_PLACEHOLDERS)
        for name in self._own:
            bound = {
                LAST: known[-1],
                OTHER: self._rng.choice(known),
                GIVEN: self._rng.choice(self.inputs),
            }
            choice = pick(tables[START], self._rng)
            value = Filler(self._rules, self._rng, tables, bound).expression(choice.expression)
            lets.append(nodes.Let(name, None, value))
            known.append(name)
        return lets

    def output(self) -> nodes.Output:
        """Prints the variable that was changed last."""
        return nodes.Output(nodes.Name(self.changing[(self._turn - 1) % len(self.changing)]))

    def choose(self, size: int, *, in_loop: bool = False, branches: range = range(1)) -> list[Choice]:
        """Choices of `size` statements in all, with a number of `if`s that lies in `branches`."""
        options = self._present(in_loop)[STATEMENTS]
        chosen: list[Choice] = []
        room, branch_room = size, branches.stop - 1

        def add(wanted: Callable[[Choice], object]) -> None:
            nonlocal room, branch_room
            fitting = [each for each in options if each.size <= room and each.branches <= branch_room]
            choice = pick([*filter(wanted, fitting)], self._rng)
            chosen.append(choice)
            room, branch_room = room - choice.size, branch_room - choice.branches

        if branches.start and any(choice.branches for choice in options):
            add(lambda choice: choice.branches)
        if self._has_array and in_loop:
            add(lambda choice: TABLE in choice.names)
        while room:
            add(bool)
        return self._rng.shuffled(chosen)

    def block(self, choices: Sequence[Choice], counter: str = "") -> list[Statement]:
        tables, block = self._present(bool(counter)), list[Statement]()
        for choice in choices:
            names, count, rng = self.changing, len(self.changing), self._rng
            bound = {
                THIS: names[self._turn % count],
                LAST: names[(self._turn - 1) % count],
                OTHER: names[(self._turn + 1 + rng.below(count - 1)) % count],
                GIVEN: rng.choice(self.inputs),
                COUNTER: counter,
            }
            block += Filler(self._rules, rng, tables, bound).statements(choice.tree)
            self._turn += 1
        return block

    def _present(self, in_loop: bool) -> Tables:
        several = len(self.changing) > 1
        present = {THIS: True, GIVEN: True, LAST: several, OTHER: several, COUNTER: in_loop}
        present[TABLE] = self._has_array and in_loop
        return self._rules.given(frozenset(name for name, holds in present.items() if holds))
