"""Asking an endpoint for everything that a run lacks, within its limits."""

import asyncio
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from benchfck.base.tokens import count_tokens
from benchfck.run import usage
from benchfck.run.endpoint import Endpoint, Limits
from benchfck.run.plan import Request, plan_of
from benchfck.run.records import Failure, Response
from benchfck.run.store import RunWriter

MAX_FAILURES_IN_A_ROW = 10
_FATAL = {
    "quota": "the quota is exhausted",
    "denied": "the server refused the key, the model or the address",
    "unreachable": "the server cannot be reached",
}


@dataclass
class Ending:
    """How one invocation went."""

    failures: Counter[str] = field(default_factory=Counter)
    # Why the run could not go on, if it could not.
    stopped_by: str = ""
    over_budget: bool = False


def ask_endpoint(
    writer: RunWriter,
    key: str,
    limits: Limits,
    progress: Callable[[int, int], None],
    warn: Callable[[str], None],
) -> Ending:
    return asyncio.run(_Runner(writer, key, limits, progress, warn).run())


class _Runner:
    def __init__(
        self,
        writer: RunWriter,
        key: str,
        limits: Limits,
        progress: Callable[[int, int], None],
        warn: Callable[[str], None],
    ) -> None:
        self._writer, self._limits, self._progress, self._warn = writer, limits, progress, warn
        self._run = run = writer.run
        self._endpoint = Endpoint(run.info, key, limits)
        self._plan = plan_of(run.folder, run.suite, run.info.selection)
        self._done, self._total = self._plan.stored, self._plan.stored + len(self._plan.pending)
        self._output_limit = usage.output_limit(run.info.settings) or 0
        # Tokens spent, and tokens set aside for the requests in flight.
        self._committed = self._spent_before() if limits.token_budget else 0
        self._failures_in_a_row = 0
        self._warned: set[str] = set()
        self._ending = Ending()

    def _spent_before(self) -> int:
        prompts = {task.task_id: task.prompt_tokens for task in self._run.tasks()}
        return sum(_cost(reply, prompts.get(reply.task_id, 0)) for reply in self._run.responses())

    async def run(self) -> Ending:
        flying: set[asyncio.Task[None]] = set()
        budget = self._limits.token_budget or float("inf")
        self._progress(self._done, self._total)
        async with self._endpoint.client:
            try:
                for request in self._plan.pending:
                    reserve = request.task.prompt_tokens + self._output_limit
                    while flying and (
                        len(flying) >= self._limits.concurrency or self._committed + reserve > budget
                    ):
                        await _land_one(flying)
                    if self._ending.stopped_by:
                        break
                    if self._committed + reserve > budget:
                        self._ending.over_budget = True
                        break
                    self._committed += reserve
                    flying.add(asyncio.create_task(self._ask(request, reserve)))
                while flying:  # these are paid for, even if the run is stopping
                    await _land_one(flying)
            finally:
                for task in flying:
                    task.cancel()
                await asyncio.gather(*flying, return_exceptions=True)
        return self._ending

    async def _ask(self, request: Request, reserve: int) -> None:
        prompt = self._run.suite.task_at(request.task.offset).prompt
        result = await self._endpoint.ask(request.slot, prompt)
        self._committed -= reserve
        if result is None:
            return
        # Nothing below awaits, so Ctrl-C cannot come between a reply and its line.
        if isinstance(result, Response):
            self._store(request, result)
        else:
            self._fail(result)
        self._done += 1
        self._progress(self._done, self._total)

    def _store(self, request: Request, reply: Response) -> None:
        reply.prompt_sha256 = request.task.prompt_sha256
        self._writer.append([reply.to_line()])
        self._failures_in_a_row = 0
        if self._limits.token_budget:
            self._committed += _cost(reply, request.task.prompt_tokens)
        if usage.prompt_seems_cut(request.task, reply):
            self._warn_once("cut", usage.CUT_PROMPT)
        if usage.is_overlong(reply):
            self._warn_once("overlong", usage.OVERLONG_REPLY)

    def _fail(self, failure: Failure) -> None:
        self._writer.note_failures([failure])
        self._ending.failures[failure.kind] += 1
        self._failures_in_a_row += failure.kind != "too_long"
        cause = f"HTTP {failure.status}: {failure.message}" if failure.status else failure.message
        reason = _FATAL.get(failure.kind)
        if not reason and self._failures_in_a_row >= MAX_FAILURES_IN_A_ROW:
            reason = f"{MAX_FAILURES_IN_A_ROW} requests in a row failed"
        if reason:
            self._ending.stopped_by = self._ending.stopped_by or f"{reason}: {cause}"
            self._endpoint.stopping.set()
        elif not self._ending.stopped_by:
            self._warn_once(failure.kind, f"no reply to {failure.task_id}: {cause}")

    def _warn_once(self, topic: str, message: str) -> None:
        if topic not in self._warned:
            self._warned.add(topic)
            self._warn(message)


async def _land_one(flying: set[asyncio.Task[None]]) -> None:
    done, _ = await asyncio.wait(flying, return_when=asyncio.FIRST_COMPLETED)
    for task in done:
        flying.remove(task)
        task.result()


def _cost(reply: Response, prompt_tokens: int) -> int:
    """What the server reported, or else our own count."""
    written = usage.reported(reply, "completion_tokens")
    if written is None:
        written = count_tokens((reply.reasoning or "") + (reply.response or ""))
    both = (usage.reported(reply, "prompt_tokens") or prompt_tokens) + written
    return max(both, usage.reported(reply, "total_tokens") or 0)  # some count reasoning only in the total
