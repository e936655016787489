"""Who answers a run's requests."""

from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from benchfck.base.messages import Message, system, without_prefill
from benchfck.measuring.run.policies.policy import Request
from benchfck.measuring.run.store.run_records import Failure, Response, RunInfo

# None: there is no reply now, and nothing went wrong.
Result = Response | Failure | None


class Provider(ExitStack):
    """Override `answer`, or `start` to have several requests under way. It is closed when the run ends."""

    free = False  # if so, a lost reply costs nothing to get again, and none is synced to disk
    bills_every_try = False  # if so, each try is recorded before it is sent
    concurrency = 1  # how many requests are under way at once
    paths: Sequence[Path] = ()  # the files that it wrote, if the replies are to come later

    def answer(self, request: Request, messages: list[Message]) -> Result:
        raise NotImplementedError

    def start(self, request: Request, messages: list[Message]) -> Future[Result]:
        finished: Future[Result] = Future()
        finished.set_result(self.answer(request, messages))
        return finished

    def flush(self) -> None:
        """The run is about to wait, so requests that were gathered into a batch must now be answered."""


def request_of(info: RunInfo) -> dict[str, Any]:
    """All of a request but its messages."""
    return {"model": info.model, **info.settings}


def as_plain_text(messages: list[Message]) -> str:
    """What a base model is given. It ends in the prefill, if there is one."""
    return "\n\n".join(message["content"] for message in messages)


def messages_to_send(info: RunInfo, frozen: list[Message]) -> list[Message]:
    """Many models take only one system message, so --system joins the template's own."""
    messages = without_prefill(frozen) if info.no_prefill else frozen
    if not info.system:
        return messages
    if messages[0]["role"] == "system":
        return [system(f"{messages[0]['content']}\n\n{info.system}"), *messages[1:]]
    return [system(info.system), *messages]
