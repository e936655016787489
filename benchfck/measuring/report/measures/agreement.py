"""How steady the answers are across repeats, rotations and templates, the labels, and the two parsers."""

import numpy as np

from benchfck.measuring.report.report_records import Across, Agreement, ChosenLabel, ParserGap, Where
from benchfck.measuring.report.scored_rows import NO_ANSWER, Groups, RunRows, numbered
from benchfck.measuring.statistics.intervals import Floats, Numbers
from benchfck.tasks.answers.scoring import PARSERS, Parser


def agreements(rows: RunRows) -> list[Agreement]:
    if rows.adaptive:  # the share that is correct throughout would be a pooled accuracy
        return []
    coordinates: dict[Across, Numbers] = {
        "repeats": rows.repeat,
        "rotations": rows.question,
        "templates": rows.factors["template"].codes,
    }
    found = []
    for across in coordinates:
        for where, at in rows.cells("family", "encoding"):
            # With no labels to rotate, another `question` is another probe and has another answer.
            if across == "rotations" and rows.factors["key_label"].at(at[0]) is None:
                continue
            held = [column[at] for name, column in coordinates.items() if name != across]
            sets = numbered(rows.item[at], *held)
            sizes = np.bincount(sets)
            whole = ((sizes > 1) & (np.bincount(sets, rows.answered[at]) == sizes))[sets]
            if whole.any():
                at, sets = at[whole], numbered(sets[whole])
                found += [_agreement(rows, parser, where, across, at, sets) for parser in PARSERS]
    return sorted(found, key=lambda agreement: PARSERS.index(agreement.parser))


def _pairs(count: Floats) -> Floats:
    return count * (count - 1) / 2


def _agreement(
    rows: RunRows, parser: Parser, where: Where, across: Across, at: Numbers, sets: Numbers
) -> Agreement:
    sizes, right = np.bincount(sets).astype(float), np.bincount(sets, rows.correct(parser, at)).astype(float)
    answer = rows.answer[parser][at]
    alike = numbered(sets, answer)
    # Two replies without an answer do not agree on one.
    partners = np.where(answer == NO_ANSWER, 0, np.bincount(alike)[alike] - 1)
    one_row_of_each = at[np.unique(sets, return_index=True)[1]]
    return Agreement(
        parser=parser,
        where=where,
        across=across,
        items=rows.item_count(at),
        sets=len(sizes),
        same_answer=rows.share(one_row_of_each, np.bincount(sets, partners) / 2, _pairs(sizes)),
        same_verdict=rows.share(one_row_of_each, _pairs(right) + _pairs(sizes - right), _pairs(sizes)),
        all_correct=rows.share(one_row_of_each, right == sizes),
    )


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
