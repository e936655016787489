"""Growing a program that should meet the dials. The gates then measure whether it does."""

from collections import Counter
from collections.abc import Mapping

from benchfck.base.seeds import Rng
from benchfck.tasks.generate.grammar.chains import grow_chain, why_no_chain
from benchfck.tasks.generate.grammar.filling import NoFit
from benchfck.tasks.generate.grammar.loops import MAX_TRIPS
from benchfck.tasks.generate.grammar.rules import GrammarRules
from benchfck.toolchain.ir.nodes import Program

_TRIES = 100


def grow(rules: GrammarRules, dials: Mapping[str, int], rng: Rng) -> Program | None:
    """`dials` holds `work`. The first tries aim close to the dials, and later ones anywhere near them."""
    if bool(rules.spec.chain) != ("depth" in dials):
        return None
    for done in range(_TRIES):
        try:
            return _grow_once(rules, dials, rng, done / _TRIES)
        except NoFit:
            continue
    return None


def _grow_once(rules: GrammarRules, dials: Mapping[str, int], rng: Rng, looseness: float) -> Program:
    if rules.spec.chain:
        return grow_chain(rules, dials, rng, Counter())
    from benchfck.tasks.generate.grammar.outlines import grow_outlined  # a chain has no loops

    return grow_outlined(rules, dials, rng, looseness)


def objection(rules: GrammarRules, dials: Mapping[str, int]) -> str | None:
    """Why the grammar cannot meet the dials."""
    if rules.spec.chain and "depth" in dials:
        return why_no_chain(rules, dials)
    grows = any(grow(rules, dials, Rng("check", number)) for number in range(3))
    return None if grows else why_not(rules, dials)


def why_not(rules: GrammarRules, dials: Mapping[str, int]) -> str:
    """The likeliest reason that `grow` gives nothing."""
    if bool(rules.spec.chain) != ("depth" in dials):
        return "the `depth` dial and a grammar with [grammar.chain], such as `chain`, need each other"
    if rules.spec.chain:
        return "its steps seldom fit one another"
    if "forks" in dials:
        return "its `body` has no room for a statement with one `if`"
    if rules.spec.shapes.get("unrolled"):
        return f"one loop of at most {MAX_TRIPS} rounds, each with one `if`, cannot meet them"
    work, size, memory = dials["work"], dials.get("size"), dials.get("memory")
    if work < 2:
        return "a program does at least 2 units: it changes something, and prints it"
    if size and size > work:
        return "every statement must run, so `size` cannot be far above `work`"
    if memory and work > 256**memory:
        return f"{memory} byte(s) would come back to an earlier state; raise `memory`"
    if memory and work < 16 * memory:
        return "so little `work` cannot use that much `memory`"
    if size:
        return "that `size` has no room for the variables, the loops and a branch; raise it"
    return "none of its `shapes` and `statements` fits"
