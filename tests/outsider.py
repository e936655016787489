"""Interpreters of the printed text, written from the documented rules. They import nothing from benchfck."""

import re
import sys
from dataclasses import dataclass, field

CAP = 8_000_000


@dataclass
class State:
    data: list
    pointer: int = 0
    steps: int = 0
    tape: list = field(default_factory=lambda: [0] * 30_000)
    output: list = field(default_factory=list)
    end: str = "paused"

    def read(self):
        return self.data.pop(0) if self.data else 0


class CycleWatch:
    """Remembers the state at the 1st, 2nd, 4th... backward jump. A repeat proves that the run never ends."""

    def __init__(self):
        self.jumps, self.saved = 0, None

    def repeated(self, position, state):
        here = position, state.pointer, len(state.data), state.tape[state.pointer]
        if self.saved and self.saved[0] == here and self.saved[1] == state.tape:
            return True
        self.jumps += 1
        if self.jumps & (self.jumps - 1) == 0:
            self.saved = here, list(state.tape)
        return False


def run_brainfuck(text, data, limit=CAP):
    partner, opened = {}, []
    for index, symbol in enumerate(text):
        if symbol == "[":
            opened.append(index)
        elif symbol == "]":
            partner[index] = opened.pop()
            partner[partner[index]] = index
    state, at, watch = State(list(data)), 0, CycleWatch()
    tape = state.tape
    while at < len(text):
        if state.steps == limit:
            return state
        symbol = text[at]
        if symbol in "><":
            moved = state.pointer + (1 if symbol == ">" else -1)
            if not 0 <= moved < len(tape):
                state.end = "off the tape"
                return state
            state.pointer = moved
        elif symbol in "+-":
            tape[state.pointer] = (tape[state.pointer] + (1 if symbol == "+" else -1)) % 256
        elif symbol == ",":
            tape[state.pointer] = state.read()
        elif symbol == ".":
            state.output.append(tape[state.pointer])
        elif (symbol == "[") == (tape[state.pointer] == 0):
            if symbol == "]" and limit == CAP and watch.repeated(at, state):
                state.end = "cycle"
                return state
            at = partner[at]
        at += 1
        state.steps += 1
    state.end = "halted"
    return state


def run_rows(rows, data, limit=CAP):
    """Each row is an op, a cell, and a count or a target."""
    state, at, watch = State(list(data)), 0, CycleWatch()
    while at < len(rows):
        if state.steps == limit:
            return state
        op, cell, number = rows[at]
        steps = min(number, limit - state.steps) if op in ("move", "add", "subtract") else 1
        at += 1
        if op == "move":
            assert abs(cell - state.pointer) == number
            state.pointer += steps if cell > state.pointer else -steps
        else:
            assert cell == state.pointer
        if op in ("add", "subtract"):
            state.tape[cell] = (state.tape[cell] + (steps if op == "add" else -steps)) % 256
        elif op == "input":
            state.tape[cell] = state.read()
        elif op == "output":
            state.output.append(state.tape[cell])
        elif op == ("jump_if_nonzero" if state.tape[cell] else "jump_if_zero"):
            if number < at and limit == CAP and watch.repeated(at, state):
                state.end = "cycle"
                return state
            at = number
        state.steps += steps
    state.end = "halted"
    return state


_COMPACT = {
    "M": "move",
    "+": "add",
    "-": "subtract",
    "I": "input",
    "O": "output",
    "Z": "jump_if_zero",
    "N": "jump_if_nonzero",
}


def compact_rows(text):
    rows = (re.fullmatch(r"(.)(\d+)(?:[*>](\d+))?", line).groups() for line in text.split("\n"))
    return [(_COMPACT[op], int(cell), int(number or 1)) for op, cell, number in rows]


def verbose_rows(text):
    rows = (line.split() for line in text.split("\n"))
    return [(words[0].lower(), int(words[2]), int(words[4]) if words[3:] else 1) for words in rows]


_MEANINGS = {
    "move the pointer one cell to the right": ">",
    "move the pointer one cell to the left": "<",
    "add 1": "+",
    "subtract 1": "-",
    "read the next": ",",
    "print the": ".",
    "loop start": "[",
    "loop end": "]",
}


def symbols_in_legend(prompt):
    """What each symbol means, by the prompt's own words."""
    return {re.search(rf"^`(.)`: {words}", prompt, re.M)[1]: symbol for words, symbol in _MEANINGS.items()}


def run_shown(encoding, prompt, text, data, limit=CAP):
    if encoding in ("E0", "E1"):
        return run_brainfuck(text.translate(str.maketrans(symbols_in_legend(prompt))), data, limit)
    return run_rows({"E2": compact_rows, "E3": verbose_rows}[encoding](text), data, limit)


def brainfuck_shown(encoding, prompt, text):
    if encoding in ("E0", "E1"):
        return text.translate(str.maketrans(symbols_in_legend(prompt)))
    rows, pointer, parts = {"E2": compact_rows, "E3": verbose_rows}[encoding](text), 0, []
    for index, (op, cell, number) in enumerate(rows):
        if op.startswith("jump"):
            assert rows[number - 1][2] == index + 1
            parts.append("[" if op == "jump_if_zero" else "]")
        else:
            move = ">" if cell > pointer else "<"
            parts.append(
                {"move": move, "add": "+", "subtract": "-", "input": ",", "output": "."}[op] * number
            )
        pointer = cell
    return "".join(parts)


def run_python(text, data, visit=None):
    """What the suite's own Python text prints in CPython. `visit` sees each line just before it runs."""
    unread, output = list(data), []
    names = {
        "__builtins__": {"len": len, "range": range},
        "read": lambda: unread.pop(0),
        "write": output.append,
    }

    def tracer(frame, event, _):
        if frame.f_code.co_filename != "<program>":
            return None
        if event in ("line", "return"):
            visit(frame.f_lineno if event == "line" else None, frame.f_locals, output)
        return tracer

    before = sys.gettrace()
    sys.settrace(tracer if visit else before)
    try:
        exec(compile(text, "<program>", "exec"), names)
    finally:
        sys.settrace(before)
    return output


def brainfuck_function(text):
    """Brainfuck as a Python function of its input. A loop that only counts down is done in one go."""
    lines, depth = ["def run(data):", " t, p, out, data = [0] * 999, 0, [], list(data)"], 1
    for run in re.findall(r"\[[-+<>]+\]|>+|<+|\++|-+|.", text):
        if len(run) > 1 and run[0] == "[":
            place, changes = 0, {}
            for symbol in run[1:-1]:
                place += (symbol == ">") - (symbol == "<")
                changes[place] = changes.get(place, 0) + (symbol == "+") - (symbol == "-")
            assert place == 0
            adds = "; ".join(f"t[p + {at}] = (t[p + {at}] + n * {by}) % 256" for at, by in changes.items())
            line = f"n = t[p]; {adds}" if changes[0] == -1 else f"while t[p]: n = 1; {adds}"
        else:
            line = {
                ">": f"p += {len(run)}",
                "<": f"p -= {len(run)}",
                "+": f"t[p] = (t[p] + {len(run)}) % 256",
                "-": f"t[p] = (t[p] - {len(run)}) % 256",
                ",": "t[p] = data.pop(0) if data else 0",
                ".": "out.append(t[p])",
                "[": "while t[p]:",
                "]": "pass",
            }[run[0]]
        lines.append(" " * depth + line)
        depth += (run == "[") - (run == "]")
    namespace = {}
    exec("\n".join([*lines, " return out"]), namespace)
    return namespace["run"]


def function_table(text):
    run = brainfuck_function(text)
    return [run([x]) for x in range(256)]
