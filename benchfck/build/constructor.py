"""Constructors: a program with free parameters, and the expression that is claimed to equal it."""

import re
from itertools import combinations
from math import gcd
from typing import Annotated, Any

import numpy as np
from pydantic import Field, PlainValidator

from benchfck.base.domain import MAX_LISTED_INPUTS, domain
from benchfck.base.errors import suggest
from benchfck.base.seeds import Rng
from benchfck.base.specs import Invalid, Name, Spec, validate
from benchfck.base.toml import Document
from benchfck.families.candidate import Function
from benchfck.families.function.expression import MAX_TOKEN_CAP, ExpressionError, parse_expression
from benchfck.ir.checker import load_program
from benchfck.ir.evaluation import Unfinished
from benchfck.ir.interpreter import interpret

_NAME = re.compile(r"\b[A-Za-z_]\w*")
_MAX_DRAWS = 10_000


def _check_range(given: Any) -> Any:
    is_range = isinstance(given, dict) and given.keys() == {"min", "max"}
    values = [*given.values()] if is_range else given if isinstance(given, list) else [given]
    if not values or not all(type(value) is int and 0 <= value <= 255 for value in values):
        hint = "write { min = 3, max = 19 }, or list the values as in [3, 5, 7]"
        raise Invalid(f"expected values from 0 to 255, not {given!r:.80}", hint=hint)
    if is_range and given["min"] > given["max"]:
        raise Invalid("min is above max")
    return given


Range = Annotated[Any, PlainValidator(_check_range, json_schema_input_type=int | list[int] | dict[str, int])]


class ConstructorSpec(Spec):
    """A family of functions."""

    name: Name
    """Defaults to the file's name."""
    description: str = ""
    ir: str
    """A program that reads one or two inputs and prints one byte. Each `param` without a value is drawn."""
    reference: str
    """A T2 expression in the program's inputs and parameters. It is checked on every input of every item."""
    parameters: dict[str, Range] = Field(default={})
    """For each free parameter, `{ min = 3, max = 19 }`, a list of values, or one value."""
    coprime: list[str] = Field(default=[], max_length=16)
    """Parameters that are drawn so that no two share a factor."""


class Constructor:
    def __init__(self, document: Document) -> None:
        self._document = document
        self.spec = spec = validate(ConstructorSpec, document)
        self.program = load_program(document.embedded("ir"), free_parameters=True)
        self.input_count = len(self.program.inputs)
        self._choices = {name: _values(given) for name, given in sorted(spec.parameters.items())}
        if not 1 <= self.input_count <= MAX_LISTED_INPUTS:
            raise document.error(("ir",), "a constructor reads one input or two", "declare it: `input x`")
        self._check_names()
        self.reference(self.draw(Rng("check")))

    def _check_names(self) -> None:
        error, declared = self._document.error, [parameter.name for parameter in self.program.parameters]
        for name in self._choices:
            if name not in declared:
                raise error(("parameters", name), f"the IR has no `param {name}`", suggest(name, declared))
        for parameter in self.program.parameters:
            if parameter.value is None and parameter.name not in self._choices:
                hint = f"under [parameters], add {parameter.name} = {{ min = 2, max = 19 }}"
                message = f"the parameter '{parameter.name}' has no values"
                raise self._document.embedded("ir").error_at(message, parameter.offset, hint)
        for index, name in enumerate(self.spec.coprime):
            if name not in self._choices:
                raise error(("coprime", index), f"'{name}' is not drawn", suggest(name, self._choices))
        known = [*declared, *(binding.name for binding in self.program.inputs), "inputs"]
        for name in _NAME.findall(self.spec.reference):
            if name not in known:
                raise error(("reference",), f"unknown name '{name}'", suggest(name, known))

    def draw(self, rng: Rng) -> Function:
        for _ in range(_MAX_DRAWS):
            values = {name: rng.choice(choices) for name, choices in self._choices.items()}
            if all(gcd(values[a], values[b]) == 1 for a, b in combinations(self.spec.coprime, 2)):
                return self._bind(values)
        raise self._document.error(("coprime",), f"in {_MAX_DRAWS:,} draws these always shared a factor")

    def _bind(self, values: dict[str, int]) -> Function:
        program, inputs = self.program.bind(values), domain(self.input_count)
        try:
            run = interpret(program, inputs)
        except Unfinished:
            raise self._document.error(("ir",), f"with {_shown(values)}, a loop does not end") from None
        for lane in np.flatnonzero(run.printed.lengths != 1):
            found = f"on input {inputs[:, lane].tolist()} it prints {run.printed.of(lane)}"
            raise self._document.error(("ir",), f"it must print one byte, but with {_shown(values)}, {found}")
        return Function(values, program, run, run.printed.bytes[0])

    def reference(self, function: Function) -> tuple[str, int]:
        """The reference expression for these parameters and its token count, checked on every input."""
        error, program = self._document.error, function.program
        texts = {parameter.name: str(parameter.value) for parameter in program.parameters}
        texts |= {binding.name: f"inputs[{index}]" for index, binding in enumerate(program.inputs)}
        text = " ".join(_NAME.sub(lambda name: texts.get(name[0], name[0]), self.spec.reference).split())
        try:
            expression = parse_expression(text)
        except ExpressionError as failure:
            hint = "a T2 expression has 0 to 256, + - * // % & | ^ and parentheses"
            raise error(("reference",), f"{failure}, near {text[failure.offset :][:20]!r}", hint) from None
        if expression.tokens > MAX_TOKEN_CAP:
            raise error(("reference",), f"its {expression.tokens} tokens pass the limit of {MAX_TOKEN_CAP}")
        values, defined = expression.evaluate(self.input_count)
        for lane in np.flatnonzero(~defined | (values != function.table)):
            place = (
                f"with {_shown(function.parameters)} and input {domain(self.input_count)[:, lane].tolist()}"
            )
            given = values[lane] if defined[lane] else "no value"
            hint = "the IR wraps after every operation; an expression wraps only where it says % 256"
            message = f"{place}, the IR prints {function.table[lane]} and the reference gives {given}"
            raise error(("reference",), message, hint)
        return text, expression.tokens


def _values(given: Any) -> list[int]:
    if isinstance(given, dict):
        return list(range(given["min"], given["max"] + 1))
    return given if isinstance(given, list) else [given]


def _shown(values: dict[str, int]) -> str:
    return ", ".join(f"{name}={value}" for name, value in values.items()) or "no parameters"
