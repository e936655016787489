"""Reading T1 and T3 answers.

Their shapes are flat, so patterns match them in linear time at any nesting, and leave no room for a repeated
key, `true` or `1.0`. Numbers stay text, so a number of any length is merely wrong.
"""

import re
from dataclasses import dataclass

_SPACE = r"[ \t\r\n]*+"
_INTEGER = r"-?(?:0|[1-9][0-9]*+)"
_LIST = rf"\[{_SPACE}(?:{_INTEGER}{_SPACE}(?:,{_SPACE}{_INTEGER}{_SPACE})*+)?+\]"
_NUMBER = re.compile(r"-?[1-9][0-9]*|0")  # reads -0 as 0

_LATEX_TEXT = re.compile(r"\\(?:text[a-z]{0,2}|math[a-z]{2})\{([^{}]*+)\}")
_ESCAPED = re.compile(r'\\(?=[{}\[\]"])')
# Each becomes a space, so that the digits on its two sides never join into a new number.
_DECORATION = re.compile(r"\\(?:left|right|q?quad|[,;:! \\])|[*`~\xa0\u202f]")


def _member(name: str, value: str) -> str:
    return rf'{_SPACE}"{name}"{_SPACE}:{_SPACE}({value}){_SPACE}'


_POINTER, _CELLS = _member("pointer", _INTEGER), _member("cells", _LIST)
_STATE = re.compile(rf"\{{(?:{_POINTER},{_CELLS}|{_CELLS},{_POINTER})\}}")
_OUTPUT = re.compile(rf"\{{{_member('output', f'null|{_LIST}')}\}}")


@dataclass(slots=True)
class State:
    pointer: str
    cells: list[str]

    def __str__(self) -> str:
        return f'{{"pointer": {self.pointer}, "cells": [{", ".join(self.cells)}]}}'


def read_state(text: str, *, strict: bool) -> State | None:
    match = _find(_STATE, text, strict)
    if match is None:
        return None
    return State(_NUMBER.findall(match[1] or match[4])[0], _NUMBER.findall(match[2] or match[3]))


def read_output(text: str, *, strict: bool) -> str | None:
    """The answer, in the spelling of a perfect response."""
    match = _find(_OUTPUT, text, strict)
    if match is None:
        return None
    value = "null" if match[1] == "null" else f"[{', '.join(_NUMBER.findall(match[1]))}]"
    return f'{{"output": {value}}}'


def _find(shape: re.Pattern[str], text: str, strict: bool) -> re.Match[str] | None:
    if strict:
        return shape.fullmatch(text.strip())
    last = None
    for match in shape.finditer(_unwrapped(text)):
        last = match
    return last


def _unwrapped(text: str) -> str:
    return _ESCAPED.sub("", _DECORATION.sub(" ", _LATEX_TEXT.sub(r" \1 ", text)))
