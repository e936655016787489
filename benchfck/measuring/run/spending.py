"""What a run's replies and tries have cost."""

from collections import defaultdict
from typing import NamedTuple

from benchfck.base.tokens import count_tokens
from benchfck.measuring.run.store.run_records import Price, Response, RunInfo, Slot, Try
from benchfck.measuring.run.store.stored_run import StoredRun
from benchfck.measuring.run.usage import Usage, output_limit, usage_of
from benchfck.tasks.suite.suite_records import TaskInfo

# A token that is written to a prompt cache costs this many times the input price.
CACHE_WRITE_PRICE = 1.25


class Charge(NamedTuple):
    tokens: int
    dollars: float | None


def priced(price: Price | None, input_tokens: int, output_tokens: int, cache_writes: int = 0) -> Charge:
    charged_input = input_tokens + cache_writes * (CACHE_WRITE_PRICE - 1)
    dollars = (charged_input * price.input + output_tokens * price.output) / 1e6 if price else None
    return Charge(input_tokens + output_tokens, dollars)


def most_of(price: Price | None, attempt: Try) -> Charge:
    """A server may write any prompt to its cache."""
    return priced(price, attempt.input_tokens, attempt.output_tokens, cache_writes=attempt.input_tokens)


def system_tokens(info: RunInfo) -> int:
    return count_tokens(info.system) if info.system else 0


def visible_tokens(reply: Response) -> int:
    """Our own count of what the model wrote."""
    return count_tokens((reply.reasoning or "") + (reply.response or ""))


def billed_dollars(info: RunInfo, usage: Usage) -> float | None:
    """The server's own figure. Some say 0 for a model whose price they lack, so --price beats that."""
    return None if usage.dollars == 0 and info.price else usage.dollars


def cost_of(info: RunInfo, task: TaskInfo, reply: Response) -> Charge:
    """What the server reported. Output that it did not count may have taken the whole limit."""
    usage = usage_of(reply)
    read = usage.input_tokens or task.prompt_tokens + system_tokens(info)
    written = usage.output_tokens or max(visible_tokens(reply), output_limit(info.settings) or 0)
    written = max(written, usage.unsplit_tokens - read)
    tokens, dollars = priced(info.price, read, written, usage.cache_write_tokens)
    billed = billed_dollars(info, usage)
    return Charge(tokens, dollars if billed is None else billed)


def billable_tries(run: StoredRun) -> dict[Slot, list[Try]]:
    """The tries that may have been billed. If a slot has a reply, its last try brought it."""
    by_slot: dict[Slot, list[Try]] = defaultdict(list)
    for attempt in run.tries():
        tries = by_slot[attempt.task_id, attempt.repeat]
        if attempt.unbilled:
            del tries[-1:]
        else:
            tries.append(attempt)
    return by_slot


def unanswered_tries(run: StoredRun, answered: set[Slot]) -> list[Try]:
    """The tries that may have been billed and brought no reply, such as those that timed out."""
    by_slot = billable_tries(run)
    return [each for slot, tries in by_slot.items() for each in (tries[:-1] if slot in answered else tries)]


def money(dollars: float) -> str:
    dollars = round(dollars, 9)  # so that the order of a sum cannot decide half a cent
    return f"${dollars:,.2f}" if dollars >= 0.1 or not dollars else f"${dollars:.4f}"
