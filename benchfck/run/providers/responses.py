"""OpenAI's Responses format."""

from typing import Any

from benchfck.base.messages import Message
from benchfck.run.providers.chat import OpenAIFormat
from benchfck.run.providers.failures import text_of
from benchfck.run.providers.wire import Json, joined, table, tables
from benchfck.run.store.records import Response, Slot
from benchfck.run.usage import numbers_in

# Each of these holds the whole response, so the events before it are not needed.
_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed")


class Responses(OpenAIFormat):
    path = "/responses"

    def send(self, client: Any, messages: list[Message], request: Json, **options: Any) -> Any:
        return client.responses.with_streaming_response.create(input=messages, extra_body=request, **options)

    def is_last(self, event: Json) -> bool:
        return event.get("type") in _LAST_EVENTS

    def whole_body(self, events: list[Json]) -> Json | None:
        last = next(filter(self.is_last, events), None)
        if last is None:
            return None
        body = table(last.get("response"))
        # Some servers leave the output out of the last event, having sent each item already.
        items = [event.get("item") for event in events if event.get("type") == "response.output_item.done"]
        return body | {"output": body.get("output") or items}

    def reply_in(self, slot: Slot, body: Json) -> Response | None:
        if not isinstance(body.get("output"), list):
            return None
        answer, thinking, refusals = [], [], []
        for item in tables(body["output"]):
            parts = tables(item.get("content"))
            if item.get("type") == "reasoning":
                thinking += [part.get("text") for part in parts or tables(item.get("summary"))]
            elif item.get("phase") == "commentary":
                thinking += [part.get("text") for part in parts]
            elif item.get("type") == "message":
                answer += [part.get("text") for part in parts]
                refusals += [part.get("refusal") for part in parts]
        return Response(
            task_id=slot[0],
            repeat=slot[1],
            response=joined(answer),
            reasoning="\n\n".join(filter(None, map(text_of, thinking))) or None,
            finish_reason=_ending(body),
            refusal=joined(refusals) or None,
            usage=numbers_in(body.get("usage")),
            model=text_of(body.get("model")),
        )


def _ending(body: Json) -> str | None:
    reason = text_of(table(body.get("incomplete_details")).get("reason"))
    if reason:
        return f"incomplete: {reason}"
    has_a_cut_item = any(item.get("status") == "incomplete" for item in tables(body["output"]))
    status = text_of(body.get("status"))
    return "incomplete" if has_a_cut_item and status == "completed" else status
