"""Reading and judging a T4 answer: `{"output": [17, 4, 250]}`."""

from collections.abc import Sequence
from dataclasses import dataclass

from benchfck.tasks.answers.family import PROGRAM_VARIABLES, Example, Family, Verdict
from benchfck.tasks.answers.json_answers import NUMBER, json_fault, output_answer, read_output
from benchfck.tasks.answers.task_records import Key


@dataclass(slots=True, kw_only=True)
class OutputKey(Key):
    # The work that has been done when each number is printed.
    work_at: list[int] | None = None


class OutputFamily(Family[str]):
    name, title = "T4", "T4 output"
    summary = "What does the program print on this input?"
    variables = (*PROGRAM_VARIABLES, "input")
    required = ("program", "input")
    key_type = OutputKey
    rule = "A JSON object with exactly the key output, a list of integers. Every number must be right."
    example_keys = {
        "T4": {"answer": output_answer([17, 4])},
        "T4 direct": {"answer": output_answer([7]), "prefill": '{"output": [', "direct": True},
    }
    examples = (
        Example("T4", '{"output":[17,4]}', "correct", "correct"),
        Example("T4", 'It prints 17 and 4.\n```json\n{"output": [17, 4]}\n```', "unparsed", "correct"),
        Example("T4", '{"output": [17]}', "wrong", "wrong"),
        Example("T4", '{"output": [17, 4, 0]}', "wrong", "wrong"),
        Example("T4", '{"output": [17.0, 4]}', "unparsed", "unparsed"),
        Example("T4", "{'output': [17, 4]}", "unparsed", "correct"),
        Example("T4", """Not {"output": [17, 4]}, but {'output': [9]}""", "unparsed", "wrong"),
        Example("T4", 'Not {"output": [17, 4]}, but {"output": 9}', "unparsed", "unparsed"),
        Example("T4 direct", '7]}\n\nprint(9)\n\n{"output": [9]}', "correct", "correct"),
        Example("T4 direct", '8]}\nNo, 3 + 4 = 7: {"output": [7]}', "wrong", "wrong"),
        Example("T4 direct", '7]} or {"output": [8]}', "unparsed", "unparsed"),
        Example("T4 direct", '3 + 4 = 7: {"output": [7]}', "reasoned", "reasoned"),
    )

    def read(self, text: str, labels: Sequence[str] | None, *, strict: bool) -> str | None:
        return read_output(text, strict=strict)

    def why_unparsed(self, text: str) -> str:
        return json_fault(text, "output")

    def judge(self, key: Key, answer: str) -> Verdict:
        """`right_prefix` counts the leading numbers that are right.

        `slip_between` is the work done at the last of them, and at the first wrong one.
        """
        expected, given = NUMBER.findall(key.answer), NUMBER.findall(answer)
        prefix = 0
        while prefix < min(len(expected), len(given)) and given[prefix] == expected[prefix]:
            prefix += 1
        if answer == key.answer:
            return Verdict("correct", answer, {"right_prefix": prefix})
        work = [0, *(OutputKey.of(key).work_at or ())]
        if prefix + 1 >= len(work):  # it only printed too much
            return Verdict("wrong", answer, {"right_prefix": prefix})
        return Verdict("wrong", answer, {"right_prefix": prefix, "slip_between": work[prefix : prefix + 2]})

    def partial_credit(self, key: Key, verdict: Verdict) -> float:
        """The right leading numbers, as a share of the key or of the answer, whichever is longer."""
        longer = max(len(NUMBER.findall(text)) for text in (key.answer, verdict.answer or ""))
        return int(verdict.details["right_prefix"]) / longer
