"""Reading answers that are small JSON objects, and saying why a reply holds none.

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

# Only to say why a reply is unparsed.
OBJECT = re.compile(r"\{[^{}]*+\}")
_KEY = re.compile(r"""(["']?)\b(\w++)["']?\s*+:""")
_VALUE_FAULTS = (
    (re.compile(r"-?\b\d++(?:\.\d*+|[eE][+-]?\d++)"), "is not written as a whole number"),
    (re.compile(r"\b0[xXbBoO]?[0-9a-fA-F]++\b"), "is not plain decimal, without leading zeros"),
    (re.compile(r"\.{3}|…"), "leaves values out"),
    (re.compile(r""""[^"]*+"|'[^']*+'"""), "is text, where a number belongs"),
    (re.compile(r"\b(?!null\b)[^\W\d]\w*+"), "is a word, where a number belongs"),
    (re.compile(r"\d++\s*+[-+*/%]\s*+\d++"), "is arithmetic, where a number belongs"),
    (re.compile(r",\s*+[\]}]"), "has a comma too many"),
    (re.compile(r"\d++\s++\d++"), "lacks a comma"),
)


def member(name: str, value: str) -> str:
    return rf'{_SPACE}"{name}"{_SPACE}:{_SPACE}({value}){_SPACE}'


_OUTPUT = re.compile(rf"\{{{member('output', f'null|{LIST}')}\}}")


def output_answer(output: Iterable[int] | None) -> str:
    """No output means that the program never halts."""
    numbers = "null" if output is None else list(map(int, output))
    return f'{{"output": {numbers}}}'


def read_output(text: str, *, strict: bool) -> str | None:
    """The answer, in the spelling of a perfect reply."""
    match = find(_OUTPUT, text, strict)
    if match is None:
        return None
    value = "null" if match[1] == "null" else f"[{', '.join(NUMBER.findall(match[1]))}]"
    return f'{{"output": {value}}}'


def find(shape: re.Pattern[str], text: str, strict: bool) -> re.Match[str] | None:
    if strict:
        return shape.fullmatch(text.strip())
    text = _as_json(unwrapped(text))
    last = None
    for match in shape.finditer(text):
        last = match
    return None if last and _is_superseded(last, text) else last


def _is_superseded(answer: re.Match[str], text: str) -> bool:
    """A malformed answer that comes later makes this one a draft."""
    return any(f'"{attempt[1]}"' in answer[0] for attempt in _ATTEMPT.finditer(text, answer.end()))


def _as_json(text: str) -> str:
    return _NONE.sub(" null", _LAST_COMMA.sub("", _LOOSE_KEY.sub(r'\1"\2"', text)))


def unwrapped(text: str) -> str:
    return _ESCAPED.sub("", _DECORATION.sub(" ", _LATEX_TEXT.sub(r" \1 ", text)))


def json_fault(text: str, *names: str) -> str:
    """The first fault of the last object that names one of these keys."""
    objects = [found for found in OBJECT.findall(text) if _KEY.search(found)]
    if not objects:
        if text.count("{") > text.count("}"):
            return "A JSON object is opened and never closed."
        return f"The reply holds no JSON object with {_listed(names)}."
    last = next((found for found in reversed(objects) if any(name in found for name in names)), objects[-1])
    keys = _KEY.findall(last)
    written = [name for _, name in keys]
    if sorted(written) != sorted(names):
        return f"The object has {_listed(written[:8])}, and must have exactly {_listed(names)}."
    if any(quote != '"' for quote, _ in keys):
        return "The object's keys are not in double quotes."
    values = _KEY.sub(" ", last)
    for pattern, fault in _VALUE_FAULTS:
        if found := pattern.search(values):
            return f"`{found[0]:.40}` {fault}."
    return f"The values in `{last:.80}` do not have the shape that the prompt asks for."


def _listed(names: tuple[str, ...] | list[str]) -> str:
    quoted = ", ".join(f"`{name:.40}`" for name in names)
    return f"the key {quoted}" if len(names) == 1 else f"the keys {quoted}"
