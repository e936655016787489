"""A wire format: how one API spells a request, and how its reply is read."""

import math
from abc import ABC, abstractmethod
from contextlib import AbstractAsyncContextManager
from typing import Any

from benchfck.base.messages import Message
from benchfck.measuring.run.providers.endings import is_broken_off
from benchfck.measuring.run.providers.server_errors import failure_of, read_error
from benchfck.measuring.run.store.run_records import Failure, Response, Slot

Json = dict[str, Any]
# Stands for thinking that came without its text. That the model thought must not be lost.
HIDDEN = "[hidden by the server]"


class WireFormat(ABC):
    home: str
    """The vendor's own address."""
    path: str
    """What the client adds to the address."""
    key_variable: str
    header_variable: str
    """The client sends the headers in this variable to any address, and `account_headers` too."""
    account_headers: tuple[str, ...] = ()
    defaults: Json = {}
    """Sent unless the user sets them. They change no reply, so they are no part of a run's settings."""
    streaming: Json = {"stream": True}
    most_unstreamed_tokens = math.inf
    """Under a higher output limit, a reply is streamed whether or not the user asks."""

    @abstractmethod
    def vendor(self) -> tuple[Any, Any]:
        """The vendor's package, which is slow to load, and its asynchronous client's class."""

    @abstractmethod
    def send(
        self, client: Any, messages: list[Message], request: Json, **options: Any
    ) -> AbstractAsyncContextManager[Any]:
        """Call the client. `request` holds the model's name and the settings."""

    @abstractmethod
    def is_output(self, event: Json) -> bool:
        """Whether this event of a stream shows that the model has begun to write or to think."""

    @abstractmethod
    def is_last(self, event: Json) -> bool:
        """Whether a stream is whole with this event, even if its connection stays open."""

    @abstractmethod
    def whole_body(self, events: list[Json]) -> Json | None:
        """What the server would have sent without streaming. None if the stream stopped before its end."""

    @abstractmethod
    def reply_in(self, slot: Slot, body: Json) -> Response | Failure | None:
        """None if the body holds no reply."""

    def read(self, slot: Slot, status: int, body: object) -> Response | Failure:
        """What an HTTP reply amounts to. Gateways also send errors and half-made replies with status 200."""
        if status != 200 or not isinstance(body, dict) or body.get("error"):
            return read_error(slot, status, body)
        result = self.reply_in(slot, body) or failure_of(slot, status, body)
        if isinstance(result, Response) and is_broken_off(result.finish_reason):
            cause = f"the server broke off its reply ({result.finish_reason})"
            return failure_of(slot, status, body | {"error": cause})
        return result


def unusable(slot: Slot, cause: str, body: Json) -> Failure:
    """It is not tried again: the server would answer the same way, and charge again."""
    failure = failure_of(slot, 200, body | {"error": cause})
    failure.kind = "rejected"
    return failure


def table(value: object) -> Json:
    """A server may put anything where an object belongs."""
    return value if isinstance(value, dict) else {}


def tables(value: object) -> list[Json]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def joined(pieces: list[Any]) -> str:
    """The two halves of a surrogate pair may come in two pieces."""
    text = "".join(piece for piece in pieces if isinstance(piece, str))
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
