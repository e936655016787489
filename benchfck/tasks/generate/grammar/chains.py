"""Growing a chain for the `depth` dial: a start value, steps that each use the one before, and one output.

Steps are drawn before the start value, and each is one-to-one on all that the start value could lead to.
So the answer is as likely to be one number as another for a reader who leaves any part out.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import pairwise

from benchfck.base.domain import domain
from benchfck.base.seeds import Rng
from benchfck.tasks.generate.grammar.filling import Filler, NoFit, pick
from benchfck.tasks.generate.grammar.grammar_spec import TABLE, TABLE_NAMES, THIS
from benchfck.tasks.generate.grammar.rules import STATEMENTS, Choice, GrammarRules
from benchfck.tasks.suite.dials import DIAL_TOLERANCE
from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.flat import flatten
from benchfck.toolchain.ir.interpreter import interpret
from benchfck.toolchain.ir.measures import stays_within
from benchfck.toolchain.ir.nodes import Block, Program, Statement

_VARIABLES = "xyzabcde"
_CHOICES_TRIED = 40
# A branch is one-to-one for only a few of its numbers, so they are drawn again before it is given up.
_NUMBERS_TRIED = 60
# A grammar is refused when this many chains, or this many steps for each that is needed, were drawn in vain.
_CHAINS_TRIED, _STEPS_TRIED = 300, 3_000
_PRESENT = frozenset((THIS, TABLE))

# What a step makes of each byte. None is where it would wrap around, or look past the table's end.
Effect = tuple[int | None, ...]


def why_no_chain(rules: GrammarRules, dials: Mapping[str, int]) -> str | None:
    """None if a chain grows. Otherwise why the last one failed, or why most steps were thrown away."""
    assert rules.spec.chain
    if rules.spec.chain.mixed is False and (stray := _stray_statement(rules)):
        return (
            f"a chain cannot hold `{stray}`: a step reads only `this`, `table` and numbers, and sets `this`"
        )
    faults: Counter[str] = Counter()
    for number in range(_CHAINS_TRIED):
        try:
            grow_chain(rules, dials, Rng("check", number), faults)
            return None
        except NoFit as failure:
            whole_chain = failure.args
        if faults.total() > _STEPS_TRIED * (dials["depth"] + 2):
            break
    if whole_chain:
        return str(whole_chain[0])
    return faults.most_common(1)[0][0] if faults else "none of its statements reads only `this` and `table`"


def _stray_statement(rules: GrammarRules) -> str | None:
    usable = {
        choice.key[-1]
        for choice in rules.given(_PRESENT)[STATEMENTS]
        if not any(isinstance(each, nodes.Store) for each in nodes.statements_in(choice.tree))
    }
    return next(
        (text for text, weight in rules.spec.statements.items() if weight and text not in usable), None
    )


def grow_chain(rules: GrammarRules, dials: Mapping[str, int], rng: Rng, faults: Counter[str]) -> Program:
    """Under a `size` dial, chains that the answer does not use fill the room. Raises NoFit.

    `faults` counts the steps that are thrown away, by reason.
    """
    spec = rules.spec.chain
    assert spec
    names = TABLE_NAMES[: spec.tables or 1]
    tables = [nodes.Array(name, tuple(rng.shuffled(range(spec.values)))) for name in names]
    count = max(2, rng.choice(rules.variable_counts)) if "size" in dials else 1
    chains = [_Chain(rules, rng, tables, name, faults) for name in rng.shuffled(_VARIABLES[:count])]
    chain, *unused = chains
    for _ in range(dials["depth"]):
        chain.add_step(plain=chain.is_mixed and dials["depth"] <= spec.plain_up_to)
    if unused:
        room = dials["size"] - len(chains) - chain.size - len(tables) - 1  # the output
        if -room > DIAL_TOLERANCE * dials["size"]:
            raise NoFit("its chain does not fit that `size`")
        while room > 0:
            room -= rng.choice(unused).add_step(room=room)
    starts = rng.shuffled([nodes.Let(each.name, None, nodes.Constant(each.draw_start())) for each in chains])
    steps = _interleaved(chains, rng)
    shown = tables if spec.tables or tables[0].name in nodes.names_in(tuple(steps)) else []
    if not spec.start_last:
        return Program((), (), (), (*shown, *starts, *steps, nodes.Output(nodes.Name(chain.name))))
    arguments = tuple(nodes.Binding(start.name) for start in starts)
    function = nodes.Procedure("f", arguments, "u8", (*shown, *steps), nodes.Name(chain.name))
    call = nodes.Call(function.name, tuple(start.value for start in starts))
    return Program((), (), (function,), (nodes.Output(call),))


def _interleaved(chains: Sequence["_Chain"], rng: Rng) -> list[Statement]:
    steps = [iter(chain.steps) for chain in chains]
    turns = rng.shuffled(number for number, chain in enumerate(chains) for _ in chain.steps)
    return [statement for turn in turns for statement in next(steps[turn])]


class _Chain:
    def __init__(
        self, rules: GrammarRules, rng: Rng, tables: Sequence[nodes.Array], name: str, faults: Counter[str]
    ) -> None:
        assert rules.spec.chain
        self._spec, self._rules, self._rng, self._tables = rules.spec.chain, rules, rng, tables
        self.name, self.size, self._faults = name, 0, faults
        self.is_mixed = self._spec.mixed is not False
        self.steps: list[Block] = []
        self._largest, lowest = rules.spec.max_value or 255, self._spec.lowest_start or 0
        # For each start value, what the variable holds: at first, and after each step.
        self._history = [list(range(lowest, lowest + self._spec.values))]
        self._last_effect: Effect | None = None
        self._sums_in_a_row = 0

    def add_step(self, *, plain: bool = False, room: int | None = None) -> int:
        """Returns the step's size. A `plain` one is a sum."""
        choices = self._rules.given(_PRESENT)[STATEMENTS]
        choices = [each for each in choices if each.size <= (room or each.size)]
        for _ in range(_CHOICES_TRIED):
            choice = pick(choices, self._rng)
            if self._try(choice, plain):
                self.size += choice.size
                return choice.size
        raise NoFit

    def draw_start(self) -> int:
        """One that every step changes, or that step could be left out."""
        paths = zip(*self._history, strict=True)
        moving = [path for path in paths if all(old != new for old, new in pairwise(path))]
        if not self.is_mixed:
            # Where the last two steps begin from the start value again, they alone give the answer.
            moving = [path for path in moving if len(path) < 4 or path[-3] != path[0]]
        if not moving:
            raise NoFit("for every start value, some step leaves the number as it is")
        return int(self._rng.choice(moving)[0])

    def _try(self, choice: Choice, plain: bool) -> bool:
        if plain and choice.branches:
            self._faults["it has too few sums for the chains up to `plain_up_to`"] += 1
            return False
        table = self._rng.choice(self._tables) if self._tables[1:] else self._tables[0]
        bound = {THIS: self.name, TABLE: table.name}
        filler = Filler(self._rules, self._rng, self._rules.given(_PRESENT), bound)
        before = self._history[-1]
        for _ in range(_NUMBERS_TRIED if choice.branches else 1):
            step = filler.statements(choice.tree)
            effect = _effect(step, self.name, table if TABLE in choice.names else None)
            after = [value for value in (effect[each] for each in before) if value is not None]
            is_sum = len({new - old for old, new in zip(before, after, strict=False)}) == 1
            fault = self._fault(after)
            if not fault and self.is_mixed:
                fault = self._unmixed(choice, effect, after, is_sum=is_sum, plain=plain)
            if fault:
                self._faults[f"`{choice.key[-1]}` {fault}"] += 1
                continue
            self.steps.append(step)
            self._history.append(after)
            self._last_effect = effect
            self._sums_in_a_row = self._sums_in_a_row + 1 if is_sum else 0
            return True
        return False

    def _fault(self, after: list[int]) -> str | None:
        if len(after) < self._spec.values:
            return "leaves 0 to 255, or the table, for some start value; see `lowest_start` and `values`"
        if max(after) > self._largest:
            return f"takes a number past `max_value`, which is {self._largest}"
        if len(set(after)) < len(after):
            return "is not one-to-one: it makes the same of two numbers"
        return "changes nothing, or undoes the step before" if after in self._history[-2:] else None

    def _unmixed(
        self, choice: Choice, effect: Effect, after: list[int], *, is_sum: bool, plain: bool
    ) -> str | None:
        """The further rules of a mixed chain."""
        if len({value % len(after) for value in after}) < len(after):
            return "gives two numbers with one remainder, which no later step could bring into the table"
        if after in self._history:
            return "undoes the steps before"
        if not is_sum:
            if plain:
                return "is no sum, as chains up to `plain_up_to` need"
            return "commutes with the step before" if self._commutes_with_last(effect, after) else None
        if choice.branches:
            return "is a sum, whichever way it goes"
        return None if plain or self._sums_in_a_row < self._spec.most_sums else "passes `most_sums`"

    def _commutes_with_last(self, effect: Effect, after: list[int]) -> bool:
        if not self._last_effect:
            return False
        first = [effect[value] for value in self._history[-2]]
        swapped = [None if value is None else self._last_effect[value] for value in first]
        return all(other in (None, value) for value, other in zip(after, swapped, strict=True))


@lru_cache(maxsize=20_000)
def _effect(step: Block, name: str, table: nodes.Array | None) -> Effect:
    body = (*([table] if table else []), *step, nodes.Output(nodes.Name(name)))
    flat = flatten(Program((), (nodes.Binding(name),), (), body))
    results = interpret(flat, domain(1)).printed.bytes[0].tolist()
    sound = stays_within(flat, domain(1), 255)
    if table:
        sound[len(table.values) :] = False
    return tuple(result if holds else None for result, holds in zip(results, sound.tolist(), strict=True))
