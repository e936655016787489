"""Scoring one stored reply, with what its server says of whether the model thought first."""

from benchfck.base.tokens import count_tokens
from benchfck.measuring.run.store.run_records import Response, RunInfo, Witness
from benchfck.measuring.run.usage import usage_of
from benchfck.tasks.answers.reasoning import holds_reasoning
from benchfck.tasks.answers.scoring import Verdicts, score_reply
from benchfck.tasks.suite.suite_records import Key

# A reply may be billed for this many times our count of its text, and so many more, with nothing hidden.
# Some tokenizers spend a token on each digit, and servers count the marks around a reply.
_MOST_RATE, _FRAME_TOKENS = 2, 16


def judge(key: Key, reply: Response) -> Verdicts:
    reasoned = bool(key.direct and thinking_evidence(reply))
    return score_reply(key, reply.response, reply.finish_reason, reply.refusal, reasoned=reasoned)


def thinking_evidence(reply: Response) -> str:
    """How the server shows that the model thought. Empty if it does not."""
    usage = usage_of(reply)
    if usage.reasoning_tokens:
        return f"the server counted {usage.reasoning_tokens:,} tokens of reasoning"
    if (reply.reasoning or "").strip():
        return "the server returned reasoning"
    if usage.unlisted_tokens:
        return f"the server billed {usage.unlisted_tokens:,} tokens beyond the prompt and the reply"
    visible = count_tokens(reply.response or "")
    if usage.output_tokens and usage.output_tokens > _MOST_RATE * visible + _FRAME_TOKENS:
        return f"the server billed {usage.output_tokens:,} tokens for a reply of {visible:,}"
    return ""


def shows_thinking(reply: Response) -> bool:
    """By the server's account, or in marks such as <think>. Working in the plain text does not count."""
    return bool(thinking_evidence(reply)) or holds_reasoning(reply.response or "")


def witness_of(info: RunInfo, key: Key, reply: Response, verdicts: Verdicts) -> Witness | None:
    """For a direct task. Only a count of zero is evidence that nothing was hidden."""
    if not key.direct:
        return None
    if verdicts.permissive_extract.outcome == "reasoned":
        return "reasoned"
    has_no_server = info.source == "control"
    return "clean" if has_no_server or usage_of(reply).reasoning_tokens == 0 else "unwitnessed"
