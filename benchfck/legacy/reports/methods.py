"""Each earlier method of a report, by how it differs from the one after it."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from benchfck.legacy.reports.logistic import fit_logistic
from benchfck.measuring.report.measures.baselines import Scores
from benchfck.measuring.report.method import LEVELS, ReportMethod, prior_for
from benchfck.measuring.report.report_records import Identity, Where
from benchfck.measuring.run.store.run_records import Response, ScoreRow
from benchfck.measuring.statistics.horizon import Decline, fit_curves, fit_past_any_dip
from benchfck.measuring.statistics.intervals import Floats, IntervalEstimate, Numbers
from benchfck.measuring.statistics.posterior import Posterior, quantiles
from benchfck.measuring.statistics.priors import LONG_LADDER
from benchfck.tasks.suite.frozen_suite import FrozenSuite

_ONE_FALL = replace(LONG_LADDER, chance_of_two_falls=0)


def _columns_up_to(last: str) -> Sequence[str]:
    return ReportMethod.csv_columns[: ReportMethod.csv_columns.index(last) + 1]


class Method3(ReportMethod):
    """A model that is right at an even rate is undetermined, and missing replies raise no flag."""

    number = 3
    flags_missing = False
    csv_columns = _columns_up_to("forks")

    def fit(self, difficulty: Floats, correct: Floats, items: Numbers, unit: str) -> Decline:
        return fit_past_any_dip(difficulty, correct, items, LEVELS, prior_for(unit))

    def has_ratio(self, first: Identity, second: Identity, a: Where, b: Where) -> bool:
        return first.suite_name == second.suite_name and a == b


class Method2(Method3):
    """It pools templates, and its curves fall only once."""

    number = 2
    pooled_factors = ("template",)
    mistake_parsers = ("permissive_extract",)
    csv_columns = _columns_up_to("memory")

    def fit(self, difficulty: Floats, correct: Floats, items: Numbers, unit: str) -> Decline:
        return fit_curves(difficulty, correct, items, LEVELS, _ONE_FALL, _plateau)

    def tokens(self, response: Response) -> Sequence[object]:
        usage = response.usage or {}
        details = usage.get("completion_tokens_details")
        reasoning = details.get("reasoning_tokens") if isinstance(details, dict) else None
        return usage.get("prompt_tokens"), usage.get("completion_tokens"), reasoning

    def mistake(self, score: ScoreRow, explained: str | None) -> str | None:
        return explained


def _plateau(posterior: Posterior, effect: float, fitted: float) -> IntervalEstimate:
    """The accuracy that the curves tend to on easier tasks, even where no task lies on it."""
    low, middle, high = quantiles(_ONE_FALL.curves.ceiling, posterior.weights(effect).sum(axis=1))
    return IntervalEstimate(middle, low, high)


class Method1(Method2):
    """It fits a logistic from 100% to 0%, and has one baseline for a whole family."""

    number = 1
    csv_columns = _columns_up_to("note")

    def fit(self, difficulty: Floats, correct: Floats, items: Numbers, unit: str) -> Decline:
        return fit_logistic(difficulty, correct, items, LEVELS)

    def baselines(self, suite: FrozenSuite) -> Callable[[Where], Scores]:
        return lambda where: suite.validation.get("baselines", {}).get(where["family"], {})
