"""The token counts that servers report, and when they cannot be right."""

from collections.abc import Mapping
from typing import Any

from benchfck.base.tokens import count_tokens
from benchfck.families.registry import family_named
from benchfck.run.reader import StoredRun
from benchfck.run.records import Response
from benchfck.suite.records import TaskInfo

_OUTPUT_LIMITS = ("max_completion_tokens", "max_tokens")
# Tokenizers differ, most of all on text that is not English, so only a wide gap is suspect.
_LEAST_SHARE_OF_PROGRAM, _LEAST_SHARE_OF_QUESTION = 0.5, 0.25
_OUTPUT_SLACK = 8

CUT_PROMPT = "the server counted far fewer prompt tokens than were sent, so it may be cutting prompts"
OVERLONG_REPLY = (
    "the server wrote past the output limit; it may know only one of --max-tokens and --max-completion-tokens"
)


def reported(response: Response, name: str) -> int | None:
    count = response.usage.get(name) if response.usage else None
    return count if type(count) is int and count > 0 else None


def tokens_of(reply: Response, prompt_tokens: int) -> int:
    """What the server reported, or else our own count."""
    written = reported(reply, "completion_tokens") or count_tokens(
        (reply.reasoning or "") + (reply.response or "")
    )
    both = (reported(reply, "prompt_tokens") or prompt_tokens) + written
    return max(both, reported(reply, "total_tokens") or 0)  # some count reasoning only in the total


def spent(run: StoredRun) -> int:
    prompts = {task.task_id: task.prompt_tokens for task in run.tasks()}
    return sum(tokens_of(reply, prompts.get(reply.task_id, 0)) for reply in run.responses())


def output_limit(settings: Mapping[str, Any] | None) -> int | None:
    limits = [settings[name] for name in _OUTPUT_LIMITS if name in settings] if settings else []
    return min((limit for limit in limits if type(limit) is int and limit > 0), default=None)


def prompt_seems_cut(task: TaskInfo, response: Response) -> bool:
    counted = reported(response, "prompt_tokens")
    share = _LEAST_SHARE_OF_PROGRAM if family_named(task.family).about_programs else _LEAST_SHARE_OF_QUESTION
    return counted is not None and counted < share * task.prompt_tokens


def is_overlong(response: Response) -> bool:
    written = reported(response, "completion_tokens")
    return written is not None and written > (output_limit(response.request) or written) + _OUTPUT_SLACK
