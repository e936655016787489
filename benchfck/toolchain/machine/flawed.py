"""A tape machine with one known flaw."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from benchfck.base.jit import Bytes, Ints, jit
from benchfck.toolchain.machine.program import (
    ADD,
    INPUT,
    LEFT,
    OPEN,
    OUTPUT,
    RIGHT,
    STEP_CAP,
    SUBTRACT,
    TAPE_CELLS,
    codes_of,
)

_MAX_OUTPUT = 4096
# A flaw as the kernel takes it: `saturates`, the step of the slip or -1, and `loops_once`.
_Flaws = tuple[bool, int, bool]


@dataclass(frozen=True)
class Flaw:
    # Added to the pointer that is reported. The run itself is right.
    pointer_error: int = 0
    # Cells stop at 0 and 255 instead of wrapping.
    saturates: bool = False
    # After this many steps, the pointer slips one cell to the right, once.
    slips_after: int | None = None
    # No loop makes a second trip.
    loops_once: bool = False

    def bites_within(self, steps: float) -> bool:
        """Whether it can change a run this long. If so, the run may never end, so `run` has a limit."""
        slips = self.slips_after is not None and self.slips_after < steps
        return self.saturates or self.loops_once or slips


@jit
def _run(
    codes: Bytes, partners: Ints, flaw: _Flaws, data: Bytes, limit: int, tape: Bytes, output: Bytes
) -> tuple[int, int, bool]:
    """The pointer, the number of bytes printed, and whether the program ended within `limit` steps."""
    saturates, slip, loops_once = flaw
    position = pointer = steps = read = written = 0
    while position < len(codes) and steps < limit:
        if steps == slip:
            pointer = (pointer + 1) % TAPE_CELLS
        code = codes[position]
        if code == RIGHT:
            pointer = (pointer + 1) % TAPE_CELLS
        elif code == LEFT:
            pointer = (pointer - 1) % TAPE_CELLS
        elif code == ADD:
            if not (saturates and tape[pointer] == 255):
                tape[pointer] = (tape[pointer] + 1) & 255
        elif code == SUBTRACT:
            if not (saturates and tape[pointer] == 0):
                tape[pointer] = (tape[pointer] + 255) & 255
        elif code == INPUT:
            tape[pointer] = data[read] if read < len(data) else 0
            read += 1
        elif code == OUTPUT:
            if written < len(output):
                output[written] = tape[pointer]
                written += 1
        elif (code == OPEN) == (tape[pointer] == 0) and (code == OPEN or not loops_once):
            position = partners[position]
        position += 1
        steps += 1
    return pointer, written, position == len(codes)


@lru_cache(maxsize=4)
def _partners(text: str) -> Ints:
    """A misread program may have a bracket with no partner. That one never jumps."""
    partners, opened = np.arange(len(text)), []
    for bracket in re.finditer(r"[\[\]]", text):
        if bracket[0] == "[":
            opened.append(bracket.start())
        elif opened:
            start = opened.pop()
            partners[start], partners[bracket.start()] = bracket.start(), start
    return partners


class FlawedMachine:
    def __init__(self, flaw: Flaw, text: str) -> None:
        self._flaw, self._codes = flaw, codes_of(text)
        self._partners = _partners(text)

    def run(self, data: Sequence[int], limit: int = STEP_CAP) -> tuple[int, Bytes, list[int] | None]:
        """The pointer, the tape, and the output if the program halted."""
        tape, output = np.zeros(TAPE_CELLS, np.uint8), np.empty(_MAX_OUTPUT, np.uint8)
        slip = -1 if self._flaw.slips_after is None else self._flaw.slips_after
        flaw, given = (self._flaw.saturates, slip, self._flaw.loops_once), np.array(data, np.uint8)
        pointer, written, halted = _run(self._codes, self._partners, flaw, given, limit, tape, output)
        return pointer + self._flaw.pointer_error, tape, output[:written].tolist() if halted else None
