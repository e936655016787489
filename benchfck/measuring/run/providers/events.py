"""Reading a stream of server-sent events, into the body that the server would have sent whole."""

import json
from collections.abc import AsyncIterator

from benchfck.measuring.run.providers.wire import Json, WireFormat

# What `data: [DONE]` is read as.
DONE: Json = {"type": "[DONE]"}


async def streamed_body(chunks: AsyncIterator[bytes], wire: WireFormat) -> tuple[Json, bool]:
    """The body, and whether any output came. It is an error if the stream held one or stopped early."""
    events = []
    async for event in _events(chunks):
        events.append(event)
        if event.get("error") or event is DONE or wire.is_last(event):
            break
    body = events[-1] if events and events[-1].get("error") else wire.whole_body(events)
    return body or {"error": "the stream stopped before the reply's end"}, any(map(wire.is_output, events))


async def _events(chunks: AsyncIterator[bytes]) -> AsyncIterator[Json]:
    """Whichever way an event says that it is an error, it is given the field `error`."""
    name = ""
    async for line in _lines(chunks):
        field, _, value = (part.strip() for part in line.decode(errors="replace").partition(":"))
        if field in ("event", ""):
            name = value if field else ""
        elif field in ("data", "error") and value:
            event = _parsed(value)
            labels = name, field, event.get("type"), event.get("object")
            is_error = "error" in labels or event.get("error_type") or event.get("error_message")
            yield {"error": event} if is_error and not event.get("error") else event


def _parsed(data: str) -> Json:
    if data == "[DONE]":
        return DONE
    event = parsed(data)
    return event if isinstance(event, dict) else {"error": f"a part of the stream cannot be read: {data}"}


def parsed(text: str) -> object:
    """The text itself, if it is not JSON."""
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return text


async def _lines(chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """Split as bytes, since text has more line ends than a stream does."""
    begun: list[bytes] = []
    async for chunk in chunks:
        for part in chunk.splitlines(keepends=True):
            begun.append(part)
            if part.endswith((b"\n", b"\r")):
                yield b"".join(begun)
                begun.clear()
    yield b"".join(begun)
