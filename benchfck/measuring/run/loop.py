"""The one loop of a run: the policy chooses a request, the provider answers, and the reply is stored."""

import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, replace
from typing import NamedTuple

from benchfck.base.errors import CheckFailed
from benchfck.base.messages import Message, prefill_of
from benchfck.measuring.run import thinking_watch
from benchfck.measuring.run.budget import FREE, Allowance, Budget, OverBudget, Reservation
from benchfck.measuring.run.policies.policy import Policy, Request
from benchfck.measuring.run.providers.endings import standardize
from benchfck.measuring.run.providers.provider import Provider, Result, messages_to_send
from benchfck.measuring.run.retries import Retries
from benchfck.measuring.run.scoring.doubts import DOUBTS, doubts
from benchfck.measuring.run.store.run_records import ERRORS, TRIES, Failure, Response
from benchfck.measuring.run.store.run_writer import RunWriter
from benchfck.measuring.run.store.stored_run import frozen_messages
from benchfck.measuring.run.thinking_watch import (
    DirectWatch,
    NoThinkingWatch,
)
from benchfck.measuring.run.usage import usage_of

Advance = Callable[[int, int], None]
MAX_FAILURES_IN_A_ROW = 10
# How often a run looks again at a budget that other runs' requests have filled.
_SHARED_BUDGET_SECONDS = 0.25
_FATAL = {
    "quota": "the quota is exhausted",
    "denied": "the server refused the key, the model or the address",
    "unreachable": "the server cannot be reached",
    "unsupported": "the server cannot give the key's probability",
}
_NO_ECHO = "leave out --key-probability, or load the model with --api transformers"


@dataclass(frozen=True)
class RunLimits:
    """How a run is carried out. None of this changes a reply, so a resumed run may differ in it."""

    retries: int
    requests: int | None
    tokens: int | None
    dollars: float | None
    # Dollars that other runs draw on too.
    shared: Allowance | None = None


class _Flight(NamedTuple):
    request: Request
    messages: list[Message]
    reservation: Reservation


class RunLoop:
    def __init__(
        self,
        writer: RunWriter,
        policy: Policy,
        provider: Provider,
        limits: RunLimits,
        warn: Callable[[str], None],
    ) -> None:
        self._writer, self._policy, self._provider = writer, policy, provider
        self._run, self._limits, self._warn = writer.run, limits, warn
        self._budget = Budget(self._run, limits.tokens, limits.dollars, limits.shared)
        self._retries, self._watch = Retries(limits.retries), DirectWatch(self._run)
        self._no_thinking = NoThinkingWatch(self._run)
        self._flying: dict[Future[Result], _Flight] = {}
        self._started, self._done, self._failures_in_a_row = 0, policy.stored, 0
        self._warned: set[str] = set()
        self.failures: Counter[str] = Counter()
        self.stopped_by = ""  # the fault that ended the run
        self.advice = ""  # what to try, if the same command would meet that fault again
        self.paused_by = ""  # the limit that ended it

    def run(self, advance: Advance) -> None:
        try:
            advance(self._done, self._policy.total)
            while self._step():
                advance(self._done, self._policy.total)
        finally:
            for flight in self._flying.values():  # or other runs would wait for these for ever
                self._budget.settle(flight.reservation, flight.reservation.cost)
        for request in self._retries.waiting():
            self._fail(request.failures[-1])

    def _step(self) -> bool:
        """Start a request, or else wait for something to change. False if nothing can."""
        pause = None if self.stopped_by else self._start_one()
        if pause == 0:
            return True
        if not self._flying:
            time.sleep(pause or 0)
            return pause is not None
        # Replies that are under way are paid for, so they are stored even if the run is stopping.
        self._provider.flush()
        finished = wait(self._flying, pause, FIRST_COMPLETED).done
        for future in [future for future in self._flying if future in finished]:
            result = future.result()
            self._land(self._flying.pop(future), result)
        return True

    def _start_one(self) -> float | None:
        """The seconds until another may start: 0 if this one did, and None if only a reply can allow it."""
        self.paused_by = ""
        room = self._watch.concurrency(self._provider.concurrency) - len(self._flying)
        request = self._retries.due() or self._new_request(room)
        if request is None:
            return self._retries.seconds_to_next()
        quiet = self._retries.seconds_of_quiet()
        if quiet:
            return quiet
        try:
            messages = messages_to_send(self._run.info, frozen_messages(self._run.suite, request.task))
        except CheckFailed as error:
            self._stop(str(error))
            return None
        reservation = self._budget.reserve(request.task, request.repeat, messages)
        if isinstance(reservation, OverBudget):
            self.paused_by = reservation.message
            return _SHARED_BUDGET_SECONDS if reservation.waits_for_others else None
        self._send(_Flight(request, messages, reservation))
        return 0

    def _new_request(self, room: int) -> Request | None:
        """A request that waits for its retry keeps its place, so that a failing server is not sent more."""
        request = self._policy.next_request() if room > len(self._retries.waiting()) else None
        if request and self._started == self._limits.requests:
            self.paused_by = f"stopped at --limit {self._started:,}; the same command goes on from there"
            return None
        return request

    def _send(self, flight: _Flight) -> None:
        try:
            if flight.request.failures:
                self._retries.take(flight.request)
            else:
                self._policy.take(flight.request, sync=not self._provider.free)
                self._started += 1
            if self._provider.bills_every_try:
                self._writer.note(TRIES, flight.reservation.attempt)
            self._flying[self._provider.start(flight.request, flight.messages)] = flight
        except BaseException:
            self._budget.settle(flight.reservation, flight.reservation.cost)
            raise

    def _land(self, flight: _Flight, result: Result) -> None:
        request, reservation = flight.request, flight.reservation
        if isinstance(result, Response):
            self._store(flight, result)
            return
        is_free = result is None or bool(result.unbilled)
        self._budget.settle(reservation, FREE if is_free else reservation.cost)
        if is_free and self._provider.bills_every_try:
            self._writer.note(TRIES, replace(reservation.attempt, unbilled=True))
        if result is None:
            self._done += 1
        elif self._retries.add(request, result):
            self._warn_once("retry", f"trying {result.task_id} again: {result.cause}")
        else:
            self._fail(result, had_prefill=bool(prefill_of(flight.messages)))

    def _store(self, flight: _Flight, reply: Response) -> None:
        task, reserved = flight.request.task, flight.reservation.cost
        if self._budget.is_set:
            self._budget.settle(flight.reservation, self._budget.cost_of(task, reply, reserved))
        reply.prompt_sha256 = task.prompt_sha256
        standardize(reply, self._run.info)
        self._writer.append([reply.to_line()], sync=not self._provider.free)
        self._policy.learn(reply)
        self._done += 1
        self._failures_in_a_row = 0
        found = list(doubts(self._run.info, task, reply, lambda: flight.messages))
        if self._budget.is_set and not usage_of(reply).is_whole:
            found.append("unread_usage")
        for doubt in found:
            self._warn_once(doubt, f"in the reply to {task.task_id}, {DOUBTS[doubt]}")
        if self._no_thinking.has_seen_enough(task, reply):
            self._warn(thinking_watch.NO_THINKING)
        if self._watch.has_seen_enough(task, reply):
            self._stop(self._watch.finding(), self._watch.advice())

    def _fail(self, failure: Failure, *, had_prefill: bool = False) -> None:
        self._writer.note(ERRORS, failure)
        self._policy.learn(failure)
        self.failures[failure.kind] += 1
        self._done += 1
        if failure.kind != "too_long":
            self._failures_in_a_row += 1
        advice = thinking_watch.PREFILL_ADVICE if had_prefill and failure.kind == "rejected" else ""
        if failure.kind in _FATAL:
            advice = _NO_ECHO if failure.kind == "unsupported" else ""
            self._stop(f"{_FATAL[failure.kind]}: {failure.cause}", advice)
        elif advice and thinking_watch.blames_prefill(failure):
            self._stop(f"the server refused the prefill: {failure.cause}", advice)
        elif self._failures_in_a_row >= MAX_FAILURES_IN_A_ROW:
            self._stop(f"{MAX_FAILURES_IN_A_ROW} requests in a row failed: {failure.cause}", advice)
        elif not self.stopped_by:
            self._warn_once(failure.kind, f"no reply to {failure.task_id}: {failure.cause}")

    def _stop(self, reason: str, advice: str = "") -> None:
        if not self.stopped_by:
            self.stopped_by, self.advice = reason, advice

    def _warn_once(self, topic: str, message: str) -> None:
        if topic not in self._warned:
            self._warned.add(topic)
            self._warn(message)
