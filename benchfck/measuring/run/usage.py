"""What a server counted for a reply, read once into one record, whatever the server calls each count."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from benchfck.measuring.run.store.run_records import Response

_OUTPUT_LIMITS = ("max_completion_tokens", "max_tokens", "max_output_tokens", "max_new_tokens")
_LARGEST_AMOUNT = 2**53
_DEEPEST_TABLE = 3

# Where each count may stand. Gateways mix the vendors' names, so every reply is read for all of them.
_INPUT = ("prompt_tokens", "input_tokens")
_OUTPUT = ("completion_tokens", "output_tokens")
_REASONING = (
    "completion_tokens_details.reasoning_tokens",
    "output_tokens_details.reasoning_tokens",
    "output_tokens_details.thinking_tokens",
    "reasoning_tokens",
)
_CACHE_WRITES = (
    "cache_creation_input_tokens",
    "prompt_tokens_details.cache_write_tokens",
    "input_tokens_details.cache_write_tokens",
)
# Anthropic's `input_tokens` leaves these out.
_CACHED_APART = ("cache_creation_input_tokens", "cache_read_input_tokens")


@dataclass(frozen=True, slots=True)
class Usage:
    """None is a count that the server did not give, or that cannot be right. It never stands for zero."""

    # The whole prompt, cached or not.
    input_tokens: int | None = None
    # All that was billed as output, thinking included.
    output_tokens: int | None = None
    # The part of the output that the server says was thinking.
    reasoning_tokens: int | None = None
    # The part of the output that shows only in the server's total.
    unlisted_tokens: int = 0
    # The part of the input that was written to a prompt cache.
    cache_write_tokens: int = 0
    dollars: float | None = None
    # The server's total, where it cannot be split for want of a count of the prompt.
    unsplit_tokens: int = 0

    @property
    def is_whole(self) -> bool:
        return self.input_tokens is not None and self.output_tokens is not None


def usage_of(reply: Response) -> Usage:
    table = reply.usage
    if not table:
        return Usage()
    read, listed = _count(table, *_INPUT), _count(table, *_OUTPUT)
    if not _count(table, "prompt_tokens") and _amount(table, "input_tokens") is not None:
        read += sum(_count(table, name) for name in _CACHED_APART)
    thinking = _count(table, *_REASONING)
    total = _count(table, "total_tokens")
    beyond_prompt = total - read if read else 0
    # A count of thinking that is larger than the output cannot be a part of it.
    written = max(listed + thinking if thinking > listed else listed, beyond_prompt)
    counts_thinking = written and any(_amount(table, place) is not None for place in _REASONING)
    return Usage(
        input_tokens=read or None,
        output_tokens=written or None,
        reasoning_tokens=thinking if counts_thinking else None,
        unlisted_tokens=written - listed if listed else 0,
        cache_write_tokens=_count(table, *_CACHE_WRITES),
        dollars=server_dollars(table),
        unsplit_tokens=0 if read else total,
    )


def server_dollars(table: Mapping[str, Any]) -> float | None:
    """OpenRouter gives `cost`. If the provider bills the user's own key, that is only the gateway's fee."""
    cost = _amount(table, "cost")
    if cost is None or not table.get("is_byok"):
        return cost
    return cost + (_amount(table, "cost_details.upstream_inference_cost") or 0)


def _count(table: Mapping[str, Any], *places: str) -> int:
    return math.ceil(max(_amount(table, place) or 0 for place in places))


def _amount(table: Mapping[str, Any], place: str) -> float | None:
    value: Any = table
    for name in place.split("."):
        value = value.get(name) if isinstance(value, dict) else None
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return value if is_number and 0 <= value < _LARGEST_AMOUNT else None


def numbers_in(table: object, depth: int = _DEEPEST_TABLE) -> dict[str, Any] | None:
    """What is stored of a server's usage table: its numbers, even those sent as text."""
    if not isinstance(table, dict) or not depth:
        return None
    kept = {}
    for name, value in table.items():
        number = numbers_in(value, depth - 1) if isinstance(value, dict) else _number(value)
        if number is not None and str(name).isprintable():
            kept[str(name)] = number
    return kept or None


def _number(value: object) -> float | None:
    if isinstance(value, str):
        with suppress(ValueError):
            value = int(value) if value.isdecimal() else float(value)
    return value if isinstance(value, int | float) and abs(value) < _LARGEST_AMOUNT else None


def output_limit(settings: Mapping[str, Any] | None) -> int | None:
    limits = [settings[name] for name in _OUTPUT_LIMITS if name in settings] if settings else []
    return min((limit for limit in limits if type(limit) is int and limit > 0), default=None)
