"""Why a reply ended: servers' many names for it, in the few that scoring knows."""

import re

from benchfck.measuring.run.store.run_records import Response, RunInfo
from benchfck.measuring.run.usage import output_limit, usage_of
from benchfck.tasks.answers.scoring import TOOL_CALL, UNCONFIRMED

_FINISHED = re.compile(r"stop(_?sequence)?|end(_?turn)?|eos(_token)?|completed?", re.IGNORECASE)
_CUT_OFF = re.compile(r"length|max\w*tokens|token_limit|context|repetition|truncat|incomplete", re.IGNORECASE)
_CALLS_A_TOOL = ("tool_calls", "tool_use", "function_call")
_FILTERED = re.compile(
    r"filter|safety|recitation|prohibited|blocklist|spii|guardrail|refusal|sensitive|moderat", re.IGNORECASE
)
_BROKEN_OFF = re.compile(
    r"error|abort(ed)?|insufficient_system_resource|server_timeout|failed|cancelled|in_progress|queued",
    re.IGNORECASE,
)


def is_broken_off(finish_reason: str | None) -> bool:
    """The server stopped for reasons of its own, so there is no reply."""
    return bool(_BROKEN_OFF.fullmatch(finish_reason or ""))


def early_ending(finish_reason: str | None) -> str | None:
    """OpenAI's name for it, if the reply was filtered or cut off."""
    if _FILTERED.search(finish_reason or ""):
        return "content_filter"
    return "length" if _CUT_OFF.search(finish_reason or "") else None


def standardize(reply: Response, info: RunInfo) -> None:
    """Put a new reply in the terms that scoring knows. A stored reply is never changed."""
    said = reply.finish_reason
    ending = early_ending(said) or said
    if info.source in ("endpoint", "batch") and not early_ending(said):
        ending = "stop" if _FINISHED.fullmatch(said or "") else UNCONFIRMED
    if said in _CALLS_A_TOOL:
        ending = TOOL_CALL
    if ending != "content_filter" and _fills_the_limit(reply):
        ending = "length"  # some servers say "stop" even then
    if ending != said:
        reply.server_finish_reason, reply.finish_reason = said or "", ending
    if reply.response is None and reply.reasoning:
        reply.response = ""  # the model did write, so this is no refusal
    if reply.response and reply.response.strip() == (reply.reasoning or "").strip():
        reply.reasoning = None  # some servers put the one text in both fields


def _fills_the_limit(reply: Response) -> bool:
    """Thinking that shows only in the total counts towards the limit on some servers, and not on others."""
    usage, limit = usage_of(reply), output_limit(reply.request)
    written = usage.output_tokens or 0
    return limit in (written, written - usage.unlisted_tokens)
