"""`--api completions`: the turns as one plain text, for a base model behind vLLM, SGLang or llama.cpp."""

import math
from typing import Any

from benchfck.base.messages import Message, assistant, prefill_of, without_prefill
from benchfck.measuring.run.providers.chat import Chat
from benchfck.measuring.run.providers.endpoint import Endpoint
from benchfck.measuring.run.providers.events import DONE
from benchfck.measuring.run.providers.key_chance import END_OF_TURN, key_span
from benchfck.measuring.run.providers.provider import Result, as_plain_text
from benchfck.measuring.run.providers.server_errors import failure_of
from benchfck.measuring.run.providers.wire import Json, joined, table, tables
from benchfck.measuring.run.store.run_records import Failure, Response, Slot

# Some servers refuse to write no token. A temperature of 1 leaves the model's own chances as they are.
_ECHO = {"echo": True, "logprobs": 1, "max_tokens": 1, "temperature": 1}


class Completions(Chat):
    """A reply differs from a chat's only in where its text stands."""

    path = "/completions"

    def send(self, client: Any, messages: list[Message], request: Json, **options: Any) -> Any:
        create = client.completions.with_streaming_response.create
        return create(model=request["model"], prompt=as_plain_text(messages), extra_body=request, **options)

    def is_output(self, event: Json) -> bool:
        return super().is_output(_as_chat(event, "delta"))

    def whole_body(self, events: list[Json]) -> Json | None:
        return super().whole_body([event if event is DONE else _as_chat(event, "delta") for event in events])

    def reply_in(self, slot: Slot, body: Json) -> Response | Failure | None:
        return super().reply_in(slot, _as_chat(body, "message"))


def _as_chat(body: Json, field: str) -> Json:
    choices = [dict(choice) for choice in tables(body.get("choices"))]
    for choice in choices:
        if "text" in choice:
            choice[field] = {"content": choice.pop("text")}
    return body | {"choices": choices}


class _Echo(Completions):
    """Reads the key's chance from the log-probabilities of a prompt that ends in the key."""

    def __init__(self, before: str, key: str) -> None:
        self._before, self._key = before, key

    def reply_in(self, slot: Slot, body: Json) -> Response | Failure:
        echoed = table(next(iter(tables(body.get("choices"))), {}).get("logprobs"))
        tokens, values = echoed.get("tokens"), echoed.get("token_logprobs")
        if isinstance(tokens, list) and isinstance(values, list) and len(tokens) == len(values):
            span = key_span(tokens, joined, self._before, self._key)
            if span and all(type(each) in (int, float) and -math.inf < each <= 0 for each in values[span]):
                return Response(task_id=slot[0], response="", key_logprob=math.fsum(values[span]))
        failure = failure_of(slot, None, body | {"error": "it echoes no log-probabilities for the prompt"})
        failure.kind = "unsupported"
        return failure


class KeyedEndpoint(Endpoint):
    """Asks for the key's chance before the reply, so that no reply is stored without it."""

    def __init__(self, key_texts: dict[str, str], *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self._key_texts = key_texts

    async def _ask(self, slot: Slot, messages: list[Message]) -> Result:
        key, turns, prefill = self._key_texts[slot[0]], without_prefill(messages), prefill_of(messages)
        keyed = [*turns, assistant(prefill + key + END_OF_TURN)]
        request = {name: value for name, value in self._request.items() if name not in Chat.streaming}
        wire = _Echo(as_plain_text([*turns, assistant(prefill)]), key)
        echo = await self._try(slot, keyed, request | _ECHO, wire)
        if isinstance(echo, Failure):
            if "echo" in echo.message:  # some versions of llama.cpp say so with a 500, which is retried
                echo.kind = "unsupported"
            return echo
        result = await super()._ask(slot, messages)
        if isinstance(result, Response):
            result.key_logprob = echo.key_logprob
        return result
