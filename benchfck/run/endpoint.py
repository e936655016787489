"""One request to an OpenAI-compatible endpoint, with its retries."""

import asyncio
import json
import math
import os
import random
import time
from collections.abc import Mapping
from concurrent.futures import Future
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Self
from urllib.parse import urlsplit

import openai
from anyio.from_thread import start_blocking_portal

from benchfck.base.errors import InputError
from benchfck.run.chat import failure_of, messages_of, read_completion, request_of
from benchfck.run.policy import Request
from benchfck.run.provider import Provider, Result
from benchfck.run.records import Failure, Response, RunInfo, Slot
from benchfck.suite.reader import FrozenSuite

DEFAULT_KEY_VARIABLE = "OPENAI_API_KEY"
MAX_RETRY_AFTER_SECONDS = 900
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


class Endpoint(Provider):
    def __init__(self, suite: FrozenSuite, info: RunInfo, key: str, timeout: float, retries: int) -> None:
        super().__init__()
        self._suite, self._info, self._key, self._timeout, self._retries = suite, info, key, timeout, retries
        # The SDK's own retries would also repeat a request whose quota is exhausted.
        self.client = openai.AsyncOpenAI(
            base_url=info.base_url,
            api_key=key or _NO_KEY,
            max_retries=0,
            timeout=openai.Timeout(None, connect=_CONNECT_SECONDS),
        )
        self.stopping = asyncio.Event()
        self._quiet_until = 0.0

    def __enter__(self) -> Self:
        # Requests are sent from a thread of their own, so that this also works inside a notebook.
        self._portal = self.enter_context(start_blocking_portal())
        self.enter_context(self._portal.wrap_async_context_manager(self.client))
        return self

    def start(self, request: Request) -> Future[Result]:
        return self._portal.start_task_soon(
            self._ask, request.slot, self._suite.task_at(request.task.offset).prompt
        )

    def stop(self) -> None:
        self._portal.call(self.stopping.set)

    async def _ask(self, slot: Slot, prompt: str) -> Result:
        """None if the run began to stop before the request was sent."""
        result, not_before = None, 0.0
        for attempt in range(self._retries + 1):
            if not await self._wait_until(not_before):
                break
            result, asked_wait = await self._attempt(slot, prompt)
            if isinstance(result, Response) or result.kind not in ("transient", "unreachable"):
                break
            if asked_wait is None:
                backoff = min(_FIRST_BACKOFF_SECONDS * 2 ** min(attempt, 16), _MAX_BACKOFF_SECONDS)
                not_before = time.monotonic() + backoff * random.uniform(0.75, 1)
            elif asked_wait <= MAX_RETRY_AFTER_SECONDS:
                # The limit is the account's, so every request keeps quiet.
                self._quiet_until = max(self._quiet_until, time.monotonic() + asked_wait)
            else:
                result.kind = "quota"
                result.message += f" (it asks for a wait of {asked_wait:,.0f} seconds)"
                break
        return result

    async def _wait_until(self, moment: float) -> bool:
        while not self.stopping.is_set() and (left := max(moment, self._quiet_until) - time.monotonic()) > 0:
            with suppress(TimeoutError):
                await asyncio.wait_for(self.stopping.wait(), left)
        return not self.stopping.is_set()

    async def _attempt(self, slot: Slot, prompt: str) -> tuple[Response | Failure, float | None]:
        started = time.monotonic()
        try:
            async with asyncio.timeout(self._timeout):
                raw = await self.client.chat.completions.with_raw_response.create(
                    model=self._info.model, messages=messages_of(prompt), extra_body=self._info.settings
                )
            reply = raw.http_response
        except openai.APIStatusError as error:
            reply = error.response
        except TimeoutError:
            return failure_of(slot, None, f"no reply within {self._timeout:g} seconds"), None
        except openai.APIConnectionError as error:
            cause = error.__cause__ or error
            failure = failure_of(slot, None, f"{type(cause).__name__}: {cause}")
            if type(cause).__name__.startswith("Connect"):
                failure.kind = "unreachable"
            return failure, None
        text = reply.content.decode(errors="replace")
        result = read_completion(slot, reply.status_code, _parsed(text))
        if isinstance(result, Response):
            result.latency_seconds = round(time.monotonic() - started, 4)
            result.request = request_of(self._info)
        elif len(self._key) >= _MIN_SECRET_LENGTH and self._key in text:
            # Servers quote the key that they refuse.
            result = failure_of(slot, reply.status_code, _parsed(text.replace(self._key, "[key]")))
        return result, retry_after(reply.headers)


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
