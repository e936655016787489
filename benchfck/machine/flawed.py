"""A tape machine with one known flaw."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from benchfck.base.jit import Bytes, Ints, jit
from benchfck.machine.program import (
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
    partners_of,
)

_MAX_OUTPUT = 4096


@dataclass(frozen=True)
class Flaw:
    # Added to the pointer that is reported. The run itself is right.
    pointer_error: int = 0
    # Cells stop at 0 and 255 instead of wrapping.
    saturates: bool = False
    # After this many steps, the pointer slips one cell to the right, once.
    slips_after: int | None = None


@jit
def _run(
    codes: Bytes,
    partners: Ints,
    data: Bytes,
    limit: int,
    saturates: bool,
    slip: int,
    tape: Bytes,
    output: Bytes,
) -> tuple[int, int, bool]:
    """The pointer, the number of bytes printed, and whether the program ended within `limit` steps."""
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
        elif (code == OPEN) == (tape[pointer] == 0):
            position = partners[position]
        position += 1
        steps += 1
    return pointer, written, position == len(codes)


class FlawedMachine:
    def __init__(self, flaw: Flaw, text: str) -> None:
        self._flaw, self._codes = flaw, codes_of(text)
        self._partners = partners_of(self._codes)

    def run(self, data: Sequence[int], limit: int = STEP_CAP) -> tuple[int, Bytes, list[int] | None]:
        """The pointer, the tape, and the output if the program halted."""
        tape, output = np.zeros(TAPE_CELLS, np.uint8), np.empty(_MAX_OUTPUT, np.uint8)
        slip = -1 if self._flaw.slips_after is None else self._flaw.slips_after
        pointer, written, halted = _run(
            self._codes,
            self._partners,
            np.array(data, np.uint8),
            limit,
            self._flaw.saturates,
            slip,
            tape,
            output,
        )
        return pointer + self._flaw.pointer_error, tape, output[:written].tolist() if halted else None
