"""One run under one parser, as the sentences, tables and plots look it up."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from benchfck.base.hashing import canonical_json, sha256
from benchfck.measuring.report.method import stopped_short
from benchfck.measuring.report.report_records import Accuracy, Horizon, ParsedRecord, RunReport, Where
from benchfck.measuring.report.run_labels import RunLabel, spelt
from benchfck.measuring.report.scored_rows import RunRows
from benchfck.measuring.statistics.intervals import IntervalEstimate, Numbers
from benchfck.tasks.answers.family_names import family_named
from benchfck.tasks.answers.scoring import OUTCOMES, Parser
from benchfck.tasks.suite.conditions import condition_of
from benchfck.tasks.suite.suite_records import STEPS

ACCURACY, KEY_CHANCE = "accuracy", "chance of the key"
# What was seen where a request failed. No word says why, since a reply cannot show that.
FAILURES = {
    "wrong answer": "",
    "right but incomplete": "the list is right as far as it goes",
    "no answer": "the reply has none in the form that was asked for",
    "too long": "the answer is longer than the prompt allows",
    "cut off": "the reply ends before its answer, at the output limit or for no stated reason",
    "thought first": "the model was to answer at once, so this counts as wrong",
    "no reply": "the request failed or is still to be sent, and counts neither way",
}
_BY_OUTCOME = {
    "correct": "right",
    "wrong": "wrong answer",
    "unparsed": "no answer",
    "refused": "no answer",
    "over_token_cap": "too long",
    "truncated": "cut off",
    "reasoned": "thought first",
    "missing": "no reply",
}
Record = TypeVar("Record", bound=ParsedRecord)


@dataclass(frozen=True)
class Link:
    """What a cell or a point opens on the page."""

    address: str
    title: str


def address_of(run: str, where: Where | None = None) -> str:
    """It goes by name and not by place, so that a saved link never opens the replies of another run."""
    return sha256(canonical_json([run, where]))[:10]


def described(where: Mapping[str, str | int]) -> str:
    return ", ".join(
        family_named(str(value)).title if factor == "family" else f"{factor.replace('_', ' ')} {value}"
        for factor, value in where.items()
    )


class RunView:
    def __init__(self, run: RunReport, rows: RunRows, label: RunLabel, parser: Parser) -> None:
        self.run, self.name, self.rows, self.label, self.parser = run, run.name, rows, label, parser
        self.cells = self.own(run.accuracy)
        self.conditions = list(rows.conditions())
        levels, replies = run.identity.levels, Counter(task.family for task in rows.tasks)
        # The main one first: in a dial and not in steps, then with the most replies, then in source code.
        horizons = sorted(
            self.own(run.horizons), key=lambda h: levels.get(str(h.where["encoding"])) != "source"
        )
        horizons.sort(key=lambda h: (h.unit == STEPS, -replies[str(h.where["family"])], h.where["family"]))
        asked = [self.asked(horizon.where) for horizon in horizons]
        self.horizons = [
            RunHorizon(self, h, at[rows.answered[at]]) for h, at in zip(horizons, asked, strict=True)
        ]
        self._key_chances = {tuple(rung.where.items()): rung for rung in run.key_probabilities}

    def own(self, records: Iterable[Record]) -> list[Record]:
        return [record for record in records if record.parser == self.parser]

    def by(self, *factors: str, **fixed: str | int) -> list[Accuracy]:
        """The cells of exactly these factors that have the `fixed` values."""
        return [c for c in self.cells if tuple(c.where) == factors and fixed.items() <= c.where.items()]

    def measured(self, cell: Accuracy, measure: str) -> tuple[IntervalEstimate | None, float | None]:
        """Its ACCURACY or KEY_CHANCE, and that of a blind guess."""
        if measure == ACCURACY:
            return cell.accuracy, cell.baseline
        rung = self._key_chances.get(tuple(cell.where.items()))
        return (rung.probability, rung.baseline) if rung else (None, None)

    def asked(self, where: Where) -> Numbers:
        """The rows of a condition."""
        return next(at for condition, at in self.conditions if condition == where)

    @cached_property
    def seen(self) -> list[str]:
        """For each row, "right" or one of FAILURES."""
        seen = [_BY_OUTCOME[OUTCOMES[code]] for code in self.rows.outcome[self.parser]]
        for row, score in self.rows.wrong[self.parser].items():
            if stopped_short(score):
                seen[row] = "right but incomplete" if score.details["right_prefix"] else "no answer"
        return seen

    def failures(self, at: Iterable[int]) -> Counter[str]:
        return Counter(self.seen[row] for row in at if self.seen[row] in FAILURES)

    @property
    def settings(self) -> dict[str, str]:
        """What tells it from other runs of its label."""
        step = {} if self.label.step is None else {"step": spelt(self.label.step)}
        return step | {name: spelt(value) for name, value in self.label.varied.items()}

    def factors(self, where: Mapping[str, str | int]) -> dict[str, str]:
        """All that a number about these tasks is of. Tables and plots show only those that vary."""
        identity = self.run.identity
        tasks = {factor: str(value) for factor, value in where.items()}
        tasks["family"] = family_named(tasks["family"]).title
        source = {"suite": f"{identity.suite_name} ({identity.suite_id[:12]})", "parser": self.parser}
        control = {"control": "yes"} if identity.source == "control" else {}
        return {"run": self.label.label} | self.settings | tasks | source | control

    def link(self, where: Where, only: str = "") -> Link:
        """To the replies, or to `only` those of one of FAILURES."""
        address = f"#replies-{address_of(self.name, where)}-{only}".replace(" ", "_")
        return Link(address, ", ".join(filter(None, [self.name, described(where), only])))

    @property
    def own_link(self) -> Link:
        return Link(f"#run-{address_of(self.name)}", self.name)


@dataclass(frozen=True)
class RunHorizon:
    view: RunView
    horizon: Horizon
    # The rows of its replies.
    at: Numbers
    # In a ranking: the groups that it cannot be told apart within. Empty if it could not be placed.
    groups: Sequence[int] = ()

    @property
    def condition(self) -> dict[str, str]:
        """Every factor of it, where a horizon's `where` leaves out a family's only template."""
        return condition_of(self.view.rows.run.suite, self.view.rows.tasks[self.at[0]])

    @property
    def factors(self) -> dict[str, str]:
        return self.view.factors(self.condition) | {"unit": self.horizon.unit}

    @property
    def rungs(self) -> list[Accuracy]:
        return self.view.by(*self.horizon.where, self.horizon.unit, **self.horizon.where)

    def on_rungs(self, measure: str) -> list[tuple[Accuracy, IntervalEstimate]]:
        """ACCURACY or KEY_CHANCE, on each rung that has it, from the easiest up."""
        return [(rung, found) for rung in self.rungs if (found := self.view.measured(rung, measure)[0])]


def steadiest_measure(runs: Sequence[RunHorizon]) -> str:
    """The steadier of a rung's two measures, if all these runs have it."""
    return KEY_CHANCE if all(run.on_rungs(KEY_CHANCE) for run in runs) else ACCURACY


def shared_factors(rows: Sequence[Mapping[str, str]]) -> dict[str, str]:
    return {k: v for row in rows[:1] for k, v in row.items() if all(other.get(k) == v for other in rows)}


def short_names(rows: Sequence[Mapping[str, str]]) -> list[str]:
    """For each row of factors, the values that tell it from the others."""
    shared = shared_factors(rows)
    return [", ".join(value for name, value in row.items() if name not in shared) for row in rows]
