"""The validation report, for people."""

from collections.abc import Iterable, Mapping
from typing import Any

from benchfck.base.columns import columns


def missed_thresholds(report: Mapping[str, Any]) -> list[str]:
    return [
        f"{check['name']} is {_number(check['value'])}, not {check['relation']} {_number(check['limit'])}"
        for check in report["checks"]
        if not check["passed"]
    ]


def validation_text(report: Mapping[str, Any]) -> str:
    checks = [
        ("ok" if c["passed"] else "MISSED", c["name"], c["value"], f"{c['relation']} {_number(c['limit'])}")
        for c in report["checks"]
    ]
    encodings = [
        (
            e["name"],
            e["token_ratio"],
            e["prompts"],
            e["prompt_tokens"],
            e["left_out"],
            report["twins"].get(e["name"], 0),
            _listed(e["carrier_ratios"]),
        )
        for e in report["encodings"]
    ]
    rejections = {cause: count for cause, count in report["rejections"].items() if count}
    search = report["search"]
    sections = {
        "Thresholds": _table(("", "check", "worst", "limit"), checks),
        f"Rejected candidates: {sum(rejections.values()):,}": [_listed(rejections) or "none"],
        "Measures over the items": _table(
            ("measure", "min", "p10", "median", "p90", "max"),
            [(name, *spread.values()) for name, spread in report["measures"].items()],
        ),
        "Balance": [
            "constructors: " + _listed(report["constructors"]),
            "items by size: " + _listed({f"{t['tokens']:,} tokens": t["items"] for t in report["tiers"]}),
            "T1 tasks by step: " + _listed(report["probes"]),
            "edits: " + _listed(report["edits"]),
        ],
        f"Length, in {report['tokenizer']} tokens; ratios are to the same programs in Brainfuck": _table(
            ("encoding", "ratio", "prompts", "tokens", "left out", "twins", "by carrier, on the first items"),
            encodings,
        ),
        "Blind baselines": [f"{family}: {_listed(shares)}" for family, shares in report["baselines"].items()],
        "Search for short T2 answers": [search["claim"], *(f"- {line}" for line in search["searched"])],
    }
    blocks = ["\n".join([title, *(f"  {line}" for line in lines)]) for title, lines in sections.items()]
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
