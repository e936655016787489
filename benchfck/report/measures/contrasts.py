"""Paired contrasts: the same questions under two conditions, within a run or between runs."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from benchfck.families.scoring import PARSERS
from benchfck.report.records import Contrast, ContrastKind
from benchfck.report.rows import Mask, Numbers, Rows, numbered
from benchfck.statistics.intervals import Floats, difference_interval
from benchfck.statistics.significance import holm, sign_flip_p


class _Side(NamedTuple):
    name: str
    rows: Rows
    at: Numbers


def _side(name: str | int, rows: Rows, mask: Mask) -> _Side:
    return _Side(str(name), rows, np.flatnonzero(mask & rows.answered))


def contrasts_within(rows: Rows, validation: Mapping[str, Any]) -> list[Contrast]:
    found = []
    for family in map(str, rows.factors["family"].values):
        tasks = rows.factors["family"].equals(family)
        for kind, first, second in _encoding_pairs(rows, tasks, validation):
            found += _contrast(kind, family, first, second, "template")
        templates = rows.factors["template"]
        sides = [_side(name, rows, tasks & rows.plain & templates.equals(name)) for name in templates.values]
        for first, second in combinations(sides, 2):
            found += _contrast("template", family, first, second, "encoding")
    return _corrected(found)


def contrasts_between(runs: Mapping[str, Rows]) -> list[Contrast]:
    """Runs of different suites share no question, so they are never compared."""
    found = []
    for pair in combinations(runs.items(), 2):
        if len({rows.run.suite.suite_id for _, rows in pair}) == 1:
            for family in map(str, pair[0][1].factors["family"].values):
                first, second = (
                    _side(name, rows, rows.plain & rows.factors["family"].equals(family))
                    for name, rows in pair
                )
                found += _contrast("run", family, first, second, "encoding", "template")
    return _corrected(found)


def _encoding_pairs(
    rows: Rows, tasks: Mask, validation: Mapping[str, Any]
) -> Iterator[tuple[ContrastKind, _Side, _Side]]:
    """Each encoding against the reference. What a pair isolates follows from the encodings' properties."""
    properties = {encoding["name"]: encoding for encoding in validation.get("encodings", [])}
    reference = validation.get("reference_encoding", "")
    if reference not in properties:
        return
    encodings, base = rows.factors["encoding"], properties[reference]
    first = _side(reference, rows, tasks & rows.plain & encodings.equals(reference))
    for name, other in properties.items():
        if name != reference:
            second = _side(name, rows, tasks & rows.plain & encodings.equals(name))
            twin = _side(f"{reference} padded to {name}", rows, tasks & rows.factors["twin"].equals(name))
            shuffled = other["level"] == base["level"] and other["shuffle"] != base["shuffle"]
            yield "symbols" if shuffled else "raw", first, second
            yield "length_matched", twin, second
            yield "length", first, twin


def _contrast(kind: ContrastKind, family: str, first: _Side, second: _Side, *held: str) -> list[Contrast]:
    """A pair is one question of one item, alike in the `held` factors. Repeats are averaged first."""
    if not (len(first.at) and len(second.at)):
        return []
    sides = first, second
    item = np.concatenate([side.rows.item[side.at] for side in sides])
    question = np.concatenate([side.rows.question[side.at] for side in sides])
    pair = numbered(item, question, *(_shared_codes(sides, factor) for factor in held))
    places = np.split(pair, [len(first.at)])
    counts = [np.bincount(place, minlength=pair.max() + 1) for place in places]
    both = (counts[0] > 0) & (counts[1] > 0)
    if not both.any():
        return []

    def means(columns: Sequence[Floats | Mask]) -> list[Floats]:
        sums = [np.bincount(place, column, len(both)) for place, column in zip(places, columns, strict=True)]
        return [total[both] / count[both] for total, count in zip(sums, counts, strict=True)]

    item_of_pair = np.zeros(len(both), np.intp)
    item_of_pair[pair] = item
    cluster = numbered(item_of_pair[both])
    pairs = np.bincount(cluster).astype(float)
    tokens = means([side.rows.amounts["prompt_tokens"][side.at] for side in sides])
    found = []
    for parser in PARSERS:
        before, after = means([side.rows.correct(parser, side.at) for side in sides])
        # Means of repeats can cancel to a rounding error, which must not count as a difference.
        differences = np.bincount(cluster, after - before).astype(float).round(9)
        found.append(
            Contrast(
                parser=parser,
                where={"family": family},
                kind=kind,
                first=first.name,
                second=second.name,
                items=len(pairs),
                pairs=len(cluster),
                first_accuracy=float(before.mean()),
                second_accuracy=float(after.mean()),
                difference=difference_interval(differences, pairs),
                token_ratio=float(tokens[1].sum() / max(1, tokens[0].sum())),
                p=sign_flip_p(differences),
            )
        )
    return found


def _shared_codes(sides: Sequence[_Side], name: str) -> Numbers:
    """Two runs number a factor's values differently if they selected different tasks."""
    shared: dict[str | int, int] = {}
    columns = []
    for side in sides:
        factor = side.rows.factors[name]
        renumbered = np.array([shared.setdefault(value, len(shared)) for value in factor.values], np.intp)
        columns.append(renumbered[factor.codes[side.at]])
    return np.concatenate(columns)


def _corrected(contrasts: list[Contrast]) -> list[Contrast]:
    """Holm's correction, over all of one parser's contrasts."""
    ordered = []
    for parser in PARSERS:
        tests = [contrast for contrast in contrasts if contrast.parser == parser]
        for contrast, adjusted in zip(tests, holm([test.p for test in tests]), strict=True):
            contrast.p_holm = adjusted
        ordered += tests
    return ordered
