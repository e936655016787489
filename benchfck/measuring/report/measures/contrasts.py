"""Paired contrasts: the same questions under two conditions, within a run or between runs."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from benchfck.measuring.report.measures.ratios import pairs_of_runs
from benchfck.measuring.report.report_records import Contrast, ContrastKind, Unpaired
from benchfck.measuring.report.scored_rows import Mask, RunRows, numbered
from benchfck.measuring.statistics.intervals import Floats, Numbers, difference_interval
from benchfck.measuring.statistics.significance import holm, sign_flip_p
from benchfck.tasks.answers.scoring import PARSERS

# The levels at which a program is Brainfuck underneath.
_TAPE_LEVELS = {"tape", "explicit"}


class _Side(NamedTuple):
    name: str
    rows: RunRows
    at: Numbers


def _side(name: str | int, rows: RunRows, mask: Mask) -> _Side:
    return _Side(str(name), rows, np.flatnonzero(mask & rows.answered))


def contrasts_within(rows: RunRows) -> list[Contrast]:
    """An adaptive run gives each encoding other tasks, so it has only the ratios of its horizons."""
    if rows.adaptive:
        return []
    found = []
    for family in map(str, rows.factors["family"].values):
        tasks = rows.factors["family"].equals(family)
        for kind, first, second in _encoding_pairs(rows, tasks):
            found += _contrast(kind, family, first, second, "template")
        templates = rows.factors["template"]
        sides = [_side(name, rows, tasks & rows.plain & templates.equals(name)) for name in templates.values]
        for first, second in combinations(sides, 2):
            found += _contrast("template", family, first, second, "encoding")
    return _corrected(found)


def contrasts_between(runs: Mapping[str, RunRows]) -> tuple[list[Contrast], list[Unpaired]]:
    found, unpaired = [], []
    for (first, before), (second, after) in pairs_of_runs(list(runs.items())):
        if before.run.suite.suite_id != after.run.suite.suite_id:
            unpaired.append(Unpaired(first=first, second=second, reason="different_suites"))
        elif before.adaptive or after.adaptive:
            unpaired.append(Unpaired(first=first, second=second, reason="adaptive"))
        elif shared := list(_run_contrasts({first: before, second: after})):
            found += shared
        else:
            unpaired.append(Unpaired(first=first, second=second, reason="no_common_task"))
    return _corrected(found), unpaired


def _run_contrasts(pair: Mapping[str, RunRows]) -> Iterator[Contrast]:
    for family in map(str, next(iter(pair.values())).factors["family"].values):
        first, second = (
            _side(name, rows, rows.plain & rows.factors["family"].equals(family))
            for name, rows in pair.items()
        )
        yield from _contrast("run", family, first, second, "encoding", "template")


def _encoding_pairs(rows: RunRows, tasks: Mask) -> Iterator[tuple[ContrastKind, _Side, _Side]]:
    """Each encoding against the reference, and then against the run's first encoding above the tape."""
    encodings, validation = rows.factors["encoding"], rows.run.suite.validation
    reference = validation.get("reference_encoding", "")
    properties = {encoding["name"]: encoding for encoding in validation.get("encodings", [])}
    sides = {name: _side(name, rows, tasks & rows.plain & encodings.equals(name)) for name in properties}
    others = [name for name in properties if name != reference]
    for name in others if reference in properties else ():
        twin = _side(f"{reference} padded to {name}", rows, tasks & rows.factors["twin"].equals(name))
        yield _kind(properties[reference], properties[name]), sides[reference], sides[name]
        yield "length_matched", twin, sides[name]
        yield "length", sides[reference], twin
    above = [
        name for name in properties if properties[name]["level"] not in _TAPE_LEVELS and len(sides[name].at)
    ]
    if above and above[0] != reference:
        for name in others:
            if name != above[0]:
                yield _kind(properties[above[0]], properties[name]), sides[above[0]], sides[name]


def _kind(first: Mapping[str, Any], second: Mapping[str, Any]) -> ContrastKind:
    """What a pair isolates follows from the encodings' properties, not from their names."""
    if first["level"] == second["level"]:
        return "symbols" if first["shuffle"] != second["shuffle"] else "raw"
    return "raw" if {first["level"], second["level"]} <= _TAPE_LEVELS else "level"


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
