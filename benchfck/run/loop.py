"""The one loop of a run: the policy chooses a request, the provider answers, and the reply is stored."""

from collections import Counter
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, replace
from typing import NamedTuple

from benchfck.base.errors import CheckFailed
from benchfck.run import usage
from benchfck.run.policies.policy import Policy, Request
from benchfck.run.providers.chat import standardize
from benchfck.run.providers.failures import may_be_billed
from benchfck.run.providers.provider import Provider, Result
from benchfck.run.spending import Budget
from benchfck.run.store.reader import frozen_prompt
from benchfck.run.store.records import ERRORS, TRIES, Failure, Response, Try
from benchfck.run.store.writer import RunWriter

Advance = Callable[[int, int], None]
MAX_FAILURES_IN_A_ROW = 10
_WORTH_RETRYING = ("transient", "unreachable")
_FATAL = {
    "quota": "the quota is exhausted",
    "denied": "the server refused the key, the model or the address",
    "unreachable": "the server cannot be reached",
}


@dataclass(frozen=True)
class Limits:
    """How a run is carried out. None of this changes a reply, so a resumed run may differ in it."""

    concurrency: int
    retries: int
    requests: int | None
    tokens: int | None
    dollars: float | None


class _Flight(NamedTuple):
    request: Request
    prompt: str
    charge: Try


class RunLoop:
    def __init__(
        self,
        writer: RunWriter,
        policy: Policy,
        provider: Provider,
        limits: Limits,
        warn: Callable[[str], None],
    ) -> None:
        self._writer, self._policy, self._provider = writer, policy, provider
        self._limits, self._warn = limits, warn
        self._budget = Budget(writer.run, limits.tokens, limits.dollars)
        self._flying: dict[Future[Result], _Flight] = {}
        self._to_retry: list[Request] = []
        self._started, self._done, self._failures_in_a_row = 0, policy.stored, 0
        self._warned: set[str] = set()
        self.failures: Counter[str] = Counter()
        self.stopped_by = ""  # the fault that ended the run
        self.paused_by = ""  # the limit that ended it

    def run(self, advance: Advance) -> None:
        while True:
            advance(self._done, self._policy.total)
            if not self.stopped_by and len(self._flying) < self._limits.concurrency and self._start_one():
                continue
            if not self._flying:
                break
            # Replies that are under way are paid for, so they are stored even if the run is stopping.
            finished = wait(self._flying, return_when=FIRST_COMPLETED).done
            for future in [future for future in self._flying if future in finished]:
                self._land(self._flying.pop(future), future.result())
        for request in self._to_retry:
            self._fail(request.failures[-1])

    def _start_one(self) -> bool:
        self.paused_by = ""
        request = self._to_retry[0] if self._to_retry else self._policy.next_request()
        if request is None:
            return False
        if not request.failures and self._started == self._limits.requests:
            self.paused_by = f"stopped at --limit {self._started:,}; the same command goes on from there"
            return False
        try:
            prompt = frozen_prompt(self._writer.run.suite, request.task)
        except CheckFailed as error:
            self._stop(str(error))
            return False
        charge = self._budget.worst_case(request.task, request.repeat, prompt)
        self.paused_by = self._budget.refusal(charge)
        if self.paused_by:
            return False
        if request.failures:
            del self._to_retry[0]
        else:
            self._policy.take(request, sync=not self._provider.free)
            self._started += 1
        self._budget.charge(charge)
        if self._provider.bills_every_try:
            self._writer.note(TRIES, charge)
        self._flying[self._provider.start(request, prompt)] = _Flight(request, prompt, charge)
        return True

    def _land(self, flight: _Flight, result: Result) -> None:
        request = flight.request
        if isinstance(result, Response):
            self._budget.refund(flight.charge)
            self._store(flight, result)
            return
        if result is None or not may_be_billed(result):
            self._budget.refund(flight.charge)
            if self._provider.bills_every_try:
                self._writer.note(TRIES, replace(flight.charge, unbilled=True))
        if result and result.kind in _WORTH_RETRYING and len(request.failures) < self._limits.retries:
            self._to_retry.append(request._replace(failures=(*request.failures, result)))
        elif result or request.failures:
            self._fail(result or request.failures[-1])
        else:
            self._done += 1

    def _store(self, flight: _Flight, reply: Response) -> None:
        task = flight.request.task
        reply.prompt_sha256 = task.prompt_sha256
        standardize(reply)
        self._writer.append([reply.to_line()], sync=not self._provider.free)
        self._policy.learn(reply)
        self._budget.charge_reply(task, reply)
        self._done += 1
        self._failures_in_a_row = 0
        for doubt in usage.doubts(self._writer.run.info, task, reply, lambda: flight.prompt):
            self._warn_once(doubt, f"in the reply to {task.task_id}, {usage.DOUBTS[doubt]}")

    def _fail(self, failure: Failure) -> None:
        self._writer.note(ERRORS, failure)
        self._policy.learn(failure)
        self.failures[failure.kind] += 1
        self._done += 1
        if failure.kind != "too_long":
            self._failures_in_a_row += 1
        cause = f"HTTP {failure.status}: {failure.message}" if failure.status else failure.message
        if failure.kind in _FATAL:
            self._stop(f"{_FATAL[failure.kind]}: {cause}")
        elif self._failures_in_a_row >= MAX_FAILURES_IN_A_ROW:
            self._stop(f"{MAX_FAILURES_IN_A_ROW} requests in a row failed: {cause}")
        elif not self.stopped_by:
            self._warn_once(failure.kind, f"no reply to {failure.task_id}: {cause}")

    def _stop(self, reason: str) -> None:
        self.stopped_by = self.stopped_by or reason
        self._provider.stop()

    def _warn_once(self, topic: str, message: str) -> None:
        if topic not in self._warned:
            self._warned.add(topic)
            self._warn(message)
