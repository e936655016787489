"""The one scorer: a key and a reply in, a verdict from each parser out."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal, NamedTuple, get_args

from benchfck.families.family import Family, Outcome, Verdict
from benchfck.families.reading import direct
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


def outcome_counts(counts: Mapping[Outcome, int]) -> dict[Outcome, int]:
    """For a stored tally. It has `reasoned` only where that occurs, as no older tally has it."""
    return {name: counts.get(name, 0) for name in OUTCOMES if name != "reasoned" or counts.get(name)}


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
    reasoned: bool = False,
) -> Verdicts:
    """Score a delivered reply. `finish_reason` and `refusal` are the server's, where it gave them.

    With `thinking`, the prompt opened the reasoning, and a reply that does not close it holds no answer.
    `reasoned` says that the server counted, returned or billed reasoning, which a direct task forbids.
    """
    family = family_named(key.family).at_version(key.parser_version or PARSER_VERSION)
    if refusal or finish_reason == "content_filter":
        return _both(Verdict("refused"))
    written = direct.after_echo(reply or "", key.prefill or "")
    if key.direct and (reasoned or family.shows_reasoning(written)):
        return _both(Verdict("reasoned"))
    texts = [family.final_text(whole, thinking=thinking) for whole in _wholes(written, key.prefill)]
    for text in texts:
        if (answer := family.read(text, key.labels, strict=True)) is not None:
            return _both(_judge(family, key, answer))
    text, cut_off = texts[-1], finish_reason == "length"
    answer = family.read(text, key.labels, strict=False)
    if key.direct and _works_first(family, key, text, written, answer, cut_off):
        return _both(Verdict("reasoned"))
    if cut_off:
        # The final answer was never written, so whatever looks like one may be a draft.
        return _both(Verdict("truncated"))
    if reply is None:
        return _both(Verdict("refused"))
    return Verdicts(
        Verdict("unparsed"), Verdict("unparsed") if answer is None else _judge(family, key, answer)
    )


def _wholes(written: str, prefill: str | None) -> list[str]:
    """A model continues the prefill, or starts afresh if it was never shown it."""
    return [written, direct.opening_of(prefill) + written] if prefill else [written]


def _works_first(
    family: Family[Any], key: Key, text: str, written: str, answer: object, cut_off: bool
) -> bool:
    """Whether working shows before the final answer. An explanation after it came too late to help."""
    if answer is None:
        return direct.is_working(written, cut_off=cut_off)
    spelling = family.spelling(answer)
    firsts = (
        family.read(direct.head_of(each, spelling), key.labels, strict=False) for each in (text, written)
    )
    return all(first is None or family.spelling(first) != spelling for first in firsts)


def _both(verdict: Verdict) -> Verdicts:
    return Verdicts(verdict, verdict)


def _judge(family: Family[Any], key: Key, answer: object) -> Verdict:
    verdict = family.judge(key, answer)
    if verdict.answer and len(verdict.answer) > _MAX_RECORDED_ANSWER:
        verdict.answer = verdict.answer[:_MAX_RECORDED_ANSWER] + "…"
    return verdict
