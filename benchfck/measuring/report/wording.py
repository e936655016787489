"""The report's words for things, and how it writes numbers."""

import unicodedata
from collections.abc import Mapping, Sequence

from benchfck.measuring.report.report_records import Horizon, HorizonPart, Limit
from benchfck.measuring.statistics.horizon import Ratio
from benchfck.measuring.statistics.intervals import IntervalEstimate
from benchfck.tasks.suite.suite_records import STEPS

# What each unit of difficulty counts.
COUNTS = {
    STEPS: "the instructions that the machine executes",
    "work": "the assignments, outputs and tests that a program executes",
    "size": "the statements in a program’s text",
    "memory": "the bytes of state that bear on a program’s output",
    "depth": "the operations from the start value to the answer, each of which needs the one before",
    "forks": "the tests on the data between one printed number and the next",
}
HORIZON = "The horizon is the difficulty at which half of the answers are right."
LIMITED = "† Requests near this horizon were cut off or are missing, which may have moved it."
KEY_CHANCE = (
    "The chance of the key is the mean probability that the model gives to the right answer. "
    "A random guess gives the answer of another task."
)
_NAMES_LISTED = 3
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


def percent(share: float) -> str:
    return _number(share) + "%"


def interval(share: IntervalEstimate) -> str:
    return f"{_number(share.low)} to {_number(share.high)}"


def points(difference: float) -> str:
    return f"{difference * 100:+.1f}".replace("-", "−") if difference else "0"


def p_value(p: float) -> str:
    # Two digits would show 0.0504 as 0.05, on the wrong side of the usual line.
    return "<0.001" if p < 0.001 else "1" if p == 1 else f"{p:.4f}" if 0.05 < p < 0.0505 else f"{p:.3f}"


def amount(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def counted(number: int, noun: str) -> str:
    plural = noun[:-1] + "ies" if noun.endswith("y") else noun + "s"
    return f"{number:,} {noun if number == 1 else plural}"


def listed(names: Sequence[str]) -> str:
    more = len(names) - _NAMES_LISTED
    return "; ".join(names[:_NAMES_LISTED]) + (f" and {more:,} more" if more > 0 else "")


def those_that_apply(parts: Mapping[str, object], separator: str = " ") -> str:
    return separator.join(part for part, applies in parts.items() if applies)


def defined(unit: str) -> str:
    return f"{unit.capitalize()} {'count' if unit == STEPS else 'counts'} {COUNTS[unit]}."


def spelt_out(factors: Mapping[str, str]) -> str:
    """For a file, which has no page around it to say what it is of."""
    terms = [HORIZON, defined(factors["unit"])] if "unit" in factors else []
    return " ".join([*terms, *(f"{name.capitalize()}: {value}." for name, value in factors.items())])


def crossing(horizon: Horizon | HorizonPart) -> tuple[str, str]:
    """The value, and its interval or the reason that there is none."""
    at, first, last = horizon.crossing, f"{horizon.first_step:,}", f"{horizon.last_step:,}"
    if at.steps is not None:
        low = amount(at.low) if at.low else f"under {first}"
        high = amount(at.high) if at.high else f"over {last}"
        return amount(at.steps), f"{low} to {high}"
    return {
        "below_range": (f"under {first}", f"at most {amount(at.high)}" if at.high else "the easiest asked"),
        "above_range": (f"over {last}", f"at least {amount(at.low)}" if at.low else "the hardest asked"),
        "above_ceiling": ("none", f"under {at.level:.0%} even on easy tasks"),
        "too_few_probes": ("undetermined", "too few tasks"),
    }.get(at.status, ("undetermined", f"no clear fall through {at.level:.0%}"))


def ratio(times: Ratio) -> tuple[str, str]:
    """The value, and as much of its interval as is known."""
    value = f"{amount(times.value)} times"
    if times.low and times.high:
        return value, f"{amount(times.low)} to {amount(times.high)}"
    if times.low:
        return value, f"at least {amount(times.low)}"
    return value, f"at most {amount(times.high)}" if times.high else "no interval"


def limit(reached: Limit) -> str:
    if reached.cause == "missing":
        return f"{reached.requests:,} of {reached.of:,} requests near it have no reply"
    name, unit, effect = {
        "output_limit": ("output limit", "tokens", "were cut off by"),
        "timeout": ("timeout", "seconds", "ran into"),
        "context": ("context", "tokens", "were too long for"),
    }[reached.cause]
    which = (
        f"the server’s {name}" if reached.setting is None else f"the {name} of {reached.setting:,g} {unit}"
    )
    return f"{reached.requests:,} of {reached.of:,} requests near it {effect} {which}"
