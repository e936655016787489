"""Budgets: the most that a try can cost is set aside before it is sent, and settled when it ends."""

import math
import threading
from typing import NamedTuple

from benchfck.base.messages import Message
from benchfck.measuring.run import spending
from benchfck.measuring.run.spending import (
    Charge,
    money,
    system_tokens,
)
from benchfck.measuring.run.store.run_records import Response, Try
from benchfck.measuring.run.store.stored_run import StoredRun
from benchfck.measuring.run.usage import output_limit, usage_of
from benchfck.tasks.suite.suite_records import TaskInfo

# What a chat template may add to a prompt, and to each further message.
_TEMPLATE_TOKENS, _TURN_TOKENS = 64, 8
# Two prompts in one encoding are not split into tokens at quite the same rate.
_MARGIN = 1.1
FREE = Charge(0, 0)


class Allowance:
    """So many dollars, or tokens. Runs in several threads may share one."""

    def __init__(self, most: float, spent: float = 0) -> None:
        self.most, self.spent = most, spent
        self._held: list[float] = []
        self._lock = threading.Lock()

    def hold(self, amount: float) -> bool:
        with self._lock:
            fits = self.spent + math.fsum(self._held) + amount <= self.most
            if fits:
                self._held.append(amount)
            return fits

    def settle(self, held: float, spent: float) -> None:
        with self._lock:
            self._held.remove(held)
            self.spent += spent


class Bill(NamedTuple):
    """What a budget counts for a stored run."""

    replies: list[Charge]
    # Those that brought no reply, each at the most that it can have cost.
    lost_tries: list[Charge]

    @property
    def total(self) -> Charge:
        costs = self.replies + self.lost_tries
        return Charge(sum(cost.tokens for cost in costs), math.fsum(cost.dollars or 0 for cost in costs))


class Reservation(NamedTuple):
    attempt: Try
    cost: Charge


class OverBudget(NamedTuple):
    message: str
    # Whether there may be room once the requests that other runs have in flight are settled.
    waits_for_others: bool


class Budget:
    """A run's allowances, and what it has learnt of how its server bills."""

    def __init__(
        self, run: StoredRun, tokens: int | None, dollars: float | None, shared: Allowance | None = None
    ) -> None:
        self._info = run.info
        # By encoding: the most tokens that the server has counted for each one of ours.
        self._rates: dict[str, float] = {}
        self._most_output = output_limit(run.info.settings) or 0
        # The most that the server has charged, as a multiple of what --price gives.
        self._markup = 1.0
        self._shared = shared if run.info.price else None
        before = self.bill_of(run).total if tokens or dollars or self._shared else FREE
        self._tokens = Allowance(tokens, before.tokens) if tokens else None
        own = Allowance(dollars, before.dollars or 0) if dollars else None
        self._allowances = [each for each in (self._tokens, own, self._shared) if each]

    @property
    def is_set(self) -> bool:
        return bool(self._allowances)

    def bill_of(self, run: StoredRun) -> Bill:
        tasks, tries = {task.task_id: task for task in run.tasks()}, spending.billable_tries(run)
        costs = []
        for reply in run.responses():
            if reply.task_id in tasks:
                own_tries = tries[reply.task_id, reply.repeat]
                reserved = self._most(own_tries.pop()) if own_tries else FREE
                costs.append(self.cost_of(tasks[reply.task_id], reply, reserved))
        return Bill(costs, [self._most(attempt) for unanswered in tries.values() for attempt in unanswered])

    def reserve(self, task: TaskInfo, repeat: int, messages: list[Message]) -> Reservation | OverBudget:
        read = self._most_input(task, messages)
        attempt = Try(task_id=task.task_id, repeat=repeat, input_tokens=read, output_tokens=self._most_output)
        cost = self._most(attempt)
        for place, allowance in enumerate(self._allowances):
            if not allowance.hold(self._amount(allowance, cost)):
                for earlier in self._allowances[:place]:
                    earlier.settle(self._amount(earlier, cost), 0)
                return self._refusal(allowance, self._amount(allowance, cost))
        return Reservation(attempt, cost)

    def settle(self, reservation: Reservation, spent: Charge) -> None:
        for allowance in self._allowances:
            allowance.settle(self._amount(allowance, reservation.cost), self._amount(allowance, spent))

    def cost_of(self, task: TaskInfo, reply: Response, reserved: Charge) -> Charge:
        """What a reply counts for. Later reservations allow for a server that bills so again."""
        usage, cost = usage_of(reply), spending.cost_of(self._info, task, reply)
        if usage.input_tokens:
            rate = usage.input_tokens / (task.prompt_tokens + system_tokens(self._info))
            self._rates[task.encoding] = max(rate, self._rates.get(task.encoding, 1))
        self._most_output = max(self._most_output, usage.output_tokens or 0)
        if not usage.is_whole:
            return Charge(max(cost.tokens, reserved.tokens), max(cost.dollars or 0, reserved.dollars or 0))
        read, written = usage.input_tokens or 0, usage.output_tokens or 0
        expected = spending.priced(self._info.price, read, written, cache_writes=read).dollars
        if expected and cost.dollars:
            self._markup = max(self._markup, cost.dollars / expected)
        return cost

    def _most_input(self, task: TaskInfo, messages: list[Message]) -> int:
        """No tokenizer makes more tokens than there are bytes. Its real rate is known once it has replied."""
        rate, turns = self._rates.get(task.encoding), _TURN_TOKENS * (len(messages) - 1)
        if rate:
            return round((task.prompt_tokens + system_tokens(self._info)) * rate * _MARGIN) + turns
        return sum(len(message["content"].encode()) for message in messages) + _TEMPLATE_TOKENS + turns

    def _most(self, attempt: Try) -> Charge:
        tokens, dollars = spending.most_of(self._info.price, attempt)
        return Charge(tokens, (dollars or 0) * self._markup)

    def _amount(self, allowance: Allowance, cost: Charge) -> float:
        return cost.tokens if allowance is self._tokens else cost.dollars or 0

    def _refusal(self, allowance: Allowance, amount: float) -> OverBudget:
        if allowance is self._tokens:
            cause = f"{allowance.most:,} tokens, since the next request may take {amount:,}"
            flag = "--token-budget"
        else:
            cause = f"{money(allowance.most)}, since the next request may cost {money(amount)}"
            flag = "budget" if allowance is self._shared else "--budget"
        may_fit = allowance is self._shared and allowance.spent + amount <= allowance.most
        return OverBudget(f"stopped at the budget of {cause}; a larger {flag} resumes", may_fit)


def dollars_spent(run: StoredRun) -> float:
    return Budget(run, None, None).bill_of(run).total.dollars or 0
