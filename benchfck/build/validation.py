"""The validation report: what the gates measured, and each declared threshold against the suite."""

import operator
from collections.abc import Iterator
from typing import Any

import numpy as np

from benchfck.base.tokens import TOKENIZER
from benchfck.build.gates import CAUSES
from benchfck.build.ledger import Ledger
from benchfck.build.recipe import Recipe
from benchfck.families.edit.choosing import BANDS
from benchfck.families.family import MOST_COMMON
from benchfck.families.registry import family_named
from benchfck.suite.records import FORMAT_VERSION

MAX_ENDLESS_SHARE = 0.10
_RELATIONS = {"<": operator.lt, "<=": operator.le, ">=": operator.ge}
_Check = tuple[str, float, str, float]


def validation_report(recipe: Recipe, ledger: Ledger) -> dict[str, Any]:
    spec, counts, reference = recipe.spec, ledger.counts, recipe.reference_encoding
    labelled = {recipe.label(c.spec.name): counts.constructors[c.spec.name] for c in recipe.constructors}
    baselines = {family: _baselines(ledger, family) for family in sorted(counts.tasks)}
    return {
        "format_version": FORMAT_VERSION,
        "items": ledger.items,
        "tasks": dict(sorted(counts.tasks.items())),
        "thresholds": spec.model_dump(include={"gates", "audit", "twins", "max_prompt_tokens"}),
        "checks": [_judged(*check) for check in _checks(recipe, ledger, baselines)],
        "rejections": {cause: counts.rejections[cause] for cause in CAUSES},
        "measures": {name: _spread(values) for name, values in sorted(ledger.measures.items()) if values},
        "constructors": dict(sorted(labelled.items())),
        "tiers": [
            {"tier": tier, "tokens": size, "items": counts.tiers[tier]}
            for tier, size in enumerate(spec.tiers, 1)
        ],
        "probes": {str(step): counts.probes[step] for step in spec.probes.ladder},
        "edits": {band: counts.edits[band] for band in (*BANDS, "endless")},
        "tokenizer": TOKENIZER,
        "reference_encoding": reference.name if reference else None,
        "encodings": [
            encoding.model_dump(include={"name", "level", "shuffle", "carrier"})
            | _lengths(ledger, encoding.name)
            for encoding in recipe.encodings
        ],
        "baselines": baselines,
        "twins": dict(sorted(counts.twins.items())),
    }


def _judged(name: str, value: float, relation: str, limit: float) -> dict[str, Any]:
    passed = _RELATIONS[relation](value, limit)
    return {"name": name, "value": value, "relation": relation, "limit": limit, "passed": passed}


def _spread(values: Any) -> dict[str, float]:
    ordered = np.sort(values).tolist()
    places = {"min": 0, "p10": 10, "median": 50, "p90": 90, "max": 100}
    return {name: ordered[(len(ordered) - 1) * percent // 100] for name, percent in places.items()}


def _lengths(ledger: Ledger, encoding: str) -> dict[str, Any]:
    """Ratios are of program tokens, to those of the same programs in Brainfuck."""
    counts = ledger.counts
    carriers = sorted(counts.carrier_tokens.get(encoding, {}).items())
    return {
        "token_ratio": counts.tokens[encoding] / counts.brainfuck["all"],
        "carrier_ratios": {carrier: tokens / counts.brainfuck["sample"] for carrier, tokens in carriers},
        "prompts": counts.prompts[encoding],
        "prompt_tokens": counts.prompt_tokens[encoding],
        "left_out": counts.left_out[encoding],
    }


def _baselines(ledger: Ledger, family: str) -> dict[str, float]:
    hits = dict(ledger.counts.blind_hits[family]) | {MOST_COMMON: ledger.most_common(family)[1]}
    tasks = ledger.counts.tasks[family]
    return {
        name: hits.get(name, 0) / tasks for name in (MOST_COMMON, *family_named(family).questions.baselines)
    }


def _checks(recipe: Recipe, ledger: Ledger, baselines: dict[str, dict[str, float]]) -> Iterator[_Check]:
    spec, gates, counts, measures = recipe.spec, recipe.spec.gates, ledger.counts, ledger.measures
    yield "steps on any input", max(measures["most_steps"]), "<=", gates.step_cap
    yield "fewest steps on a chosen input", min(measures["steps"]), ">=", gates.min_steps
    yield "most steps on a chosen input", max(measures["steps"]), "<=", gates.max_steps
    yield "work share", min(measures["work_share"]), ">=", gates.min_work_share
    yield "mutation share", min(measures["mutation_share"]), ">=", gates.min_mutation_share
    yield "idiom share", max(measures["idiom_share"]), "<", gates.max_idiom_share
    yield "distinct windows", min(measures["distinct_windows"]), ">=", gates.min_distinct_windows
    yield "size error", max(measures["size_error"]), "<=", gates.size_tolerance
    yield "reference tokens", min(measures["reference_tokens"]), ">=", gates.min_answer_tokens
    yield "near-duplicates", ledger.near_duplicates, "<=", 0
    largest_share = max(counts.constructors.values()) / ledger.items
    yield "largest constructor's share", largest_share, "<=", spec.audit.max_constructor_share
    if edits := sum(counts.edits[band] for band in BANDS):
        yield "edits that never halt", counts.edits["endless"] / edits, "<=", MAX_ENDLESS_SHARE
    for family, shares in baselines.items():
        limit = spec.audit.max_baseline[family]
        if ledger.most_common(family)[0] == 1:  # some answer must be the most common
            limit = max(limit, shares[MOST_COMMON])
        yield f"best blind baseline in {family}", max(shares.values()), "<=", limit
    if spec.audit.min_twins:
        for encoding in (encoding for encoding in recipe.encodings if encoding.level == "explicit"):
            yield f"twins of {encoding.name}", counts.twins[encoding.name], ">=", spec.audit.min_twins
    if measures["twin_error"]:
        yield "twin length error", max(measures["twin_error"]), "<=", spec.twins.tolerance
