"""A run's settings, under the names that its API knows them by."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from benchfck.base.errors import InputError

# By API: where an option goes in a request, if not under its own name.
_PLACES = {
    "responses": {
        "max_tokens": "max_output_tokens",
        "max_completion_tokens": "max_output_tokens",
        "reasoning_effort": "reasoning.effort",
    },
    "anthropic": {"max_completion_tokens": "max_tokens", "reasoning_effort": "output_config.effort"},
    "transformers": {
        "max_tokens": "max_new_tokens",
        "max_completion_tokens": "max_new_tokens",
        "reasoning_effort": "chat_template_kwargs.reasoning_effort",
    },
}
_ONLY_THE_PROMPT = "only the frozen prompt is sent, after --system if that is given"
_NOT_SETTINGS = {
    "model": "use --model",
    "messages": _ONLY_THE_PROMPT,
    "input": _ONLY_THE_PROMPT,
    "n": "use --repeats",
    "num_return_sequences": "use --repeats",
    "stream": "use --stream",
}


def settings_of(api: str, named: dict[str, Any], extra: Mapping[str, Any] | Iterable[str]) -> dict[str, Any]:
    """The parameters that the user set. `extra` is a mapping, or lines such as "top_p=0.9"."""
    settings: dict[str, Any] = {}
    places = _PLACES.get(api, {})
    for name, value in named.items():
        if value is not None:
            outer, _, inner = places.get(name, name).partition(".")
            _add(settings, outer, {inner: value} if inner else value, f"--{name.replace('_', '-')}")
    for name, value in extra.items() if isinstance(extra, Mapping) else map(_assigned, extra):
        if name in _NOT_SETTINGS:
            raise InputError(f"--param {name}: {_NOT_SETTINGS[name]}")
        _add(settings, name, value, f"--param {name}")
    for name, value in settings.items():
        try:
            json.dumps([name, value], allow_nan=False, ensure_ascii=False).encode()
        except (ValueError, TypeError):
            raise InputError(f"the setting {name!r} cannot be sent as JSON: {value!r:.80}") from None
    return settings


def _add(settings: dict[str, Any], name: str, value: object, flag: str) -> None:
    """Two objects under one name are merged, as for an effort and a --param beside it."""
    earlier = settings.get(name)
    if name not in settings:
        settings[name] = value
    elif isinstance(earlier, dict) and isinstance(value, dict) and earlier.keys().isdisjoint(value):
        settings[name] = earlier | value
    else:
        raise InputError(f"{flag}: this is set twice")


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
