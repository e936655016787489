"""Reading a T2 answer: `def solve(inputs):` and one `return [EXPR]`. Nothing is ever executed."""

import re
from dataclasses import dataclass

from benchfck.families.function.expression import (
    MAX_CHARACTERS,
    Expression,
    ExpressionError,
    parse_expression,
)

_COMMENT = re.compile(r"#[^\n]*+")
_GAP = rf"(?:[ \t\r\n]++|{_COMMENT.pattern})*+"
_START = re.compile(r"def[ \t]++solve[ \t]*+\([ \t]*+inputs")
_BODY = rf"(?:[0-9a-fA-FxXoO+\-*/%&|^() \t\r\n]++|inputs\s*+\[[0-9\s]*+\]|{_COMMENT.pattern})*+"
_RETURN = rf"{_GAP}return[ \t]*+\[(?P<expression>{_BODY})\]"
_EXACT = re.compile(rf"{_START.pattern}[ \t]*+\)[ \t]*+:{_RETURN}{_GAP}")

_TYPE_HINTS = r"[ \t]*+(?::[^()\n]*+)?\)[ \t]*+(?:->[^:\n]*+)?:"
_DOCSTRING = r"""(?>"{3}.*?"{3}|'{3}.*?'{3})"""
# With any of these after the list, the function returns something else than the list.
_CONTINUED = r"[ \t]*+(?:[\[+%&|^]|\*++[ \t]*+[\w(]|,[ \t]*+[\[\d]|\.\w|(?:if|and|or)\b)"
_LOOSE = re.compile(
    rf"{_START.pattern}{_TYPE_HINTS}(?:{_GAP}{_DOCSTRING})?{_RETURN}(?!{_CONTINUED})", re.DOTALL
)


@dataclass(slots=True)
class Function:
    text: str
    # None when the text is too long to parse, which puts it over every token cap.
    expression: Expression | None


def read_function(text: str, *, strict: bool) -> Function | None:
    if strict:
        return _function(_EXACT.fullmatch(text.strip()))
    text = text.replace("\xa0", " ").replace("\u202f", " ")  # chat pages indent with these
    # Each candidate ends where the next begins, so no character is read twice.
    end = len(text)
    for start in reversed([match.start() for match in _START.finditer(text)]):
        if function := _function(_LOOSE.match(text, start, end)):
            return function
        end = start
    return None


def _function(match: re.Match[str] | None) -> Function | None:
    if match is None:
        return None
    text = " ".join(_COMMENT.sub("", match["expression"]).split())
    if len(text) > MAX_CHARACTERS:
        return Function(text, None)
    try:
        return Function(text, parse_expression(text))
    except ExpressionError:
        return None
