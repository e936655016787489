"""A constructor whose program is written by hand, with parameters and holes that are drawn."""

from itertools import combinations
from math import gcd

import numpy as np

from benchfck.base.domain import MAX_LISTED_INPUTS
from benchfck.base.errors import suggest
from benchfck.base.seeds import Rng
from benchfck.base.toml import Document
from benchfck.tasks.generate import checked_expression as references
from benchfck.tasks.generate.byte_ranges import values_of
from benchfck.tasks.generate.candidate import Function, Reference
from benchfck.tasks.generate.constructor import Constructor, DialValues
from benchfck.tasks.generate.constructor_spec import ConstructorSpec
from benchfck.tasks.generate.grammar.rules import GrammarRules
from benchfck.tasks.generate.written.holes import ProgramWithHoles
from benchfck.tasks.generate.written.solving import Solver
from benchfck.tasks.suite.dials import SHORT_DIALS
from benchfck.toolchain.ir.evaluation import Unfinished
from benchfck.toolchain.ir.nodes import Program
from benchfck.toolchain.ir.parser import parse

_MAX_DRAWS = 10_000


class WrittenAlgorithm(Constructor):
    def __init__(self, spec: ConstructorSpec, document: Document) -> None:
        super().__init__(spec, document)
        source = document.embedded("ir")
        self._template = ProgramWithHoles(
            parse(source), source, GrammarRules(spec.grammar, document) if spec.grammar else None
        )
        self.input_count = len(self._template.program.inputs)
        if not self.input_count:
            raise document.error(("ir",), "a constructor reads at least one input", "declare it: `input x`")
        if spec.reference and self.input_count > MAX_LISTED_INPUTS:
            raise document.error(("ir",), "with a reference, a constructor reads one input or two")
        self._drawn = {name: values_of(given) for name, given in sorted(spec.parameters.items())}
        self._check_names()
        solved = {name: self._drawn.pop(name) for name in spec.solve or ()}
        self._solver = Solver(solved, lambda values, rng: self._filled(values, rng)[1]) if solved else None
        has_choices = any(values[1:] for values in self._drawn.values()) or len(solved) > 1
        self.is_fixed = not (has_choices or self._template.holes)
        self._last: Function | None = None
        function = self.draw(Rng("check"))
        if spec.reference:
            self.reference(function)

    def _check_names(self) -> None:
        error, program = self._document.error, self._template.program
        declared = [parameter.name for parameter in program.parameters]
        for name in self._drawn:
            if name not in declared:
                raise error(("parameters", name), f"the IR has no `param {name}`", suggest(name, declared))
        for parameter in program.parameters:
            if parameter.value is None and parameter.name not in self._drawn:
                hint = f"under [parameters], add {parameter.name} = {{ min = 2, max = 19 }}"
                message = f"the parameter '{parameter.name}' has no values"
                raise self._template.source.error_at(message, parameter.offset, hint)
        free = list(self._drawn)
        for index, name in enumerate(self.spec.solve or ()):
            if name not in free:
                problem = "is listed twice" if name in self._drawn else "has no values under [parameters]"
                raise error(("solve", index), f"'{name}' {problem}", suggest(name, free))
            free.remove(name)
        for index, name in enumerate(self.spec.coprime):
            if name not in free:
                raise error(("coprime", index), f"'{name}' is not drawn", suggest(name, free))
        references.check_names(self.spec.reference or "", program, self._document)

    def objection(self, dials: DialValues) -> str | None:
        for dial in SHORT_DIALS:
            if dial in dials:
                return f"only a grammar with no `ir` can set `{dial}`"
        return super().objection(dials) or (self._solver.objection(dials) if self._solver else None)

    def draw(self, rng: Rng, dials: DialValues | None = None) -> Function:
        solved = {}
        if self._solver:
            solved = self._solver.solve(dials, rng) if dials else self._solver.least
        values, program = self._filled(solved, rng)
        # One program may serve many items, and is then run only once.
        if not self._last or self._last.program != program:
            self._last = self._checked(Function(values, program))
        return self._last

    def _filled(self, solved: dict[str, int], rng: Rng) -> tuple[dict[str, int], Program]:
        """Every parameter's value, and the program with those and with its holes filled."""
        for _ in range(_MAX_DRAWS):
            values = {name: rng.choice(choices) for name, choices in self._drawn.items()} | solved
            if all(gcd(values[a], values[b]) == 1 for a, b in combinations(self.spec.coprime, 2)):
                return values, self._template.filled(values, rng)
        raise self._document.error(("coprime",), f"in {_MAX_DRAWS:,} draws these always shared a factor")

    def _checked(self, function: Function) -> Function:
        error, values = self._document.error, references.shown(function.parameters)
        try:
            printed = function.run.printed
        except Unfinished as unfinished:
            hint = "it must halt on every input, 0 and 255 included, and values wrap at 256"
            problem = str(unfinished) or "a loop does not end"
            raise error(("ir",), f"with {values}, {problem}", hint) from None
        for lane in np.flatnonzero(printed.lengths != 1) if self.spec.reference else ():
            found = f"on input {function.input(lane)} it prints {printed.of(lane)}"
            raise error(("ir",), f"it must print one byte, but with {values}, {found}")
        return function

    def require_reference(self, family: str) -> None:
        if not self.spec.reference:
            raise self._lacks_reference(family, "this key is required", "reference")

    def reference(self, function: Function) -> Reference:
        return references.written_reference(self.spec.reference or "", function, self._document)
