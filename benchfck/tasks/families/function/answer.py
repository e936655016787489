"""Reading a T2 answer: `def solve(inputs):` and one `return [EXPR]`. Nothing is ever executed."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from benchfck.base.errors import CheckFailed
from benchfck.tasks.answers.expression import (
    MAX_CHARACTERS,
    MAX_TOKEN_CAP,
    Expression,
    ExpressionError,
    parse_expression,
)
from benchfck.tasks.answers.family import PROGRAM_VARIABLES, Example, Family, Verdict
from benchfck.tasks.answers.task_records import Key

_INPUT_COUNTS = {256**count: count for count in (1, 2, 3)}

_COMMENT = re.compile(r"#[^\n]*+")
_GAP = rf"(?:[ \t\r\n]++|{_COMMENT.pattern})*+"
START = re.compile(r"def[ \t]++solve[ \t]*+\([ \t]*+inputs")
_BODY = rf"(?:[0-9a-fA-FxXoO+\-*/%&|^() \t\r\n]++|inputs\s*+\[[0-9\s]*+\]|{_COMMENT.pattern})*+"
_RETURN = rf"{_GAP}return[ \t]*+\[(?P<expression>{_BODY})\]"
_EXACT = re.compile(rf"{START.pattern}[ \t]*+\)[ \t]*+:{_RETURN}{_GAP}")

_TYPE_HINTS = r"[ \t]*+(?::[^()\n]*+)?\)[ \t]*+(?:->[^:\n]*+)?:"
_DOCSTRING = r"""(?>"{3}.*?"{3}|'{3}.*?'{3})"""
# With any of these after the list, the function returns something else than the list.
_CONTINUED = r"[ \t]*+(?:[\[+%&|^]|\*++[ \t]*+[\w(]|,[ \t]*+[\[\d]|\.\w|(?:if|and|or)\b)"
_LOOSE = re.compile(
    rf"{START.pattern}{_TYPE_HINTS}(?:{_GAP}{_DOCSTRING})?{_RETURN}(?!{_CONTINUED})", re.DOTALL
)
_ATTEMPT = re.compile(r"return\b[^\n]{0,200}?inputs\s*+\[")
# Only to say why a reply is unparsed.
_ANY_RETURN = re.compile(r"return[ \t]*+\[([^#\n]*+)")
_FOREIGN = re.compile(r"\*\*|<<|>>|(?<!/)/(?!/)|\b\d++\.\d*+|\b(?!inputs\b)[^\W\d]\w*+|[<>=!]=?|[~,]")


@dataclass(slots=True, kw_only=True)
class FunctionKey(Key):
    # The output for every input, in hex. The first input varies slowest.
    table: str
    token_cap: int | None = None

    def notes(self) -> dict[str, object]:
        return {"token_cap": self.token_cap}


@dataclass(slots=True)
class WrittenFunction:
    text: str
    # None when the text is too long to parse, which puts it over every token cap.
    expression: Expression | None


def function_answer(expression: str) -> str:
    return f"def solve(inputs):\n    return [{expression}]"


def _function(match: re.Match[str] | None) -> WrittenFunction | None:
    if match is None:
        return None
    text = " ".join(_COMMENT.sub("", match["expression"]).split())
    if len(text) > MAX_CHARACTERS:
        return WrittenFunction(text, None)
    try:
        return WrittenFunction(text, parse_expression(text))
    except ExpressionError:
        return None


class FunctionFamily(Family[WrittenFunction]):
    name, title = "T2", "T2 function"
    summary = "Which expression equals the program on every input?"
    variables = (*PROGRAM_VARIABLES, "input_count", "token_cap")
    required = ("program",)
    key_type = FunctionKey
    rule = (
        "def solve(inputs): and one return [EXPR], with comments allowed; permissive_extract also allows "
        "type hints and a docstring. EXPR must be within the token cap and right on every input."
    )
    example_keys = {
        "T2": {
            "answer": function_answer("inputs[0] // 3 & 255"),
            "table": bytes(x // 3 for x in range(256)).hex(),
            "token_cap": 15,
        }
    }
    examples = (
        Example("T2", function_answer("-inputs[0] // -3"), "correct", "correct"),
        Example(
            "T2", function_answer("inputs[0] // (1 + 1 + 1 + 0 * (1 + 2 + 3 + 4))"), "correct", "correct"
        ),
        Example(
            "T2", f"```python\n{function_answer('inputs[0] // 3')}  # a third\n```", "unparsed", "correct"
        ),
        Example("T2", function_answer("inputs[0] // 3 + 0 // inputs[0]"), "wrong", "wrong"),
        Example("T2", function_answer("inputs[0] // 3 + 256"), "wrong", "wrong"),
        Example("T2", function_answer("inputs[0] // 3" + " + 0" * 7), "over_token_cap", "over_token_cap"),
        Example("T2", function_answer("inputs[0] // 3 % 257"), "unparsed", "unparsed"),
        Example("T2", function_answer("int(inputs[0] / 3)"), "unparsed", "unparsed"),
        Example(
            "T2",
            f"{function_answer('inputs[0] // 3')}\nNo:\n{function_answer('inputs[0] >> 2')}",
            "unparsed",
            "unparsed",
        ),
    )

    def read(self, text: str, labels: Sequence[str] | None, *, strict: bool) -> WrittenFunction | None:
        if strict:
            return _function(_EXACT.fullmatch(text.strip()))
        text = text.replace("\xa0", " ").replace("\u202f", " ")  # chat pages indent with these
        # Each candidate ends where the next begins, so no character is read twice.
        end = len(text)
        for start in reversed([match.start() for match in START.finditer(text)]):
            if function := _function(_LOOSE.match(text, start, end)):
                return function
            if _ATTEMPT.search(text, start, end):
                return None  # a malformed function makes those before it drafts
            end = start
        return None

    def spelling(self, answer: WrittenFunction) -> str:
        return function_answer(answer.text)

    def why_unparsed(self, text: str) -> str:
        starts = [match.start() for match in START.finditer(text)]
        if not starts:
            return "The reply has no `def solve(inputs):`."
        if not (returned := _ANY_RETURN.search(text, starts[-1])):
            return "The function has no `return [EXPR]`."
        expression = returned[1].rpartition("]")[0].strip()
        try:
            parse_expression(expression)
        except ExpressionError as error:
            if foreign := _FOREIGN.search(expression):
                return f"`{foreign[0]:.40}` is not part of the expression language."
            near = expression[max(0, error.offset - 10) :]
            return f"The expression is not well formed: {error}, at `{near:.30}`."
        return "The function does more than `return [EXPR]`."

    def judge(self, key: Key, answer: WrittenFunction) -> Verdict:
        key = FunctionKey.of(key)
        table = np.frombuffer(bytes.fromhex(key.table), np.uint8)
        if len(table) not in _INPUT_COUNTS:
            raise CheckFailed("a T2 key does not hold an output for every input")
        if answer.expression is None:
            return Verdict("over_token_cap", answer.text)
        tokens = answer.expression.tokens
        if tokens > (key.token_cap or MAX_TOKEN_CAP):
            return Verdict("over_token_cap", answer.text, {"tokens": tokens})
        input_count = _INPUT_COUNTS[len(table)]
        values, defined = answer.expression.evaluate(input_count)
        right = defined & (values == table)
        first = int(right.argmin())
        if right[first]:
            return Verdict("correct", answer.text, {"tokens": tokens})
        shown = {"input": list(first.to_bytes(input_count)), "expected": int(table[first])}
        if defined[first]:
            shown["got"] = int(values[first])
        return Verdict("wrong", answer.text, {"tokens": tokens, "counterexample": shown})

    def remarks(self, details: Mapping[str, Any]) -> list[str]:
        remarks = [f"{details['tokens']} tokens"] if details else []
        if shown := details.get("counterexample"):
            got = f"gives {shown['got']}" if "got" in shown else "has no value"
            remarks.append(f"on input {shown['input']} it {got}, and the program prints {shown['expected']}")
        return remarks
