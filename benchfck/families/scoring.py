"""The one scorer: a key and a reply in, a verdict from each parser out."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Literal, NamedTuple, Protocol, get_args

import numpy as np

from benchfck.base.errors import CheckFailed
from benchfck.families.choice.answer import read_choice
from benchfck.families.function.answer import Function, read_function
from benchfck.families.function.expression import MAX_TOKEN_CAP
from benchfck.families.json_answers import State, read_output, read_state
from benchfck.families.reasoning import without_reasoning

Parser = Literal["strict_exact", "permissive_extract"]
Outcome = Literal["correct", "wrong", "unparsed", "over_token_cap", "truncated", "refused", "missing"]
PARSERS: tuple[Parser, ...] = get_args(Parser)
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)

_MAX_RECORDED_ANSWER = 4_000
_INPUT_COUNTS = {256**count: count for count in (1, 2, 3)}

_Answer = State | Function | str


class AnswerKey(Protocol):
    @property
    def family(self) -> str: ...
    @property
    def answer(self) -> str: ...
    @property
    def table(self) -> str | None: ...
    @property
    def token_cap(self) -> int | None: ...
    @property
    def labels(self) -> Sequence[str] | None: ...


@dataclass(slots=True)
class Counterexample:
    """An input on which a T2 answer is wrong. `got` is None where the expression has no value."""

    input: list[int]
    expected: int
    got: int | None = None


@dataclass(slots=True)
class Verdict:
    outcome: Outcome
    answer: str | None = None
    """What the parser read: the JSON in the key's spelling, the expression, or the label."""
    wrong_fields: list[str] | None = None
    """T1: any of `pointer`, `cells[N]` and `len(cells)`."""
    tokens: int | None = None
    """T2: the expression's tokens after folding."""
    counterexample: Counterexample | None = None

    @property
    def correct(self) -> bool:
        return self.outcome == "correct"


class Verdicts(NamedTuple):
    strict_exact: Verdict
    permissive_extract: Verdict


def score_reply(
    key: AnswerKey, reply: str | None, finish_reason: str | None = None, refusal: str | None = None
) -> Verdicts:
    """Score a delivered reply. `finish_reason` and `refusal` are the server's, where it gave them."""
    text = without_reasoning(reply or "").removeprefix("\ufeff")
    if refusal or finish_reason == "content_filter":
        return _both(Verdict("refused"))
    if (answer := _read(key.family, key.labels, text, strict=True)) is not None:
        return _both(_judge(key, answer))
    if finish_reason == "length":
        # The final answer was never written, so whatever looks like one may be a draft.
        return _both(Verdict("truncated"))
    if reply is None:
        return _both(Verdict("refused"))
    answer = _read(key.family, key.labels, text, strict=False)
    return Verdicts(Verdict("unparsed"), Verdict("unparsed") if answer is None else _judge(key, answer))


def _both(verdict: Verdict) -> Verdicts:
    return Verdicts(verdict, verdict)


def _read(family: str, labels: Sequence[str] | None, text: str, *, strict: bool) -> _Answer | None:
    """Takes no key, so that what is read cannot depend on what is right."""
    if family == "T1":
        return read_state(text, strict=strict)
    if family == "T2":
        return read_function(text, strict=strict)
    if family == "T3":
        return read_output(text, strict=strict)
    if not labels:
        raise CheckFailed("a multiple-choice key has no labels")
    return read_choice(text, labels, strict=strict)


def _judge(key: AnswerKey, answer: _Answer) -> Verdict:
    if isinstance(answer, Function):
        verdict = _judge_function(key, answer)
    elif (text := str(answer)) == key.answer:
        verdict = Verdict("correct", text)
    else:
        expected = _read(key.family, key.labels, key.answer, strict=True)
        if expected is None:
            raise CheckFailed(f"the key {key.answer!r:.80} is not a well-formed {key.family} answer")
        verdict = Verdict("correct" if answer == expected else "wrong", text)
        if isinstance(answer, State) and isinstance(expected, State):
            verdict.wrong_fields = _wrong_fields(answer, expected) or None
    if verdict.answer and len(verdict.answer) > _MAX_RECORDED_ANSWER:
        verdict.answer = verdict.answer[:_MAX_RECORDED_ANSWER] + "…"
    return verdict


def _wrong_fields(answer: State, expected: State) -> list[str]:
    pairs = zip_longest(answer.cells[: len(expected.cells)], expected.cells)
    return [
        *(["pointer"] if answer.pointer != expected.pointer else []),
        *(f"cells[{index}]" for index, (got, right) in enumerate(pairs) if got != right),
        *(["len(cells)"] if len(answer.cells) != len(expected.cells) else []),
    ]


def _judge_function(key: AnswerKey, answer: Function) -> Verdict:
    table = np.frombuffer(bytes.fromhex(key.table or ""), np.uint8)
    if len(table) not in _INPUT_COUNTS:
        raise CheckFailed("a T2 key does not hold an output for every input")
    if answer.expression is None:
        return Verdict("over_token_cap", answer.text)
    tokens = answer.expression.tokens
    if tokens > (key.token_cap or MAX_TOKEN_CAP):
        return Verdict("over_token_cap", answer.text, tokens=tokens)
    input_count = _INPUT_COUNTS[len(table)]
    values, defined = answer.expression.evaluate_unbounded(input_count)
    right = defined & (values == table)
    first = int(right.argmin())
    if right[first]:
        return Verdict("correct", answer.text, tokens=tokens)
    got = int(values[first]) if defined[first] else None
    shown = Counterexample(list(first.to_bytes(input_count)), int(table[first]), got)
    return Verdict("wrong", answer.text, tokens=tokens, counterexample=shown)
