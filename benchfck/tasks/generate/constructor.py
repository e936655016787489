"""Constructors: where an item's IR comes from.

A grammar's tables fill in a program's outline, which is either written by hand or grown to meet the dials.
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress

from benchfck.base.domain import MAX_LISTED_INPUTS
from benchfck.base.seeds import Rng
from benchfck.base.specs import validate
from benchfck.base.toml import Document
from benchfck.tasks.generate.candidate import Function, Reference, Rejected
from benchfck.tasks.generate.constructor_spec import ConstructorSpec, WorkRange
from benchfck.tasks.generate.gates import REAL_WORK
from benchfck.tasks.generate.grammar.chains import grow_chain, why_no_chain
from benchfck.tasks.generate.grammar.filling import NoFit
from benchfck.tasks.generate.grammar.loops import MAX_TRIPS
from benchfck.tasks.generate.grammar.rules import GrammarRules
from benchfck.toolchain.ir.nodes import Program

DialValues = Mapping[str, int]
_TRIES = 100


class Constructor(ABC):
    input_count: int
    # Whether every draw for a tier gives the same program.
    is_fixed = False

    def __init__(self, spec: ConstructorSpec, document: Document) -> None:
        self.spec, self._document = spec, document
        self._work = spec.work or WorkRange()

    def serves(self, family: str) -> bool:
        return self.spec.families is None or family in self.spec.families

    def objection(self, dials: DialValues) -> str | None:
        """Why it cannot fill a tier with these dials."""
        if not self._work.min <= dials.get("work", self._work.min) <= self._work.max:
            return f"it is for work from {self._work.min:,} to {self._work.max:,}"
        return None

    def loosened(self) -> "Constructor":
        """Itself, without any rule that holds only if it can."""
        return self

    def require_usable(self) -> None:  # noqa: B027
        """Where no constructor can fill a tier: raise this one's fault, if it has one."""

    @abstractmethod
    def draw(self, rng: Rng, dials: DialValues | None = None) -> Function:
        """Raises Rejected."""

    @abstractmethod
    def require_reference(self, family: str) -> None:
        """Refuse now, and not in the middle of a build, to serve a family whose answer is an expression."""

    @abstractmethod
    def reference(self, function: Function) -> Reference:
        """An expression that has been checked to equal the function on every input."""

    def _lacks_reference(self, family: str, problem: str, key: str) -> Exception:
        hint = f"take the {family} template out of the suite, or list the others in this file's `families`"
        return self._document.error((key,), f"the suite asks {family}, for which {problem}", hint)


def load_constructor(document: Document) -> Constructor:
    spec = validate(ConstructorSpec, document)
    if spec.ir is None:
        return _Grown(spec, document)
    from benchfck.tasks.generate.written.algorithm import WrittenAlgorithm

    return WrittenAlgorithm(spec, document)


class _Grown(Constructor):
    def __init__(self, spec: ConstructorSpec, document: Document) -> None:
        super().__init__(spec, document)
        assert spec.grammar
        self._rules, self.input_count = GrammarRules(spec.grammar, document), spec.grammar.input_count

    def _aim(self, dials: DialValues) -> DialValues:
        """Where no dial sets the work, there is enough for the size and the memory."""
        usual = max(REAL_WORK, 8 * dials.get("size", 0), 32 * dials.get("memory", 0))
        return {"work": min(max(usual, self._work.min), self._work.max), **dials}

    def objection(self, dials: DialValues) -> str | None:
        if objection := super().objection(dials):
            return objection
        aim = self._aim(dials)
        if self._rules.spec.chain and "depth" in aim:
            return why_no_chain(self._rules, aim)
        grows = any(self._grow(aim, Rng("check", number)) for number in range(3))
        return None if grows else _why_not(self._rules, aim)

    def _grow(self, aim: DialValues, rng: Rng) -> Program | None:
        """The first tries aim close to the dials, and later ones anywhere near them."""
        if bool(self._rules.spec.chain) != ("depth" in aim):
            return None
        for done in range(_TRIES):
            with suppress(NoFit):
                if self._rules.spec.chain:
                    return grow_chain(self._rules, aim, rng, Counter())
                from benchfck.tasks.generate.grammar.outlines import grow_outlined  # a chain has no loops

                return grow_outlined(self._rules, aim, rng, done / _TRIES)
        return None

    def loosened(self) -> Constructor:
        grammar = self._rules.spec
        if not grammar.chain or grammar.chain.mixed is not None:
            return self
        grammar = grammar.model_copy(update={"chain": grammar.chain.model_copy(update={"mixed": False})})
        return _Grown(self.spec.model_copy(update={"grammar": grammar}), self._document)

    def require_usable(self) -> None:
        self._rules.require_usable()

    def draw(self, rng: Rng, dials: DialValues | None = None) -> Function:
        aim = self._aim(dials or {})
        program = self._grow(aim, rng)
        if not program:
            raise Rejected("dials", _why_not(self._rules, aim))
        return Function({}, program)

    def require_reference(self, family: str) -> None:
        spec = self._rules.spec
        loops = any(weight for shape, weight in spec.shapes.items() if shape != "straight")
        if loops or spec.max_outputs > 1 or spec.inputs > MAX_LISTED_INPUTS:
            problem = "a grammar needs shapes = { straight = 1 }, max_outputs = 1 and at most two inputs"
            raise self._lacks_reference(family, problem, "grammar")

    def reference(self, function: Function) -> Reference:
        from benchfck.tasks.generate.checked_expression import derived_reference  # only T2 needs it

        return derived_reference(function)


def _why_not(rules: GrammarRules, dials: DialValues) -> str:
    """The likeliest reason that nothing grows."""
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
