"""Programs in which one dial moves and the mix of what runs does not."""

from collections.abc import Mapping

from benchfck.base.seeds import Rng
from benchfck.tasks.generate.grammar.filling import NoFit
from benchfck.tasks.generate.grammar.loops import COUNTERS, MAX_TRIPS, Nest, counter_step, counter_test
from benchfck.tasks.generate.grammar.rules import Choice, GrammarRules
from benchfck.tasks.generate.grammar.statements import Drawer
from benchfck.tasks.suite.dials import DIAL_TOLERANCE
from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.nodes import Program, Statement

# A test of the counter, and its decrement.
_OVERHEAD = 2


def grow_forks(rules: GrammarRules, dials: Mapping[str, int], rng: Rng) -> Program:
    """A loop that makes `forks` trips between two outputs. Only that number changes with the dial."""
    drawer = Drawer(rules, rng, rng.choice(rules.variable_counts), has_array=False)
    first_values = drawer.first_values()
    core = drawer.block(_round(rules, drawer, rng), COUNTERS[1])
    nest = Nest((rules.spec.max_outputs, dials["forks"]), prints_each_trip=True)
    return drawer.program([*first_values, *nest.around(core, drawer.output())])


def grow_unrolled(rules: GrammarRules, dials: Mapping[str, int], rng: Rng) -> Program:
    """One counting loop, with as many different rounds written out in its body as the `size` has room for.

    Each round keeps its own test and decrement, so a long text runs the same mix as a short one.
    """
    drawer = Drawer(rules, rng, rng.choice(rules.variable_counts), has_array=False)
    body, counter = drawer.first_values(), COUNTERS[0]
    choices = _round(rules, drawer, rng)
    round_work = _OVERHEAD + sum(choice.work for choice in choices)
    rounds = round(dials["work"] / round_work)
    round_size = _OVERHEAD + sum(choice.size for choice in choices)
    room = max(1, round((dials.get("size", 0) - len(body) - 2) / round_size))
    trips = max(1, round(rounds / room))
    written = max(1, round(rounds / trips))
    made = {
        "size": len(body) + 2 + written * round_size,
        "work": len(body) + 2 + trips * written * round_work,
    }
    errors = [abs(made[dial] / dials[dial] - 1) for dial in made if dial in dials]
    if trips * written > MAX_TRIPS or max(errors) > DIAL_TOLERANCE:
        raise NoFit
    repeated: list[Statement] = []
    for number in range(written):
        block = drawer.block(_round(rules, drawer, rng) if number else choices, counter)
        has_own_test = number > 0 or trips == 1
        repeated += [nodes.If(counter_test(counter), tuple(block), ())] if has_own_test else block
        repeated.append(counter_step(counter))
    body.append(nodes.Let(counter, None, nodes.Constant(trips * written)))
    body += repeated if trips == 1 else [nodes.While(counter_test(counter), tuple(repeated))]
    return drawer.program([*body, drawer.output()])


def _round(rules: GrammarRules, drawer: Drawer, rng: Rng) -> list[Choice]:
    """Statements with exactly one `if`."""
    choices = drawer.choose(rng.choice(rules.body_sizes), in_loop=True, branches=range(1, 2))
    if not any(choice.branches for choice in choices):
        raise NoFit
    return choices
