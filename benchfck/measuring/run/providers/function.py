"""A Python function as the model."""

import asyncio
import inspect
import time
import traceback
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Self

from anyio.from_thread import start_blocking_portal

from benchfck.base.errors import BenchfckError, InputError, suggest
from benchfck.base.messages import Message, plain_text
from benchfck.measuring.run.policies.policy import Request
from benchfck.measuring.run.providers.provider import Provider, Result, request_of
from benchfck.measuring.run.providers.server_errors import failure_of, read_error, text_of, timed_out
from benchfck.measuring.run.store.run_records import Failure, Response, RunInfo, Slot
from benchfck.measuring.run.usage import numbers_in

_MAX_TRACEBACK = 4_000
SHAPE = 'each line is one object: {"task_id": "...", "response": "..."}'
_TEXTS = ("response", "reasoning", "finish_reason", "refusal", "model", "prompt_sha256")


class _TimedOut(Exception):
    """Our own limit passed. A TimeoutError may be the function's."""


class FunctionProvider(Provider):
    """It returns text, or the fields of a line of a replies file. Alone, it runs in the caller's thread."""

    bills_every_try = True

    def __init__(
        self, info: RunInfo, respond: Callable[[Any], object], concurrency: int, timeout: float
    ) -> None:
        super().__init__()
        self._info, self._respond, self.concurrency, self._timeout = info, respond, concurrency, timeout

    def __enter__(self) -> Self:
        self._threads = ThreadPoolExecutor(self.concurrency)
        self.callback(self._threads.shutdown, wait=False, cancel_futures=True)
        # All awaiting is on one event loop of our own, so that this also works inside a notebook.
        self._portal = self.enter_context(start_blocking_portal())
        return self

    def start(self, request: Request, messages: list[Message]) -> Future[Result]:
        if self.concurrency == 1:
            return super().start(request, messages)
        return self._threads.submit(self.answer, request, messages)

    def answer(self, request: Request, messages: list[Message]) -> Result:
        started, text = time.monotonic(), plain_text(messages)
        try:
            reply = self._respond(messages if text is None else text)
            if inspect.isawaitable(reply):
                reply = self._portal.call(self._awaited, reply)
        except (BenchfckError, MemoryError):
            raise
        except _TimedOut:
            return timed_out(request.slot, self._timeout)
        except Exception as error:
            return _failure(request.slot, error)
        if not isinstance(reply, str | dict):
            raise InputError(f"respond must return the reply as text, and it returned {reply!r:.80}")
        fields = reply if isinstance(reply, dict) else {"response": reply}
        result = read_fields(fields | {"task_id": request.task.task_id, "repeat": request.repeat})
        if isinstance(result, Response):
            result.latency_seconds = round(time.monotonic() - started, 4)
            result.request = request_of(self._info)
        return result

    async def _awaited(self, reply: Awaitable[object]) -> object:
        try:
            async with asyncio.timeout(self._timeout) as limit:
                return await reply
        except TimeoutError:
            if limit.expired():
                raise _TimedOut from None
            raise


def read_fields(fields: dict[str, Any]) -> Response | Failure:
    """A reply as plain fields. A line of a replies file has the same ones."""
    for name in ("task_id",) if fields.get("error") else ("task_id", "response"):
        if name not in fields:
            near = [key for key in list(fields)[:50] if suggest(str(key), [name]).startswith("did")]
            raise InputError(f'there is no "{name}"; ' + (f"rename {near[0]!r}" if near else SHAPE))
    task_id, repeat = fields["task_id"], fields.get("repeat")
    if not isinstance(task_id, str):
        raise InputError("task_id must be text")
    if isinstance(repeat, float) and repeat.is_integer():  # in pandas, a column with a gap holds floats
        repeat = int(repeat)
    if repeat is not None and type(repeat) is not int:
        raise InputError("repeat must be a whole number")
    if fields.get("error"):
        return read_error((task_id, repeat or 0), None, {"error": fields["error"]})
    texts = {name: fields.get(name) for name in _TEXTS}
    for name, value in texts.items():
        if not isinstance(value, str | None):
            raise InputError(f"{name} must be a JSON string or null, not {type(value).__name__}")
    cleaned: dict[str, Any] = {name: text_of(value) for name, value in texts.items()}
    return Response(task_id=task_id, repeat=repeat or 0, usage=numbers_in(fields.get("usage")), **cleaned)


def _failure(slot: Slot, error: Exception) -> Failure:
    """The vendors' clients give their errors a `status_code`, which says whether a retry can help."""
    status = getattr(error, "status_code", None)
    failure = failure_of(slot, status if type(status) is int else None, f"{type(error).__name__}: {error}")
    failure.body = text_of("".join(traceback.format_exception(error))[-_MAX_TRACEBACK:])
    return failure
