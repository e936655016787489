"""OpenAI's Responses format."""

from typing import Any

from benchfck.base.messages import Message
from benchfck.measuring.run.providers.chat import OpenAIFormat
from benchfck.measuring.run.providers.server_errors import text_of
from benchfck.measuring.run.providers.wire import HIDDEN, Json, joined, table, tables
from benchfck.measuring.run.store.run_records import Response, Slot
from benchfck.measuring.run.usage import numbers_in

# Each of these should hold the whole response.
_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed")
# By the type of an item: the event that brings a piece of its text.
_DELTAS = {"message": "response.output_text.delta", "reasoning": "response.reasoning_text.delta"}


class Responses(OpenAIFormat):
    path = "/responses"
    defaults = {"store": False}  # or the vendor keeps every held-out task

    def send(self, client: Any, messages: list[Message], request: Json, **options: Any) -> Any:
        return client.responses.with_streaming_response.create(input=messages, extra_body=request, **options)

    def is_output(self, event: Json) -> bool:
        return bool(event.get("item") or event.get("delta") or table(event.get("response")).get("output"))

    def is_last(self, event: Json) -> bool:
        return event.get("type") in _LAST_EVENTS

    def whole_body(self, events: list[Json]) -> Json | None:
        last = next(filter(self.is_last, events), None)
        if last is None:
            return None
        body = table(last.get("response"))
        # Some servers leave the output out of the last event, having sent each item already.
        items = [event.get("item") for event in events if event.get("type") == "response.output_item.done"]
        output = tables(body.get("output") or items)
        for kind, delta in _DELTAS.items():  # and some send the text in the deltas alone
            text = joined([event.get("delta") for event in events if event.get("type") == delta])
            parts = [
                part for item in output if item.get("type") == kind for part in tables(item.get("content"))
            ]
            if text and not any(part.get("text") for part in parts):
                output.append({"type": kind, "content": [{"text": text}]})
        return body | {"output": output}

    def reply_in(self, slot: Slot, body: Json) -> Response | None:
        if not isinstance(body.get("output"), list):
            return None
        answer, thinking, refusals = [], [], []
        for item in tables(body["output"]):
            parts = tables(item.get("content"))
            if item.get("type") == "reasoning":
                thinking += [part.get("text") for part in parts or tables(item.get("summary"))]
                if item.get("encrypted_content") and not any(thinking):
                    thinking.append(HIDDEN)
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
    items, status = tables(body["output"]), text_of(body.get("status"))
    if status == "completed" and any(item.get("status") == "incomplete" for item in items):
        return "incomplete"
    if status == "completed" and any(item.get("type") == "function_call" for item in items):
        return "function_call"
    return status
