"""How numbers and findings are put into words, alike in the terminal and on the page."""

import unicodedata
from collections.abc import Iterator

from benchfck.families.registry import family_named
from benchfck.report.records import ContrastKind, Horizon, RunReport, Where
from benchfck.statistics.horizon import Crossing
from benchfck.statistics.intervals import Estimate

NOTHING = "–"
KINDS: dict[ContrastKind, str] = {
    "symbols": "Memorised symbols",
    "length_matched": "Encoding, at equal length",
    "length": "Length alone",
    "raw": "Raw gap, confounded by length",
    "level": "Level of the language",
    "template": "Wording",
    "run": "Run against run",
}
_FEW_ITEMS = 20
_JOINERS = "\u200c\u200d"  # part of the spelling of Persian and of emoji


def printable(text: str) -> str:
    """One line, with controls and direction overrides spelt out, so that they cannot act."""
    if text.isprintable():
        return text
    return "".join(
        ascii(c)[1:-1]
        if c not in _JOINERS and unicodedata.category(c) in ("Cc", "Cf", "Cs", "Zl", "Zp")
        else c
        for c in text
    )


def _number(share: float) -> str:
    """Only all is 100 and only none is 0."""
    shown = f"{share * 100:.1f}"
    if shown in ("0.0", "100.0"):
        return shown[:-2] if share in (0, 1) else "<0.1" if shown == "0.0" else ">99.9"
    return shown


def percent(share: Estimate | float | None) -> str:
    if share is None:
        return NOTHING
    return _number(share.value if isinstance(share, Estimate) else share) + "%"


def interval(share: Estimate | None) -> str:
    return f"{_number(share.low)}–{_number(share.high)}" if share else ""


def points(difference: float) -> str:
    return f"{difference * 100:+.1f}".replace("-", "−") if difference else "0"


def p_value(p: float) -> str:
    # Two digits would show 0.0504 as 0.05, on the wrong side of the usual line.
    return "<0.001" if p < 0.001 else "1" if p == 1 else f"{p:.4f}" if 0.05 < p < 0.0505 else f"{p:.3f}"


def amount(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def crossing(horizon: Horizon, at: Crossing) -> str:
    first, last = f"{horizon.first_step:,}", f"{horizon.last_step:,}"
    if at.steps is not None:
        low = amount(at.low) if at.low else f"under {first}"
        high = amount(at.high) if at.high else f"over {last}"
        return f"{amount(at.steps)} steps ({low} to {high})"
    return {
        "below_range": f"under {first} steps, outside the probes",
        "above_range": f"over {last} steps, outside the probes",
        "above_ceiling": "never reached, even on easy tasks",
        "undetermined": "undetermined",
        "no_decline": "accuracy does not fall with steps",
        "too_few_probes": "too few probes to fit",
    }[at.status]


def factor_value(factor: str, value: str | int) -> str:
    if factor == "family":
        return family_named(str(value)).title
    if isinstance(value, int):
        return f"steps {value:,} to {2 * value - 1:,}" if factor == "steps" else f"{factor} {value}"
    return {"twin": f"padded to {value}", "key_label": f"key {value}"}.get(factor, value or f"no {factor}")


def short_condition(where: Where) -> str:
    """A question suite has one family and one encoding, so neither needs naming."""
    unsaid = () if family_named(str(where["family"])).about_programs else ("family", "encoding")
    return " ".join(str(value) for factor, value in where.items() if factor not in unsaid)


def condition(where: Where) -> str:
    return " · ".join(factor_value(factor, value) for factor, value in where.items())


def cautions(run: RunReport) -> Iterator[str]:
    """What a reader must know before quoting the run's numbers."""
    identity = run.identity
    if identity.source == "control":
        yield "This run is a built-in control, not a model."
    if missing := identity.expected - identity.responses:
        yield (
            f"{missing:,} of {identity.expected:,} responses are missing. Accuracy is over the rest, and is "
            "biased if the missing ones are the harder ones."
        )
    # The families' cells and the twins' hold each response once.
    cells = (cell for cell in run.accuracy if len(cell.where) == 1 or "twin" in cell.where)
    if truncated := sum(cell.outcomes["truncated"] for cell in cells if cell.parser == "strict_exact"):
        yield f"The output limit cut off {counted(truncated, 'response')}; those count as not correct."
    if 0 < identity.items < _FEW_ITEMS:
        yield f"The run covers only {counted(identity.items, 'item')}, so its intervals are rough."
    if identity.cut_prompts:
        yield f"The usage of {identity.cut_prompts:,} replies suggests that the server cut the prompt."
    if identity.overlong_replies:
        yield f"{identity.overlong_replies:,} replies passed the output limit that was asked for."
    if len(identity.served_models) > 1:
        yield f"The server named {len(identity.served_models):,} different models in this run."
    if identity.parser_departures:
        yield f"The parsers differ from those that the suite froze: {identity.parser_departures[0]}."
