"""What a report says of one run or of several, in the order of a reader's questions. Plots come later."""

from collections.abc import Sequence
from dataclasses import dataclass

from benchfck.measuring.report import comparisons, findings, tables, wording
from benchfck.measuring.report.comparisons import ComparedPair
from benchfck.measuring.report.ranking import Ranking, rankings_of
from benchfck.measuring.report.report_records import Report
from benchfck.measuring.report.table_formats import ReportTable
from benchfck.measuring.report.views import RunView, short_names

# More horizons than this are a table, and not a sentence each.
_MOST_SENTENCES = 4
_UNPAIRED = "Some runs share no task, so their accuracies are not compared."


@dataclass(frozen=True)
class Contents:
    title: str
    # How far does it get, and how sure is that?
    answer: list[str]
    remarks: list[str]
    # The tables that the answer needs, and then the rest.
    leading: list[ReportTable]
    following: list[ReportTable]
    pairs: list[ComparedPair]
    views: Sequence[RunView]
    rankings: Sequence[Ranking] = ()

    @property
    def tables(self) -> list[ReportTable]:
        return [table for table in (*self.leading, *self.following) if table.length]

    @property
    def extent(self) -> str:
        runs = [view.run.identity for view in self.views]
        replies = wording.counted(sum(run.responses for run in runs), "reply")
        return replies + (" to tasks chosen adaptively" if all(run.adaptive for run in runs) else "")

    @property
    def cautions(self) -> list[str]:
        return list(findings.cautions(self.views))

    @property
    def definitions(self) -> list[str]:
        units = dict.fromkeys(run.horizon.unit for view in self.views for run in view.horizons)
        return [wording.HORIZON, *map(wording.defined, units)] if units else []


def contents_of_run(view: RunView) -> Contents:
    pairs, sentences = comparisons.pairs_within(view), list(findings.horizons_of_run(view))
    are_few = len(sentences) <= _MOST_SENTENCES
    horizons, rungs = tables.ranking_table(rankings_of([view])), tables.by_difficulty([view])
    # Whoever asked for the chance of the key is looking for the table of rungs.
    leading = [horizons] * (not are_few) + [rungs] * bool(view.run.key_probabilities)
    compared = (tables.kinds, tables.groups, tables.key_positions, tables.parsers)
    return Contents(
        title=f"{view.name} on {view.run.identity.suite_name}",
        answer=[*(sentences if are_few else sentences[:1]), *findings.accuracies_of_run(view)],
        remarks=[*findings.thinking([view]), *findings.remarks_on_run(view)],
        leading=leading,
        following=[
            tables.what_happened([view]),
            *comparisons.pair_tables(pairs),
            *(table(view) for table in compared),
            tables.cost_table(view),
            *(table.folded() for table in (horizons, rungs) if table not in leading),
        ],
        pairs=pairs,
        views=[view],
    )


def contents_of(report: Report, views: Sequence[RunView]) -> Contents:
    """Of several runs without horizons, the table of what happened is the ranking."""
    if len(views) == 1:
        return contents_of_run(views[0])
    rankings, pairs = rankings_of(views), comparisons.pairs_between(report, views)
    pairs += [pair for view in views for pair in comparisons.pairs_within(view) if pair.horizons]
    by_accuracy = sorted(views, key=lambda view: [-c.accuracy.value for c in view.by("family") if c.accuracy])
    in_order = dict.fromkeys([*(run.view for ranking in rankings for run in ranking.runs), *by_accuracy])
    first, *rest = [
        *([tables.ranking_table(rankings)] if rankings else []),
        tables.what_happened([*in_order]),
    ]
    named = list(zip(rankings, short_names([ranking.factors for ranking in rankings]), strict=True))
    unpaired = [_UNPAIRED] * (not rankings and any(pair.reason != "adaptive" for pair in report.unpaired))
    with_chances = [view for view in in_order if view.run.key_probabilities]
    suites = dict.fromkeys(view.run.identity.suite_name for view in views)
    return Contents(
        title=f"{len(views):,} runs on {wording.listed(list(suites))}",
        answer=[sentence for each in named[:_MOST_SENTENCES] for sentence in findings.verdict(*each)],
        remarks=[*findings.thinking(views), *unpaired],
        leading=[first],
        following=[*rest, *comparisons.pair_tables(pairs), tables.by_difficulty(with_chances).folded()],
        pairs=pairs,
        views=views,
        rankings=rankings,
    )
