"""The validation report: what the gates measured, and each declared threshold against the suite."""

import operator
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from benchfck.base.domain import MAX_LISTED_INPUTS, SAMPLE_SIZE
from benchfck.base.tokens import TOKENIZER
from benchfck.registries import ASKERS
from benchfck.tasks.answers.family import MOST_COMMON
from benchfck.tasks.answers.task_records import BANDS
from benchfck.tasks.generate.gates import CAUSES, GATES, Gates
from benchfck.tasks.generate.suite_plan import SuitePlan
from benchfck.tasks.generate.suite_tally import Place, SuiteTally
from benchfck.tasks.suite.suite_records import FORMAT_VERSION

# A report without this number lacks the parts on dials and rungs, and the newer gates.
REVISION = 2
MAX_ENDLESS_SHARE = 0.10
_RELATIONS = {"<": operator.lt, "<=": operator.le, ">=": operator.ge}
_Check = tuple[str, float, str, float]


def validation_report(plan: SuitePlan, tally: SuiteTally) -> dict[str, Any]:
    spec, counts, reference = plan.spec, tally.counts, plan.reference_encoding
    labelled = {plan.label(c.spec.name): counts.constructors[c.spec.name] for c in plan.constructors}
    baselines = {family: _baselines(tally, family) for family in sorted(counts.tasks)}
    rungs = list(_rung_baselines(tally))
    checks = (*_checks(plan, tally, baselines), *_rung_checks(plan, rungs))
    is_sampled = any(constructor.input_count > MAX_LISTED_INPUTS for constructor in plan.constructors)
    return {
        "format_version": FORMAT_VERSION,
        "revision": REVISION,
        "items": tally.items,
        "tasks": dict(sorted(counts.tasks.items())),
        "thresholds": spec.model_dump(include={"gates", "audit", "twins", "max_prompt_tokens"}),
        "checks": [_judged(*check) for check in checks],
        "rejections": {cause: counts.rejections[cause] for cause in CAUSES},
        "measures": {name: _spread(values) for name, values in sorted(tally.measures.items()) if values},
        "constructors": dict(sorted(labelled.items())),
        "dials": plan.varied_dials,
        **({"kinds_apart": True} if spec.kinds_apart else {}),
        "tiers": [
            {"tier": number, **({"tokens": tokens} if tokens else dials), "items": counts.tiers[number]}
            for number, tokens, dials in plan.tiers
        ],
        "probes": {str(step): counts.probes[step] for step in spec.probes.ladder},
        "edits": {band: counts.edits[band] for band in (*BANDS, "endless")},
        "tokenizer": TOKENIZER,
        "reference_encoding": reference.name if reference else None,
        "encodings": [
            {key: getattr(encoding, key) for key in ("name", "level", "shuffle", "carrier")}
            | _lengths(tally, encoding.name)
            for encoding in plan.encodings
        ],
        "baselines": baselines,
        "rung_baselines": rungs,
        "not_asked": list(_not_asked(plan, tally)),
        "sampled_inputs": SAMPLE_SIZE if is_sampled else None,
        "twins": dict(sorted(counts.twins.items())),
    }


def _judged(name: str, value: float, relation: str, limit: float) -> dict[str, Any]:
    passed = _RELATIONS[relation](value, limit)
    return {"name": name, "value": value, "relation": relation, "limit": limit, "passed": passed}


def _spread(values: Any) -> dict[str, float]:
    ordered = np.sort(values).tolist()
    places = {"min": 0, "p10": 10, "median": 50, "p90": 90, "max": 100}
    return {name: ordered[(len(ordered) - 1) * percent // 100] for name, percent in places.items()}


def _lengths(tally: SuiteTally, encoding: str) -> dict[str, Any]:
    """Ratios are of program tokens, to those of the same programs in Brainfuck, if a tape was built."""
    counts = tally.counts
    carriers = sorted(counts.carrier_tokens.get(encoding, {}).items())
    on_tape = counts.brainfuck["all"]
    return {
        "token_ratio": counts.tokens[encoding] / on_tape if on_tape else None,
        "carrier_ratios": {carrier: tokens / counts.brainfuck["sample"] for carrier, tokens in carriers},
        "prompts": counts.prompts[encoding],
        "prompt_tokens": counts.prompt_tokens[encoding],
        "left_out": counts.left_out[encoding],
    }


def _baselines(tally: SuiteTally, family: str) -> dict[str, float]:
    hits = dict(tally.counts.blind_hits[family]) | {MOST_COMMON: tally.most_common(Place(family))[1]}
    tasks = tally.counts.tasks[family]
    return {name: hits.get(name, 0) / tasks for name in (MOST_COMMON, *ASKERS[family].baselines)}


def _rung_baselines(tally: SuiteTally) -> Iterator[dict[str, Any]]:
    """An answer that occurs only once on a rung could not have been guessed from the others."""
    for place, rung in sorted(tally.rungs.items()):
        most = tally.most_common(place)[0]
        hits = {MOST_COMMON: most if most > 1 else 0, **dict(sorted(rung.hits.items()))}
        shares = {name: count / rung.questions for name, count in hits.items()}
        where = {name: value for name, value in place._asdict().items() if value}
        yield where | {"questions": rung.questions, "held": rung.held, "baselines": shares}


def _rung_checks(plan: SuitePlan, rungs: list[dict[str, Any]]) -> Iterator[_Check]:
    for family in plan.askers:
        held = [max(row["baselines"].values()) for row in rungs if row["held"] and row["family"] == family]
        if held:
            yield f"best baseline on a rung of {family}", max(held), "<=", plan.spec.audit.max_rung_baseline


def _not_asked(plan: SuitePlan, tally: SuiteTally) -> Iterator[dict[str, Any]]:
    for family in plan.askers:
        if names := [each.name for each in plan.encodings if each not in plan.encodings_of(family)]:
            yield {"family": family, "where": f"in {', '.join(names)}", "reason": "it needs the tape"}
        for reason, items in sorted(tally.counts.not_asked.get(family, {}).items()):
            yield {"family": family, "where": f"of {items:,} item(s)", "reason": reason}


def _gate_checks(gates: Gates, measures: Mapping[str, Sequence[float]]) -> Iterator[_Check]:
    """A gate that is off, or that applies to no item, has no line."""
    for gate in GATES:
        limit = getattr(gates, gate.key)
        if gate.line and (limit or gate.has_line_when_off):
            title, measure, relation = gate.line
            if values := measures.get(measure):
                yield title, min(values) if relation == ">=" else max(values), relation, limit


def _checks(plan: SuitePlan, tally: SuiteTally, baselines: dict[str, dict[str, float]]) -> Iterator[_Check]:
    spec, counts, measures = plan.spec, tally.counts, tally.measures
    yield from _gate_checks(spec.gates, measures)
    if measures.get("reference_tokens"):
        yield "near-duplicates", tally.near_duplicates, "<=", 0
    largest_share = max(counts.constructors.values()) / tally.items
    yield "largest constructor's share", largest_share, "<=", spec.audit.max_constructor_share
    if edits := sum(counts.edits[band] for band in BANDS):
        yield "edits that never halt", counts.edits["endless"] / edits, "<=", MAX_ENDLESS_SHARE
    for family, shares in baselines.items():
        limit = spec.audit.max_baseline[family]
        if tally.most_common(Place(family))[0] == 1:  # some answer must be the most common
            limit = max(limit, shares[MOST_COMMON])
        yield f"best blind baseline in {family}", max(shares.values()), "<=", limit
    if spec.audit.min_twins:
        for encoding in (encoding for encoding in plan.encodings if encoding.level == "explicit"):
            yield f"twins of {encoding.name}", counts.twins[encoding.name], ">=", spec.audit.min_twins
    if measures["twin_error"]:
        yield "twin length error", max(measures["twin_error"]), "<=", spec.twins.tolerance
