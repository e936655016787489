"""What a run has cost, and whether its budget allows one more request."""

from typing import NamedTuple

from benchfck.base.tokens import count_tokens
from benchfck.run import usage
from benchfck.run.store.reader import StoredRun
from benchfck.run.store.records import Price, Response, RunInfo, Slot, Try
from benchfck.suite.records import TaskInfo

# What a chat template may add around the messages.
_TEMPLATE_TOKENS = 64
# Two prompts in one encoding are not split into tokens at quite the same rate.
_MARGIN = 1.1


class Cost(NamedTuple):
    tokens: int
    dollars: float | None


def priced(price: Price | None, input_tokens: int, output_tokens: int) -> Cost:
    dollars = (input_tokens * price.input + output_tokens * price.output) / 1e6 if price else None
    return Cost(input_tokens + output_tokens, dollars)


def server_dollars(reply: Response) -> float | None:
    """OpenRouter gives `cost`. If the provider bills the user's own key, that is only the gateway's fee."""
    table = reply.usage or {}
    cost, details = table.get("cost"), table.get("cost_details")
    if not isinstance(cost, int | float) or cost < 0:
        return None
    upstream = details.get("upstream_inference_cost") if isinstance(details, dict) else None
    return cost + upstream if table.get("is_byok") and isinstance(upstream, int | float) else cost


def system_tokens(info: RunInfo) -> int:
    return count_tokens(info.system) if info.system else 0


def cost_of(info: RunInfo, task: TaskInfo, reply: Response) -> Cost:
    """What the server reported, or else our own count at the stated price."""
    read = usage.reported(reply, "prompt_tokens") or task.prompt_tokens + system_tokens(info)
    tokens, dollars = priced(info.price, read, usage.tokens_written(reply))
    billed = server_dollars(reply)
    return Cost(
        max(tokens, usage.reported(reply, "total_tokens") or 0), dollars if billed is None else billed
    )


def unanswered_tries(run: StoredRun, answered: set[Slot]) -> list[Try]:
    """The tries that may have been billed and brought no reply, such as those that timed out."""
    by_slot: dict[Slot, list[Try]] = {}
    for attempt in run.tries():
        tries = by_slot.setdefault((attempt.task_id, attempt.repeat), [])
        if attempt.unbilled:
            del tries[-1:]
        else:
            tries.append(attempt)
    # A slot's last try is the one that brought its reply.
    return [each for slot, tries in by_slot.items() for each in (tries[:-1] if slot in answered else tries)]


class Budget:
    """Each try is charged its worst case when it is sent, and refunded once its real cost is known."""

    def __init__(self, run: StoredRun, tokens: int | None, dollars: float | None) -> None:
        self._info, self._most_tokens, self._most_dollars = run.info, tokens, dollars
        self._tokens, self._dollars = 0, 0.0
        # By encoding: the most tokens that the server has counted for each one of ours.
        self._rates: dict[str, float] = {}
        if tokens or dollars:
            tasks, answered = {task.task_id: task for task in run.tasks()}, set()
            for reply in run.responses():
                answered.add((reply.task_id, reply.repeat))
                if reply.task_id in tasks:
                    self.charge_reply(tasks[reply.task_id], reply)
            for attempt in unanswered_tries(run, answered):
                self.charge(attempt)

    def worst_case(self, task: TaskInfo, repeat: int, prompt: str) -> Try:
        """No tokenizer makes more tokens than there are bytes. Its real rate is known once it has replied."""
        most = len((prompt + (self._info.system or "")).encode()) + _TEMPLATE_TOKENS
        if rate := self._rates.get(task.encoding):
            most = round((task.prompt_tokens + system_tokens(self._info)) * rate * _MARGIN)
        limit = usage.output_limit(self._info.settings) or 0
        return Try(task_id=task.task_id, repeat=repeat, input_tokens=most, output_tokens=limit)

    def refusal(self, attempt: Try) -> str:
        """Why the try cannot be afforded, or "" if it can."""
        tokens, dollars = priced(self._info.price, attempt.input_tokens, attempt.output_tokens)
        if self._most_tokens and self._tokens + tokens > self._most_tokens:
            return (
                f"stopped at the budget of {self._most_tokens:,} tokens, since the next request may take "
                f"{tokens:,}; a larger --token-budget resumes"
            )
        if self._most_dollars and self._dollars + (dollars or 0) > self._most_dollars:
            return (
                f"stopped at the budget of {money(self._most_dollars)}, since the next request may cost "
                f"{money(dollars or 0)}; a larger --budget resumes"
            )
        return ""

    def charge(self, attempt: Try) -> None:
        self._add(priced(self._info.price, attempt.input_tokens, attempt.output_tokens))

    def refund(self, attempt: Try) -> None:
        self._add(priced(self._info.price, -attempt.input_tokens, -attempt.output_tokens))

    def charge_reply(self, task: TaskInfo, reply: Response) -> None:
        if self._most_tokens or self._most_dollars:
            self._add(cost_of(self._info, task, reply))
        if read := usage.reported(reply, "prompt_tokens"):
            rate = read / (task.prompt_tokens + system_tokens(self._info))
            self._rates[task.encoding] = max(rate, self._rates.get(task.encoding, 1))

    def _add(self, cost: Cost) -> None:
        self._tokens += cost.tokens
        self._dollars += cost.dollars or 0


def money(dollars: float) -> str:
    return f"${dollars:,.2f}" if dollars >= 0.1 or not dollars else f"${dollars:.4f}"
