"""One try of a request over HTTP, in any wire format, through the vendor's own client."""

import asyncio
import json
import math
import os
import re
import time
from collections.abc import AsyncIterator, Mapping
from concurrent.futures import Future
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, Self
from urllib.parse import urlsplit

from anyio.from_thread import start_blocking_portal

from benchfck.base.messages import Message
from benchfck.measuring.run.policies.policy import Request
from benchfck.measuring.run.providers.events import parsed, streamed_body
from benchfck.measuring.run.providers.provider import Provider, Result, request_of
from benchfck.measuring.run.providers.server_errors import failure_of, is_turned_away, timed_out
from benchfck.measuring.run.providers.wire import Json, WireFormat
from benchfck.measuring.run.store.run_records import Failure, Response, RunInfo, Slot
from benchfck.measuring.run.usage import output_limit

MAX_RETRY_AFTER_SECONDS = 900
# A stream wraps every token in some 250 bytes of JSON.
MAX_REPLY_BYTES, MAX_STREAM_BYTES = 32_000_000, 256_000_000
_CONNECT_SECONDS = 15
_RETRY_DELAY = re.compile(r"retryDelay\W{1,12}(\d{1,9})[.\d]*+s")
_MIN_SECRET_LENGTH = 8
_NO_KEY = "none"  # a client insists on a key, or looks elsewhere for one; local servers ignore it


class _TooLarge(Exception):
    pass


class Endpoint(Provider):
    bills_every_try = True

    def __init__(
        self, info: RunInfo, wire: WireFormat, key: str, *, concurrency: int, timeout: float, stream: bool
    ) -> None:
        super().__init__()
        self._wire, self._key, self.concurrency, self._timeout = wire, key, concurrency, timeout
        stream = stream or (output_limit(info.settings) or 0) > wire.most_unstreamed_tokens
        self._most_bytes = MAX_STREAM_BYTES if stream else MAX_REPLY_BYTES
        self._request = wire.defaults | (wire.streaming if stream else {}) | request_of(info)
        self._sdk, client_class = wire.vendor()
        # The client's own retries would pass the budget, and repeat a request whose quota is exhausted.
        self._client = client_class(
            base_url=info.base_url,
            api_key=key or _NO_KEY,
            max_retries=0,
            timeout=self._sdk.Timeout(None, connect=_CONNECT_SECONDS),
            http_client=self._sdk.DefaultAsyncHttpxClient(event_hooks={"response": [self._limit_size]}),
        )
        is_home = urlsplit(info.base_url).hostname == urlsplit(wire.home).hostname
        self._headers = {} if is_home else self._without_account_headers()

    def _without_account_headers(self) -> dict[str, Any]:
        """What the client takes from the environment is meant for its vendor alone."""
        lines = os.environ.get(self._wire.header_variable, "").split("\n")
        names = [*self._wire.account_headers, *(line.split(":")[0].strip() for line in lines if ":" in line)]
        own: dict[str, Any] = self._client.auth_headers
        replaced = {name.lower() for name in own}
        return {name: self._sdk.Omit() for name in names if name.lower() not in replaced} | own

    def __enter__(self) -> Self:
        # Requests are sent from a thread of their own, so that this also works inside a notebook.
        self._portal = self.enter_context(start_blocking_portal())
        self.enter_context(self._portal.wrap_async_context_manager(self._client))
        return self

    def start(self, request: Request, messages: list[Message]) -> Future[Result]:
        return self._portal.start_task_soon(self._ask, request.slot, messages)

    async def _ask(self, slot: Slot, messages: list[Message]) -> Result:
        return await self._try(slot, messages, self._request, self._wire)

    async def _try(
        self, slot: Slot, messages: list[Message], request: Json, wire: WireFormat
    ) -> Response | Failure:
        started = time.monotonic()
        try:
            async with asyncio.timeout(self._timeout):
                reply, body, may_have_run = await self._exchange(messages, request)
        except TimeoutError:
            return timed_out(slot, self._timeout)
        except self._sdk.APIConnectionError as error:
            return self._broken(slot, error.__cause__ or error)
        except Exception as error:  # while a body is read, the client passes on its HTTP library's errors
            return self._broken(slot, error)
        result = wire.read(slot, reply.status_code, body)
        if (isinstance(result, Failure) or result.refusal) and len(self._key) >= _MIN_SECRET_LENGTH:
            # Servers quote the key that they refuse.
            without_key = json.dumps(body).replace(json.dumps(self._key)[1:-1], "[key]")
            result = wire.read(slot, reply.status_code, parsed(without_key))
        if isinstance(result, Response):
            result.latency_seconds = round(time.monotonic() - started, 4)
            result.request = request
            return result
        if not may_have_run and is_turned_away(result):
            result.unbilled = True
        _heed_the_server(result, reply.headers, body)
        return result

    async def _exchange(self, messages: list[Message], request: Json) -> tuple[Any, object, bool]:
        """The HTTP reply, its body, and whether the model may have run, which only a stream can rule out.

        The client's own reading would lose what does not fit its types.
        """
        try:
            async with self._wire.send(self._client, messages, request, extra_headers=self._headers) as raw:
                reply = raw.http_response
                if "event-stream" in reply.headers.get("content-type", ""):
                    return reply, *await streamed_body(reply.aiter_bytes(), self._wire)
                await reply.aread()
        except self._sdk.APIStatusError as error:
            reply = error.response
        return reply, parsed(reply.content.decode(errors="replace")), True

    async def _limit_size(self, response: Any) -> None:
        """Every body is read through `aiter_bytes`, and an error's whole, even if it never ends."""
        chunks = response.aiter_bytes

        async def limited() -> AsyncIterator[bytes]:
            size = 0
            async for chunk in chunks():
                size += len(chunk)
                if size > self._most_bytes:
                    raise _TooLarge
                yield chunk

        response.aiter_bytes = limited

    def _broken(self, slot: Slot, cause: BaseException) -> Failure:
        if isinstance(cause, _TooLarge):
            failure = failure_of(slot, None, f"the reply passed the limit of {self._most_bytes:,} bytes")
            failure.kind = "rejected"
            return failure
        failure = failure_of(slot, None, f"{type(cause).__name__}: {cause}")
        if type(cause).__name__ in ("ConnectError", "ConnectTimeout"):
            failure.kind, failure.unbilled = "unreachable", True
        return failure


def _heed_the_server(failure: Failure, headers: Mapping[str, str], body: object) -> None:
    """What it says of trying again."""
    seconds = failure.retry_after_seconds = retry_after(headers, body)
    if failure.kind == "transient" and seconds and seconds > MAX_RETRY_AFTER_SECONDS:
        failure.kind = "quota"
        failure.message += f" (it asks for a wait of {seconds:,.0f} seconds)"
    elif failure.kind == "transient" and headers.get("x-should-retry") == "false":
        failure.kind = "rejected"


def retry_after(headers: Mapping[str, str], body: object = "") -> float | None:
    """The seconds that a server asks for, as a number or as a date. Gemini puts them in the body."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            seconds = float(headers[name]) * unit
            if math.isfinite(seconds):
                return max(seconds, 0)
    with suppress(KeyError, ValueError, OverflowError):
        return max(parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time(), 0)
    delay = _RETRY_DELAY.search(str(body))
    return int(delay[1]) + 1 if delay else None  # it rounds them down
