"""The one scorer: a key and a reply in, a verdict from each parser out."""

from typing import Literal, NamedTuple, get_args

from benchfck.families.family import Outcome, Verdict
from benchfck.families.reasoning import without_reasoning
from benchfck.families.registry import family_named
from benchfck.suite.records import Key

Parser = Literal["strict_exact", "permissive_extract"]
PARSERS: tuple[Parser, ...] = get_args(Parser)
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)

_MAX_RECORDED_ANSWER = 4_000


class Verdicts(NamedTuple):
    strict_exact: Verdict
    permissive_extract: Verdict


def score_reply(
    key: Key, reply: str | None, finish_reason: str | None = None, refusal: str | None = None
) -> Verdicts:
    """Score a delivered reply. `finish_reason` and `refusal` are the server's, where it gave them."""
    family = family_named(key.family)
    text = without_reasoning(reply or "").removeprefix("\ufeff")
    if refusal or finish_reason == "content_filter":
        return _both(Verdict("refused"))
    if (answer := family.read(text, key.labels, strict=True)) is not None:
        return _both(_judge(key, answer))
    if finish_reason == "length":
        # The final answer was never written, so whatever looks like one may be a draft.
        return _both(Verdict("truncated"))
    if reply is None:
        return _both(Verdict("refused"))
    answer = family.read(text, key.labels, strict=False)
    return Verdicts(Verdict("unparsed"), Verdict("unparsed") if answer is None else _judge(key, answer))


def _both(verdict: Verdict) -> Verdicts:
    return Verdicts(verdict, verdict)


def _judge(key: Key, answer: object) -> Verdict:
    verdict = family_named(key.family).judge(key, answer)
    if verdict.answer and len(verdict.answer) > _MAX_RECORDED_ANSWER:
        verdict.answer = verdict.answer[:_MAX_RECORDED_ANSWER] + "…"
    return verdict
