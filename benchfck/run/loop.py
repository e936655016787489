"""The one loop of a run: the policy chooses a request, the provider answers, and the reply is stored."""

from collections import Counter
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass

from benchfck.base.errors import CheckFailed
from benchfck.run import usage
from benchfck.run.display import inert
from benchfck.run.policy import EveryTask, Request
from benchfck.run.provider import Provider, Result
from benchfck.run.records import ERRORS, Failure, Response
from benchfck.run.store import RunWriter

Advance = Callable[[int, int], None]
MAX_FAILURES_IN_A_ROW = 10
_FATAL = {
    "quota": "the quota is exhausted",
    "denied": "the server refused the key, the model or the address",
    "unreachable": "the server cannot be reached",
}


@dataclass
class RunLoop:
    writer: RunWriter
    policy: EveryTask
    provider: Provider
    concurrency: int
    token_budget: int | None
    warn: Callable[[str], None]

    def __post_init__(self) -> None:
        self.failures: Counter[str] = Counter()
        self.stopped_by = ""  # why the run could not go on
        self._flying: dict[Future[Result], Request] = {}
        self._done, self._total = self.policy.stored, self.policy.stored + len(self.policy.pending)
        self._spent = usage.spent(self.writer.run) if self.token_budget else 0
        self._failures_in_a_row = 0
        self._warned: set[str] = set()

    def run(self, advance: Advance) -> None:
        self._advance = advance
        advance(self._done, self._total)
        for request in self.policy.pending:
            while self._flying and (len(self._flying) >= self.concurrency or not self._affords(request)):
                self._collect()
            if self.stopped_by:
                break
            if not self._affords(request):
                self.warn(
                    f"stopped at the budget of {self.token_budget:,} tokens; a larger --token-budget resumes"
                )
                break
            self._flying[self.provider.start(request)] = request
        while self._flying:  # these are paid for, even if the run is stopping
            self._collect()

    def conclude(self) -> None:
        if self.failures:
            kinds = ", ".join(f"{count:,} {kind}" for kind, count in self.failures.most_common())
            cause = inert(self.stopped_by or f"some requests brought no reply ({kinds})")
            hint = f"the failures are in {self.writer.run.folder / ERRORS}; the same command asks only for "
            raise CheckFailed(f"{cause}\n  hint: {hint}what is missing")

    def _affords(self, request: Request) -> bool:
        if not self.token_budget:
            return True
        limit = usage.output_limit(self.writer.run.info.settings) or 0
        set_aside = sum(each.task.prompt_tokens + limit for each in (request, *self._flying.values()))
        return self._spent + set_aside <= self.token_budget

    def _collect(self) -> None:
        for future in wait(self._flying, return_when=FIRST_COMPLETED).done:
            request, result = self._flying.pop(future), future.result()
            if isinstance(result, Response):
                self._store(request, result)
            elif result:
                self._fail(result)
            self._done += 1
            self._advance(self._done, self._total)

    def _store(self, request: Request, reply: Response) -> None:
        reply.prompt_sha256 = request.task.prompt_sha256
        self.writer.append([reply.to_line()], sync=not self.provider.free)
        self._failures_in_a_row = 0
        if self.token_budget:
            self._spent += usage.tokens_of(reply, request.task.prompt_tokens)
        if usage.prompt_seems_cut(request.task, reply):
            self._warn_once("cut", usage.CUT_PROMPT)
        if usage.is_overlong(reply):
            self._warn_once("overlong", usage.OVERLONG_REPLY)

    def _fail(self, failure: Failure) -> None:
        self.writer.note_failures([failure])
        self.failures[failure.kind] += 1
        if failure.kind != "too_long":
            self._failures_in_a_row += 1
        cause = f"HTTP {failure.status}: {failure.message}" if failure.status else failure.message
        reason = _FATAL.get(failure.kind)
        if not reason and self._failures_in_a_row >= MAX_FAILURES_IN_A_ROW:
            reason = f"{MAX_FAILURES_IN_A_ROW} requests in a row failed"
        if reason:
            self.stopped_by = self.stopped_by or f"{reason}: {cause}"
            self.provider.stop()
        elif not self.stopped_by:
            self._warn_once(failure.kind, f"no reply to {failure.task_id}: {cause}")

    def _warn_once(self, topic: str, message: str) -> None:
        if topic not in self._warned:
            self._warned.add(topic)
            self.warn(message)
