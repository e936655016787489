"""The reasons that a reply gives to doubt its score or its cost."""

from collections.abc import Callable, Iterator

from benchfck.base.messages import Message, as_one_text
from benchfck.measuring.run.spending import visible_tokens
from benchfck.measuring.run.store.run_records import Response, RunInfo
from benchfck.measuring.run.usage import output_limit, usage_of
from benchfck.tasks.answers.scoring import TOOL_CALL
from benchfck.tasks.suite.suite_records import TaskInfo

# A server's count of a prompt is suspect below this share of ours. Tokenizers differ most outside ASCII.
_LEAST_SHARE_OF_ASCII, _LEAST_SHARE_OF_OTHER = 0.5, 0.25
_OUTPUT_SLACK = 8

# By the field of the run's summary that counts such replies.
DOUBTS = {
    "cut_prompts": "the server counted far fewer prompt tokens than were sent, so it may be cutting prompts",
    "overlong_replies": (
        "the server billed past the output limit; it may know only one of --max-tokens and "
        "--max-completion-tokens, or bill thinking on top"
    ),
    "over_context": (
        "prompt and reply together exceed --context, so the server may have dropped the start of the prompt"
    ),
    "only_reasoning": (
        "there is only reasoning and no answer; the server's reasoning parser may not suit the model"
    ),
    "empty_replies": "there is no text at all, which counts as wrong; the server may be at fault",
    "tool_calls": "the model called a tool, and tool calls are not read; an answer in one counts as wrong",
    "unread_usage": (
        "the token counts are absent or cannot be read, so the whole output limit is charged, "
        "or with no limit only the text"
    ),
}


def doubts(
    info: RunInfo, task: TaskInfo, reply: Response, messages: Callable[[], list[Message]]
) -> Iterator[str]:
    """Keys of DOUBTS. The messages are read only if they are needed."""
    usage = usage_of(reply)
    read, written, limit = usage.input_tokens, usage.output_tokens, output_limit(reply.request)
    if read and _seems_cut(read / task.prompt_tokens, messages):
        yield "cut_prompts"
    if written and limit and written > limit + _OUTPUT_SLACK:
        yield "overlong_replies"
    if (
        info.context
        and max(read or 0, task.prompt_tokens) + (written or visible_tokens(reply)) > info.context
    ):
        yield "over_context"
    ended_early = reply.refusal or reply.finish_reason in ("length", "content_filter")
    if reply.finish_reason == TOOL_CALL:
        yield "tool_calls"
    elif not (reply.response or "").strip() and not ended_early:
        yield "only_reasoning" if reply.reasoning else "empty_replies"
    if info.price and not usage.is_whole and not usage.dollars:
        yield "unread_usage"


def _seems_cut(share: float, messages: Callable[[], list[Message]]) -> bool:
    if share >= _LEAST_SHARE_OF_ASCII:
        return False
    text = as_one_text(messages())
    mostly_ascii = len(text.encode("ascii", "ignore")) >= 0.9 * len(text.encode())
    return mostly_ascii or share < _LEAST_SHARE_OF_OTHER
