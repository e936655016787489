"""The validation report, for people."""

from collections.abc import Iterable, Mapping
from typing import Any

from benchfck.base.columns import columns
from benchfck.tasks.suite.frozen_suite import FrozenSuite
from benchfck.tasks.suite.suite_records import VALIDATION


def missed_thresholds(report: Mapping[str, Any]) -> list[str]:
    return [
        f"{check['name']} is {_number(check['value'])}, not {check['relation']} {_number(check['limit'])}"
        for check in report["checks"]
        if not check["passed"]
    ]


def caveats(report: Mapping[str, Any]) -> list[str]:
    """What the suite leaves out."""
    lines = [f"{row['family']} is not asked {row['where']}: {row['reason']}" for row in report["not_asked"]]
    if sample := report["sampled_inputs"]:
        lines.append(f"a program of more than two inputs is checked on a sample of {sample:,} of them")
    return lines


def build_notes(suite: FrozenSuite) -> list[str]:
    report, notes = suite.document(VALIDATION), []
    if all(e["token_ratio"] for e in report["encodings"]):  # there are none without the tape
        ratios = ", ".join(f"{e['name']} {e['token_ratio']:.1f}x" for e in report["encodings"])
        notes.append(f"tokens, against Brainfuck: {ratios}")
    causes = ", ".join(f"{cause} {count:,}" for cause, count in report["rejections"].items() if count)
    notes.append(f"rejected candidates: {causes or 'none'}")
    if left_out := sum(encoding["left_out"] for encoding in report["encodings"]):
        notes.append(f"left out by max_prompt_tokens: {left_out:,} tasks")
    notes += [f"note: {caveat}" for caveat in caveats(report)]
    return notes + [f"warning: the audit will fail: {missed}" for missed in missed_thresholds(report)]


def _tier(tier: Mapping[str, int]) -> str:
    named = [f"{name} {value:,}" for name, value in tier.items() if name not in ("tier", "items")]
    return ", ".join(named) or "all"


def validation_text(report: Mapping[str, Any]) -> str:
    checks = [
        ("ok" if c["passed"] else "MISSED", c["name"], c["value"], f"{c['relation']} {_number(c['limit'])}")
        for c in report["checks"]
    ]
    encodings = [
        (
            e["name"],
            e["token_ratio"] or "-",
            e["prompts"],
            e["prompt_tokens"],
            e["left_out"],
            report["twins"].get(e["name"], 0),
            _listed(e["carrier_ratios"]),
        )
        for e in report["encodings"]
    ]
    rejections = {cause: count for cause, count in report["rejections"].items() if count}
    search, balance = report["search"], {"T1 tasks by step": report["probes"], "edits": report["edits"]}
    rungs = [
        (
            row["family"],
            f"{row.get('kind', '')} {row['unit']} {row['rung']:,}".strip(),
            row["questions"],
            _listed(row["baselines"]),
        )
        for row in report["rung_baselines"]
    ]
    sections = {
        "Thresholds": _table(("", "check", "worst", "limit"), checks),
        f"Rejected candidates: {sum(rejections.values()):,}": [_listed(rejections) or "none"],
        "Measures over the items": _table(
            ("measure", "min", "p10", "median", "p90", "max"),
            [(name, *spread.values()) for name, spread in report["measures"].items()],
        ),
        "Balance": [
            "constructors: " + _listed(report["constructors"]),
            "items by tier: " + _listed({_tier(tier): tier["items"] for tier in report["tiers"]}),
            *(f"{title}: {_listed(counts)}" for title, counts in balance.items() if any(counts.values())),
        ],
        f"Length, in {report['tokenizer']} tokens; ratios are to the same programs in Brainfuck": _table(
            ("encoding", "ratio", "prompts", "tokens", "left out", "twins", "by carrier, on the first items"),
            encodings,
        ),
        "Blind baselines": [f"{family}: {_listed(shares)}" for family, shares in report["baselines"].items()],
        "Baselines by rung": _table(("family", "rung", "questions", "share answered"), rungs),
        "Limits": caveats(report),
    }
    if "reference_tokens" in report["measures"]:
        sections["Search for short T2 answers"] = [
            search["claim"],
            *(f"- {each}" for each in search["searched"]),
        ]
    blocks = [
        "\n".join([title, *(f"  {line}" for line in lines)]) for title, lines in sections.items() if lines
    ]
    heading = f"{report['items']:,} items; tasks, twins aside: {_listed(report['tasks'])}"
    return "\n\n".join([heading, *blocks]) + "\n"


def _number(value: object) -> str:
    if isinstance(value, int | float):
        return f"{int(value):,}" if value == int(value) else f"{value:.3f}"
    return str(value)


def _listed(values: Mapping[str, Any]) -> str:
    return "; ".join(f"{name}: {_number(value)}" for name, value in values.items())


def _table(header: tuple[str, ...], rows: Iterable[tuple[object, ...]]) -> list[str]:
    return columns([header, *([_number(cell) for cell in row] for row in rows)])
