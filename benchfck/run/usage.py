"""The token counts that servers report, and the reasons that a reply gives to doubt its score."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from benchfck.base.tokens import count_tokens
from benchfck.run.store.records import Response, RunInfo
from benchfck.suite.records import TaskInfo

_OUTPUT_LIMITS = ("max_completion_tokens", "max_tokens")
# A server's count of a prompt is suspect below this share of ours. Tokenizers differ most outside ASCII.
_LEAST_SHARE_OF_ASCII, _LEAST_SHARE_OF_OTHER = 0.5, 0.25
_OUTPUT_SLACK = 8

# By the field of the run's summary that counts such replies.
DOUBTS = {
    "cut_prompts": "the server counted far fewer prompt tokens than were sent, so it may be cutting prompts",
    "overlong_replies": (
        "the server wrote past the output limit; it may know only one of --max-tokens and "
        "--max-completion-tokens"
    ),
    "over_context": (
        "prompt and reply together exceed --context, so the server may have dropped the start of the prompt"
    ),
    "only_reasoning": (
        "there is only reasoning and no answer; the server's reasoning parser may not suit the model"
    ),
}


def reported(response: Response, name: str) -> int | None:
    count = response.usage.get(name) if response.usage else None
    return count if type(count) is int and count > 0 else None


def output_limit(settings: Mapping[str, Any] | None) -> int | None:
    limits = [settings[name] for name in _OUTPUT_LIMITS if name in settings] if settings else []
    return min((limit for limit in limits if type(limit) is int and limit > 0), default=None)


def doubts(info: RunInfo, task: TaskInfo, reply: Response, prompt: Callable[[], str]) -> Iterator[str]:
    """Keys of DOUBTS. The prompt is read only if it is needed."""
    read, written = reported(reply, "prompt_tokens"), reported(reply, "completion_tokens")
    if read is not None and _seems_cut(read / task.prompt_tokens, prompt):
        yield "cut_prompts"
    if written and written > (output_limit(reply.request) or written) + _OUTPUT_SLACK:
        yield "overlong_replies"
    if info.context and max(read or 0, task.prompt_tokens) + tokens_written(reply) > info.context:
        yield "over_context"
    ended_early = reply.refusal or reply.finish_reason in ("length", "content_filter")
    if reply.reasoning and not (reply.response or "").strip() and not ended_early:
        yield "only_reasoning"


def _seems_cut(share: float, prompt: Callable[[], str]) -> bool:
    if share >= _LEAST_SHARE_OF_ASCII:
        return False
    text = prompt()
    mostly_ascii = len(text.encode("ascii", "ignore")) >= 0.9 * len(text.encode())
    return mostly_ascii or share < _LEAST_SHARE_OF_OTHER


def tokens_written(reply: Response) -> int:
    """What the server reported, or else our own count."""
    written = reported(reply, "completion_tokens")
    if written is None:
        written = count_tokens((reply.reasoning or "") + (reply.response or ""))
    read, total = reported(reply, "prompt_tokens"), reported(reply, "total_tokens")
    return max(written, total - read) if read and total else written  # some count reasoning only in the total
