"""One request to an OpenAI-compatible endpoint, with the wait before a retry."""

import asyncio
import json
import math
import os
import random
import time
from collections.abc import AsyncIterator, Mapping
from concurrent.futures import Future
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, Self
from urllib.parse import urlsplit

import openai
from anyio.from_thread import start_blocking_portal

from benchfck.base.errors import InputError
from benchfck.run.policies.policy import Request
from benchfck.run.providers.chat import messages_of, read_completion, request_of
from benchfck.run.providers.failures import failure_of
from benchfck.run.providers.provider import Provider, Result
from benchfck.run.providers.streaming import whole_body
from benchfck.run.store.records import Failure, Response, RunInfo, Slot

DEFAULT_KEY_VARIABLE = "OPENAI_API_KEY"
MAX_RETRY_AFTER_SECONDS = 900
# A stream wraps every token in some 250 bytes of JSON.
MAX_REPLY_BYTES, MAX_STREAM_BYTES = 32_000_000, 256_000_000
_FIRST_BACKOFF_SECONDS, _MAX_BACKOFF_SECONDS = 0.5, 60
_CONNECT_SECONDS = 15
_MIN_SECRET_LENGTH = 8
_NO_KEY = "none"  # the SDK insists on a key, and local servers ignore it


def checked_url(url: str) -> str:
    try:
        parts = urlsplit(url.strip())
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    # The address is stored, and these are the places where people put keys, so it is not quoted either.
    if not valid or not url.isprintable():
        raise InputError("--base-url: expected an address such as http://localhost:8000/v1")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise InputError(
            f"--base-url: it cannot hold a password or a query\n  hint: put the key in {DEFAULT_KEY_VARIABLE}"
        )
    return parts.geturl().rstrip("/").removesuffix("/chat/completions")


def api_key(variable: str | None) -> str:
    key = os.environ.get(variable or DEFAULT_KEY_VARIABLE, "").strip()
    if variable and not key:  # not quoted: it may be the key itself, given by mistake
        raise InputError("--api-key-env: there is no environment variable of that name, or it is empty")
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{variable or DEFAULT_KEY_VARIABLE} holds characters that no API key has")
    return key


class _TooLarge(Exception):
    pass


class Endpoint(Provider):
    bills_every_try = True

    def __init__(self, info: RunInfo, key: str, timeout: float, *, stream: bool) -> None:
        super().__init__()
        self._info, self._key, self._timeout = info, key, timeout
        self._most_bytes = MAX_STREAM_BYTES if stream else MAX_REPLY_BYTES
        streaming = {"stream": True, "stream_options": {"include_usage": True}} if stream else {}
        self._settings = streaming | info.settings
        # The SDK's own retries would also repeat a request whose quota is exhausted.
        self.client = openai.AsyncOpenAI(
            base_url=info.base_url,
            api_key=key or _NO_KEY,
            max_retries=0,
            timeout=openai.Timeout(None, connect=_CONNECT_SECONDS),
            http_client=openai.DefaultAsyncHttpxClient(event_hooks={"response": [self._limit_size]}),
        )
        self.stopping = asyncio.Event()
        self._quiet_until = 0.0
        self._retry_at: dict[Slot, float] = {}

    def __enter__(self) -> Self:
        # Requests are sent from a thread of their own, so that this also works inside a notebook.
        self._portal = self.enter_context(start_blocking_portal())
        self.enter_context(self._portal.wrap_async_context_manager(self.client))
        return self

    def start(self, request: Request, prompt: str) -> Future[Result]:
        return self._portal.start_task_soon(self._ask, request, prompt)

    def stop(self) -> None:
        self._portal.call(self.stopping.set)

    async def _ask(self, request: Request, prompt: str) -> Result:
        """None if the run began to stop before the request was sent."""
        if not await self._wait_until(self._retry_at.pop(request.slot, 0)):
            return None
        result, asked_wait = await self._attempt(request.slot, prompt)
        if isinstance(result, Response) or result.kind not in ("transient", "unreachable"):
            return result
        if asked_wait is None:
            backoff = min(_FIRST_BACKOFF_SECONDS * 2 ** min(len(request.failures), 16), _MAX_BACKOFF_SECONDS)
            self._retry_at[request.slot] = time.monotonic() + backoff * random.uniform(0.75, 1)
        elif asked_wait <= MAX_RETRY_AFTER_SECONDS:
            # The limit is the account's, so every request keeps quiet.
            self._quiet_until = max(self._quiet_until, time.monotonic() + asked_wait)
        else:
            result.kind = "quota"
            result.message += f" (it asks for a wait of {asked_wait:,.0f} seconds)"
        return result

    async def _wait_until(self, moment: float) -> bool:
        while not self.stopping.is_set() and (left := max(moment, self._quiet_until) - time.monotonic()) > 0:
            with suppress(TimeoutError):
                await asyncio.wait_for(self.stopping.wait(), left)
        return not self.stopping.is_set()

    async def _limit_size(self, response: Any) -> None:
        """The SDK reads a whole body into memory through `aiter_bytes`, even if that body never ends."""
        chunks = response.aiter_bytes

        async def limited() -> AsyncIterator[bytes]:
            size = 0
            async for chunk in chunks():
                if (size := size + len(chunk)) > self._most_bytes:
                    raise _TooLarge
                yield chunk

        response.aiter_bytes = limited

    async def _attempt(self, slot: Slot, prompt: str) -> tuple[Response | Failure, float | None]:
        started = time.monotonic()
        try:
            async with asyncio.timeout(self._timeout):
                raw = await self.client.chat.completions.with_raw_response.create(
                    model=self._info.model,
                    messages=messages_of(self._info, prompt),
                    extra_body=self._settings,
                )
            reply = raw.http_response
        except openai.APIStatusError as error:
            reply = error.response
        except TimeoutError:
            failure = failure_of(slot, None, f"no reply within {self._timeout:g} seconds")
            failure.timeout_seconds = self._timeout
            return failure, None
        except (openai.APIConnectionError, _TooLarge) as error:
            return self._broken(slot, error.__cause__ or error), None
        text = reply.content.decode(errors="replace")
        parse = whole_body if "event-stream" in reply.headers.get("content-type", "") else _parsed
        result = read_completion(slot, reply.status_code, parse(text))
        is_error = isinstance(result, Failure) or result.refusal
        if is_error and len(self._key) >= _MIN_SECRET_LENGTH and self._key in text:
            # Servers quote the key that they refuse.
            result = read_completion(slot, reply.status_code, parse(text.replace(self._key, "[key]")))
        if isinstance(result, Response):
            result.latency_seconds = round(time.monotonic() - started, 4)
            result.request = request_of(self._info) | self._settings
        return result, retry_after(reply.headers)

    def _broken(self, slot: Slot, cause: BaseException) -> Failure:
        if isinstance(cause, _TooLarge):
            failure = failure_of(slot, None, f"the reply passed the limit of {self._most_bytes:,} bytes")
            failure.kind = "rejected"
            return failure
        failure = failure_of(slot, None, f"{type(cause).__name__}: {cause}")
        if type(cause).__name__.startswith("Connect"):
            failure.kind = "unreachable"
        return failure


def _parsed(text: str) -> object:
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return text


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that a server asks for, as a number or as a date."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            if math.isfinite(seconds := float(headers[name]) * unit):
                return max(seconds, 0)
    with suppress(KeyError, ValueError, OverflowError):
        return max(parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time(), 0)
    return None
