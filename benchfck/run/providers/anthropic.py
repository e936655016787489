"""Anthropic's Messages format."""

from collections import defaultdict
from typing import Any

from benchfck.base.messages import Message
from benchfck.run.providers.failures import text_of
from benchfck.run.providers.wire import Json, WireFormat, joined, table, tables, unusable
from benchfck.run.store.records import Failure, Response, Slot
from benchfck.run.usage import numbers_in

_TEXTS = ("text", "thinking")
_THINKING_BLOCKS = ("thinking", "redacted_thinking")
# Stands for a block of thinking that came without its text. That the model thought must not be lost.
HIDDEN = "[hidden by the server]"


class Anthropic(WireFormat):
    home, path = "https://api.anthropic.com", "/v1/messages"
    key_variable, header_variable = "ANTHROPIC_API_KEY", "ANTHROPIC_CUSTOM_HEADERS"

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

    def is_last(self, event: Json) -> bool:
        return event.get("type") == "message_stop"

    def whole_body(self, events: list[Json]) -> Json | None:
        body: Json = {}
        usage: Json = {}
        # By a block's index: its start, and then its deltas.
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
            elif kind in ("content_block_start", "content_block_delta"):
                pieces[str(event.get("index"))].append(table(event.get("content_block")) or delta)
        if not body.get("stop_reason") and not any(map(self.is_last, events)):
            return None
        blocks = [
            {"type": parts[0].get("type")} | {name: joined([p.get(name) for p in parts]) for name in _TEXTS}
            for parts in pieces.values()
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
