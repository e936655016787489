"""A dry run: the requests that are still to be sent, and what they may cost."""

from dataclasses import dataclass
from pathlib import Path

from benchfck.base.tokens import TOKENIZER
from benchfck.measuring.run.policies.policy import EveryTask
from benchfck.measuring.run.spending import money, priced, system_tokens
from benchfck.measuring.run.store.run_records import Price, RunInfo
from benchfck.measuring.run.store.run_writer import stored_slots
from benchfck.measuring.run.usage import output_limit
from benchfck.tasks.suite.frozen_suite import FrozenSuite


@dataclass(frozen=True)
class DryRun:
    stored: int
    # The tokens of each prompt to be sent. The two differ only for an adaptive run.
    shortest: list[int]
    longest: list[int]
    limit: int | None
    price: Price | None

    @property
    def requests(self) -> int:
        return len(self.longest)

    @property
    def least(self) -> float | None:
        """Dollars, for the prompts alone. None without a price."""
        return priced(self.price, sum(self.shortest), 0).dollars

    @property
    def most(self) -> float | None:
        """None without a price or an output limit. A server may write any prompt to its cache."""
        read, written = sum(self.longest), (self.limit or 0) * self.requests
        return priced(self.price, read, written, cache_writes=read).dollars if self.limit else None

    def __str__(self) -> str:
        tokens = _span(f"{sum(self.shortest):,}", f"{sum(self.longest):,}")
        output, longest = (self.limit or 0) * self.requests, max(self.longest, default=0)
        lines = [
            f"requests: {self.requests:,} ({self.stored:,} already stored)",
            f"prompt tokens: {tokens} under {TOKENIZER}; the longest prompt has {longest:,}",
            f"output tokens: {f'at most {output:,}' if self.limit else 'no limit is set'}",
        ]
        if self.price:
            prompts = _span(self._money(sum(self.shortest), 0), self._money(sum(self.longest), 0))
            lines.append(
                f"cost: at most {money(self.most or 0)} "
                f"({prompts} for the prompts, more if they are written to a cache, "
                f"and up to {self._money(0, output)} for output)"
                if self.limit
                else f"cost: {prompts} for the prompts, and output without a limit; --max-tokens sets one"
            )
        return "\n".join(lines)

    def _money(self, input_tokens: int, output_tokens: int) -> str:
        return money(priced(self.price, input_tokens, output_tokens).dollars or 0)


def _span(low: str, high: str) -> str:
    return high if low == high else f"{low} to {high}"


def estimate(suite: FrozenSuite, folder: Path, info: RunInfo, most_requests: int | None) -> DryRun:
    if info.adaptive:
        from benchfck.measuring.run.policies.adaptive import prompts_ahead  # scipy takes a second to load

        stored = stored_slots(folder)
        shortest, longest = prompts_ahead(suite, info.selection, info.adaptive, stored)
        count = len(stored)
    else:
        policy = EveryTask(folder, suite, info.selection)
        shortest = longest = [request.task.prompt_tokens for request in policy.pending]
        count = policy.stored
    system = system_tokens(info)
    shortest, longest = ([n + system for n in prompts[:most_requests]] for prompts in (shortest, longest))
    return DryRun(count, shortest, longest, output_limit(info.settings), info.price)
