"""Anthropic's Messages format."""

from collections import defaultdict
from typing import Any

from benchfck.base.messages import Message
from benchfck.measuring.run.providers.server_errors import text_of
from benchfck.measuring.run.providers.wire import HIDDEN, Json, WireFormat, joined, table, tables, unusable
from benchfck.measuring.run.store.run_records import Failure, Response, Slot
from benchfck.measuring.run.usage import numbers_in

_THINKING_BLOCKS = ("thinking", "redacted_thinking")


class Anthropic(WireFormat):
    home, path = "https://api.anthropic.com", "/v1/messages"
    key_variable, header_variable = "ANTHROPIC_API_KEY", "ANTHROPIC_CUSTOM_HEADERS"
    most_unstreamed_tokens = 21_333  # ten minutes, as its own client reckons them

    def vendor(self) -> tuple[Any, Any]:
        import anthropic

        return anthropic, anthropic.AsyncAnthropic

    def send(self, client: Any, messages: list[Message], request: Json, **options: Any) -> Any:
        turns = [message for message in messages if message["role"] != "system"]
        system = {"system": messages[0]["content"]} if messages[0]["role"] == "system" else {}
        return client.messages.with_streaming_response.create(
            model=request["model"],
            max_tokens=request["max_tokens"],
            messages=turns,
            extra_body=request | system,
            **options,
        )

    def is_output(self, event: Json) -> bool:
        return event.get("type") in ("content_block_start", "content_block_delta")

    def is_last(self, event: Json) -> bool:
        return event.get("type") == "message_stop"

    def whole_body(self, events: list[Json]) -> Json | None:
        body: Json = {}
        usage: Json = {}
        # The starts and deltas of each type of block. Gateways mix up the indexes, so those are not read.
        pieces: dict[str, list[Json]] = defaultdict(list)
        for event in events:
            kind, delta = event.get("type"), table(event.get("delta"))
            if kind == "message_start":
                body = table(event.get("message"))
                # The count of the output is not yet known, whatever stands here.
                usage = {name: n for name, n in table(body.get("usage")).items() if "output" not in name}
            elif kind == "message_delta":
                body |= delta
                usage |= {name: n for name, n in table(event.get("usage")).items() if n}
            elif self.is_output(event):
                piece = table(event.get("content_block")) or delta
                pieces[str(piece.get("type")).removesuffix("_delta")].append(piece)
        if not body.get("stop_reason") and not any(map(self.is_last, events)):
            return None
        blocks = [
            {"type": kind, kind: joined([p.get(kind) for p in parts])} for kind, parts in pieces.items()
        ]
        return body | {"content": blocks, "usage": usage}

    def reply_in(self, slot: Slot, body: Json) -> Response | Failure | None:
        if not isinstance(body.get("content"), list):
            return None
        ending = text_of(body.get("stop_reason"))
        if ending == "schema_enforcement_failed":
            return unusable(slot, "the reply does not match the schema, and the server discards it", body)
        blocks = tables(body["content"])
        thoughts = [text_of(b.get("thinking")) or HIDDEN for b in blocks if b.get("type") in _THINKING_BLOCKS]
        return Response(
            task_id=slot[0],
            repeat=slot[1],
            response=joined([block.get("text") for block in blocks if block.get("type") == "text"]),
            reasoning="\n\n".join(thoughts) or None,
            finish_reason=ending,
            usage=numbers_in(body.get("usage")),
            model=text_of(body.get("model")),
        )
