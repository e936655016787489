"""OpenAI's Chat Completions format, which most servers speak and batches share."""

from typing import Any

from benchfck.base.messages import Message
from benchfck.measuring.run.providers.endings import early_ending, is_broken_off
from benchfck.measuring.run.providers.events import DONE
from benchfck.measuring.run.providers.server_errors import read_error, text_of
from benchfck.measuring.run.providers.wire import HIDDEN, Json, WireFormat, joined, table, tables, unusable
from benchfck.measuring.run.store.run_records import Failure, Response, Slot
from benchfck.measuring.run.usage import numbers_in

_STREAMED_FIELDS = ("content", "reasoning_content", "reasoning", "refusal", "tool_calls")
# A gateway may say "stop", and pass on the provider's own reason beside it.
_OWN_REASON = "native_finish_reason"
# The `type` of a part of a message's content, to the field of the reply that its text belongs in.
_PART_TYPES = {
    "text": "response",
    "output_text": "response",
    "thinking": "reasoning",
    "reasoning": "reasoning",
    "reasoning_text": "reasoning",
    "redacted_thinking": "reasoning",
    "refusal": "refusal",
}


class OpenAIFormat(WireFormat):
    home = "https://api.openai.com/v1"
    key_variable, header_variable = "OPENAI_API_KEY", "OPENAI_CUSTOM_HEADERS"
    account_headers = ("OpenAI-Organization", "OpenAI-Project")

    def vendor(self) -> tuple[Any, Any]:
        import openai

        return openai, openai.AsyncOpenAI


class Chat(OpenAIFormat):
    path = "/chat/completions"
    streaming = {"stream": True, "stream_options": {"include_usage": True}}

    def send(self, client: Any, messages: list[Message], request: Json, **options: Any) -> Any:
        create = client.chat.completions.with_streaming_response.create
        return create(model=request["model"], messages=messages, extra_body=request, **options)

    def is_output(self, event: Json) -> bool:
        deltas = (table(part.get("delta")) for part in tables(event.get("choices")))
        return any(value for delta in deltas for name, value in delta.items() if name != "role")

    def is_last(self, event: Json) -> bool:
        return event is DONE

    def whole_body(self, events: list[Json]) -> Json | None:
        body: Json = {}
        choice: Json = {}
        pieces: dict[str, list[Any]] = {name: [] for name in _STREAMED_FIELDS}
        for event in events:
            body |= {name: event[name] for name in ("model", "usage") if event.get(name)}
            for part in tables(event.get("choices")):
                choice |= {name: value for name, value in part.items() if value and name != "delta"}
                for name, piece in table(part.get("delta")).items():
                    if name in pieces and piece is not None:
                        pieces[name] += piece if isinstance(piece, list) else [piece]
        has_ended = events and events[-1] is DONE and any(pieces.values())
        if not (has_ended or choice.get("finish_reason") or choice.get("error")):
            return None
        message = {
            name: joined(parts) if all(isinstance(part, str) for part in parts) else parts
            for name, parts in pieces.items()
            if parts
        }
        return body | {"choices": [choice | {"message": message}]}

    def reply_in(self, slot: Slot, body: Json) -> Response | Failure | None:
        choice = next(iter(tables(body.get("choices"))), {})
        if choice.get("error"):
            return read_error(slot, 200, choice)
        ending = _ending(choice)
        if not isinstance(choice.get("message"), dict) and not early_ending(ending):
            return None
        message = table(choice.get("message"))
        texts = _texts(message.get("content"))
        if texts is None:
            return unusable(slot, "the reply's content cannot be read", body)
        reasoning = text_of(message.get("reasoning_content")) or text_of(message.get("reasoning"))
        return Response(
            task_id=slot[0],
            repeat=slot[1],
            response=texts.get("response"),
            reasoning=reasoning or texts.get("reasoning") or None,
            finish_reason=ending,
            refusal=text_of(message.get("refusal")) or texts.get("refusal") or None,
            usage=numbers_in(body.get("usage")),
            model=text_of(body.get("model")),
        )


def _ending(choice: Json) -> str | None:
    reasons = [text_of(choice.get(name)) for name in ("finish_reason", _OWN_REASON)]
    # A call that the request forced is said to "stop".
    usual = "tool_calls" if table(choice.get("message")).get("tool_calls") else reasons[0]
    return next((reason for reason in reasons if early_ending(reason) or is_broken_off(reason)), usual)


def _texts(content: object) -> dict[str, str] | None:
    """A message's content, by the field of the reply that it belongs in. None if it cannot be read."""
    texts: dict[str, str] = {}
    unreadable = False
    for part in content if isinstance(content, list) else [] if content is None else [content]:
        field, text = "response", part
        if isinstance(part, dict):
            kind = str(part.get("type", "text"))
            field = "reasoning" if part.get("thought") is True else _PART_TYPES.get(kind, "")
            text = part.get(kind, part.get("text"))
        if field == "reasoning" and not isinstance(text, str):  # it may be a list of text parts, or hidden
            text = joined([piece.get("text") for piece in tables(text)])
            text = text or (HIDDEN if table(part).get("data") else "")
        if field and isinstance(text, str):
            texts[field] = texts.get(field, "") + (text_of(text) or "")
        else:
            unreadable = True
    return None if unreadable and not texts.get("response") else texts
