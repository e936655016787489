"""Writing a program with no loop and no branch as one T2 expression.

`let a = x * 3; a = a // 2 + x; output a` is `(inputs[0] * 3 % 256 // 2 + inputs[0]) % 256`. Sums and
products can wait to be wrapped, so `% 256` stands only before a division and at the end.
"""

from typing import NamedTuple

from benchfck.tasks.answers.expression import MAX_CHARACTERS
from benchfck.tasks.generate.candidate import Rejected
from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.nodes import Expression, Program
from benchfck.toolchain.ir.value_ranges import bounds

_SUM, _PRODUCT, _ATOM = range(3)
# The product of two such values still fits in 64 bits.
_LARGEST = 2**31


def _unsayable(rule: str) -> Rejected:
    return Rejected("reference", f"no expression says what the program does: {rule}")


class _Value(NamedTuple):
    text: str
    binding: int
    low: int
    high: int

    def within(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"

    def wrapped(self) -> "_Value":
        fits = self.low >= 0 and self.high <= 255
        return self if fits else _Value(f"{self.within(_PRODUCT)} % 256", _PRODUCT, 0, 255)


def reference_of(program: Program) -> str:
    values = {
        each.name: _Value(f"inputs[{index}]", _ATOM, 0, 255) for index, each in enumerate(program.inputs)
    }
    *steps, last = program.body
    for statement in steps:
        if not isinstance(statement, nodes.Let | nodes.Assign):
            raise _unsayable("it may only assign, and then print once")
        values[statement.name] = _term(statement.value, values)
    if not isinstance(last, nodes.Output):
        raise _unsayable("it may only assign, and then print once")
    return _term(last.value, values).wrapped().text


def _term(expression: Expression, values: dict[str, _Value]) -> _Value:
    match expression:
        case nodes.Constant(value):
            return _Value(str(value), _ATOM, value, value)
        case nodes.Name(name):
            return values[name]
        case nodes.Unary("-", operand):
            return _term(nodes.Binary("-", nodes.Constant(0), operand), values)
        case nodes.Binary("+" | "-" | "*" | "//" | "%" as operator, left, right):
            term = _combined(operator, _term(left, values), _term(right, values))
            # Past the limit it is refused anyway, and a value that is used twice would go on doubling.
            term = term._replace(text=term.text[: MAX_CHARACTERS + 1])
            return term if max(-term.low, term.high) < _LARGEST else term.wrapped()
    raise _unsayable("it may use only + - * // and %")


def _combined(operator: str, left: _Value, right: _Value) -> _Value:
    if operator in ("//", "%"):
        left, right = left.wrapped(), right.wrapped()
        if not right.low:
            raise _unsayable("it may not divide by a value that can be 0")
    # A tighter bound on a remainder would leave out a `% 256` that released keys have.
    known = (0, 255) if operator == "%" else (left.low, left.high)
    low, high = bounds(operator, known, (right.low, right.high))
    binding = _SUM if operator in "+-" else _PRODUCT
    text = f"{left.within(binding)} {operator} {right.within(binding + 1)}"
    return _Value(text, binding, low, high)
