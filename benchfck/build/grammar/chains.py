"""Growing a chain for the `depth` dial: a start value, steps that each use the one before, and one output.

Steps are drawn before the start value, and each is one-to-one on all that the start value could lead to.
So the answer is as likely to be one number as another for a reader who leaves any part out.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import pairwise

from benchfck.base.domain import domain
from benchfck.base.seeds import Rng
from benchfck.build.grammar.filling import ARRAY, Filler, NoFit, pick
from benchfck.build.grammar.rules import STATEMENTS, TABLE, THIS, Choice, Rules
from benchfck.ir import nodes
from benchfck.ir.flat import flatten
from benchfck.ir.interpreter import interpret
from benchfck.ir.measures import stays_within
from benchfck.ir.nodes import Block, Program, Statement
from benchfck.suite.dials import DIAL_TOLERANCE

_VARIABLES = "xyzabcde"
_CHOICES_TRIED = 40
# A branch is one-to-one for only a few of its numbers, so they are drawn again before it is given up.
_NUMBERS_TRIED = 60

# What a step makes of each byte. None is where it would wrap around, or look past the table's end.
Effect = tuple[int | None, ...]


def grow_chain(rules: Rules, dials: Mapping[str, int], rng: Rng) -> Program:
    """Under a `size` dial, chains that the answer does not use fill the room. Raises NoFit."""
    assert rules.spec.chain
    table = tuple(rng.shuffled(range(rules.spec.chain.values)))
    count = max(2, rng.choice(rules.variable_counts)) if "size" in dials else 1
    printed, *unused = rng.shuffled(_VARIABLES[:count])
    chain = _Chain(rules, rng, table, printed)
    plain = dials["depth"] <= rules.spec.chain.plain_up_to
    for _ in range(dials["depth"]):
        chain.add_step(plain=plain)
    chains = [chain, *(_Chain(rules, rng, table, name) for name in unused)]
    if unused:
        room = dials["size"] - len(chains) - chain.size - 2  # the table and the output
        if -room > DIAL_TOLERANCE * dials["size"]:
            raise NoFit
        while room > 0:
            room -= rng.choice(chains[1:]).add_step(room=room)
    starts = [nodes.Let(each.name, None, nodes.Constant(each.draw_start())) for each in chains]
    body = [*rng.shuffled(starts), *_interleaved(chains, rng), nodes.Output(nodes.Name(printed))]
    if ARRAY in nodes.names_in(tuple(body)):
        body.insert(0, _array(table))
    return Program((), (), (), tuple(body))


def _interleaved(chains: Sequence["_Chain"], rng: Rng) -> list[Statement]:
    steps = [iter(chain.steps) for chain in chains]
    turns = rng.shuffled(number for number, chain in enumerate(chains) for _ in chain.steps)
    return [statement for turn in turns for statement in next(steps[turn])]


class _Chain:
    def __init__(self, rules: Rules, rng: Rng, table: tuple[int, ...], name: str) -> None:
        assert rules.spec.chain
        self.name, self.size = name, 0
        self.steps: list[Block] = []
        self._rng, self._table = rng, table
        self._most_sums, self._largest = rules.spec.chain.most_sums, rules.spec.max_value or 255
        tables = rules.given(frozenset((THIS, TABLE)))
        self._choices, self._filler = tables[STATEMENTS], Filler(rules, rng, tables, {THIS: name})
        # For each start value, what the variable holds: at first, and after each step.
        self._history = [list(range(len(table)))]
        self._last_effect: Effect | None = None
        self._sums_in_a_row = 0

    def add_step(self, *, plain: bool = False, room: int | None = None) -> int:
        """Returns the step's size."""
        choices = [each for each in self._choices if each.size <= (room or each.size)]
        for _ in range(_CHOICES_TRIED):
            choice = pick(choices, self._rng)
            if self._try(choice, plain):
                self.size += choice.size
                return choice.size
        raise NoFit

    def draw_start(self) -> int:
        """One that every step changes, or that step could be left out."""
        paths = enumerate(zip(*self._history, strict=True))
        starts = [start for start, path in paths if all(old != new for old, new in pairwise(path))]
        if not starts:
            raise NoFit
        return self._rng.choice(starts)

    def _try(self, choice: Choice, plain: bool) -> bool:
        if plain and choice.branches:
            return False
        before = self._history[-1]
        for _ in range(_NUMBERS_TRIED if choice.branches else 1):
            step = self._filler.statements(choice.tree)
            effect = _effect(step, self.name, self._table if TABLE in choice.names else ())
            after = [value for value in (effect[each] for each in before) if value is not None]
            if not self._is_one_to_one(after) or after in self._history:
                continue
            is_sum = len({new - old for old, new in zip(before, after, strict=True)}) == 1
            if is_sum:
                fits = not choice.branches and (plain or self._sums_in_a_row < self._most_sums)
            else:
                fits = not plain and not self._commutes_with_last(effect, after)
            if fits:
                self.steps.append(step)
                self._history.append(after)
                self._last_effect = effect
                self._sums_in_a_row = self._sums_in_a_row + 1 if is_sum else 0
                return True
        return False

    def _is_one_to_one(self, after: list[int]) -> bool:
        """Their remainders must differ too, so that a later step can bring them back into the table."""
        count = len(self._table)
        return len({value % count for value in after}) == count and max(after) <= self._largest

    def _commutes_with_last(self, effect: Effect, after: list[int]) -> bool:
        if not self._last_effect:
            return False
        first = [effect[value] for value in self._history[-2]]
        swapped = [None if value is None else self._last_effect[value] for value in first]
        return all(other in (None, value) for value, other in zip(after, swapped, strict=True))


def _array(values: Sequence[int]) -> nodes.Array:
    return nodes.Array(ARRAY, tuple(values))


@lru_cache(maxsize=20_000)
def _effect(step: Block, name: str, table: tuple[int, ...]) -> Effect:
    declared = (_array(table),) if table else ()
    flat = flatten(
        Program((), (nodes.Binding(name),), (), (*declared, *step, nodes.Output(nodes.Name(name))))
    )
    results = interpret(flat, domain(1)).printed.bytes[0].tolist()
    sound = stays_within(flat, domain(1), 255)
    sound[len(table) or 256 :] = False
    return tuple(result if holds else None for result, holds in zip(results, sound.tolist(), strict=True))
