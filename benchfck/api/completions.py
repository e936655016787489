"""Finding the reply in a completion, in the shapes in which trainers hand it over."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from benchfck.tasks.answers.own_prompt import after_prompt
from benchfck.tasks.answers.task_records import Key

Completion = str | Sequence[Mapping[str, Any]]

# The fields of a message, and the types of its parts, that hold reasoning once it is split from the reply.
_REASONING = ("reasoning_content", "reasoning", "thinking")


class Reply(NamedTuple):
    text: str | None
    # None unless it came apart from the text. It may be empty.
    reasoning: str | None = None


def reply_in(completion: Completion | None, key: Key) -> Reply:
    """Of a message list, the last assistant message counts. The task's own prompt is never part of it."""
    if completion is None or isinstance(completion, str):
        completion = [{"content": completion}]
    text, thoughts = None, list[str]()
    for message in completion:
        own = _text_of(message)
        rest = after_prompt(own, key.prompt_mark) if own and key.prompt_mark else None
        if rest is not None:  # what came before it were the examples
            text, thoughts = "", []
        if message.get("role", "assistant") == "assistant":
            text = own if rest is None else rest
            thoughts += _reasoning_of(message)
        else:
            thoughts = []
    return Reply(text, "".join(thoughts) if thoughts else None)


def _text_of(message: Mapping[str, Any]) -> str | None:
    content = message.get("content")
    if content is None or isinstance(content, str):
        return content
    return "".join(part["text"] for part in content if part.get("type") == "text")


def _reasoning_of(message: Mapping[str, Any]) -> list[str]:
    fields = [message[name] for name in _REASONING if message.get(name) is not None]
    content = message.get("content") or ()
    parts = [] if isinstance(content, str) else [part for part in content if part.get("type") in _REASONING]
    texts = [part.get(part["type"]) or part.get("text") or "" for part in parts]
    return [*map(str, fields + texts)]
