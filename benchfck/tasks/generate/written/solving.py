"""Finding values of an algorithm's parameters with which it meets the dials."""

from bisect import bisect_left
from collections.abc import Callable, Mapping
from functools import cache
from math import inf, prod

from benchfck.base.domain import domain
from benchfck.base.jit import Bytes
from benchfck.base.seeds import Rng
from benchfck.tasks.generate.candidate import Rejected
from benchfck.tasks.generate.dial_measures import dials_of
from benchfck.tasks.suite.dials import DIAL_TOLERANCE, MAX_WORK
from benchfck.toolchain.ir.evaluation import Unfinished
from benchfck.toolchain.ir.flat import flatten
from benchfck.toolchain.ir.interpreter import interpret
from benchfck.toolchain.ir.nodes import Program
from benchfck.toolchain.ir.trace import trace

Values = tuple[int, ...]

# Holes and inputs move a program from what was measured, so the aim is well inside the tolerance.
_CLOSE = 0.12
_MAX_TRIES = 256
_INPUTS = 5


class Solver:
    """The last parameter is found by bisection, so a larger value must never mean less. The others are drawn.

    What is measured depends on the values alone, so remembering it changes no draw.
    """

    def __init__(
        self, choices: Mapping[str, list[int]], program_with: Callable[[dict[str, int], Rng], Program]
    ) -> None:
        self._names, self._program_with = list(choices), program_with
        self._choices = [sorted(set(values)) for values in choices.values()]
        self._measure = cache(self._measure_afresh)
        self._either_side = cache(self._bisect)

    @property
    def least(self) -> dict[str, int]:
        return self._named(tuple(values[0] for values in self._choices))

    def objection(self, dials: Mapping[str, int]) -> str | None:
        """Only the two ends are measured, so a gap between them shows when `solve` is called."""
        least = tuple(self.least.values())
        most = tuple(values[-1] for values in self._choices)
        for dial, wanted in dials.items():
            if self._measure(least, dial) > wanted * (1 + DIAL_TOLERANCE):
                return f"even {self._described(least, dial)}"
            if self._measure(most, dial) < wanted * (1 - DIAL_TOLERANCE):
                return f"even {self._described(most, dial)}"
        return None

    def solve(self, dials: Mapping[str, int], rng: Rng) -> dict[str, int]:
        """Raises Rejected."""
        best: Values = ()
        least_error, first_dial = inf, next(iter(dials.items()))
        for number in rng.sample(prod(map(len, self._choices[:-1])), _MAX_TRIES):
            for values in self._either_side(self._leading(number), *first_dial):
                error = max(abs(self._measure(values, dial) / wanted - 1) for dial, wanted in dials.items())
                if not best or error < least_error:
                    best, least_error = values, error
            if least_error <= _CLOSE:
                break
        if least_error > DIAL_TOLERANCE:
            nearest = "; ".join(self._described(best, dial) for dial in dials)
            raise Rejected("dials", f"no values of `solve` meet them; {nearest}")
        return self._named(best)

    def _leading(self, number: int) -> Values:
        """One combination of values for all parameters but the last."""
        values = []
        for choices in self._choices[:-1]:
            number, place = divmod(number, len(choices))
            values.append(choices[place])
        return tuple(values)

    def _bisect(self, leading: Values, dial: str, wanted: int) -> list[Values]:
        """The values that fall just below the dial, and just above it."""
        options = [(*leading, value) for value in self._choices[-1]]
        # Doubling from the small end spares the long runs that a plain bisection would begin with.
        end = 1
        while end <= len(options) and self._measure(options[end - 1], dial) < wanted:
            end *= 2
        low, high = end // 2, min(end - 1, len(options))
        place = bisect_left(options, float(wanted), low, high, key=lambda values: self._measure(values, dial))
        return options[max(place - 1, 0) : place + 1]

    def _measure_afresh(self, values: Values, dial: str) -> float:
        program = self._program_with(self._named(values), Rng("solving"))
        flat, inputs = flatten(program), _some_inputs(len(program.inputs))
        try:
            if dial == "work":
                return float(interpret(flat, inputs, max_work=2 * MAX_WORK).work.mean())
            return dials_of(trace(flat, inputs[:, 0].tolist(), max_work=2 * MAX_WORK))[dial]
        except Unfinished:
            return inf

    def _named(self, values: Values) -> dict[str, int]:
        return dict(zip(self._names, values, strict=True))

    def _described(self, values: Values, dial: str) -> str:
        named = ", ".join(f"{name}={value}" for name, value in self._named(values).items())
        return f"with {named}, {dial} is about {self._measure(values, dial):,.0f}"


@cache
def _some_inputs(input_count: int) -> Bytes:
    inputs = domain(input_count)
    return inputs[:, Rng("solving").sample(inputs.shape[1], _INPUTS)]
