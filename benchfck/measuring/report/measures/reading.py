"""What the parsers read: the labels that replies chose, and the replies that only one parser credits."""

from benchfck.measuring.report.report_records import ChosenLabel, ParserGap
from benchfck.measuring.report.scored_rows import Groups, RunRows
from benchfck.tasks.answers.scoring import PARSERS


def _by_family_and_template(rows: RunRows) -> Groups:
    yield from rows.answered_of(rows.cells("family"))
    if len(rows.factors["template"].values) > len(rows.factors["family"].values):
        yield from rows.answered_of(rows.cells("family", "template"))


def chosen_labels(rows: RunRows) -> list[ChosenLabel]:
    return [
        ChosenLabel(
            parser=parser,
            where=where,
            label=label,
            items=rows.item_count(at),
            responses=len(at),
            chosen=rows.share(at, rows.chosen[parser].equals(label)[at]),
            keyed=float(rows.factors["key_label"].equals(label)[at].mean()),
        )
        for parser in PARSERS
        for where, at in _by_family_and_template(rows)
        for label in rows.labels
    ]


def parser_gaps(rows: RunRows) -> list[ParserGap]:
    # Whatever the strict parser credits, the permissive one does too, so the gap is a plain share.
    return [
        ParserGap(
            where=where,
            items=rows.item_count(at),
            responses=len(at),
            gap=rows.share(at, rows.correct("permissive_extract", at) & ~rows.correct("strict_exact", at)),
        )
        for where, at in _by_family_and_template(rows)
    ]
