"""How many functions constructors give, how varied they are, and how many pass the gates."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from benchfck.base.columns import columns
from benchfck.base.errors import InputError
from benchfck.base.hashing import sha256
from benchfck.base.jit import Bytes
from benchfck.base.seeds import Rng
from benchfck.tasks.generate.candidate import Function, Rejected
from benchfck.tasks.generate.gates import CAUSES
from benchfck.tasks.generate.items import Attempts, try_candidate
from benchfck.tasks.generate.suite_plan import SuitePlan
from benchfck.tasks.suite.suite_records import FORMAT_VERSION
from benchfck.toolchain.ir.printer import print_program

_PIECE_BOUNDS = (8, 32, 96)
_COUNT_BOUNDS = (8, 16, 32, 64, 128)
_FEATURES = ("period", "affine_pieces", "outputs", "first_differences", "second_differences")
_NUMBER = re.compile(r"\b\d+")
# The first number printed is profiled, along the first input. A second input has this value.
_SECOND_INPUT = 85


def profile(table: Bytes) -> tuple[str, ...]:
    """The coarse bucket of a function of one input: a value for each of _FEATURES."""
    firsts = table[1:] - table[:-1]
    period = "periodic" if _repeats(table) else "additively periodic" if _repeats(firsts) else "neither"
    distinct = (len(set(values.tobytes())) for values in (table, firsts, firsts[1:] - firsts[:-1]))
    pieces = _affine_pieces((table - table[0]).astype(np.int64))
    return period, _bucket(pieces, _PIECE_BOUNDS), *(_bucket(count, _COUNT_BOUNDS) for count in distinct)


def _repeats(values: Bytes) -> bool:
    """With a period of at most 128."""
    data = values.tobytes()
    start = data.find(data[:-128], 1)
    while start > 0 and not data.startswith(data[start:]):
        start = data.find(data[:-128], start + 1)
    return start > 0


def _affine_pieces(values: Any) -> int:
    """The fewest runs of inputs on which the values rise evenly. The longest first run is always best."""
    pieces, start = 1, 0
    for bend in np.flatnonzero(np.diff(values, 2)).tolist():
        if bend >= start:
            pieces, start = pieces + 1, bend + 2
    return pieces


def _bucket(value: int, bounds: tuple[int, ...]) -> str:
    place = bisect_left(bounds, value)
    return f"up to {bounds[place]}" if place < len(bounds) else "more"


def take_census(
    plan: SuitePlan, samples: int, gated: int, progress: Callable[[int, int], None]
) -> dict[str, Any]:
    """`samples` draws of each constructor are profiled, and `gated` are taken through the gates."""
    rows, functions, shapes = [], set(), set()
    buckets: Counter[tuple[str, ...]] = Counter()
    for position, constructor in enumerate(plan.constructors):
        rng, own_buckets = Rng(plan.spec.seed, "census", constructor.spec.name), set()
        own, forms = set[str](), set[str]()
        alone = replace(plan, constructors=[constructor]).fitted()
        alone = replace(alone, tiers=[tier for tier in plan.tiers if alone.constructors_of(tier)])
        if not alone.tiers:
            raise InputError(
                f"no tier of the suite '{plan.spec.name}' suits '{constructor.spec.name}'"
                "\n  hint: choose another with --suite"
            )
        alone.require_buildable()
        for done in range(1, samples + 1):
            function = _drawn(alone, rng, done)
            if function:
                own.add(function.fingerprint)
                table = function.run.printed.bytes[0]
                own_buckets.add(bucket := profile(table if len(table) == 256 else table[_SECOND_INPUT::256]))
                buckets[bucket] += function.fingerprint not in functions
                functions.add(function.fingerprint)
                shapes.add(sha256((function.run.printed.bytes - table[0]).tobytes()))
                forms.add(_NUMBER.sub("#", print_program(function.program)))
            progress(position * samples + done, len(plan.constructors) * samples)
        counts = {
            "name": constructor.spec.name,
            "functions": len(own),
            "forms": len(forms),
            "buckets": len(own_buckets),
        }
        rows.append(counts | _gate_counts(alone, gated))
    return {
        "format_version": FORMAT_VERSION,
        "samples_each": samples,
        "gated_each": gated,
        "functions": len(functions),
        "functions_up_to_a_constant": len(shapes),
        "constructors": rows,
        "buckets": [
            dict(zip(_FEATURES, b, strict=True)) | {"functions": n} for b, n in buckets.most_common()
        ],
    }


def _drawn(alone: SuitePlan, rng: Rng, index: int) -> Function | None:
    constructor, tier = alone.slot(index)
    try:
        function = constructor.draw(rng, tier.dials)
    except Rejected:
        return None
    return function if len(function.run.printed.bytes) else None


def _gate_counts(alone: SuitePlan, gated: int) -> dict[str, Any]:
    rejected: Counter[str] = Counter()
    for index in range(gated):
        try:
            try_candidate(alone, index, Attempts())
        except Rejected as rejection:
            rejected[rejection.cause] += 1
    return {"accepted": gated - rejected.total(), "rejected": dict(rejected)}


def census_text(census: dict[str, Any]) -> str:
    rows, gated = census["constructors"], census["gated_each"]
    table = [("constructor", "functions", "forms", "buckets", "accepted", "rejected by")]
    for row in rows:
        causes = ", ".join(f"{cause} {count}" for cause, count in row["rejected"].items())
        accepted = f"{row['accepted'] / gated:.0%}" if gated else "-"
        table.append(
            (row["name"], f"{row['functions']:,}", f"{row['forms']:,}", str(row["buckets"]), accepted, causes)
        )
    lines = [
        f"{census['functions']:,} distinct functions in {len(census['buckets'])} buckets, "
        f"from {census['samples_each']:,} draws of each constructor",
        f"{census['functions_up_to_a_constant']:,} are distinct even up to an added constant",
        "",
        *columns(table),
    ]
    if reached := gated * len(rows):
        lines += ["", f"Share that passes each gate, of those that reach it ({reached:,} candidates)"]
        shares = []
        for cause in (cause for cause in CAUSES if cause != "duplicate"):
            passed = reached - sum(row["rejected"].get(cause, 0) for row in rows)
            shares.append((f"  {cause}", f"{passed / reached:.1%}" if reached else "-"))
            reached = passed
        lines += columns(shares)
    lines += ["", "Functions by feature"]
    for feature in _FEATURES:
        counts: Counter[str] = Counter()
        for bucket in census["buckets"]:
            counts[bucket[feature]] += bucket["functions"]
        lines.append(
            f"  {feature}: " + "; ".join(f"{name} {count:,}" for name, count in counts.most_common())
        )
    return "\n".join(lines)
