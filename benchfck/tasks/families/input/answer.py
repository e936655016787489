"""Reading and judging a T5 answer: `{"input": [17]}`. Any input that the key lists is right."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from benchfck.tasks.answers.family import PROGRAM_VARIABLES, Example, Family, Verdict
from benchfck.tasks.answers.json_answers import LIST, NUMBER, find, json_fault, member
from benchfck.tasks.answers.task_records import Key

_INPUT = re.compile(rf"\{{{member('input', LIST)}\}}")


@dataclass(slots=True, kw_only=True)
class InputKey(Key):
    # Every input that is right.
    inputs: list[list[int]]


def input_answer(data: Iterable[int]) -> str:
    return json.dumps({"input": [int(byte) for byte in data]})


class InputFamily(Family[str]):
    name, title = "T5", "T5 input"
    summary = "On which input does the program print this?"
    variables = (*PROGRAM_VARIABLES, "output", "input_count")
    required = ("program", "output")
    dial = "forks"
    key_type = InputKey
    rule = "A JSON object with exactly the key input, a list of integers. Any input that works is right."
    example_keys = {"T5": {"answer": input_answer([17]), "inputs": [[17], [145]]}}
    examples = (
        Example("T5", '{"input": [145]}', "correct", "correct"),
        Example("T5", 'Not {"input": [16]} but **{"input": [17]}**', "unparsed", "correct"),
        Example("T5", '{"input": [17, 145]}', "wrong", "wrong"),
        Example("T5", '{"input": [273]}', "wrong", "wrong"),
        Example("T5", '{"input": 17}', "unparsed", "unparsed"),
    )

    def read(self, text: str, labels: Sequence[str] | None, *, strict: bool) -> str | None:
        match = find(_INPUT, text, strict)
        return None if match is None else f'{{"input": [{", ".join(NUMBER.findall(match[1]))}]}}'

    def why_unparsed(self, text: str) -> str:
        return json_fault(text, "input")

    def right_answers(self, key: Key) -> list[str]:
        return [input_answer(data) for data in InputKey.of(key).inputs]

    def judge(self, key: Key, answer: str) -> Verdict:
        return Verdict("correct" if answer in self.right_answers(key) else "wrong", answer)
