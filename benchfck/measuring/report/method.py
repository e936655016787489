"""The rules by which a report's numbers are worked out.

`verify` holds a stored report to its own method. So to change a rule, raise `records.METHOD`, and keep the
old rule in a subclass under `legacy/reports/`.
"""

from collections.abc import Callable, Mapping, Sequence

from benchfck.measuring.report.report_records import UNITS, Identity, Where
from benchfck.measuring.run.store.run_records import Response, ScoreRow
from benchfck.measuring.run.usage import usage_of
from benchfck.measuring.statistics.horizon import Decline, fit_decline
from benchfck.measuring.statistics.intervals import Floats, Numbers
from benchfck.measuring.statistics.priors import LONG_LADDER, SHORT_LADDER, Prior
from benchfck.registries import EARLIER_BASELINES
from benchfck.tasks.answers.json_answers import NUMBER
from benchfck.tasks.answers.scoring import PARSERS, Parser
from benchfck.tasks.suite.frozen_suite import FrozenSuite
from benchfck.tasks.suite.suite_records import SET_DIALS

# Each baseline's accuracy, by its name.
Scores = Mapping[str, float]
LEVELS = (0.5, 0.8)
STOPPED_EARLY, OTHER_SLIP = "stopped_early", "other_slip"


class Baselines:
    """What a solver that skips the work scores, on a whole family and on each rung."""

    def __init__(self, suite: FrozenSuite) -> None:
        self._rungs = suite.validation.get("rung_baselines", ())
        # A rung has a kind only where the suite keeps kinds apart.
        self._of_rung: dict[tuple[object, ...], Scores] = {
            (row["family"], row.get("kind"), row["unit"], row["rung"]): row["baselines"]
            for row in self._rungs
        }
        blind = suite.validation.get("baselines", {})
        self._of_family: dict[str | int, Scores] = {name: self._pooled(name) | blind[name] for name in blind}

    def _pooled(self, family: str | int, kind: object = None) -> dict[str, float]:
        """A shortcut's score on a whole family, or on one kind of it, from its rungs along one unit."""
        own = [row for row in self._rungs if row["family"] == family and kind in (None, row.get("kind"))]
        own = [row for row in own if row["unit"] == own[0]["unit"]]
        total, names = sum(row["questions"] for row in own), {n for row in own for n in row["baselines"]}
        return {n: sum(r["baselines"].get(n, 0) * r["questions"] for r in own) / total for n in sorted(names)}

    def at(self, where: Where) -> Scores:
        unit = next((unit for unit in UNITS if unit in where), None)
        family, kind = where["family"], where.get("kind")
        if unit:
            return self._of_rung.get((family, kind, unit, where[unit]), {})
        of_all_rungs = self._pooled(family, kind) if kind else self._of_family.get(family, {})
        return self._of_rung.get((family, kind, "tier", where.get("tier", "")), of_all_rungs)


class ReportMethod:
    # The factors of a condition that are fitted together all the same.
    pooled_factors: Sequence[str] = ()
    # An answer that strict_exact reads, permissive_extract reads alike, so its kind is the same for both.
    mistake_parsers: Sequence[Parser] = PARSERS
    flags_missing = True
    # Later columns go at the end, so that none moves.
    csv_columns: Sequence[str] = (
        *("format_version", "run", "suite_id", "table", "parser"),
        *("family", "encoding", "template", "tier", "constructor", "group", "steps", "twin", "key_label"),
        *("kind", "first", "second", "label", "measure", "value", "low", "high", "items", "n", "note"),
        *("unit", "work", "size", "memory", "depth", "forks", "program_kind"),
    )

    def fit(self, difficulty: Floats, correct: Floats, items: Numbers, unit: str) -> Decline:
        return fit_decline(difficulty, correct, items, LEVELS, prior_for(unit))

    def has_ratio(self, first: Identity, second: Identity, a: Where, b: Where) -> bool:
        """Whether the first run's horizon at `a` is set against the second's at `b`."""
        if first.model != second.model:
            # `measure` draws a fresh suite for each run, so only its name must agree.
            return first.suite_name == second.suite_name and a == b
        # One model may be run to compare two suites, or two encodings.
        has_one_each = len(first.selection.encodings) == len(second.selection.encodings) == 1
        return a == b or (has_one_each and a | {"encoding": b["encoding"]} == b)

    def baselines(self, suite: FrozenSuite) -> Callable[[Where], Scores]:
        return EARLIER_BASELINES.get(suite.validation.get("revision", 1), Baselines)(suite).at

    def tokens(self, response: Response) -> Sequence[object]:
        """Of input, output and reasoning. Thinking that a server bills only in its total is reasoning."""
        usage = usage_of(response)
        reasoning = usage.reasoning_tokens or usage.unlisted_tokens or usage.reasoning_tokens
        return usage.input_tokens, usage.output_tokens, reasoning

    def mistake(self, score: ScoreRow, explained: str | None) -> str | None:
        """The kind of a wrong answer. `explained` names the flawed machine that gives it, if any does."""
        if stopped_short(score):
            return STOPPED_EARLY
        return OTHER_SLIP if explained == "unexplained" else explained


NEWEST_METHOD = ReportMethod()


def prior_for(unit: str) -> Prior:
    return SHORT_LADDER if unit in SET_DIALS else LONG_LADDER


def stopped_short(score: ScoreRow) -> bool:
    """Whether a wrong list of numbers is right as far as it goes. No flawed machine is needed to see that."""
    answer = score.answer or ""
    return "null" not in answer and score.details.get("right_prefix") == len(NUMBER.findall(answer))
