"""What a source-level spec gives forms for, and the tree in which each node is one such form."""

from typing import Any, Literal, NamedTuple

OperandKind = Literal["name", "names", "length", "numbers", "expression", "expressions", "block"]


class Term(NamedTuple):
    """`x = x + 1` is assign("x", add(variable("x"), number(1))). `parts` follow the op's operands."""

    op: str
    parts: tuple[Any, ...] = ()
    offset: int = 0


class Op(NamedTuple):
    operands: dict[str, OperandKind]
    meaning: str
    required: bool = True


def _binary(meaning: str, required: bool = True) -> Op:
    return Op({"left": "expression", "right": "expression"}, meaning, required)


_VALUE: dict[str, OperandKind] = {"value": "expression"}
_NAME: dict[str, OperandKind] = {"name": "name"}
_INDEX: dict[str, OperandKind] = {"index": "expression"}
_TEST: dict[str, OperandKind] = {"condition": "expression", "body": "block"}
_ARRAY: dict[str, OperandKind] = {"name": "name", "values": "numbers", "length": "length"}

STATEMENTS = {
    "input": Op(_NAME, "read the next input byte into the variable {name}"),
    "let": Op(_NAME | _VALUE, "make the variable {name}, and set it to {value}"),
    "assign": Op(_NAME | _VALUE, "set the variable {name} to {value}"),
    "array": Op(_ARRAY, "make the array {name}, which holds {values}"),
    "filled_array": Op(_ARRAY, "make the array {name}, which holds {length} copies of {values}", False),
    "store": Op(_NAME | _INDEX | _VALUE, "set element {index} of the array {name} to {value}"),
    "output": Op(_VALUE, "print {value}"),
    "if": Op(_TEST, "run {body} if {condition} is true"),
    "if_else": Op(_TEST | {"otherwise": "block"}, "run {body} if {condition} is true, and else {otherwise}"),
    "while": Op(_TEST, "test {condition}; if it is true, run {body} and repeat"),
    "procedure": Op(
        {"name": "name", "arguments": "names", "body": "block"},
        "define the function {name}; a call runs {body}, with {arguments} and variables of its own",
    ),
    "return": Op(_VALUE, "end the function, whose result is {value}"),
    "pass": Op({}, "do nothing", False),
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
    "not": Op(_VALUE, "{value} is false"),
    "negate": Op(_VALUE, "0 minus {value}"),
    "u8": Op(_VALUE, "1 if {value} is true, and else 0"),
    "wrap": Op(_VALUE, "{value} modulo 256, from 0 to 255", False),
    "true": Op({}, "true"),
    "false": Op({}, "false"),
    "element": Op(_NAME | _INDEX, "element {index} of the array {name}"),
    "call": Op({"name": "name", "arguments": "expressions"}, "the function {name}'s result for {arguments}"),
    "group": Op(_VALUE, "{value}, worked out first", False),
}
PROGRAM = Op({"definitions": "block", "body": "block"}, "the whole program, which runs {body}", False)
ARGUMENT = Op(_NAME, "an argument of a function", False)
OPS = STATEMENTS | EXPRESSIONS | {"program": PROGRAM, "argument": ARGUMENT}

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
SHUFFLED = (ARITHMETIC, COMPARISONS, LOGIC)


class Unreadable(Exception):
    """Text that is no program. `offset` is where it goes wrong."""

    def __init__(self, message: str, offset: int, hint: str = "") -> None:
        super().__init__(message)
        self.offset, self.hint = offset, hint
