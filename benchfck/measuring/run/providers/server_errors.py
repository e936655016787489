"""What a server's error means: whether to try again, to go on, or to stop."""

import json
import re
from dataclasses import replace

from benchfck.measuring.run.store.run_records import Failure, FailureKind, Response, Slot

_MAX_MESSAGE, _MAX_BODY = 500, 4_000
_SURROGATE = re.compile("[\ud800-\udfff]")
_NO_QUOTA = re.compile(
    r"insufficient_quota|billing_(hard_limit|not_active|error)|credit balance is too low|API usage limits"
)
_TOO_BUSY = re.compile(r"rate.limit|too.many.requests|overloaded", re.IGNORECASE)
# These mean the same under any status.
_NEVER_FITS = re.compile(
    r"context[ _](length|size|window|overflow)|exceeds? (the )?(available )?context|request too large"
    r"|(prompt|input) (is )?too long|maximum model length|max_model_len|string_above_max_length"
    r"|(greater|longer|larger) than (the )?(model's )?context",
    re.IGNORECASE,
)
# These mean it only in a refusal of the request. A busy server says such things too.
_TOO_LONG = re.compile(
    r"maximum number of tokens|too many (input )?tokens"
    r"|maximum (prompt|input|sequence) length|reduce the length|token limit|range of input length"
    r"|`inputs`.{0,40} must (be <=|have less than)|prompt.{0,40} too (long|large)"
    r"|(prompt|input).{0,40} exceeds? (the )?(max\w*|configured) (allowed )?(length|limit)",
    re.IGNORECASE,
)
_RATE = re.compile(r"Limit:? (\d{1,12}), Requested:? ~?(\d{1,12})")
_FILTERED = re.compile(
    r"content[_ ](filter|policy|management)|responsibleai|data_inspection_failed|moderation_blocked"
    r"|bio_policy|policy_violation"
    r"|(input|prompt|request|message|content) (was|has been) (flagged|blocked by .{0,40}(safety|moderation))",
    re.IGNORECASE,
)
_OUTPUT_LIMIT_REACHED = re.compile(
    r"(output limit|max_\w*tokens).{0,30} (was |has been )?reached", re.IGNORECASE
)
# A gateway gave up waiting, and the model behind it may have gone on writing.
_GATEWAY_GAVE_UP = (408, 502, 504, 524)


def text_of(value: object) -> str | None:
    """JSON can spell half a surrogate pair, which UTF-8 cannot hold."""
    if not isinstance(value, str):
        return None
    return value if value.isascii() else _SURROGATE.sub("\ufffd", value)


def failure_of(slot: Slot, status: int | None, body: object) -> Failure:
    # Decided before the body's own code is read: an error in the middle of a reply may name any status.
    was_turned_down = status is not None and status >= 300 and status not in _GATEWAY_GAVE_UP
    error = body[0] if isinstance(body, list) and body else body
    if isinstance(error, dict):
        error = error.get("error") or error
    if isinstance(error, dict):
        labels = [str(error[name]) for name in ("type", "code") if error.get(name) not in (None, status)]
        parts = [*dict.fromkeys(labels), str(error.get("message") or error.get("error_message") or error)]
        # A gateway says "Provider returned error", and puts the provider's own words here.
        metadata = error.get("metadata")
        if isinstance(metadata, dict) and metadata.get("raw"):
            parts.append(str(metadata["raw"]))
        text = ": ".join(parts)
        if status == 200 and type(error.get("code")) is int:
            status = error["code"]
    else:
        text = str(error)
    message = text_of(" ".join(text[:_MAX_MESSAGE].split())) or "no message"
    whole = body if isinstance(body, str) else json.dumps(body, ensure_ascii=False, default=str)
    return Failure(
        task_id=slot[0],
        repeat=slot[1],
        kind=_kind(status, text[:_MAX_BODY]),
        status=status,
        message=message,
        body=text_of(whole[:_MAX_BODY]) if whole != message else None,
        unbilled=was_turned_down or None,
    )


def is_turned_away(failure: Failure) -> bool:
    """Whether the error is about the account or the load, and so did not come from running the model."""
    return failure.kind == "quota" or failure.status == 429 or bool(_TOO_BUSY.search(failure.message))


def timed_out(slot: Slot, seconds: float) -> Failure:
    failure = failure_of(slot, None, f"no reply within {seconds:g} seconds")
    failure.timeout_seconds = seconds
    return failure


def read_error(slot: Slot, status: int | None, body: object) -> Response | Failure:
    """An error is missing data, unless it says how the model's reply ended: at a filter, or at the limit."""
    failure = failure_of(slot, status, body)
    reply = Response(task_id=slot[0], repeat=slot[1], response=None)
    if _is_filtered(failure):
        return replace(reply, finish_reason="content_filter", refusal=failure.message)
    if failure.status in (None, 200, 400) and _OUTPUT_LIMIT_REACHED.search(failure.message):
        return replace(reply, finish_reason="length", server_finish_reason=failure.message)
    return failure


def _kind(status: int | None, message: str) -> FailureKind:
    if status == 402 or _NO_QUOTA.search(message):
        return "quota"
    if status in (401, 403, 404, 405):
        return "denied"
    rate = _RATE.search(message)
    if status == 413 or _NEVER_FITS.search(message) or (rate and int(rate[2]) > int(rate[1])):
        return "too_long"
    if status is None or status in (200, 408, 409, 429) or status >= 500:
        return "transient"
    return "too_long" if _TOO_LONG.search(message) else "rejected"


def _is_filtered(failure: Failure) -> bool:
    if failure.status == 403 and "moderation" in failure.message.lower():
        return True
    return failure.status in (None, 200, 400, 403, 422, 451) and bool(_FILTERED.search(failure.message))
