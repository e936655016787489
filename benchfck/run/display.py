"""Results as plain text."""

import re
from collections import Counter

from benchfck.base.columns import columns
from benchfck.base.tokens import TOKENIZER
from benchfck.families.family import Outcome
from benchfck.families.scoring import OUTCOMES, PARSERS
from benchfck.run import usage
from benchfck.run.policy import EveryTask
from benchfck.run.records import RunInfo, Summary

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


def estimate(policy: EveryTask, info: RunInfo) -> str:
    limit = usage.output_limit(info.settings)
    prompts = [request.task.prompt_tokens for request in policy.pending]
    longest = max(prompts, default=0)
    return (
        f"requests: {len(prompts):,} ({policy.stored:,} already stored)\n"
        f"prompt tokens: {sum(prompts):,} under {TOKENIZER}; the longest prompt has {longest:,}\n"
        f"output tokens: {f'at most {limit * len(prompts):,}' if limit else 'no limit is set'}"
    )


def overview(info: RunInfo, summary: Summary) -> str:
    groups: dict[tuple[str, str], Counter[Outcome]] = {}
    for tally in summary.tallies:
        family = f"{tally.family} twins" if tally.twin else tally.family
        groups.setdefault((family, tally.parser), Counter()).update(tally.outcomes)
    rows: list[list[str]] = [["family", "parser", "accuracy", *OUTCOMES]]
    for family, parser in sorted(groups, key=lambda group: (group[0], group[1] != PARSERS[0])):
        counts = groups[family, parser]
        accuracy = share(counts["correct"], counts.total() - counts["missing"])
        rows.append([family, parser, accuracy, *(f"{counts[outcome]:,}" for outcome in OUTCOMES)])
    heading = (
        f"{info.model} on suite {summary.suite_id[:12]}: {summary.responses:,} of {summary.expected:,} "
        f"responses (coverage {share(summary.responses, summary.expected)})"
    )
    return "\n".join([heading, *columns(rows, numbers_from=2)])


def warnings_of(summary: Summary) -> list[str]:
    """Each reason to doubt the run's scores."""
    found = [f"the installed parsers differ from the suite's: {text}" for text in summary.parser_departures]
    if summary.cut_prompts:
        found.append(f"in {summary.cut_prompts:,} of the replies, {usage.CUT_PROMPT}")
    if summary.overlong_replies:
        found.append(f"in {summary.overlong_replies:,} of the replies, {usage.OVERLONG_REPLY}")
    if len(summary.served_models) > 1:
        names = ", ".join(f"{name!r} ({count:,})" for name, count in [*summary.served_models.items()][:5])
        found.append(f"the replies name more than one model: {names}")
    return found
