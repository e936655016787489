"""Who answers a run's requests."""

from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack

from benchfck.run.policy import Request
from benchfck.run.records import Failure, Response
from benchfck.suite.records import IndexEntry

# None: there is no reply now, and nothing went wrong.
Result = Response | Failure | None


class Provider(ExitStack):
    """Override `answer`, or `start` to have several requests under way. It is closed when the run ends."""

    free = False  # if so, a lost reply costs nothing to get again, and none is synced to disk

    def answer(self, request: Request) -> Result:
        raise NotImplementedError

    def start(self, request: Request) -> Future[Result]:
        finished: Future[Result] = Future()
        finished.set_result(self.answer(request))
        return finished

    def stop(self) -> None:
        """The run is ending: finish what was sent, and send nothing more."""


class FunctionProvider(Provider):
    def __init__(self, reply_to: Callable[[IndexEntry], str | None], *, free: bool = False) -> None:
        super().__init__()
        self._reply_to, self.free = reply_to, free

    def answer(self, request: Request) -> Result:
        text = self._reply_to(request.task)
        task_id, repeat = request.slot
        return None if text is None else Response(task_id=task_id, repeat=repeat, response=text)
