"""The Chat Completions format, which endpoints and batches share: requests, replies and errors."""

import json
import re
from collections.abc import Iterable
from typing import Any, Literal

from benchfck.base.errors import InputError
from benchfck.run.records import Failure, Response, RunInfo, Slot

_NOT_SETTINGS = {
    "model": "use --model",
    "messages": "only the frozen prompt is sent",
    "n": "use --repeats",
    "stream": "replies are read whole",
}
_MAX_MESSAGE = 500
_SURROGATE = re.compile("[\ud800-\udfff]")
_NO_QUOTA = re.compile(r"insufficient_quota|billing_hard_limit|billing_not_active|credit balance is too low")
_TOO_LONG = re.compile(r"context[ _](?:length|size|window)|(?:prompt|input) is too long", re.IGNORECASE)
_BROKEN_OFF = ("error", "abort", "insufficient_system_resource")


def settings_of(named: dict[str, Any], extra: Iterable[str]) -> dict[str, Any]:
    """The parameters that the user set. Each of `extra` is KEY=VALUE, where VALUE is JSON or else text."""
    settings = {name: value for name, value in named.items() if value is not None}
    for assignment in extra:
        name, equals, text = (part.strip() for part in assignment.partition("="))
        if not name or not equals:
            raise InputError(f"--param {assignment!r}: expected KEY=VALUE, as in --param top_p=0.9")
        if name in _NOT_SETTINGS or name in settings:
            raise InputError(f"--param {name}: {_NOT_SETTINGS.get(name, 'this is set twice')}")
        try:
            settings[name] = json.loads(text)
        except (ValueError, RecursionError):
            if text.startswith(("{", "[")) or text in ("True", "False", "None"):
                raise InputError(f"--param {name}: {text!r:.80} is not valid JSON") from None
            settings[name] = text
    for name, value in settings.items():
        try:
            json.dumps([name, value], allow_nan=False, ensure_ascii=False).encode()
        except ValueError:
            raise InputError(f"the setting {name!r} cannot be sent as JSON: {value!r:.80}") from None
    return settings


def checked_name(name: str) -> str:
    if not name.isprintable():
        raise InputError(f"{name!r} is not a name: it holds a character that cannot be printed")
    return name


def request_of(info: RunInfo) -> dict[str, Any]:
    """All of a request but its one message."""
    return {"model": info.model, **info.settings}


def messages_of(prompt: str) -> list[Any]:
    return [{"role": "user", "content": prompt}]


def read_completion(slot: Slot, status: int, body: object) -> Response | Failure:
    """What an HTTP reply amounts to. Gateways also send errors, and half-made replies, with status 200."""
    if status != 200 or not isinstance(body, dict) or body.get("error"):
        return failure_of(slot, status, body)
    choices = body.get("choices")
    choice = choices[0] if isinstance(choices, list) and choices else None
    message = choice.get("message") if isinstance(choice, dict) else None
    if not isinstance(choice, dict) or not isinstance(message, dict):
        return failure_of(slot, status, body)
    if choice.get("error") or choice.get("finish_reason") in _BROKEN_OFF:
        return failure_of(slot, status, choice.get("error") or "the server broke off its reply")
    content = message.get("content")
    reasoning = text_of(message.get("reasoning_content")) or text_of(message.get("reasoning"))
    if isinstance(content, list):
        reasoning = reasoning or _parts(content, "thinking")
        content = _parts(content, "text")
    elif not isinstance(content, str | None):
        return failure_of(slot, status, body)
    return Response(
        task_id=slot[0],
        repeat=slot[1],
        response=text_of(content),
        reasoning=reasoning or None,
        finish_reason=text_of(choice.get("finish_reason")),
        refusal=text_of(message.get("refusal")) or None,
        usage=counts_of(body.get("usage")),
        model=text_of(body.get("model")),
    )


def _parts(content: list[Any], kind: str) -> str | None:
    """Some servers send content as typed parts, whose thinking is itself a list of text parts."""
    values = [part.get(kind) for part in content if isinstance(part, dict) and part.get("type") == kind]
    texts = [
        _parts(value, "text") if kind != "text" and isinstance(value, list) else value for value in values
    ]
    return text_of("".join(text for text in texts if isinstance(text, str))) or None


def text_of(value: object) -> str | None:
    """JSON can spell half a surrogate pair, which UTF-8 cannot hold."""
    if not isinstance(value, str):
        return None
    return value if value.isascii() else _SURROGATE.sub("\ufffd", value)


def counts_of(usage: object, depth: int = 2) -> dict[str, Any] | None:
    """The numbers in a usage table and in the tables just below it."""
    if not isinstance(usage, dict) or not depth:
        return None
    counts = {
        str(text_of(name)): value
        if isinstance(value, int | float) and abs(value) < 2**53
        else counts_of(value, depth - 1)
        for name, value in usage.items()
    }
    return {name: value for name, value in counts.items() if value is not None} or None


def failure_of(slot: Slot, status: int | None, body: object) -> Failure:
    error = body.get("error") or body if isinstance(body, dict) else body
    if isinstance(error, dict):
        labels = [str(error[name]) for name in ("type", "code") if error.get(name) not in (None, status)]
        text = ": ".join([*dict.fromkeys(labels), str(error.get("message") or error)])
        if status == 200 and type(error.get("code")) is int:
            status = error["code"]
    else:
        text = str(error)
    message = text_of(" ".join(text[:_MAX_MESSAGE].split())) or "no message"
    return Failure(
        task_id=slot[0], repeat=slot[1], kind=_kind(status, message), status=status, message=message
    )


def _kind(
    status: int | None, message: str
) -> Literal["quota", "denied", "too_long", "rejected", "transient"]:
    if status == 402 or _NO_QUOTA.search(message):
        return "quota"
    if status in (401, 403, 404, 405):
        return "denied"
    if status is None or status in (200, 408, 409, 429) or status >= 500:
        return "transient"
    return "too_long" if status == 413 or _TOO_LONG.search(message) else "rejected"
