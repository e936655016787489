"""Drawing statements, and filling in their placeholders.

The variables take turns as `this`, and `last` is the one before. So `this = this + last` gives
`x = x + b; a = a + x; b = b + a`, in which every statement feeds the next.
"""

from collections.abc import Callable, Sequence

from benchfck.base.seeds import Rng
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
from benchfck.ir.nodes import Block, Expression, Statement

ARRAY = "m"
_INPUTS, _LETTERS = "xyz", "abcdefghnpqrstuvw"


class NoFit(Exception):
    """This try cannot meet the dials. Another may."""


class Drawer:
    def __init__(self, rules: Rules, rng: Rng, variables: int, has_array: bool) -> None:
        self._rules, self._rng, self._has_array = rules, rng, has_array
        self.inputs = list(_INPUTS[: rules.spec.inputs])
        own = range(variables - len(self.inputs))
        self._own = [_LETTERS[number] if number < len(_LETTERS) else f"v{number}" for number in own]
        self.changing = self._own if rules.spec.keep_inputs else self.inputs + self._own
        self._turn = 0
        self._bound: dict[str, str] = {}
        self._tables: Tables = {}

    def first_values(self) -> list[Statement]:
        known, lets = list(self.inputs), list[Statement]()
        self._tables = self._rules.given(START_PLACEHOLDERS)
        for name in self._own:
            self._bound = {
                LAST: known[-1],
                OTHER: self._rng.choice(known),
                GIVEN: self._rng.choice(self.inputs),
            }
            lets.append(nodes.Let(name, None, self._expression(self._pick(self._tables[START]).expression)))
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
            chosen.append(choice := self._pick([*filter(wanted, fitting)]))
            room, branch_room = room - choice.size, branch_room - choice.branches

        if branches.start and any(choice.branches for choice in options):
            add(lambda choice: choice.branches)
        if self._has_array and in_loop:
            add(lambda choice: TABLE in choice.names)
        while room:
            add(bool)
        return self._rng.shuffled(chosen)

    def block(self, choices: Sequence[Choice], counter: str = "") -> list[Statement]:
        self._tables, block = self._present(bool(counter)), list[Statement]()
        for choice in choices:
            names, count, rng = self.changing, len(self.changing), self._rng
            self._bound = {
                THIS: names[self._turn % count],
                LAST: names[(self._turn - 1) % count],
                OTHER: names[(self._turn + 1 + rng.below(count - 1)) % count],
                GIVEN: rng.choice(self.inputs),
                COUNTER: counter,
            }
            block += self._statements(choice.tree)
            self._turn += 1
        return block

    def _present(self, in_loop: bool) -> Tables:
        several = len(self.changing) > 1
        present = {THIS: True, GIVEN: True, LAST: several, OTHER: several, COUNTER: in_loop}
        present[TABLE] = self._has_array and in_loop
        return self._rules.given(frozenset(name for name, holds in present.items() if holds))

    def _pick(self, choices: Sequence[Choice]) -> Choice:
        if not choices:
            raise NoFit
        return self._rng.weighted(choices, [choice.weight for choice in choices])

    def _statements(self, block: Block) -> Block:
        filled: list[Statement] = []
        for statement in block:
            match statement:
                case nodes.Assign(name, value):
                    filled.append(nodes.Assign(self._bound[name], self._expression(value)))
                case nodes.Store(_, index, value):
                    filled.append(nodes.Store(ARRAY, self._expression(index), self._expression(value)))
                case nodes.If(condition, then, otherwise):
                    test = self._expression(condition)
                    filled.append(nodes.If(test, self._statements(then), self._statements(otherwise)))
        return tuple(filled)

    def _expression(self, expression: Expression) -> Expression:
        match expression:
            case nodes.Name(name) if name in self._bound:
                return nodes.Name(self._bound[name])
            case nodes.Name(name) if name in self._rules.numbers:
                return nodes.Constant(self._rng.choice(self._rules.numbers[name]))
            case nodes.Name(name):
                return self._expression(self._pick(self._tables[name]).expression)
            case nodes.Binary(operator, left, right):
                return nodes.Binary(operator, self._expression(left), self._expression(right))
            case nodes.Unary(operator, operand):
                return nodes.Unary(operator, self._expression(operand))
            case nodes.Element(_, index):
                return nodes.Element(ARRAY, self._expression(index))
            case nodes.Call(name, arguments):
                return nodes.Call(name, tuple(map(self._expression, arguments)))
        return expression
