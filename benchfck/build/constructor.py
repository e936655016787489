"""Constructors: where an item's IR comes from. A program with free parameters, or a grammar."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from itertools import combinations
from math import gcd
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from benchfck.base.domain import MAX_LISTED_INPUTS
from benchfck.base.errors import CheckFailed, suggest
from benchfck.base.seeds import Rng
from benchfck.base.specs import Invalid, Name, Spec, validate
from benchfck.base.toml import Document
from benchfck.build.grammar.growing import grow, why_not
from benchfck.build.grammar.rules import Rules
from benchfck.build.grammar.spec import GrammarSpec
from benchfck.build.ranges import Range, values_of
from benchfck.families.asking.candidate import Function, Reference, Rejected
from benchfck.families.asking.settings import MAX_WORK, REAL_WORK
from benchfck.families.function.expression import MAX_TOKEN_CAP, Expression, ExpressionError, parse_expression
from benchfck.families.function.reference import NoReference, reference_of
from benchfck.families.registry import FamilyName
from benchfck.ir.checker import load_program
from benchfck.ir.evaluation import Unfinished
from benchfck.ir.printer import print_program

_NAME = re.compile(r"\b[A-Za-z_]\w*")
_MAX_DRAWS = 10_000

Dials = Mapping[str, int]


class WorkRange(Spec):
    min: int = Field(default=1, ge=1, le=MAX_WORK)
    max: int = Field(default=MAX_WORK, ge=1, le=MAX_WORK)


class ConstructorSpec(Spec):
    """A family of programs. It has either `ir` or `grammar`."""

    name: Name
    """Defaults to the file's name."""
    description: str = ""
    kind: Name | None = None
    """Such as `sorting`. Each task records it, and a suite's kinds take turns on each rung."""
    ir: str | None = None
    """A program that reads at least one input. Each `param` without a value is drawn."""
    reference: str | None = None
    """For T2: an expression in the program's inputs and parameters. It is checked on every input."""
    parameters: dict[str, Range] = Field(default={})
    """For each free parameter, `{ min = 3, max = 19 }`, a list of values, or one value."""
    coprime: list[str] = Field(default=[], max_length=16)
    """Parameters that are drawn so that no two share a factor."""
    grammar: GrammarSpec | None = None
    families: list[FamilyName] | None = Field(default=None, min_length=1)
    """Ask only these of its programs."""
    work: WorkRange | None = None
    """Use it only in tiers whose `work` lies in this range."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.ir is None) == (self.grammar is None):
            hint = 'add a line such as ir = "input x; output x + 1"' if self.ir is None else ""
            raise Invalid("a constructor has either `ir` or `[grammar]`", "ir", hint=hint)
        for key in ("reference", "parameters", "coprime") if self.grammar else ():
            if getattr(self, key):
                raise Invalid("this applies only beside `ir`", key)
        return self


class Constructor(ABC):
    input_count: int

    def __init__(self, spec: ConstructorSpec, document: Document) -> None:
        self.spec, self._document = spec, document
        self._work = spec.work or WorkRange()

    def serves(self, family: str) -> bool:
        return self.spec.families is None or family in self.spec.families

    def objection(self, dials: Dials) -> str | None:
        """Why it cannot fill a tier with these dials."""
        if not self._work.min <= dials.get("work", self._work.min) <= self._work.max:
            return f"it is for work from {self._work.min:,} to {self._work.max:,}"
        return None

    @abstractmethod
    def draw(self, rng: Rng, dials: Dials | None = None) -> Function:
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
    return _Grown(spec, document) if spec.grammar else _Written(spec, document)


class _Written(Constructor):
    def __init__(self, spec: ConstructorSpec, document: Document) -> None:
        super().__init__(spec, document)
        self._program = load_program(document.embedded("ir"), free_parameters=True)
        self.input_count = len(self._program.inputs)
        self._choices = {name: values_of(given) for name, given in sorted(spec.parameters.items())}
        self._last: Function | None = None
        if not self.input_count:
            raise document.error(("ir",), "a constructor reads at least one input", "declare it: `input x`")
        if spec.reference and self.input_count > MAX_LISTED_INPUTS:
            raise document.error(("ir",), "with a reference, a constructor reads one input or two")
        self._check_names()
        function = self.draw(Rng("check"))
        if spec.reference:
            self.reference(function)

    def _check_names(self) -> None:
        error, declared = self._document.error, [parameter.name for parameter in self._program.parameters]
        for name in self._choices:
            if name not in declared:
                raise error(("parameters", name), f"the IR has no `param {name}`", suggest(name, declared))
        for parameter in self._program.parameters:
            if parameter.value is None and parameter.name not in self._choices:
                hint = f"under [parameters], add {parameter.name} = {{ min = 2, max = 19 }}"
                message = f"the parameter '{parameter.name}' has no values"
                raise self._document.embedded("ir").error_at(message, parameter.offset, hint)
        for index, name in enumerate(self.spec.coprime):
            if name not in self._choices:
                raise error(("coprime", index), f"'{name}' is not drawn", suggest(name, self._choices))
        known = [*declared, *(binding.name for binding in self._program.inputs), "inputs"]
        for name in _NAME.findall(self.spec.reference or ""):
            if name not in known:
                raise error(("reference",), f"unknown name '{name}'", suggest(name, known))

    def draw(self, rng: Rng, dials: Dials | None = None) -> Function:
        for _ in range(_MAX_DRAWS):
            values = {name: rng.choice(choices) for name, choices in self._choices.items()}
            if all(gcd(values[a], values[b]) == 1 for a, b in combinations(self.spec.coprime, 2)):
                if not self._last or self._last.parameters != values:
                    self._last = self._bind(values)
                return self._last
        raise self._document.error(("coprime",), f"in {_MAX_DRAWS:,} draws these always shared a factor")

    def _bind(self, values: dict[str, int]) -> Function:
        function = Function(values, self._program.bind(values))
        try:
            printed = function.run.printed
        except Unfinished:
            hint = "it must halt on every input, 0 and 255 included, and values wrap at 256"
            raise self._document.error(("ir",), f"with {_shown(values)}, a loop does not end", hint) from None
        for lane in np.flatnonzero(printed.lengths != 1) if self.spec.reference else ():
            found = f"on input {function.input(lane)} it prints {printed.of(lane)}"
            raise self._document.error(("ir",), f"it must print one byte, but with {_shown(values)}, {found}")
        return function

    def require_reference(self, family: str) -> None:
        if not self.spec.reference:
            raise self._lacks_reference(family, "this key is required", "reference")

    def reference(self, function: Function) -> Reference:
        error, program = self._document.error, function.program
        texts = {parameter.name: str(parameter.value) for parameter in program.parameters}
        texts |= {binding.name: f"inputs[{index}]" for index, binding in enumerate(program.inputs)}
        text = " ".join(
            _NAME.sub(lambda name: texts.get(name[0], name[0]), self.spec.reference or "").split()
        )
        try:
            expression = parse_expression(text)
        except ExpressionError as failure:
            hint = "a T2 expression has 0 to 256, + - * // % & | ^ and parentheses"
            raise error(("reference",), f"{failure}, near {text[failure.offset :][:20]!r}", hint) from None
        if expression.tokens > MAX_TOKEN_CAP:
            raise error(("reference",), f"its {expression.tokens} tokens pass the limit of {MAX_TOKEN_CAP}")
        if difference := _difference(expression, function):
            hint = "the IR wraps after every operation; an expression wraps only where it says % 256"
            raise error(("reference",), f"with {_shown(function.parameters)} and {difference}", hint)
        return Reference(text, expression.tokens)


class _Grown(Constructor):
    def __init__(self, spec: ConstructorSpec, document: Document) -> None:
        super().__init__(spec, document)
        assert spec.grammar
        self._rules, self.input_count = Rules(spec.grammar, document), spec.grammar.input_count

    def _aim(self, dials: Dials) -> Dials:
        """Where no dial sets the work, there is enough for the size and the memory."""
        usual = max(REAL_WORK, 8 * dials.get("size", 0), 32 * dials.get("memory", 0))
        return {"work": min(max(usual, self._work.min), self._work.max), **dials}

    def objection(self, dials: Dials) -> str | None:
        if objection := super().objection(dials):
            return objection
        aim = self._aim(dials)
        return (
            None
            if any(grow(self._rules, aim, Rng("check", n)) for n in range(3))
            else why_not(self._rules, aim)
        )

    def draw(self, rng: Rng, dials: Dials | None = None) -> Function:
        aim = self._aim(dials or {})
        if not (program := grow(self._rules, aim, rng)):
            raise Rejected("dials", why_not(self._rules, aim))
        return Function({}, program)

    def require_reference(self, family: str) -> None:
        spec = self._rules.spec
        loops = any(weight for shape, weight in spec.shapes.items() if shape != "straight")
        if loops or spec.max_outputs > 1 or spec.inputs > MAX_LISTED_INPUTS:
            problem = "a grammar needs shapes = { straight = 1 }, max_outputs = 1 and at most two inputs"
            raise self._lacks_reference(family, problem, "grammar")

    def reference(self, function: Function) -> Reference:
        try:
            expression = parse_expression(text := reference_of(function.program))
        except NoReference as problem:
            raise Rejected("reference", f"no expression says what the program does: {problem}") from None
        except ExpressionError as problem:
            raise Rejected("reference", f"the expression is {problem}") from None
        if expression.tokens > MAX_TOKEN_CAP:
            raise Rejected("reference", f"its {expression.tokens} tokens pass the limit of {MAX_TOKEN_CAP}")
        if difference := _difference(expression, function):
            raise CheckFailed(f"on {difference}:\n{print_program(function.program)}\n{text}")
        return Reference(text, expression.tokens)


def _difference(expression: Expression, function: Function) -> str | None:
    values, defined = expression.evaluate(len(function.program.inputs))
    for lane in np.flatnonzero(~defined | (values != function.table)):
        given = values[lane] if defined[lane] else "no value"
        results = f"the IR prints {function.table[lane]} and the reference gives {given}"
        return f"input {function.input(lane)}, {results}"
    return None


def _shown(values: dict[str, int]) -> str:
    return ", ".join(f"{name}={value}" for name, value in values.items()) or "no parameters"
