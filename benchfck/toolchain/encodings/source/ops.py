"""What a source-level spec gives forms for, and the tree in which each node is one such form."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from benchfck.base.plain import record

OperandKind = Literal["name", "names", "length", "numbers", "expression", "expressions", "block"]
# What a language may allow with no form of its own. The first four are constructs of ir/rewrites.
Allowance = Literal[
    "recursion", "forward_call", "early_return", "array_of", "bool_calls", "floored_remainder"
]


@record(slots=True)
class Term:
    """`x = x + 1` is assign("x", add(variable("x"), number(1))). `parts` follow the op's operands.

    An `if` or `if_else` has one more part, last: its list of `else_if` terms.
    """

    op: str
    parts: tuple[Any, ...] = ()
    offset: int = 0

    def same_as(self, op: str, *parts: object) -> bool:
        """Wherever it stands in the text."""
        return self.op == op and self.parts == parts


class SourceOp(NamedTuple):
    operands: dict[str, OperandKind]
    meaning: str
    required: bool = True


def _binary(meaning: str, required: bool = True) -> SourceOp:
    return SourceOp({"left": "expression", "right": "expression"}, meaning, required)


_VALUE: dict[str, OperandKind] = {"value": "expression"}
_NAME: dict[str, OperandKind] = {"name": "name"}
_INDEX: dict[str, OperandKind] = {"index": "expression"}
_TEST: dict[str, OperandKind] = {"condition": "expression", "body": "block"}
_ARRAY: dict[str, OperandKind] = {"name": "name", "values": "numbers", "length": "length"}
_PROCEDURE: dict[str, OperandKind] = {"name": "name", "arguments": "names", "body": "block"}
_CALL: dict[str, OperandKind] = {"name": "name", "arguments": "expressions"}
_FOR: dict[str, OperandKind] = {"name": "name", "stop": "expression", "body": "block"}
_ONCE = "{stop} is worked out once"

STATEMENTS = {
    "input": SourceOp(_NAME, "read the next input byte into the variable {name}"),
    "let": SourceOp(_NAME | _VALUE, "make the variable {name}, and set it to {value}"),
    "assign": SourceOp(_NAME | _VALUE, "set the variable {name} to {value}"),
    "array": SourceOp(_ARRAY, "make the array {name}, which holds {values}"),
    "filled_array": SourceOp(_ARRAY, "make the array {name}, which holds {length} copies of {values}", False),
    "store": SourceOp(_NAME | _INDEX | _VALUE, "set element {index} of the array {name} to {value}"),
    "output": SourceOp(_VALUE, "print {value}"),
    "if": SourceOp(_TEST, "run {body} if {condition} is true"),
    "if_else": SourceOp(
        _TEST | {"otherwise": "block"}, "run {body} if {condition} is true, and else {otherwise}"
    ),
    "while": SourceOp(_TEST, "test {condition}; if it is true, run {body} and repeat"),
    "procedure": SourceOp(
        _PROCEDURE,
        "define the function {name}; a call runs {body}, with {arguments} and variables of its own",
    ),
    "return": SourceOp(_VALUE, "end the function, whose result is {value}"),
    "pass": SourceOp({}, "do nothing", False),
    "for": SourceOp(
        _FOR | {"start": "expression"},
        f"run {{body}} for each {{name}} from {{start}} up to, but not including, {{stop}}; {_ONCE}",
        False,
    ),
    "for_from_zero": SourceOp(
        _FOR, f"run {{body}} for each {{name}} from 0 up to, but not including, {{stop}}; {_ONCE}", False
    ),
    "break": SourceOp({}, "leave the innermost loop", False),
    "continue": SourceOp({}, "go on to the next trip of the innermost loop", False),
    "perform": SourceOp(_CALL, "call the function {name} with {arguments}, and drop any result", False),
    "leave": SourceOp({}, "end the function, which has no result", False),
    "void_procedure": SourceOp(
        _PROCEDURE,
        "define the function {name}, which has no result; a call runs {body}, with {arguments}",
        False,
    ),
    "declaration": SourceOp(
        _NAME | {"arguments": "names"}, "the function {name} is defined further down", False
    ),
    "void_declaration": SourceOp(
        _NAME | {"arguments": "names"}, "the function {name}, which has no result, comes further down", False
    ),
}
EXPRESSIONS = {
    "add": _binary("{left} plus {right}"),
    "subtract": _binary("{left} minus {right}"),
    "multiply": _binary("{left} times {right}"),
    "divide": _binary("{left} divided by {right}, rounded down; 0 if {right} is 0"),
    "remainder": _binary("the remainder of {left} divided by {right}; {left} if {right} is 0"),
    "safe_divide": _binary("{left} divided by {right}, rounded down; 0 if {right} is 0", False),
    "safe_remainder": _binary("the remainder of {left} divided by {right}; {left} if {right} is 0", False),
    "equal": _binary("{left} equals {right}"),
    "not_equal": _binary("{left} does not equal {right}"),
    "less": _binary("{left} is less than {right}"),
    "less_equal": _binary("{left} is at most {right}"),
    "greater": _binary("{left} is greater than {right}"),
    "greater_equal": _binary("{left} is at least {right}"),
    "and": _binary("both are true"),
    "or": _binary("at least one is true"),
    "not": SourceOp(_VALUE, "{value} is false"),
    "negate": SourceOp(_VALUE, "0 minus {value}"),
    "u8": SourceOp(_VALUE, "1 if {value} is true, and else 0"),
    "wrap": SourceOp(_VALUE, "{value} modulo 256, from 0 to 255", False),
    "true": SourceOp({}, "true"),
    "false": SourceOp({}, "false"),
    "element": SourceOp(_NAME | _INDEX, "element {index} of the array {name}"),
    "call": SourceOp(_CALL, "the function {name}'s result for {arguments}"),
    "group": SourceOp(_VALUE, "{value}, worked out first", False),
    "length": SourceOp(_NAME, "the number of elements of the array {name}", False),
    "bit_and": _binary("the bits that are set in both {left} and {right}", False),
    "bit_or": _binary("the bits that are set in {left} or in {right}", False),
    "bit_xor": _binary("the bits that are set in just one of {left} and {right}", False),
    "shift_left": _binary("{left} times 2 to the power {right}", False),
    "shift_right": _binary("{left} divided by 2 to the power {right}, rounded down", False),
    "safe_shift_left": _binary("{left} times 2 to the power {right}; 0 if {right} is 8 or more", False),
    "safe_shift_right": _binary("{left} divided by 2 to the power {right}, rounded down", False),
}
PARTS = {
    "program": SourceOp(
        {"definitions": "block", "body": "block"}, "the whole program, which runs {body}", False
    ),
    "value_of": SourceOp(_NAME, "the value of the variable {name}", False),
    "argument": SourceOp(_NAME, "an argument of a function", False),
    "array_argument": SourceOp(_NAME, "an argument that is an array of the caller's, not a copy", False),
    "else_if": SourceOp(
        _TEST, "within an if: where no test above was true, run {body} if {condition} is true", False
    ),
}
OPS = STATEMENTS | EXPRESSIONS | PARTS

# Each op's operator in the IR. A shuffle stays within one of these tables, so that types are kept.
ARITHMETIC = {"add": "+", "subtract": "-", "multiply": "*", "divide": "//", "remainder": "%"}
COMPARISONS = {
    "equal": "==",
    "not_equal": "!=",
    "less": "<",
    "less_equal": "<=",
    "greater": ">",
    "greater_equal": ">=",
}
LOGIC = {"and": "and", "or": "or"}
BITWISE = {"bit_and": "&", "bit_or": "|", "bit_xor": "^", "shift_left": "<<", "shift_right": ">>"}
SHUFFLED = (ARITHMETIC, COMPARISONS, LOGIC, BITWISE)
OPERATORS = ARITHMETIC | COMPARISONS | LOGIC | BITWISE

BRANCHING = ("if", "if_else")
FOR_LOOPS = ("for", "for_from_zero")
PROCEDURES = ("procedure", "void_procedure")
DECLARATIONS = ("declaration", "void_declaration")
# The forms that a construct of the IR needs. Without them, the program is rewritten to do without it.
FORMS_OF = {
    "for": ["for"],
    "loop_exit": ["break", "continue"],
    "rich_procedure": ["perform"],
    "len": ["length"],
    "bitwise": [*BITWISE],
}
# A legend lists these only for a program that has them, so that they lengthen no other prompt.
EXTRAS = {
    *(op for ops in FORMS_OF.values() for op in ops),
    *DECLARATIONS,
    *("for_from_zero", "leave", "void_procedure", "array_argument", "else_if"),
    *("safe_shift_left", "safe_shift_right"),
}


class Unreadable(Exception):
    """Text that is no program. `offset` is where it goes wrong."""

    def __init__(self, message: str, offset: int, hint: str = "") -> None:
        super().__init__(message)
        self.offset, self.hint = offset, hint


def terms_in(part: object) -> Iterator[Term]:
    """Every term in a term, or in a list of them."""
    if isinstance(part, Term):
        yield part
        part = [*part.parts]
    if isinstance(part, list):
        for inner in part:
            yield from terms_in(inner)
