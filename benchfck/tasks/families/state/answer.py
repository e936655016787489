"""Reading and judging a T1 answer: `{"pointer": 2, "cells": [6, 0, 3]}`."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from benchfck.tasks.answers.family import PROGRAM_VARIABLES, Example, Family, Verdict
from benchfck.tasks.answers.json_answers import INTEGER, LIST, NUMBER, find, json_fault, member
from benchfck.tasks.answers.task_records import Key, TaskInfo

_POINTER, _CELLS = member("pointer", INTEGER), member("cells", LIST)
_STATE = re.compile(rf"\{{(?:{_POINTER},{_CELLS}|{_CELLS},{_POINTER})\}}")


@dataclass(slots=True)
class State:
    pointer: str
    cells: list[str]

    def __str__(self) -> str:
        return f'{{"pointer": {self.pointer}, "cells": [{", ".join(self.cells)}]}}'


def state_answer(pointer: int, cells: Iterable[int]) -> str:
    return json.dumps({"pointer": int(pointer), "cells": [int(cell) for cell in cells]})


class StateFamily(Family[State]):
    name, title = "T1", "T1 state"
    summary = "Where is the pointer, and what is on the tape, after a given number of steps?"
    variables = (*PROGRAM_VARIABLES, "input", "step", "cells")
    required = ("program", "input", "step")
    rule = "A JSON object with exactly the keys pointer, an integer, and cells, a list of integers."
    example_keys = {"T1": {"answer": state_answer(1, [6, 0, 3])}}
    examples = (
        Example("T1", '\n{ "cells":[6,0,3], "pointer":1 }\r\n', "correct", "correct"),
        Example("T1", 'So:\n```json\n{"pointer": 1, "cells": [6, 0, 3]}\n```', "unparsed", "correct"),
        Example("T1", '{"pointer": 1, "cells": [6, 0, 3, 0]}', "wrong", "wrong"),
        Example("T1", '{"pointer": true, "cells": [6, 0, 3]}', "unparsed", "unparsed"),
        Example("T1", '{"pointer": 1.0, "cells": [6, 0, 3]}', "unparsed", "unparsed"),
    )

    def read(self, text: str, labels: Sequence[str] | None, *, strict: bool) -> State | None:
        match = find(_STATE, text, strict)
        if match is None:
            return None
        return State(NUMBER.findall(match[1] or match[4])[0], NUMBER.findall(match[2] or match[3]))

    def guesses(self, task: TaskInfo, key: Key) -> dict[str, str]:
        blank = [0] * len(self.expected(key).cells)  # the prompt says how many
        return {"initial-state": state_answer(0, blank), "pointer-is-step": state_answer(task.step, blank)}

    def why_unparsed(self, text: str) -> str:
        return json_fault(text, "pointer", "cells")

    def judge(self, key: Key, answer: State) -> Verdict:
        expected = self.expected(key)
        pairs = zip_longest(answer.cells[: len(expected.cells)], expected.cells)
        wrong = [f"cells[{index}]" for index, (got, right) in enumerate(pairs) if got != right]
        if answer.pointer != expected.pointer:
            wrong.insert(0, "pointer")
        if len(answer.cells) != len(expected.cells):
            wrong.append("len(cells)")
        if not wrong:
            return Verdict("correct", str(answer))
        return Verdict("wrong", str(answer), {"wrong_fields": wrong})

    def remarks(self, details: Mapping[str, Any]) -> list[str]:
        return [f"wrong in {', '.join(details['wrong_fields'])}"] if details else []

    def partial_credit(self, key: Key, verdict: Verdict) -> float:
        """The pointer, a 0 or a 1 can be guessed, a value is often copied, and one hit may be luck.

        So only the other distinct values in cells earn anything, less one, and each wrong field costs one.
        """
        wrong = verdict.details["wrong_fields"]
        if "len(cells)" in wrong:  # the prompt says how many
            return 0.0
        telling = len({*self.expected(key).cells} - {"0", "1"}) - 1
        return max(0.0, 1 - len(wrong) / telling) if telling > 0 else 0.0
