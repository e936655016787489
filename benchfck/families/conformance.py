"""The parsers as a suite freezes them: their rules and version, and examples that later code must match."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from benchfck.families.scoring import PARSERS, score_reply
from benchfck.families.texts import function_answer

# Raise it whenever any reply would be read differently.
PARSER_VERSION = 1

_RULES = {
    "reasoning": "Blocks tagged <think>, <thinking>, <thought>, <reasoning> or [THINK] are removed first. "
    "A lone closing tag removes all that precedes it, and an unclosed block all that follows it.",
    "strict_exact": "What is left is one well-formed answer and white space.",
    "permissive_extract": "The last well-formed answer counts, whatever prose, Markdown or LaTeX "
    "is around it.",
    "T1": "A JSON object with exactly the keys pointer, an integer, and cells, a list of integers.",
    "T2": "def solve(inputs): and one return [EXPR], with comments allowed; permissive_extract also allows "
    "type hints and a docstring. EXPR must be within the token cap and right on every input.",
    "T3": "A JSON object with exactly the key output: a list of integers, or null.",
    "choice": "One of the question's labels, as a whole token. permissive_extract takes the last label that "
    "is stated as the answer or stands alone on a line; else the only one that heads a line; else the last.",
    "truncated": "A reply cut off by the output limit is truncated, unless strict_exact can read it.",
    "refused": "A reply with a refusal, a content filter's stop, or null content is refused.",
}

_KEYS: dict[str, dict[str, Any]] = {
    "T1": {"family": "T1", "answer": '{"pointer": 1, "cells": [6, 0, 3]}'},
    "T2": {
        "family": "T2",
        "answer": function_answer("inputs[0] // 3 & 255"),
        "table": bytes(x // 3 for x in range(256)).hex(),
        "token_cap": 15,
    },
    "T3": {"family": "T3", "answer": '{"output": [5]}'},
    "latin": {"family": "choice", "answer": "C", "labels": ["A", "B", "C", "D"]},
    "arabic": {"family": "choice", "answer": "هـ", "labels": ["أ", "ب", "ج", "د", "هـ"]},
}

# The key, the reply, and its outcome under each parser.
_EXAMPLES = [
    ("T1", '\n{ "cells":[6,0,3], "pointer":1 }\r\n', "correct", "correct"),
    ("T1", 'So:\n```json\n{"pointer": 1, "cells": [6, 0, 3]}\n```', "unparsed", "correct"),
    ("T1", '{"pointer": 1, "cells": [6, 0, 3, 0]}', "wrong", "wrong"),
    ("T1", '{"pointer": true, "cells": [6, 0, 3]}', "unparsed", "unparsed"),
    ("T1", '{"pointer": 1.0, "cells": [6, 0, 3]}', "unparsed", "unparsed"),
    ("T2", function_answer("-inputs[0] // -3"), "correct", "correct"),
    ("T2", function_answer("inputs[0] // (1 + 1 + 1 + 0 * (1 + 2 + 3 + 4))"), "correct", "correct"),
    ("T2", f"```python\n{function_answer('inputs[0] // 3')}  # a third\n```", "unparsed", "correct"),
    ("T2", function_answer("inputs[0] // 3 + 0 // inputs[0]"), "wrong", "wrong"),
    ("T2", function_answer("inputs[0] // 3 + 256"), "wrong", "wrong"),
    ("T2", function_answer("inputs[0] // 3" + " + 0" * 7), "over_token_cap", "over_token_cap"),
    ("T2", function_answer("inputs[0] // 3 % 257"), "unparsed", "unparsed"),
    ("T2", function_answer("int(inputs[0] / 3)"), "unparsed", "unparsed"),
    ("T3", '<think>maybe {"output": [9]}</think>{"output": [5]}', "correct", "correct"),
    ("T3", 'maybe {"output": [5]}</think>I cannot tell.', "unparsed", "unparsed"),
    ("T3", '<think>it should be {"output": [5]} but let me', "unparsed", "unparsed"),
    ("T3", 'First I got {"output": [5]}. On checking, {"output": [25]}', "unparsed", "wrong"),
    ("T3", r'$\boxed{\{\text{"output"}: [5]\}}$', "unparsed", "correct"),
    ("T3", '{"output": [9], "output": [5]}', "unparsed", "unparsed"),
    ("T3", '{"output": null}', "wrong", "wrong"),
    ("latin", "C\n", "correct", "correct"),
    ("latin", "The answer is C. A is tempting, and so is B.", "unparsed", "correct"),
    ("latin", r"ANSWER: $\boxed{C}$", "unparsed", "correct"),
    ("latin", "Answer: C\nNo, wait.\nAnswer: B", "unparsed", "wrong"),
    ("latin", "Answer depends on the Context given.", "unparsed", "unparsed"),
    ("latin", "E", "unparsed", "unparsed"),
    ("arabic", "ه", "correct", "correct"),
    ("arabic", "الإجابة: هـ", "unparsed", "correct"),
    ("arabic", "هذا سؤال جيد", "unparsed", "unparsed"),
]


@dataclass
class _ExampleKey:
    family: str
    answer: str
    table: str | None = None
    token_cap: int | None = None
    labels: list[str] | None = None


def frozen_parsers() -> dict[str, Any]:
    examples = [
        {"key": key, "reply": reply, **dict(zip(PARSERS, outcomes, strict=True))}
        for key, reply, *outcomes in _EXAMPLES
    ]
    return {"version": PARSER_VERSION, "rules": _RULES, "keys": _KEYS, "examples": examples}


def departures(frozen: Mapping[str, Any]) -> list[str]:
    """Each way in which the installed parsers differ from those that a suite froze."""
    found = []
    if frozen["version"] != PARSER_VERSION:
        found.append(
            f"the suite froze version {frozen['version']} of the parsers, and this is {PARSER_VERSION}"
        )
    for example in frozen["examples"]:
        verdicts = score_reply(_ExampleKey(**frozen["keys"][example["key"]]), example["reply"])
        for parser, verdict in zip(PARSERS, verdicts, strict=True):
            if verdict.outcome != example[parser]:
                reply = example["reply"]
                found.append(
                    f"{parser} reads {reply!r} as {verdict.outcome}; the suite froze {example[parser]}"
                )
    return found
