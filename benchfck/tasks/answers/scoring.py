"""The one scorer: a key and a reply in, a verdict from each parser out."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, Literal, NamedTuple, get_args

from benchfck.base.json_lines import to_line
from benchfck.registries import EARLIER_PARSERS
from benchfck.tasks.answers import reasoning, surroundings
from benchfck.tasks.answers.family import Family, Outcome, Verdict
from benchfck.tasks.answers.family_names import family_named, key_from_line
from benchfck.tasks.answers.own_prompt import mark_of
from benchfck.tasks.answers.task_records import FrozenTask, Key

# Raise it whenever any reply would be read differently, and keep the old rules in `legacy`.
PARSER_VERSION = 4
Parser = Literal["strict_exact", "permissive_extract"]
PARSERS: tuple[Parser, ...] = get_args(Parser)
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)

# The finish reason of a reply for which the server gave none, or one that we do not know.
UNCONFIRMED = "unconfirmed"
# That of a reply which ends by calling a tool. No answer is looked for in the call.
TOOL_CALL = "tool_call_not_read"

_MAX_RECORDED_ANSWER = 4_000


class Verdicts(NamedTuple):
    strict_exact: Verdict
    permissive_extract: Verdict


class _Reader:
    """Reads what a model wrote. Of the key it keeps only what the prompt shows."""

    def __init__(self, key: Key) -> None:
        self.rules = parser_rules(key.parser_version)
        self.family = self.rules.family(key.family)
        self.labels, self._prefill = self.family.labels(key), key.prefill

    def texts(self, written: str) -> list[str]:
        """A model continues the prefill, or starts afresh if it was never shown it."""
        wholes = [written, surroundings.opening_of(self._prefill) + written] if self._prefill else [written]
        return [self.rules.final_text(whole) for whole in wholes]

    def strictly(self, texts: list[str]) -> object:
        answers = (self.family.read(text, self.labels, strict=True) for text in texts)
        return next((answer for answer in answers if answer is not None), None)

    def loosely(self, texts: list[str]) -> object:
        return self.family.read(texts[-1], self.labels, strict=False)

    def first_answer(self, written: str, read: Callable[[list[str]], object]) -> tuple[object, int]:
        """The answer in the shortest start of the text that holds one, and where that ends."""
        for end in surroundings.answer_ends(written):
            if (answer := read(self.texts(written[:end]))) is not None:
                return answer, end
        return None, len(written)


def _up_to_first_answer(reader: _Reader, written: str) -> str | None:
    """What follows an answer came too late to help it. None if the answer only begins a list of guesses."""
    answer, end = reader.first_answer(written, reader.loosely)
    rest = written[end:]
    if mark := next((mark for mark in reasoning.MARKS.finditer(rest) if mark.lastgroup), None):
        if mark["closes"]:  # the answer was a draft, in reasoning that the prompt opened
            return written
        rest = rest[: mark.start()]
    another, _ = reader.first_answer(surroundings.BETWEEN_GUESSES.sub("", rest, count=1), reader.strictly)
    if another is not None and reader.family.spelling(another) != reader.family.spelling(answer):
        return None
    return written[:end]


@dataclass(frozen=True)
class ParserRules:
    """One version of the parsers. The defaults are the newest."""

    reasoning_marks: re.Pattern[str] = reasoning.MARKS
    # By name: the families that read a reply otherwise than the registered ones do.
    families: Mapping[str, Family[Any]] = field(default_factory=dict)
    # How much of the reply to a direct task is scored.
    direct_part: Callable[[_Reader, str], str | None] = _up_to_first_answer

    def family(self, name: str) -> Family[Any]:
        return self.families.get(name) or family_named(name)

    def final_text(self, reply: str) -> str:
        """The part of a reply that a family reads."""
        return reasoning.without_reasoning(reply, self.reasoning_marks).removeprefix("\ufeff")


_NEWEST = ParserRules()


def parser_rules(version: int | None) -> ParserRules:
    return EARLIER_PARSERS.get(version or PARSER_VERSION, _NEWEST)


def outcome_counts(counts: Mapping[Outcome, int]) -> dict[Outcome, int]:
    """For a stored tally. It has `reasoned` only where that occurs, as no older tally has it."""
    return {name: counts.get(name, 0) for name in OUTCOMES if name != "reasoned" or counts.get(name)}


def key_to_text(key: Key, task: FrozenTask | None = None) -> str:
    """A key for a data set. It names its parser version, so that its scores outlast a new release."""
    key = replace(key, parser_version=key.parser_version or PARSER_VERSION)
    if task and _could_be_scored(task, key):
        key.prompt_mark = mark_of(task.last_turn)
    return to_line(key).decode().strip()


def _could_be_scored(task: FrozenTask, key: Key) -> bool:
    """Whether the prompt would change the verdict on a reply that it came back with."""
    if key.direct or key.prefill or "examples" in task.variables or "program" not in task.variables:
        return True
    return _holds_an_answer(key.family, task.prompt.replace(task.variables["program"], ""))


@lru_cache(maxsize=1024)
def _holds_an_answer(family: str, wording: str) -> bool:
    return family_named(family).read(wording, None, strict=False) is not None


def key_from_text(text: str) -> Key:
    key = key_from_line(text.encode())
    key.parser_version = key.parser_version or 1  # keys did not name a version while there was only one
    return key


def score_reply(
    key: Key,
    reply: str | None,
    finish_reason: str | None = None,
    refusal: str | None = None,
    *,
    reasoned: bool = False,
) -> Verdicts:
    """Score a delivered reply. `finish_reason` and `refusal` are the server's, where it gave them.

    `reasoned` says that the server counted, returned or billed reasoning, which a direct task forbids.
    """
    reader = _Reader(key)
    family = reader.family
    if refusal or finish_reason == "content_filter":
        return _both(Verdict("refused"))
    written = surroundings.after_echo(reply or "", key.prefill or "")
    if key.direct:
        part = reader.rules.direct_part(reader, written)
        if reasoned or reasoning.holds_reasoning(part or written, reader.rules.reasoning_marks):
            return _both(Verdict("reasoned"))
        if part is None:
            return _both(Verdict("unparsed"))
        if part != written:  # the answer is whole, however the rest ended
            written, finish_reason = part, None
    texts = reader.texts(written)
    if (answer := reader.strictly(texts)) is not None:
        return _both(_judge(family, key, answer))
    answer = reader.loosely(texts)
    loose = surroundings.LooseReply(family, reader.labels, texts, answer)
    if finish_reason == TOOL_CALL and not loose.ends_in_its_answer():
        return _both(Verdict("unparsed"))
    cut_off = finish_reason == "length" or (finish_reason == UNCONFIRMED and not loose.ends_in_its_answer())
    if key.direct and loose.works_first(cut_off=cut_off):
        return _both(Verdict("reasoned"))
    if cut_off:
        # The final answer was never written, so whatever looks like one may be a draft.
        return _both(Verdict("truncated"))
    if reply is None:
        return _both(Verdict("refused"))
    return Verdicts(
        Verdict("unparsed"), Verdict("unparsed") if answer is None else _judge(family, key, answer)
    )


def continues_prefill(key: Key, reply: str) -> bool:
    """Whether the reply finishes the answer that the key's prefill began, and does not begin it again."""
    reader = _Reader(key)
    answer, end = reader.first_answer(reply, reader.loosely)
    return answer is not None and not surroundings.begins_again(reply[:end], key.prefill or "")


def _both(verdict: Verdict) -> Verdicts:
    return Verdicts(verdict, verdict)


def _judge(family: Family[Any], key: Key, answer: object) -> Verdict:
    verdict = family.judge(key, answer)
    if verdict.answer and len(verdict.answer) > _MAX_RECORDED_ANSWER:
        verdict.answer = verdict.answer[:_MAX_RECORDED_ANSWER] + "…"
    return verdict
