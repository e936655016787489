"""Two conditions compared, within a run or between runs: on the same questions, and by their horizons."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, product
from typing import Any, TypeVar

import numpy as np

from benchfck.measuring.report.method import ReportMethod
from benchfck.measuring.report.report_records import (
    Contrast,
    ContrastKind,
    Horizon,
    HorizonRatio,
    RatioKind,
    RunReport,
    Unpaired,
)
from benchfck.measuring.report.scored_rows import Mask, RunRows, numbered
from benchfck.measuring.statistics.horizon import ratio_of
from benchfck.measuring.statistics.intervals import Floats, Numbers, difference_interval
from benchfck.measuring.statistics.significance import holm, sign_flip_p
from benchfck.tasks.answers.scoring import PARSERS

# The levels at which a program is Brainfuck underneath.
_TAPE_LEVELS = {"tape", "explicit"}
T = TypeVar("T")

_MOST_RUNS_PAIRED = 20
_FACTORS: tuple[RatioKind, ...] = ("encoding", "template")


class _Side:
    def __init__(self, name: str | int, rows: RunRows, asked: Mask) -> None:
        self.name, self.rows, self.at = str(name), rows, np.flatnonzero(asked & rows.answered)


def contrasts_within(rows: RunRows) -> list[Contrast]:
    """An adaptive run gives each encoding other tasks, so it has only the ratios of its horizons."""
    if rows.adaptive:
        return []
    found: list[Contrast] = []
    for family in map(str, rows.factors["family"].values):
        tasks = rows.factors["family"].equals(family)
        for kind, first, second in _encoding_pairs(rows, tasks):
            found += _contrast(kind, family, first, second, "template")
        templates = rows.factors["template"]
        sides = [_Side(name, rows, tasks & rows.plain & templates.equals(name)) for name in templates.values]
        for first, second in combinations(sides, 2):
            found += _contrast("template", family, first, second, "encoding")
    return list(_corrected(found))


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
    return list(_corrected(found)), unpaired


def _run_contrasts(pair: Mapping[str, RunRows]) -> Iterator[Contrast]:
    for family in map(str, next(iter(pair.values())).factors["family"].values):
        first, second = (
            _Side(name, rows, rows.plain & rows.factors["family"].equals(family))
            for name, rows in pair.items()
        )
        yield from _contrast("run", family, first, second, "encoding", "template")


def _encoding_pairs(rows: RunRows, tasks: Mask) -> Iterator[tuple[ContrastKind, _Side, _Side]]:
    """Each encoding against the reference, and then against the run's first encoding above the tape."""
    encodings, validation = rows.factors["encoding"], rows.run.suite.validation
    reference = validation.get("reference_encoding", "")
    properties = {encoding["name"]: encoding for encoding in validation.get("encodings", [])}
    sides = {name: _Side(name, rows, tasks & rows.plain & encodings.equals(name)) for name in properties}
    others = [name for name in properties if name != reference]
    for name in others if reference in properties else ():
        twin = _Side(f"{reference} padded to {name}", rows, tasks & rows.factors["twin"].equals(name))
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


def _contrast(kind: ContrastKind, family: str, first: _Side, second: _Side, *held: str) -> Iterator[Contrast]:
    """A pair is one question of one item, alike in the `held` factors. Repeats are averaged first."""
    if not (len(first.at) and len(second.at)):
        return
    sides = first, second
    item = np.concatenate([side.rows.item[side.at] for side in sides])
    question = np.concatenate([side.rows.question[side.at] for side in sides])
    pair = numbered(item, question, *(_shared_codes(sides, factor) for factor in held))
    places = np.split(pair, [len(first.at)])
    counts = [np.bincount(place, minlength=pair.max() + 1) for place in places]
    both = (counts[0] > 0) & (counts[1] > 0)
    if not both.any():
        return

    def means(columns: Sequence[Floats | Mask]) -> list[Floats]:
        sums = [np.bincount(place, column, len(both)) for place, column in zip(places, columns, strict=True)]
        return [total[both] / count[both] for total, count in zip(sums, counts, strict=True)]

    item_of_pair = np.zeros(len(both), np.intp)
    item_of_pair[pair] = item
    cluster = numbered(item_of_pair[both])
    pairs = np.bincount(cluster).astype(float)
    tokens = means([side.rows.amounts["prompt_tokens"][side.at] for side in sides])
    for parser in PARSERS:
        before, after = means([side.rows.correct(parser, side.at) for side in sides])
        # Means of repeats can cancel to a rounding error, which must not count as a difference.
        differences = np.bincount(cluster, after - before).astype(float).round(9)
        yield Contrast(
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


def _shared_codes(sides: Sequence[_Side], name: str) -> Numbers:
    """Two runs number a factor's values differently if they selected different tasks."""
    shared: dict[str | int, int] = {}
    columns = []
    for side in sides:
        factor = side.rows.factors[name]
        renumbered = np.array([shared.setdefault(value, len(shared)) for value in factor.values], np.intp)
        columns.append(renumbered[factor.codes[side.at]])
    return np.concatenate(columns)


def _corrected(contrasts: list[Contrast]) -> Iterator[Contrast]:
    """Holm's correction, over all of one parser's contrasts."""
    for parser in PARSERS:
        tests = [contrast for contrast in contrasts if contrast.parser == parser]
        for contrast, adjusted in zip(tests, holm([test.p for test in tests]), strict=True):
            yield replace(contrast, p_holm=adjusted)


def pairs_of_runs(runs: Sequence[T]) -> Iterator[tuple[T, T]]:
    """Every pair. A hundred runs have 4,950 of them, so many runs are each set against the first only."""
    if len(runs) <= _MOST_RUNS_PAIRED:
        return combinations(runs, 2)
    return ((runs[0], other) for other in runs[1:])


def ratios_within(found: Sequence[Horizon]) -> list[HorizonRatio]:
    """Of the horizons that differ in just one factor."""
    return [
        _ratio(factor, a, b, [str(a.where[factor]), str(b.where[factor])])
        for factor in _FACTORS
        for a, b in combinations(found, 2)
        if (a.parser, a.unit) == (b.parser, b.unit) and a.where | {factor: ""} == b.where | {factor: ""}
    ]


def ratios_between(runs: Sequence[RunReport], method: ReportMethod) -> list[HorizonRatio]:
    return [
        _ratio("run", a, b, [first.name, second.name], first.identity.suite_id == second.identity.suite_id)
        for first, second in pairs_of_runs(runs)
        for a, b in product(first.horizons, second.horizons)
        if (a.parser, a.unit) == (b.parser, b.unit)
        and method.has_ratio(first.identity, second.identity, a.where, b.where)
    ]


def _ratio(
    kind: RatioKind, first: Horizon, second: Horizon, names: Sequence[str], same_suite: bool = True
) -> HorizonRatio:
    return HorizonRatio(
        parser=first.parser,
        where={name: value for name, value in first.where.items() if second.where[name] == value},
        unit=first.unit,
        kind=kind,
        first=names[0],
        second=names[1],
        ratio=ratio_of(first.crossing, second.crossing),
        same_suite=same_suite,
        limited=bool(first.limits or second.limits),
    )
