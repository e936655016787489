"""The definition of the machine: one instruction at a time, for any Brainfuck program."""

import numpy as np

from benchfck.base.jit import Bytes, Ints, jit
from benchfck.toolchain.machine.program import (
    ADD,
    CLOSE,
    INPUT,
    LEFT,
    OPEN,
    OUTPUT,
    RIGHT,
    STEP_CAP,
    SUBTRACT,
    TAPE_CELLS,
    Outcome,
    Status,
    codes_of,
    partners_of,
)

_OUTPUT_CHUNK = 4096


@jit
def _advance(
    codes: Bytes, partners: Ints, tape: Bytes, data: Bytes, output: Bytes, registers: Ints, limit: int
) -> tuple[int, bool]:
    """Step until the program ends, `limit` steps are taken, `output` is full or a move would leave the tape.

    Returns how many bytes were written, and whether it stopped at the tape's edge.
    """
    position, pointer, steps, read = registers[0], registers[1], registers[2], registers[3]
    written, at_edge = 0, False
    while position < len(codes) and steps < limit and written < len(output):
        code = codes[position]
        if code in (RIGHT, LEFT):
            moved = pointer + 1 if code == RIGHT else pointer - 1
            if not 0 <= moved < len(tape):
                at_edge = True
                break
            pointer = moved
        elif code == ADD:
            tape[pointer] = (tape[pointer] + 1) & 255
        elif code == SUBTRACT:
            tape[pointer] = (tape[pointer] + 255) & 255
        elif code == INPUT:
            tape[pointer] = data[read] if read < len(data) else 0
            read = min(read + 1, len(data))
        elif code == OUTPUT:
            output[written] = tape[pointer]
            written += 1
        elif (code == OPEN and tape[pointer] == 0) or (code == CLOSE and tape[pointer] != 0):
            position = partners[position]
        position += 1
        steps += 1
    registers[0], registers[1], registers[2], registers[3] = position, pointer, steps, read
    return written, at_edge


class Machine:
    """A run that can be paused after any step."""

    def __init__(self, program: str, data: bytes) -> None:
        self._codes = codes_of(program)
        self._partners = partners_of(self._codes)
        self._data = np.frombuffer(bytearray(data), np.uint8)
        self._tape = np.zeros(TAPE_CELLS, np.uint8)
        self._registers = np.zeros(4, np.int64)
        self._at_edge = False
        self.output = bytearray()

    def run_to(self, step: int) -> "Machine":
        chunk = np.empty(_OUTPUT_CHUNK, np.uint8)
        while not (self.halted or self._at_edge or self.steps >= step):
            # Bounded slices, so that Ctrl-C is heard.
            limit = min(step, self.steps + 50_000_000)
            written, self._at_edge = _advance(
                self._codes, self._partners, self._tape, self._data, chunk, self._registers, limit
            )
            self.output += chunk[:written].tobytes()
        return self

    @property
    def position(self) -> int:
        """The index of the instruction that runs next."""
        return int(self._registers[0])

    @property
    def pointer(self) -> int:
        return int(self._registers[1])

    @property
    def steps(self) -> int:
        return int(self._registers[2])

    @property
    def halted(self) -> bool:
        return self.position == len(self._codes)

    def cells(self, count: int) -> list[int]:
        return list(self._tape[:count].tobytes())

    def configuration(self) -> tuple[int, int, int, bytes]:
        """Everything that the rest of the run depends on."""
        return self.position, self.pointer, int(self._registers[3]), self._tape.tobytes()

    def outcome(self) -> Outcome:
        stopped = Status.LEFT_TAPE if self._at_edge else Status.OVER_STEP_CAP
        cells = self._tape.tobytes().rstrip(b"\0")
        status = Status.HALTED if self.halted else stopped
        return Outcome(status, bytes(self.output), self.steps, self.pointer, cells)


def run(program: str, data: bytes, step_cap: int = STEP_CAP) -> Outcome:
    return Machine(program, data).run_to(step_cap).outcome()


def repeats_forever(program: str, data: bytes, start: int, period: int) -> bool:
    """Check a proof of never halting: the machine is the same after `start` steps and `period` more."""
    machine = Machine(program, data).run_to(start)
    before = machine.configuration()
    machine.run_to(start + period)
    return period > 0 and machine.steps == start + period and machine.configuration() == before
