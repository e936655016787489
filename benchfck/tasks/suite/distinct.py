"""Checking a template by what it does: questions that differ must not read the same.

A task's variables are changed one at a time, and the template is run again. What is fine depends on the task:
`input[0]` shows all of one byte, and half of two.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from benchfck.tasks.answers.family_names import family_named
from benchfck.tasks.suite.templates import Template

# Pairs of these run together alike in decimal or in hex, or have the same last digit, half or low bits.
_BYTES = (0, 1, 2, 11, 17, 129, 255)
_PAIRS = ((1, 11), (11, 1), (1, 17), (17, 1))
_STEPS = (64, 65, 74, 164, 1064)
_SHOWN_CHARACTERS = 60

# A list or a number is tried once for each template and length, which keeps this out of a stream's way.
_tried: set[tuple[object, ...]] = set()


def require_distinct(template: Template, variables: Mapping[str, Any], prompt: str = "") -> None:
    """`prompt` is the last user turn that these variables gave, where the caller has it."""
    for name in family_named(template.family).required:
        value = variables[name]
        if isinstance(value, str):
            if value not in prompt:
                _require_distinct(template, variables, name, [value, *_other_texts(value)])
            continue
        length = len(value) if isinstance(value, list) else 0
        shape = (template.text, variables.get("on_tape"), name, length)
        if shape not in _tried:
            _require_distinct(template, variables, name, _values_like(value))
            _tried.add(shape)


def require_distinct_in_any_suite(template: Template, variables: Mapping[str, Any]) -> None:
    """A sample's list may be shorter than a suite's. If the template shows a second value, two are tried."""
    require_distinct(template, variables)
    for name in family_named(template.family).required:
        if isinstance(variables[name], list) and len(variables[name]) == 1:
            longer = [{**variables, name: [1, last]} for last in (1, 2)]
            if template.last_turn(longer[0]) != template.last_turn(longer[1]):
                require_distinct(template, longer[0])


def _require_distinct(
    template: Template, variables: Mapping[str, Any], name: str, values: Sequence[Any]
) -> None:
    seen: dict[str, Any] = {}
    for value in values:
        other = seen.setdefault(template.last_turn({**variables, name: value}), value)
        if other != value:
            message = f"two questions would read the same: {_difference(name, other, value)}"
            hint = f"show all of it, as {{{{ {name} }}}} does"
            raise template.error(message, template.line_of(name), hint)


def _difference(name: str, one: object, other: object) -> str:
    if isinstance(one, str | dict) or len(f"{one}{other}") > _SHOWN_CHARACTERS:
        return f"the prompt does not show all of `{name}`"
    return f"`{name}` gives the same prompt for {one} and for {other}"


def _other_texts(text: str) -> Iterator[str]:
    """With one character changed, at each end and in the middle; and with a line moved out of its block."""
    visible = [place for place, character in enumerate(text) if not character.isspace()]
    for place in _ends_and_middle(len(visible)):
        at = visible[place]
        yield text[:at] + ("8" if text[at] == "7" else "7") + text[at + 1 :]
    head, indent, tail = text.rpartition("\n    ")
    if indent:
        yield f"{head}\n{tail}"


def _values_like(value: Any) -> list[Any]:
    if isinstance(value, int):
        return [*_STEPS]
    if isinstance(value, dict):
        return _other_edits(value)
    if value and isinstance(value[0], str):
        return _other_options(value)
    values = [_with(value, place, [byte]) for place in _ends_and_middle(len(value)) for byte in _BYTES]
    return values + [_with(value, 0, pair) for pair in _PAIRS if len(value) > 1]


def _other_edits(edit: dict[str, Any]) -> list[dict[str, Any]]:
    """Another change, and the same change in another place. A template may give the place either way."""
    elsewhere = {"before": f"7{edit['before']}", "after": f"{edit['after']}7", "offset": edit["offset"] + 1}
    return [edit, edit | {"new": f"{edit['new']}7"}, edit | elsewhere]


def _other_options(options: list[str]) -> list[list[str]]:
    """In another order, with the gap between two elsewhere, and with a change at the end of a long one."""
    long = "word " * 400
    pairs = [_with(options, 0, pair) for pair in (("1", "11"), ("11", "1"))]
    return pairs + [_with(options, place, [long + end]) for place in range(len(options)) for end in "78"]


def _with(values: list[Any], place: int, new: Sequence[Any]) -> list[Any]:
    return [*values[:place], *new, *values[place + len(new) :]]


def _ends_and_middle(length: int) -> list[int]:
    return sorted({0, length // 2, length - 1}) if length else []
