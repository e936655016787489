"""Results as plain text."""

import re
from collections import Counter

from benchfck.base.columns import columns
from benchfck.base.tokens import TOKENIZER
from benchfck.families.family import Outcome
from benchfck.families.reading.scoring import OUTCOMES, PARSERS
from benchfck.run import usage
from benchfck.run.spending import money, priced
from benchfck.run.store.records import RunInfo, Summary

# What could move the cursor, retitle the window or reorder the lines around it.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def inert(text: str) -> str:
    """The text with its control characters spelt out, so that a terminal only shows it."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def share(part: int, whole: int) -> str:
    """Only none is shown as 0%, and only all as 100%."""
    if not whole:
        return "-"
    return f"{min(max(part / whole, 0.001), 0.999) if 0 < part < whole else part / whole:.1%}"


def estimate(info: RunInfo, stored: int, shortest: list[int], longest: list[int]) -> str:
    """The lists hold the tokens of each prompt to be sent. They differ only for an adaptive run."""
    limit = usage.output_limit(info.settings)
    least, most, output = sum(shortest), sum(longest), (limit or 0) * len(longest)
    tokens = f"{most:,}" if least == most else f"{least:,} to {most:,}"
    lines = [
        f"requests: {len(longest):,} ({stored:,} already stored)",
        f"prompt tokens: {tokens} under {TOKENIZER}; the longest prompt has {max(longest, default=0):,}",
        f"output tokens: {f'at most {output:,}' if limit else 'no limit is set'}",
    ]
    if info.price:
        low, high, written = (
            money(priced(info.price, *counts).dollars or 0) for counts in ((least, 0), (most, 0), (0, output))
        )
        prompts = f"{high if low == high else f'{low} to {high}'} for the prompts"
        total = money(priced(info.price, most, output).dollars or 0)
        lines.append(
            f"cost: at most {total} ({prompts}, and up to {written} for output)"
            if limit
            else f"cost: {prompts}, and output without a limit; --max-tokens sets one"
        )
    return "\n".join(lines)


def cost_line(summary: Summary) -> str:
    """Empty if nothing is known of the cost."""
    parts = []
    if summary.dollars is not None:
        sources = {"server": "as the server reported", "price": "at --price", "both": "partly at --price"}
        parts.append(f"{money(summary.dollars)}, {sources[summary.dollars_source or 'price']}")
    if summary.unanswered_tries:
        most = f", for up to {money(summary.unanswered_dollars)}" if summary.unanswered_dollars else ""
        parts.append(f"tries with no reply that may have been billed: {summary.unanswered_tries:,}{most}")
    return f"cost: {'; '.join(parts)}" if parts else ""


def overview(info: RunInfo, summary: Summary) -> str:
    heading = f"{info.model} on suite {summary.suite_id[:12]}: {summary.responses:,}"
    if info.adaptive:
        lines = [
            f"{heading} responses, chosen adaptively",
            "Such a run aims at half right for every model, so its accuracy is no score. "
            "`benchfck report` gives its horizons.",
        ]
    else:
        coverage = share(summary.responses, summary.expected)
        lines = [f"{heading} of {summary.expected:,} responses (coverage {coverage})", *_table(summary)]
    return "\n".join(filter(None, [*lines, cost_line(summary)]))


def _table(summary: Summary) -> list[str]:
    groups: dict[tuple[str, str], Counter[Outcome]] = {}
    for tally in summary.tallies:
        family = f"{tally.family} twins" if tally.twin else tally.family
        groups.setdefault((family, tally.parser), Counter()).update(tally.outcomes)
    rows: list[list[str]] = [["family", "parser", "accuracy", *OUTCOMES]]
    for family, parser in sorted(groups, key=lambda group: (group[0], group[1] != PARSERS[0])):
        counts = groups[family, parser]
        accuracy = share(counts["correct"], counts.total() - counts["missing"])
        rows.append([family, parser, accuracy, *(f"{counts[outcome]:,}" for outcome in OUTCOMES)])
    return list(columns(rows, numbers_from=2))


def warnings_of(summary: Summary) -> list[str]:
    """Each reason to doubt the run's scores."""
    found = [f"the installed parsers differ from the suite's: {text}" for text in summary.parser_departures]
    for name, doubt in usage.DOUBTS.items():
        if count := getattr(summary, name):
            found.append(f"in {count:,} of the replies, {doubt}")
    if len(summary.served_models) > 1:
        names = ", ".join(f"{name!r} ({count:,})" for name, count in [*summary.served_models.items()][:5])
        found.append(f"the replies name more than one model: {names}")
    return found
