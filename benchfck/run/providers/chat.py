"""The Chat Completions format, which endpoints and batches share: requests and replies."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from benchfck.base.errors import InputError
from benchfck.run import usage
from benchfck.run.providers.failures import failure_of, is_filtered, text_of
from benchfck.run.store.records import Failure, Response, RunInfo, Slot

_NOT_SETTINGS = {
    "model": "use --model",
    "messages": "only the frozen prompt is sent, after --system if that is given",
    "n": "use --repeats",
    "stream": "use --stream",
}
# Servers have many names for a reply that they ended early, such as "model_length" and "MAX_TOKENS".
_CUT_OFF = re.compile(r"length|max\w*tokens|token_limit|context|repetition|truncat|incomplete", re.IGNORECASE)
_FILTERED = re.compile(
    r"filter|safety|recitation|prohibited|blocklist|spii|guardrail|refusal|sensitive|moderat", re.IGNORECASE
)
_BROKEN_OFF = ("error", "abort", "aborted", "insufficient_system_resource")
# The `type` of a part of a message's content, to the field of the reply that its text belongs in.
_PART_TYPES = {
    "text": "response",
    "output_text": "response",
    "thinking": "reasoning",
    "reasoning": "reasoning",
    "reasoning_text": "reasoning",
    "redacted_thinking": "reasoning",
    "refusal": "refusal",
}


def settings_of(named: dict[str, Any], extra: Mapping[str, Any] | Iterable[str]) -> dict[str, Any]:
    """The parameters that the user set. `extra` is a mapping, or lines such as "top_p=0.9"."""
    settings = {name: value for name, value in named.items() if value is not None}
    for name, value in extra.items() if isinstance(extra, Mapping) else map(_assigned, extra):
        if name in _NOT_SETTINGS or name in settings:
            raise InputError(f"--param {name}: {_NOT_SETTINGS.get(name, 'this is set twice')}")
        settings[name] = value
    for name, value in settings.items():
        try:
            json.dumps([name, value], allow_nan=False, ensure_ascii=False).encode()
        except (ValueError, TypeError):
            raise InputError(f"the setting {name!r} cannot be sent as JSON: {value!r:.80}") from None
    return settings


def _assigned(assignment: str) -> tuple[str, Any]:
    """KEY=VALUE, where VALUE is JSON or else text."""
    name, equals, text = (part.strip() for part in assignment.partition("="))
    if not name or not equals:
        raise InputError(f"--param {assignment!r}: expected KEY=VALUE, as in --param top_p=0.9")
    try:
        return name, json.loads(text)
    except (ValueError, RecursionError):
        if text.startswith(("{", "[")) or text in ("True", "False", "None"):
            raise InputError(f"--param {name}: {text!r:.80} is not valid JSON") from None
        return name, text


def checked_name(name: str) -> str:
    if not name.isprintable():
        raise InputError(f"{name!r} is not a name: it holds a character that cannot be printed")
    return name


def request_of(info: RunInfo) -> dict[str, Any]:
    """All of a request but its messages."""
    return {"model": info.model, **info.settings}


def messages_of(info: RunInfo, prompt: str) -> list[Any]:
    system = [{"role": "system", "content": info.system}] if info.system else []
    return [*system, {"role": "user", "content": prompt}]


def read_completion(slot: Slot, status: int, body: object) -> Response | Failure:
    """What an HTTP reply amounts to. Gateways also send errors, and half-made replies, with status 200."""
    if status != 200 or not isinstance(body, dict) or body.get("error"):
        return read_error(slot, status, body)
    choices = body.get("choices")
    choice = choices[0] if isinstance(choices, list) and choices else None
    if not isinstance(choice, dict):
        return failure_of(slot, status, body)
    ending = text_of(choice.get("finish_reason"))
    if choice.get("error"):
        return read_error(slot, status, choice)
    if ending and ending.lower() in _BROKEN_OFF:
        return failure_of(slot, status, {"error": "the server broke off its reply", "choices": choices})
    message = choice.get("message")
    if message is None and usual_ending(ending) in ("length", "content_filter"):
        message = {}
    if not isinstance(message, dict):
        return failure_of(slot, status, body)
    if (texts := _texts(message.get("content"))) is None:
        failure = failure_of(
            slot, status, {"error": "the reply's content cannot be read", "choices": choices}
        )
        failure.kind = "rejected"  # the server would answer the same way again, and charge again
        return failure
    reasoning = text_of(message.get("reasoning_content")) or text_of(message.get("reasoning"))
    return Response(
        task_id=slot[0],
        repeat=slot[1],
        response=texts.get("response"),
        reasoning=reasoning or texts.get("reasoning") or None,
        finish_reason=ending,
        refusal=text_of(message.get("refusal")) or texts.get("refusal") or None,
        usage=counts_of(body.get("usage")),
        model=text_of(body.get("model")),
    )


def read_error(slot: Slot, status: int | None, body: object) -> Response | Failure:
    """A filter that stops one prompt is the model's refusal of it. Any other error is missing data."""
    failure = failure_of(slot, status, body)
    if not is_filtered(failure):
        return failure
    return Response(
        task_id=slot[0],
        repeat=slot[1],
        response=None,
        finish_reason="content_filter",
        refusal=failure.message,
    )


def _texts(content: object) -> dict[str, str] | None:
    """A message's content, by the field of the reply that it belongs in. None if it cannot be read."""
    texts: dict[str, str] = {}
    unreadable = False
    for part in content if isinstance(content, list) else [] if content is None else [content]:
        field, text = "response", part
        if isinstance(part, dict):
            kind = str(part.get("type", "text"))
            field = "reasoning" if part.get("thought") is True else _PART_TYPES.get(kind, "")
            text = part.get(kind, part.get("text"))
        if field == "reasoning" and not isinstance(text, str):  # it may be a list of text parts, or hidden
            inner = text if isinstance(text, list) else []
            text = "".join(str(piece.get("text", "")) for piece in inner if isinstance(piece, dict))
        if field and isinstance(text, str):
            texts[field] = texts.get(field, "") + (text_of(text) or "")
        else:
            unreadable = True
    return None if unreadable and not texts.get("response") else texts


def usual_ending(finish_reason: str | None) -> str | None:
    """OpenAI's name for why a reply ended, which is the one that scoring knows."""
    if finish_reason and _FILTERED.search(finish_reason):
        return "content_filter"
    return "length" if finish_reason and _CUT_OFF.search(finish_reason) else finish_reason


def standardize(reply: Response) -> None:
    """Put a new reply in the terms that scoring knows. A stored reply is never changed."""
    ending = usual_ending(reply.finish_reason)
    limit = usage.output_limit(reply.request)
    if limit and usage.reported(reply, "completion_tokens") == limit and ending != "content_filter":
        ending = "length"  # some servers say "stop" even then
    if ending != reply.finish_reason:
        reply.server_finish_reason, reply.finish_reason = reply.finish_reason or "", ending
    if reply.response is None and reply.reasoning:
        reply.response = ""  # the model did write, so this is no refusal


def counts_of(table: object, depth: int = 2) -> dict[str, Any] | None:
    """The numbers in a usage table and in the tables just below it."""
    if not isinstance(table, dict) or not depth:
        return None
    counts = {
        str(text_of(name)): value
        if isinstance(value, int | float) and abs(value) < 2**53
        else counts_of(value, depth - 1)
        for name, value in table.items()
    }
    return {name: value for name, value in counts.items() if value is not None} or None
