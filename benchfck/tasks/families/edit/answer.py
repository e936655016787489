"""Reading a T3 answer: `{"output": [17]}`, or `{"output": null}` for a program that never halts."""

from collections.abc import Sequence

from benchfck.tasks.answers.family import PROGRAM_VARIABLES, Example, Family
from benchfck.tasks.answers.json_answers import json_fault, output_answer, read_output


class EditFamily(Family[str]):
    name, title = "T3", "T3 edit"
    summary = "What does the program print after one small edit?"
    variables = (*PROGRAM_VARIABLES, "input", "edit")
    required = ("program", "input", "edit")
    rule = "A JSON object with exactly the key output: a list of integers, or null."
    example_keys = {"T3": {"answer": output_answer([5])}}
    examples = (
        Example("T3", '<think>maybe {"output": [9]}</think>{"output": [5]}', "correct", "correct"),
        Example("T3", 'maybe {"output": [5]}</think>I cannot tell.', "unparsed", "unparsed"),
        Example("T3", '<think>it should be {"output": [5]} but let me', "unparsed", "unparsed"),
        Example("T3", 'First I got {"output": [5]}. On checking, {"output": [25]}', "unparsed", "wrong"),
        Example("T3", r'$\boxed{\{\text{"output"}: [5]\}}$', "unparsed", "correct"),
        Example("T3", '{"output": [9], "output": [5]}', "unparsed", "unparsed"),
        Example("T3", '{"output": null}', "wrong", "wrong"),
    )

    def read(self, text: str, labels: Sequence[str] | None, *, strict: bool) -> str | None:
        return read_output(text, strict=strict)

    def why_unparsed(self, text: str) -> str:
        return json_fault(text, "output")
