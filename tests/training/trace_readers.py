"""Check a worked solution line by line, from the prompt alone. Nothing here imports benchfck."""

import json
import re

from outsider import brainfuck_shown, compact_rows, verbose_rows


def blocks_of(prompt):
    return re.findall(r"^```\w*\n(.*?)\n```$", prompt, re.M | re.S)


def input_of(prompt):
    return json.loads(re.findall(r"^Input[^\n\[]*(\[.*\])", prompt, re.M)[-1])


class Tape:
    def __init__(self, program, data):
        self.program, self.data, self.cells, self.output = program, list(data), [0] * 300, []
        self.at = self.pointer = self.steps = 0
        self.partner, opened = {}, []
        for index, symbol in enumerate(program):
            if symbol == "[":
                opened.append(index)
            elif symbol == "]":
                self.partner[index] = opened.pop()
                self.partner[self.partner[index]] = index

    def step(self):
        symbol, value = self.program[self.at], self.cells[self.pointer]
        if symbol in "><":
            self.pointer += 1 if symbol == ">" else -1
        elif symbol in "+-":
            self.cells[self.pointer] = (value + (1 if symbol == "+" else -1)) % 256
        elif symbol == ",":
            self.cells[self.pointer] = self.data.pop(0) if self.data else 0
        elif symbol == ".":
            self.output.append(value)
        elif (symbol == "[") == (value == 0):
            self.at = self.partner[self.at]
        self.at += 1
        self.steps += 1
        return symbol

    def state(self):
        return self.at, self.pointer, len(self.data), bytes(self.cells)


def _units(encoding, text):
    """For each instruction, the number of the token or row that holds it; and the text of each of those."""
    if encoding in ("E0", "E1"):
        return list(range(len(text))), list(text), ""
    rows = {"E2": compact_rows, "E3": verbose_rows}[encoding](text)
    counts = [number if op in ("move", "add", "subtract") else 1 for op, _, number in rows]
    return [row for row, count in enumerate(counts) for _ in range(count)], text.split("\n"), "; "


def check_tape_solution(encoding, prompt, solution):
    text, *edit = blocks_of(prompt)
    if edit:
        text = text.replace(*edit)
    tape = Tape(brainfuck_shown(encoding, prompt, text), input_of(prompt))
    unit_of, units, separator = _units(encoding, text)
    stop = int(asked[1]) if (asked := re.search(r"exactly (\d+) steps", prompt)) else None
    *lines, answer = solution.split("\n")
    states = []
    for line in lines:
        passage, effect = line.rsplit(" | ", 1)
        first, before = unit_of[tape.at], list(tape.cells)
        count = len(passage.split(separator)) if separator else len(passage)
        assert separator.join(units[first : first + count]) == passage, line
        symbols = []
        if trips := re.match(r"(\d+)( of \d+)? trips?, ", effect):
            end, ends_passed = tape.partner[tape.program.index("[", tape.at)], 0
            while ends_passed < int(trips[1]):
                ends_passed += tape.at == end
                symbols.append(tape.step())
            assert bool(tape.cells[tape.pointer]) == bool(trips[2]) and not {",", "."} & {*symbols}, line
        else:
            while tape.steps != stop and unit_of[tape.at : tape.at + 1] < [first + count]:
                symbols.append(tape.step())
                if symbols[-1] in "[]" or tape.at == len(unit_of):
                    break
            value = tape.cells[tape.pointer]
            word = {
                ",": "read ",
                ".": "print ",
                "[": "enter" if value else "skip",
                "]": "repeat" if value else "leave",
            }.get(symbols[-1], "")
            assert word in effect, line
            where = f"pointer {tape.pointer}" if symbols[-1] in "<>" else f"c{tape.pointer}={value}"
            assert re.search(rf"\b{where}\b", effect), line
        claimed = {int(cell): int(value) for cell, value in re.findall(r"c(\d+)=(\d+)", effect)}
        assert [claimed.get(cell, value) for cell, value in enumerate(before)] == tape.cells, line
        assert stop is None or effect.endswith(f", step {tape.steps}"), line
        states.append(tape.state())
    if stop is not None:
        given = json.loads(answer)
        assert tape.steps == stop
        assert given == {"pointer": tape.pointer, "cells": tape.cells[: len(given["cells"])]}
    elif tape.at == len(tape.program):
        assert json.loads(answer) == {"output": tape.output}
    else:
        assert states[-1] in states[:-1] and json.loads(answer) == {"output": None}
