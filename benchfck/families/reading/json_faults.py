"""Saying why a reply holds no JSON answer, for a reader of the report."""

import re

_OBJECT = re.compile(r"\{[^{}]*+\}")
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


def json_fault(text: str, *names: str) -> str:
    """The first fault of the last object that names one of these keys."""
    objects = [found for found in _OBJECT.findall(text) if _KEY.search(found)]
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
