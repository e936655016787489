"""Showing an edit in an encoding's own text."""

from typing import TypedDict

import numpy as np

from benchfck.toolchain.encodings.row_codec import RowCodec

_MIN_CONTEXT_UNITS = 3
_MIN_CONTEXT_CHARACTERS = 12


class ShownEdit(TypedDict):
    offset: int
    old: str
    new: str
    before: str
    after: str


def show_edit(codec: RowCodec, program: str, text: str, edited: str) -> ShownEdit:
    """The units that differ, and enough units around them that the passage occurs only once in `text`."""
    units, new, separator = codec.units(program), codec.units(edited), codec.spec.separator
    changed = np.flatnonzero((units != new).any(axis=0))
    start, end = int(changed[0]), int(changed[-1]) + 1
    old = codec.write(units[:, start:end])
    reach = _MIN_CONTEXT_UNITS
    while True:
        before = codec.write(units[:, max(0, start - reach) : start]) + (separator if start else "")
        after = (separator if end < units.shape[1] else "") + codec.write(units[:, end : end + reach])
        passage = before + old + after
        enough = max(len(before), len(after)) >= _MIN_CONTEXT_CHARACTERS
        if reach >= units.shape[1] or (enough and text.find(passage) == text.rfind(passage)):
            offset = text.find(passage) + len(before)
            replacement = codec.write(new[:, start:end])
            return ShownEdit(offset=offset, old=old, new=replacement, before=before, after=after)
        reach += (reach + 1) // 2
