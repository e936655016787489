"""Results as plain text."""

from collections import Counter
from collections.abc import Iterator

from benchfck.base.columns import columns
from benchfck.measuring.run.scoring.doubts import DOUBTS
from benchfck.measuring.run.spending import money
from benchfck.measuring.run.store.run_records import RunInfo, Summary
from benchfck.tasks.answers.family import Outcome
from benchfck.tasks.answers.scoring import PARSERS, outcome_counts


def share(part: int, whole: int) -> str:
    """Only none is shown as 0%, and only all as 100%."""
    if not whole:
        return "-"
    return f"{min(max(part / whole, 0.001), 0.999) if 0 < part < whole else part / whole:.1%}"


def cost_line(summary: Summary) -> str:
    """Empty if nothing is known of the cost."""
    parts = []
    if summary.dollars is not None:
        sources = {"server": "as the server reported", "price": "at --price", "both": "partly at --price"}
        amount = f"about {money(summary.dollars)}" if summary.unread_usage else money(summary.dollars)
        parts.append(f"{amount}, {sources[summary.dollars_source or 'price']}")
    if summary.unread_usage:
        parts.append(f"replies with no token counts, charged at any output limit: {summary.unread_usage:,}")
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
    return "\n".join(filter(None, [*lines, *_thinking_lines(info, summary), cost_line(summary)]))


def _thinking_lines(info: RunInfo, summary: Summary) -> Iterator[str]:
    """Whether the model was measured with thinking or without."""
    if info.source != "control":
        continued = f"; {summary.continued_prefill:,} of {summary.prefilled:,} continued the prefill"
        thought = f"{summary.showed_thinking:,} of {summary.responses:,} replies showed thinking"
        yield thought + continued if summary.prefilled else thought
    reasoned = sum(each.outcomes.get("reasoned", 0) for each in summary.tallies if each.parser == PARSERS[0])
    if reasoned or summary.unwitnessed:
        yield (
            f"direct answers: {reasoned:,} thought first, and count as wrong; "
            f"for {summary.unwitnessed:,}, the server did not say whether the model thought"
        )


def _table(summary: Summary) -> list[str]:
    groups: dict[tuple[str, str], Counter[Outcome]] = {}
    for tally in summary.tallies:
        family = f"{tally.family} twins" if tally.twin else tally.family
        groups.setdefault((family, tally.parser), Counter()).update(tally.outcomes)
    outcomes = outcome_counts(sum(groups.values(), Counter()))
    rows: list[list[str]] = [["family", "parser", "accuracy", *outcomes]]
    for family, parser in sorted(groups, key=lambda group: (group[0], group[1] != PARSERS[0])):
        counts = groups[family, parser]
        accuracy = share(counts["correct"], counts.total() - counts["missing"])
        rows.append([family, parser, accuracy, *(f"{counts[outcome]:,}" for outcome in outcomes)])
    return list(columns(rows, numbers_from=2))


def warnings_of(summary: Summary) -> list[str]:
    """Each reason to doubt the run's scores."""
    found = [f"the installed parsers differ from the suite's: {text}" for text in summary.parser_departures]
    for name, doubt in DOUBTS.items():
        count = getattr(summary, name)
        if count:
            found.append(f"in {count:,} of the replies, {doubt}")
    if len(summary.served_models) > 1:
        names = ", ".join(f"{name!r} ({count:,})" for name, count in [*summary.served_models.items()][:5])
        found.append(f"the replies name more than one model: {names}")
    return found
