"""Growing a program of straight statements or loops.

A program is its first values, a `lead` of statements that run once, and a `core` that loops repeat.
Trips set the work, the lead and the core set the size, and variables and an array set the memory.
"""

from collections.abc import Mapping
from typing import NamedTuple

from benchfck.base.seeds import Rng
from benchfck.tasks.generate.gates import REAL_WORK
from benchfck.tasks.generate.grammar.filling import ARRAY, NoFit
from benchfck.tasks.generate.grammar.grammar_spec import PLACEHOLDERS, TABLE
from benchfck.tasks.generate.grammar.loops import COUNTERS, STATEMENTS_PER_LOOP, Nest, nest_for
from benchfck.tasks.generate.grammar.rules import STATEMENTS, GrammarRules
from benchfck.tasks.generate.grammar.statements import Drawer
from benchfck.tasks.generate.grammar.steady import grow_forks, grow_unrolled
from benchfck.tasks.suite.dials import DIAL_TOLERANCE
from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.nodes import Program, Statement

_DEPTHS = {"straight": (0,), "loop": (1,), "nested": (2, 3)}
# With fewer trips for each `if`, one of them would seldom go both ways often enough.
_TRIPS_PER_BRANCH = 4
# Where the size leaves room for few trips, the core is cut down until it gets about this many.
_SHORT_LOOP = 8
_STATEMENTS_PER_OUTPUT = 4


class _Outline(NamedTuple):
    depth: int
    # In statements. The lead's include its outputs.
    lead: int
    lead_outputs: int
    core: int = 0
    loop_outputs: int = 0


def grow_outlined(rules: GrammarRules, dials: Mapping[str, int], rng: Rng, looseness: float) -> Program:
    if "forks" in dials:
        return grow_forks(rules, dials, rng)
    if rules.spec.shapes.get("unrolled"):
        return grow_unrolled(rules, dials, rng)
    return _Try(rules, dials, rng, looseness).program()


class _Try:
    def __init__(self, rules: GrammarRules, dials: Mapping[str, int], rng: Rng, looseness: float) -> None:
        self._rules, self._dials, self._rng, self._looseness = rules, dials, rng, looseness
        self._needs_branch = dials["work"] * (1 + DIAL_TOLERANCE) >= REAL_WORK
        self._variables, self._cells = self._split_memory()
        self._drawer = Drawer(rules, rng, self._variables, bool(self._cells))
        lets = self._variables - rules.spec.inputs
        self._work = dials["work"] - lets
        self._size = self._near("size") - lets - bool(self._cells) if "size" in dials else None

    def _near(self, dial: str) -> int:
        reach = int(self._dials[dial] * DIAL_TOLERANCE * min(1.0, 1.5 * self._looseness))
        return self._dials[dial] + self._rng.between(-reach, reach)

    def _split_memory(self) -> tuple[int, int]:
        """Variables, and elements of the array. Where the work cannot visit an array, all are variables."""
        rules, usual = self._rules, self._rng.choice(self._rules.variable_counts)
        if "memory" not in self._dials:
            return usual, 0
        memory = self._near("memory")
        if memory < rules.spec.inputs + rules.spec.keep_inputs:
            raise NoFit
        uses_array = any(TABLE in each.names for each in rules.given(frozenset(PLACEHOLDERS))[STATEMENTS])
        if memory > max(rules.variable_counts) + 1 and uses_array and self._looseness < 0.7:
            return usual, memory - usual
        return memory, 0

    def program(self) -> Program:
        drawer, shapes = self._drawer, self._rules.spec.shapes
        outlines = [(self._outline(shape), weight) for shape, weight in sorted(shapes.items()) if weight]
        fitting = [(outline, weight) for outline, weight in outlines if outline]
        if not fitting:
            raise NoFit
        outline, _ = self._rng.weighted(fitting, [weight for _, weight in fitting])
        body = drawer.first_values()
        if self._cells:
            body.append(nodes.Array(ARRAY, tuple(self._rng.below(256) for _ in range(self._cells))))
        for part in range(parts := max(outline.lead_outputs, 1)):
            statements = outline.lead - outline.lead_outputs
            body += drawer.block(drawer.choose((part + 1) * statements // parts - part * statements // parts))
            body += [drawer.output()] if outline.lead_outputs else []
        loops, loop_work = self._loops(outline) if outline.depth else ([], 0.0)
        allowed = self._dials["work"] * DIAL_TOLERANCE * min(0.9, 0.4 + self._looseness)
        if abs(outline.lead + loop_work - self._work) > allowed:
            raise NoFit
        return drawer.program([*body, *loops])

    def _outline(self, shape: str) -> _Outline | None:
        """The shallowest that fits, if each statement of the core were one unit of work."""
        spec = self._rules.spec
        if shape == "straight":
            lead = self._work if self._size is None else self._size
            outputs = min(spec.max_outputs, max(1, lead // _STATEMENTS_PER_OUTPUT))
            fits = abs(lead - self._work) <= DIAL_TOLERANCE * self._dials["work"] and self._dials["work"] > 1
            plain = not self._needs_branch and not self._cells
            return _Outline(0, lead, outputs) if lead > 0 and fits and plain else None
        for depth in _DEPTHS[shape]:
            lead, core = self._split_size(depth)
            share = round(spec.max_outputs * lead / max(self._work, 1))
            lead_outputs = min(share, lead // _STATEMENTS_PER_OUTPUT, spec.max_outputs - 1)
            outputs = spec.max_outputs - lead_outputs
            if depth > 1:
                outputs = self._rng.between((outputs + 1) // 2, outputs)
            outline = _Outline(depth, lead, lead_outputs, core, outputs)
            if core > 0 and self._nest(outline, core):
                return outline
        return None

    def _split_size(self, depth: int) -> tuple[int, int]:
        """The statements of the lead, and of the core."""
        least = len(self._drawer.changing) + 2 * self._needs_branch + bool(self._cells)
        if self._size is None:
            usual = max(least, self._rng.choice(self._rules.body_sizes))
            return 0, min(usual, (self._work - 1) // 2 - 3)
        free = self._size - STATEMENTS_PER_LOOP * depth - 1
        if self._work >= (_TRIPS_PER_BRANCH + 1 if self._needs_branch else 2) * (free + 3):
            return 0, free
        core = min(free, max(least, (self._work - free - 3 * _SHORT_LOOP) // (_SHORT_LOOP - 1)))
        return free - core, core

    def _nest(self, outline: _Outline, body: float) -> Nest | None:
        """A loop that prints only at its end is the last resort, unless the lead prints."""
        work = self._work - outline.lead
        if outline.lead:
            work = max(work, int(2 + (_TRIPS_PER_BRANCH if self._needs_branch else 2) * (body + 3)))
        nest = nest_for(outline.depth, work, body, outline.loop_outputs)
        spreads = nest and (
            nest.prints_each_trip or outline.lead_outputs or self._rules.spec.max_outputs == 1
        )
        return nest if spreads or self._looseness >= 0.5 else None

    def _loops(self, outline: _Outline) -> tuple[list[Statement], float]:
        drawer, guess = self._drawer, self._nest(outline, outline.core)
        assert guess
        branches = range(int(self._needs_branch), guess.repeats // _TRIPS_PER_BRANCH + 1)
        choices = drawer.choose(outline.core, in_loop=True, branches=branches)
        body = sum(choice.work for choice in choices)
        nest = self._nest(outline, body)
        if not nest or len(choices) + outline.lead < len(drawer.changing):
            raise NoFit
        visits = nest.repeats * sum(TABLE in choice.names for choice in choices)
        must_repeat = self._needs_branch and 2 * nest.repeats > 256 ** (self._variables + self._cells)
        if must_repeat or visits < 2 * self._cells:
            raise NoFit
        core = drawer.block(choices, COUNTERS[outline.depth - 1])
        return nest.around(core, drawer.output()), nest.work(body)
