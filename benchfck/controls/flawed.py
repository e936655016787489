"""Machines with one known flaw, which answer by really running each program."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import groupby

import numpy as np

from benchfck.base.jit import Bytes, Ints, jit
from benchfck.families.function.answer import function_answer
from benchfck.families.json_answers import output_answer
from benchfck.families.state.answer import state_answer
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
from benchfck.suite.reader import FrozenSuite
from benchfck.suite.records import FrozenTask, Item, Key

_MAX_OUTPUT = 4096
_INPUTS_TRIED = 256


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


class _Program:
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


class _Respondent:
    """One item's answers. A question is the same in every encoding and wording, so each is worked once."""

    def __init__(self, flaw: Flaw, item: Item) -> None:
        self._flaw, self._item = flaw, item
        self._known: dict[tuple[str, int], str] = {}

    @cached_property
    def _program(self) -> _Program:
        return _Program(self._flaw, self._item.brainfuck)

    def reply(self, key: Key, question: int, task: Callable[[], FrozenTask]) -> str:
        if (key.family, question) not in self._known:
            if key.family == "T1":
                variables = task().variables
                pointer, tape, _ = self._program.run(variables["input"], variables["step"])
                reply = state_answer(pointer, tape[: variables["cells"]])
            elif key.family == "T2":
                reply = self._function(key)
            else:
                edit, text = self._item.edits[question], self._item.brainfuck
                edited = text[: edit.offset] + edit.new + text[edit.offset + len(edit.old) :]
                reply = output_answer(_Program(self._flaw, edited).run(task().variables["input"])[2])
            self._known[key.family, question] = reply
        return self._known[key.family, question]

    def _function(self, key: Key) -> str:
        """A machine cannot write an expression. It gives the reference unless its runs contradict it."""
        table, width = bytes.fromhex(key.table or ""), len(self._item.input)
        if self._flaw.saturates or self._flaw.slips_after is not None:
            # An odd stride visits every value of the last input.
            for index in (
                n * (len(table) // _INPUTS_TRIED * 37 | 1) % len(table) for n in range(_INPUTS_TRIED)
            ):
                output = self._program.run(list(index.to_bytes(width)))[2]
                if output != [table[index]]:
                    return function_answer(str(output[0] if output else 0))
        return key.answer


def flawed_replies(flaw: Flaw, suite: FrozenSuite, wanted: Callable[[str], bool]) -> Iterator[str | None]:
    by_item = groupby(zip(suite.index(), suite.keys(), strict=True), lambda pair: pair[0].item_id)
    items = suite.items()
    for item_id, pairs in by_item:
        respondent = _Respondent(flaw, next(item for item in items if item.item_id == item_id))
        for entry, key in pairs:
            task = partial(suite.task_at, entry.offset)
            yield respondent.reply(key, entry.question, task) if wanted(entry.task_id) else None
