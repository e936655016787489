"""Drawing the statements of a program whose variables feed each other.

The variables take turns as `this`, and `last` is the one before. So `this = this + last` gives
`x = x + b; a = a + x; b = b + a`, in which every statement feeds the next.
"""

from collections.abc import Sequence

from benchfck.base.seeds import Rng
from benchfck.tasks.generate.grammar.filling import Filler, pick
from benchfck.tasks.generate.grammar.grammar_spec import COUNTER, GIVEN, LAST, OTHER, TABLE, THIS
from benchfck.tasks.generate.grammar.rules import (
    START,
    START_PLACEHOLDERS,
    STATEMENTS,
    Choice,
    GrammarRules,
    Tables,
)
from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.nodes import Program, Statement

_INPUTS, _LETTERS = "xyz", "abcdefghnpqrstuvw"


class Drawer:
    def __init__(self, rules: GrammarRules, rng: Rng, variables: int, has_array: bool) -> None:
        self._rules, self._rng, self._has_array = rules, rng, has_array
        self.inputs = list(_INPUTS[: rules.spec.inputs])
        own = range(variables - len(self.inputs))
        self._own = [_LETTERS[number] if number < len(_LETTERS) else f"v{number}" for number in own]
        self.changing = self._own if rules.spec.keep_inputs else self.inputs + self._own
        self._turn = 0
        self._outside_loops = frozenset([THIS, GIVEN, *([LAST, OTHER] if len(self.changing) > 1 else [])])

    def program(self, body: Sequence[Statement]) -> Program:
        return Program((), tuple(map(nodes.Binding, self.inputs)), (), tuple(body))

    def first_values(self) -> list[Statement]:
        known = list(self.inputs)
        lets: list[Statement] = []
        tables = self._rules.given(START_PLACEHOLDERS)
        for name in self._own:
            bound = {LAST: known[-1], OTHER: self._rng.choice(known), GIVEN: self._rng.choice(self.inputs)}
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

        # The first choices are drawn from fewer.
        firsts = []
        if branches.start and any(choice.branches for choice in options):
            firsts.append([choice for choice in options if choice.branches])
        if self._has_array and in_loop:
            firsts.append([choice for choice in options if TABLE in choice.names])
        while firsts or room:
            among = firsts.pop(0) if firsts else options
            fitting = [each for each in among if each.size <= room and each.branches <= branch_room]
            choice = pick(fitting, self._rng)
            chosen.append(choice)
            room, branch_room = room - choice.size, branch_room - choice.branches
        return self._rng.shuffled(chosen)

    def block(self, choices: Sequence[Choice], counter: str = "") -> list[Statement]:
        tables = self._present(bool(counter))
        block: list[Statement] = []
        names, count, rng = self.changing, len(self.changing), self._rng
        for choice in choices:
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
        in_loops = {COUNTER, TABLE} if self._has_array else {COUNTER}
        return self._rules.given(self._outside_loops | in_loops if in_loop else self._outside_loops)
