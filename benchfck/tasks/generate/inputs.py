"""Choosing the inputs that a program's questions are about."""

from collections.abc import Callable, Iterator
from itertools import islice, product

import numpy as np

from benchfck.base.jit import Flags, Ints
from benchfck.base.seeds import Rng
from benchfck.tasks.generate.candidate import Function, InputRun, Rejected
from benchfck.tasks.generate.constructor_spec import ConstructorSpec
from benchfck.tasks.generate.dial_measures import dials_of
from benchfck.tasks.generate.gates import REAL_WORK, Gates, Trial, pass_gates
from benchfck.tasks.suite.dials import DIAL_TOLERANCE
from benchfck.toolchain.ir.interpreter import interpret
from benchfck.toolchain.ir.measures import stays_within
from benchfck.toolchain.ir.trace import trace

MAX_NUMBERS_PRINTED = 256
_TRIED_FOR_EACH = 16
_ENOUGH_OUTPUTS = 24
# A long program is tried on a few inputs before it is run on all.
_SCREEN_FROM_WORK, _SCREENED = 4096, 2
# A long text has a statement that does nothing on many inputs, so it is tried on more of them.
_STATEMENTS_PER_TRY = 8


class Inputs:
    """Gates that can look at all inputs at once narrow them down. The others are tried input by input."""

    def __init__(
        self, function: Function, gates: Gates, dials: dict[str, int], source: ConstructorSpec, seed: str
    ) -> None:
        self._function, self._gates, self._dials = function, gates, dials
        # A program with no input has idle lines on purpose, and only guesses to fear.
        self._grammar = source.grammar if function.program.inputs else None
        self._is_grown = source.ir is None
        self._seed, self._rng = seed, Rng(seed, "input")
        self._eligible = np.ones(function.inputs.shape[1], np.bool_)
        self._preferred = self._eligible.copy()
        self._checks: list[Callable[[int], None]] = []
        # The cause and detail alone: to keep the exception would keep its frames, and with them this object.
        self._rejection = "inputs", "too few inputs pass the gates"
        if self._grammar and self._is_grown and dials.get("work", 0) >= _SCREEN_FROM_WORK:
            lanes = Rng(seed, "screen").sample(len(self._eligible), _SCREENED)
            if not any(map(self._passing, lanes)):
                raise Rejected(*self._rejection)
        self._narrow()

    def _narrow(self) -> None:
        function, gates = self._function, self._gates
        if self._grammar and self._grammar.max_value:  # first, since it spares many programs a run
            limit = self._grammar.max_value
            small = stays_within(function.flat, function.inputs, limit)
            self.require("small_values", small, f"on every input a value wraps around, or is above {limit}")
        run = function.run
        lengths = run.printed.lengths
        prints_some = (lengths > 0) & (lengths <= MAX_NUMBERS_PRINTED)
        self.require("output", prints_some, f"no input prints 1 to {MAX_NUMBERS_PRINTED} numbers")
        if gates.cover_statements:
            self.require("statement_coverage", run.covering, "no input runs every statement")
        if gates.no_idle_statements and self._grammar and not self._is_grown:
            self.require("idle_statement", run.covering, "no input runs every statement")
        if work := self._dials.get("work"):
            detail = f"work is {run.work.min():,} to {run.work.max():,}, for a dial of {work:,}"
            self.require("dials", abs(run.work - work) <= DIAL_TOLERANCE * work, detail)
        if self._grammar and gates.max_same_output:
            rare = function.share_alike <= gates.max_same_output
            self.require("input_sensitivity", rare, "too many inputs print the same")
        if gates.spread_outputs and function.program.inputs:
            self.require("input_sensitivity", function.share_alike < 1, "every input prints the same")
            if not self._grammar:  # such as gcd(200, 0), which takes no work
                self.prefer(run.work >= np.median(run.work[self._eligible]))
        if gates.sensitive_input:
            self.require("input_sensitivity", sensitive_inputs(function), "no input is sensitive")

    def require(self, cause: str, holds: Flags, detail: str) -> None:
        self._eligible &= holds
        if not np.count_nonzero(self._eligible):
            raise Rejected(cause, detail)

    def prefer(self, holds: Flags) -> None:
        """These go first, unless they print so few different things that an answer could be guessed."""
        if self._gates.spread_outputs:
            outcomes = self._function.outcomes
            kept, possible = (
                len(set(outcomes[mask].tolist())) for mask in (self._eligible & holds, self._eligible)
            )
            if kept < min(possible, _ENOUGH_OUTPUTS):
                return
        self._preferred &= holds

    def check(self, check: Callable[[int], None]) -> None:
        """`check` raises Rejected for a lane that must not be chosen."""
        self._checks.append(check)

    def take(self, count: int) -> list[InputRun]:
        cases = list(islice(self.cases(self._eligible, count), count))
        if len(cases) < count:
            raise Rejected(*self._rejection)
        return cases

    def cases(self, among: Flags, wanted: int = 1) -> Iterator[InputRun]:
        """No input is given twice. It gives up after a number of tries, so there may be more that pass."""
        tries = wanted * max(_TRIED_FOR_EACH, self._patience)
        among = among & self._eligible
        for group in (among & self._preferred, among & ~self._preferred):
            some_passed = False
            for tried, lane in enumerate(self._in_order(np.flatnonzero(group), tries), 1):
                self._eligible[lane] = False
                case = self._passing(lane)
                if case:
                    some_passed = True
                    yield case
                elif not some_passed and tried >= self._patience:
                    break

    @property
    def _patience(self) -> int:
        """A flaw of the program shows on every input, so it is given up if the first few all fail."""
        if not self._grammar:
            return _TRIED_FOR_EACH
        return 4 + len(self._function.flat.statements) // _STATEMENTS_PER_TRY

    def _in_order(self, lanes: Ints, count: int) -> Iterator[int]:
        if not self._gates.spread_outputs:
            yield from lanes[self._rng.sample(len(lanes), count)].tolist()
            return
        outcomes = self._function.outcomes[lanes]
        unused: list[int] = []
        for _ in range(min(count, len(lanes))):
            unused = unused or np.bincount(outcomes[outcomes >= 0]).nonzero()[0].tolist()
            outcome = unused.pop(self._rng.below(len(unused)))
            (alike,) = (outcomes == outcome).nonzero()
            place = alike[self._rng.below(len(alike))]
            outcomes[place] = -1  # taken
            yield int(lanes[place])

    def _passing(self, lane: int) -> InputRun | None:
        try:
            for check in self._checks:
                check(lane)
            return self._case(lane)
        except Rejected as rejection:
            self._rejection = rejection.cause, rejection.detail
            return None

    def _case(self, lane: int) -> InputRun:
        data = self._function.input(lane)
        run = trace(self._function.flat, data)
        measures: dict[str, float] = {}
        if self._grammar:
            # A run that falls just short of its tier's work is held to the same gates.
            is_long = max(run.work, self._dials.get("work", 0)) >= REAL_WORK
            measures = pass_gates(Trial(run, self._is_grown, is_long, self._seed), self._gates)
        dials = dials_of(run, self._dials)
        if self._dials:
            measures["dial_error"] = _dial_error(dials, self._dials)
        return InputRun(lane, data, run.output, run.work_at, dials, measures)


def _dial_error(measured: dict[str, int], wanted: dict[str, int]) -> float:
    """Raises Rejected past the tolerance."""
    errors = {dial: abs(measured[dial] - value) / value for dial, value in wanted.items()}
    for dial, error in errors.items():
        if error > DIAL_TOLERANCE:
            raise Rejected("dials", f"{dial} is {measured[dial]:,}, for a dial of {wanted[dial]:,}")
    return max(errors.values())


def sensitive_inputs(function: Function) -> Flags:
    """Where adding 1 to any one input, or taking 1 from it, changes the output."""
    inputs, printed = function.inputs, function.run.printed
    sensitive = np.ones(inputs.shape[1], np.bool_)
    for row, shift in product(range(len(inputs)), (1, 255)):
        moved = inputs.copy()
        moved[row] += shift
        sensitive &= interpret(function.flat, moved).printed.differs_from(printed)
    return sensitive
