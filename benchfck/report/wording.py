"""How numbers and findings are put into words, alike in the terminal and on the page."""

import unicodedata
from collections.abc import Iterator, Sequence

from benchfck.families.registry import family_named
from benchfck.report.records import (
    ContrastKind,
    Ending,
    Horizon,
    Limit,
    Part,
    RunReport,
    Slips,
    Unpaired,
    Where,
)
from benchfck.statistics.horizon import Crossing, Ratio
from benchfck.statistics.intervals import Estimate
from benchfck.suite.records import STEPS

NOTHING = "–"
# Some consoles lack these.
ASCII = str.maketrans("–−×†’·“”", '--x*\'/""')
KINDS: dict[ContrastKind, str] = {
    "symbols": "Memorised symbols",
    "length_matched": "Encoding, at equal length",
    "length": "Length alone",
    "raw": "Raw gap, confounded by length",
    "level": "Another level, same programs",
    "template": "Wording",
    "run": "Run against run",
}
AXES = {
    STEPS: "Steps executed",
    "work": "Work (operations executed)",
    "size": "Size (statements)",
    "memory": "Memory (bytes of state)",
    "depth": "Depth (steps that each need the one before)",
    "forks": "Forks (tests between two printed numbers)",
}
TERMS = {
    STEPS: "instructions or rows that the machine has executed",
    "work": "the assignments, outputs and condition tests that a program executes; alike in every encoding",
    "size": "the statements in a program’s text",
    "memory": "the bytes of state that bear on a program’s output",
    "depth": "the operations on the longest chain from the start value to the printed number",
    "forks": "the tests on the data between one printed number and the next",
    "horizon": "the difficulty at which fitted accuracy falls to 50%",
    "ceiling": "the fitted accuracy on the easiest tasks that were fitted",
    "blind": "the best score of a guess that skips the work, such as always giving the most common answer",
    "item": "one program, or one question of a file, with all the tasks made from it",
    "tier": "a group of programs that were made to one difficulty",
    "constructor": "the recipe that a program was drawn from",
    "template": "the wording of a prompt",
    "twin": "the same program, padded until its prompt is as long as in another encoding",
    "level": "how far from the tape an encoding is: source code, numbered cells, or pointer moves",
    "unparsed": "no answer could be read in the reply",
    "over token cap": "the expression is longer than the prompt allows",
    "reasoned": "the model worked the answer out first, where it was to answer at once; that counts as wrong",
    "truncated": "the output limit cut the reply off",
}
MISTAKES = {
    "no_wrap": "values that do not wrap around at 256",
    "extra_trip": "a loop that runs once too often",
    "missed_trip": "a loop that runs once too seldom",
    "wrong_branch": "a branch that is taken the wrong way",
    "usual_meanings": "permuted symbols that are read with their usual meanings",
    "pointer_off_by_one": "a pointer that is off by one cell",
    "stopped_early": "a run that stops before its end",
    "other_slip": "a slip of none of the other kinds, such as one in arithmetic",
}
ENDINGS: dict[Ending, str] = {
    "slipped": "it slipped",
    "stopped": "it stopped of its own accord",
    "cut_off": "a limit cut it off",
    "unreadable": "its answer could not be read",
    "reasoned": "it reasoned",
}
_FEW_ITEMS = 20
_PAIRS_NAMED = 6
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
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def spaced(name: str) -> str:
    return name.replace("_", " ")


def crossing(horizon: Horizon | Part, at: Crossing) -> tuple[str, str]:
    """The value, and its interval or the reason that there is none."""
    first, last = f"{horizon.first_step:,}", f"{horizon.last_step:,}"
    if at.steps is not None:
        low = amount(at.low) if at.low else f"under {first}"
        high = amount(at.high) if at.high else f"over {last}"
        return amount(at.steps), f"{low} to {high}"
    return {
        "below_range": (f"under {first}", f"at most {amount(at.high)}" if at.high else "the easiest asked"),
        "above_range": (f"over {last}", f"at least {amount(at.low)}" if at.low else "the hardest asked"),
        "above_ceiling": ("never", "the ceiling is lower"),
        "too_few_probes": ("undetermined", "too few tasks"),
    }.get(at.status, ("undetermined", "no clear fall through it"))


def ratio(times: Ratio) -> tuple[str, str]:
    low, high = ("open" if end is None else amount(end) for end in (times.low, times.high))
    return f"×{amount(times.value)}", f"{low} to {high}"


def work_between(row: Slips) -> tuple[str, str]:
    """The value and its interval, or else the one bound that there is."""
    low, high = amount(row.low or 0), amount(row.high or 0)
    if row.work_between is None:
        return f"at least {low}" if row.low else f"at most {high}", ""
    return amount(row.work_between), f"{low} to {high}"


def limit(reached: Limit) -> str:
    name, unit, effect = {
        "output_limit": ("output limit", "tokens", "were cut off by"),
        "timeout": ("timeout", "seconds", "ran into"),
        "context": ("context", "tokens", "were too long for"),
    }[reached.cause]
    which = (
        f"the server’s {name}" if reached.setting is None else f"the {name} of {reached.setting:,g} {unit}"
    )
    return f"{reached.requests:,} of {reached.of:,} requests near it {effect} {which}"


def unpaired(pairs: Sequence[Unpaired]) -> list[str]:
    """A sentence for each reason that two runs have no paired contrast."""
    reasons = {
        "different_suites": "they are runs of different suites",
        "adaptive": "an adaptive run chooses its own tasks",
        "no_common_task": "no task was answered in both",
    }
    notes = []
    for reason, words in reasons.items():
        if names := [f"{pair.first} and {pair.second}" for pair in pairs if pair.reason == reason]:
            more = (
                f"; and {counted(len(names) - _PAIRS_NAMED, 'more pair')}"
                if len(names) > _PAIRS_NAMED
                else ""
            )
            notes.append(
                f"Not compared task by task, because {words}: {'; '.join(names[:_PAIRS_NAMED])}{more}."
            )
    return notes


def factor_value(factor: str, value: str | int) -> str:
    if factor == "family":
        return family_named(str(value)).title
    if isinstance(value, int):
        return f"steps {value:,} to {2 * value - 1:,}" if factor == STEPS else f"{factor} {value:,}"
    return {"twin": f"padded to {value}", "key_label": f"key {value}"}.get(factor, value or f"no {factor}")


def short_condition(where: Where) -> str:
    """A question suite has one family and one encoding, so neither needs naming."""
    unsaid = () if family_named(str(where["family"])).about_programs else ("family", "encoding")
    return " ".join(str(value) for factor, value in where.items() if factor not in unsaid)


def condition(where: Where) -> str:
    return " · ".join(factor_value(factor, value) for factor, value in where.items())


def run_line(run: RunReport) -> str:
    identity = run.identity
    responses = f"{identity.responses:,} of {identity.expected:,} responses"
    chosen = ", chosen adaptively" if identity.adaptive else ""
    return f"{responses}{chosen}, {counted(identity.items, 'item')}"


def limits(run: RunReport, parser: str) -> Iterator[str]:
    for horizon in run.horizons:
        if horizon.parser == parser and horizon.limits:
            causes = ", and ".join(map(limit, horizon.limits))
            yield f"† A limit may have set the {short_condition(horizon.where)} horizon: {causes}."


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
    truncated = sum(cell.outcomes["truncated"] for cell in cells if cell.parser == "strict_exact")
    if by_limit := truncated - identity.unconfirmed:
        yield f"The output limit cut off {counted(by_limit, 'response')}; those count as not correct."
    if identity.unconfirmed:
        unconfirmed = counted(identity.unconfirmed, "response")
        yield f"{unconfirmed} broke off, and the server gave no reason; those count as cut off."
    if identity.unread_usage and identity.dollars is not None:
        unread = counted(identity.unread_usage, "response")
        yield f"The usage of {unread} could not be read, so the cost shown is the most that it can be."
    if identity.no_prefill:
        yield "The prompts were sent without their prefill."
    if 0 < identity.items < _FEW_ITEMS:
        yield f"The run covers only {counted(identity.items, 'item')}, so its intervals are rough."
    if identity.cut_prompts:
        yield f"The usage of {identity.cut_prompts:,} replies suggests that the server cut the prompt."
    if identity.overlong_replies:
        yield f"{identity.overlong_replies:,} replies passed the output limit that was asked for."
    if len(identity.served_models) > 1:
        yield f"The server named {len(identity.served_models):,} different models in this run."
    if identity.frozen_parser_version not in (None, identity.parser_version):
        yield (
            f"This run was scored again under version {identity.parser_version} of the parsers. "
            "Its suite froze "
            f"version {identity.frozen_parser_version}, so compare it only with runs that were scored alike."
        )
    elif identity.parser_departures:
        yield f"The parsers differ from those that the suite froze: {identity.parser_departures[0]}."


def shared_cautions(runs: Sequence[RunReport]) -> dict[str, list[str]]:
    """Each caution, to the names of the runs that it is about."""
    about: dict[str, list[str]] = {}
    for run in runs:
        for caution in cautions(run):
            about.setdefault(caution, []).append(run.name)
    return about
