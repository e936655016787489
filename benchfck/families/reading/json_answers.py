"""Reading answers that are small JSON objects.

Regular expressions read them, since a JSON parser would accept a repeated key, `true` or `1.0`, and fail on
deep nesting. Numbers stay text, so one of 5,000 digits is a wrong answer and not a crash.
"""

import re
from collections.abc import Iterable

_SPACE = r"[ \t\r\n]*+"
INTEGER = r"-?(?:0|[1-9][0-9]*+)"
LIST = rf"\[{_SPACE}(?:{INTEGER}{_SPACE}(?:,{_SPACE}{INTEGER}{_SPACE})*+)?+\]"
NUMBER = re.compile(r"-?[1-9][0-9]*|0")  # reads -0 as 0

_LATEX_TEXT = re.compile(r"\\(?:text[a-z]{0,2}|math[a-z]{2})\{([^{}]*+)\}")
_ESCAPED = re.compile(r'\\(?=[{}\[\]"])')
# Each becomes a space, so that the digits on its two sides never join into a new number.
_DECORATION = re.compile(r"\\(?:left|right|q?quad|[,;:! \\])|[*`~\xa0\u202f]")
# How Python, JavaScript and word processors write what JSON writes otherwise.
_LOOSE_KEY = re.compile(r"""([{,]\s*+)['‘’“”]?(\w++)['‘’“”]?(?=\s*+:)""")
_LAST_COMMA = re.compile(r"(?<=[\d\]])\s*+,(?=\s*+[\]}])")
_NONE = re.compile(r"(?<=:)\s*+None\b")
# The start of an object that has a number for one of the answers' keys, however badly it goes on.
_ATTEMPT = re.compile(r"""\{\s*+"(\w++)"\s*+:[\s\[("'-]*+\d""")


def member(name: str, value: str) -> str:
    return rf'{_SPACE}"{name}"{_SPACE}:{_SPACE}({value}){_SPACE}'


_OUTPUT = re.compile(rf"\{{{member('output', f'null|{LIST}')}\}}")


def output_answer(output: Iterable[int] | None) -> str:
    """No output means that the program never halts."""
    numbers = "null" if output is None else list(map(int, output))
    return f'{{"output": {numbers}}}'


def read_output(text: str, *, strict: bool, version: int) -> str | None:
    """The answer, in the spelling of a perfect reply."""
    match = find(_OUTPUT, text, strict, version)
    if match is None:
        return None
    value = "null" if match[1] == "null" else f"[{', '.join(NUMBER.findall(match[1]))}]"
    return f'{{"output": {value}}}'


def find(shape: re.Pattern[str], text: str, strict: bool, version: int) -> re.Match[str] | None:
    if strict:
        return shape.fullmatch(text.strip())
    text = _unwrapped(text) if version < 3 else _as_json(_unwrapped(text))
    last = None
    for match in shape.finditer(text):
        last = match
    if last and version >= 3 and _is_superseded(last, text):
        return None
    return last


def _is_superseded(answer: re.Match[str], text: str) -> bool:
    """A malformed answer that comes later makes this one a draft."""
    return any(f'"{attempt[1]}"' in answer[0] for attempt in _ATTEMPT.finditer(text, answer.end()))


def _as_json(text: str) -> str:
    return _NONE.sub(" null", _LAST_COMMA.sub("", _LOOSE_KEY.sub(r'\1"\2"', text)))


def _unwrapped(text: str) -> str:
    return _ESCAPED.sub("", _DECORATION.sub(" ", _LATEX_TEXT.sub(r" \1 ", text)))
