"""T2's key: an expression that has been checked to equal a program on every input."""

import re

import numpy as np

from benchfck.base.errors import CheckFailed, suggest
from benchfck.base.toml import Document
from benchfck.tasks.answers.expression import MAX_TOKEN_CAP, Expression, ExpressionError, parse_expression
from benchfck.tasks.generate.candidate import Function, Reference, Rejected
from benchfck.tasks.generate.program_to_expression import reference_of
from benchfck.toolchain.ir.nodes import Program
from benchfck.toolchain.ir.printer import print_program

_NAME = re.compile(r"\b[A-Za-z_]\w*")


def check_names(written: str, program: Program, document: Document) -> None:
    known = [*(each.name for each in program.parameters), *(each.name for each in program.inputs), "inputs"]
    for name in _NAME.findall(written):
        if name not in known:
            raise document.error(("reference",), f"unknown name '{name}'", suggest(name, known))


def written_reference(written: str, function: Function, document: Document) -> Reference:
    """From the `reference` of a constructor's file, where any fault is its author's."""
    error, program = document.error, function.program
    texts = {parameter.name: str(parameter.value) for parameter in program.parameters}
    texts |= {binding.name: f"inputs[{index}]" for index, binding in enumerate(program.inputs)}
    text = " ".join(_NAME.sub(lambda name: texts.get(name[0], name[0]), written).split())
    try:
        expression = parse_expression(text)
    except ExpressionError as failure:
        hint = "a T2 expression has 0 to 256, + - * // % & | ^ and parentheses"
        raise error(("reference",), f"{failure}, near {text[failure.offset :][:20]!r}", hint) from None
    if expression.tokens > MAX_TOKEN_CAP:
        raise error(("reference",), f"its {expression.tokens} tokens pass the limit of {MAX_TOKEN_CAP}")
    if difference := _difference(expression, function):
        hint = "the IR wraps after every operation; an expression wraps only where it says % 256"
        raise error(("reference",), f"with {shown(function.parameters)} and {difference}", hint)
    return Reference(text, expression.tokens)


def derived_reference(function: Function) -> Reference:
    """From the program itself. Raises Rejected."""
    text = reference_of(function.program)
    try:
        expression = parse_expression(text)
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


def shown(values: dict[str, int]) -> str:
    return ", ".join(f"{name}={value}" for name, value in values.items()) or "no parameters"
