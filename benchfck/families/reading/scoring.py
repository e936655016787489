"""The one scorer: a key and a reply in, a verdict from each parser out."""

from dataclasses import replace
from typing import Any, Literal, NamedTuple, get_args

from benchfck.families.family import Family, Outcome, Verdict
from benchfck.families.registry import family_named
from benchfck.suite.records import Key, from_line, to_line

# Raise it whenever any reply would be read differently, and keep the old reading in `Family.at_version`.
PARSER_VERSION = 2

Parser = Literal["strict_exact", "permissive_extract"]
PARSERS: tuple[Parser, ...] = get_args(Parser)
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)

_MAX_RECORDED_ANSWER = 4_000


class Verdicts(NamedTuple):
    strict_exact: Verdict
    permissive_extract: Verdict


def key_to_text(key: Key) -> str:
    """A key for a data set. It names its parser version, so that its scores outlast a new release."""
    return to_line(replace(key, parser_version=key.parser_version or PARSER_VERSION)).decode().strip()


def key_from_text(text: str) -> Key:
    key = from_line(Key, text.encode())
    key.parser_version = key.parser_version or 1  # keys did not name a version while there was only one
    return key


def score_reply(
    key: Key,
    reply: str | None,
    finish_reason: str | None = None,
    refusal: str | None = None,
    *,
    thinking: bool = False,
) -> Verdicts:
    """Score a delivered reply. `finish_reason` and `refusal` are the server's, where it gave them.

    With `thinking`, the prompt opened the reasoning, and a reply that does not close it holds no answer.
    """
    family = family_named(key.family).at_version(key.parser_version or PARSER_VERSION)
    text = family.final_text(reply or "", thinking=thinking)
    if refusal or finish_reason == "content_filter":
        return _both(Verdict("refused"))
    if (answer := family.read(text, key.labels, strict=True)) is not None:
        return _both(_judge(family, key, answer))
    if finish_reason == "length":
        # The final answer was never written, so whatever looks like one may be a draft.
        return _both(Verdict("truncated"))
    if reply is None:
        return _both(Verdict("refused"))
    answer = family.read(text, key.labels, strict=False)
    return Verdicts(
        Verdict("unparsed"), Verdict("unparsed") if answer is None else _judge(family, key, answer)
    )


def _both(verdict: Verdict) -> Verdicts:
    return Verdicts(verdict, verdict)


def _judge(family: Family[Any], key: Key, answer: object) -> Verdict:
    verdict = family.judge(key, answer)
    if verdict.answer and len(verdict.answer) > _MAX_RECORDED_ANSWER:
        verdict.answer = verdict.answer[:_MAX_RECORDED_ANSWER] + "…"
    return verdict
