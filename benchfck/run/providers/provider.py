"""Who answers a run's requests."""

from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack

from benchfck.base.errors import InputError
from benchfck.run.exchange.reply_files import read_fields
from benchfck.run.policies.policy import Request
from benchfck.run.store.records import Failure, Response
from benchfck.suite.records import IndexEntry

# None: there is no reply now, and nothing went wrong.
Result = Response | Failure | None


class Provider(ExitStack):
    """Override `answer`, or `start` to have several requests under way. It is closed when the run ends."""

    free = False  # if so, a lost reply costs nothing to get again, and none is synced to disk
    bills_every_try = False  # if so, each try is recorded before it is sent

    def answer(self, request: Request, prompt: str) -> Result:
        raise NotImplementedError

    def start(self, request: Request, prompt: str) -> Future[Result]:
        finished: Future[Result] = Future()
        finished.set_result(self.answer(request, prompt))
        return finished

    def stop(self) -> None:
        """The run is ending: finish what was sent, and send nothing more."""


class ControlProvider(Provider):
    """A control is given the task, and may have no answer to it."""

    free = True

    def __init__(self, reply_to: Callable[[IndexEntry], str | None]) -> None:
        super().__init__()
        self._reply_to = reply_to

    def answer(self, request: Request, prompt: str) -> Result:
        text = self._reply_to(request.task)
        task_id, repeat = request.slot
        return None if text is None else Response(task_id=task_id, repeat=repeat, response=text)


class FunctionProvider(Provider):
    """A function is given only the prompt. It returns text, or the fields of a line of a replies file."""

    def __init__(self, respond: Callable[[str], object]) -> None:
        super().__init__()
        self._respond = respond

    def answer(self, request: Request, prompt: str) -> Result:
        reply = self._respond(prompt)
        if not isinstance(reply, str | dict):
            raise InputError(f"respond must return the reply as text, and it returned {reply!r:.80}")
        fields = reply if isinstance(reply, dict) else {"response": reply}
        return read_fields(fields | {"task_id": request.task.task_id, "repeat": request.repeat})
