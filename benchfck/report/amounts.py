"""What the server reported with each reply, as a table of numbers."""

import numpy as np

from benchfck.families.reading.scoring import UNCONFIRMED
from benchfck.run.store import records as run_records
from benchfck.run.store.reader import StoredRun, read_lines
from benchfck.run.store.records import Response
from benchfck.run.usage import usage_of
from benchfck.statistics.intervals import Floats

REPORTED = ("input_tokens", "output_tokens", "reasoning_tokens", "latency_seconds")
_LARGEST_AMOUNT = 1e15


def reported_amounts(run: StoredRun, method: int) -> Floats:
    """Each reply's REPORTED amounts, whether it is unconfirmed, and its offset. Line 0 is for no reply."""
    table = [[np.nan] * len(REPORTED) + [False, -1]]
    for _, offset, response in read_lines(Response, run.folder / run_records.RESPONSES):
        amounts = _tokens(response) if method > 2 else _tokens_as_sent(response)
        unconfirmed = response.finish_reason == UNCONFIRMED
        table.append([*map(_amount, (*amounts, response.latency_seconds)), unconfirmed, offset])
    return np.array(table, float)


def _tokens(response: Response) -> tuple[object, ...]:
    """Thinking that a server bills only in its total counts as reasoning."""
    usage = usage_of(response)
    reasoning = usage.reasoning_tokens or usage.unlisted_tokens or usage.reasoning_tokens
    return usage.input_tokens, usage.output_tokens, reasoning


def _tokens_as_sent(response: Response) -> tuple[object, ...]:
    """As methods 1 and 2 read them."""
    usage = response.usage or {}
    details = usage.get("completion_tokens_details")
    reasoning = details.get("reasoning_tokens") if isinstance(details, dict) else None
    return usage.get("prompt_tokens"), usage.get("completion_tokens"), reasoning


def _amount(value: object) -> float:
    """Usage is whatever a server sent, so anything but a plausible number counts as unreported."""
    if isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < _LARGEST_AMOUNT:
        return value
    return np.nan
