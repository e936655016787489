"""What a report's summary.json holds. Fields may be added, with defaults; none may change its meaning."""

from dataclasses import dataclass, field
from typing import Any, Literal

from benchfck.measuring.run.store.run_records import Selection
from benchfck.measuring.statistics.departures import Misfit
from benchfck.measuring.statistics.horizon import Crossing, Ratio
from benchfck.measuring.statistics.intervals import IntervalEstimate
from benchfck.tasks.answers.family import Outcome
from benchfck.tasks.answers.scoring import Parser
from benchfck.tasks.suite.suite_records import DIALS, SET_DIALS, STEPS

FORMAT_VERSION = 1
# The number of the rules in method.py.
METHOD = 4

FOLDER = "report"
ONE_RUN = "summary"
SEVERAL_RUNS = "comparison"

# The tasks that a row is about: each factor's name, to its value. Length twins count only where named.
Where = dict[str, str | int]
ContrastKind = Literal["symbols", "length_matched", "length", "raw", "level", "template", "run"]
RatioKind = Literal["encoding", "template", "run"]
Across = Literal["repeats", "rotations", "templates"]
Cause = Literal["output_limit", "timeout", "context", "missing"]
# How a request failed. The names claim more than was seen, so no page shows them.
Ending = Literal["slipped", "stopped", "cut_off", "unreadable", "reasoned"]

# What difficulty is counted in: T1's steps, or a dial. A `where` that names one of them is a rung.
UNITS = (STEPS, *SET_DIALS, *DIALS)


@dataclass(slots=True, kw_only=True)
class ParsedRecord:
    """A row about some tasks, as one parser scored them."""

    parser: Parser
    where: Where


@dataclass(slots=True, kw_only=True)
class Accuracy(ParsedRecord):
    """Shares are of the replies that came; `coverage` says how many of the expected ones that is."""

    items: int
    expected: int
    responses: int
    correct: int
    # None if no reply came. In an adaptive run, also None in every cell that pools rungs.
    accuracy: IntervalEstimate | None
    coverage: float
    unparsed: float | None
    truncated: float | None
    outcomes: dict[Outcome, int]
    # The best strategy that skips the work: on a rung, measured on that rung, and else on the family.
    baseline: float | None
    baseline_name: str | None
    # On a rung: the geometric mean of its tasks' steps, or of their values of the dial.
    mean_step: float | None = None


@dataclass(slots=True, kw_only=True)
class Limit:
    """Requests near a horizon that were stopped by a limit, or are missing. They may have moved it."""

    cause: Cause
    requests: int
    # Out of this many near the horizon.
    of: int
    # The limit in tokens, or in seconds for a timeout. None if it was the server's own.
    setting: float | None


@dataclass(slots=True, kw_only=True)
class HorizonPart:
    """The 50% horizon of some of a horizon's replies."""

    label: str
    items: int
    responses: int
    first_step: int
    last_step: int
    crossing: Crossing
    # Over the whole's horizon. The interval ignores that the two share replies, so it errs on the wide side.
    ratio: Ratio | None


@dataclass(slots=True, kw_only=True)
class Horizon(ParsedRecord):
    """`where` has a template if the run has more than one for the family, and a kind if kinds are apart."""

    items: int
    responses: int
    # These two, the crossings and the curve are in `unit`.
    first_step: int
    last_step: int
    # Near the 50% horizon, logit(accuracy) is about intercept + slope * log2(steps).
    intercept: float | None
    slope: float | None
    crossings: list[Crossing]
    unit: str = STEPS
    # The fitted accuracy at `first_step`.
    ceiling: float | None = None
    ceiling_low: float | None = None
    ceiling_high: float | None = None
    # The fit, as [steps, accuracy] from the first step to the last.
    curve: list[list[float]] = field(default_factory=list)
    limits: list[Limit] = field(default_factory=list)
    # Over the correct replies whose output tokens the server reported.
    work_per_1k_tokens: float | None = None
    # The failures within a doubling of the interval, the commonest ending first.
    endings: dict[Ending, int] = field(default_factory=dict)
    two_falls: bool = False
    # The first and last difficulty of a dip that accuracy recovers from. The fit starts above it.
    dip: list[int] | None = None
    misfit: Misfit | None = None
    # Under a direct template: how many replies were `clean`, `unwitnessed` and `reasoned`.
    witnesses: dict[str, int] = field(default_factory=dict)
    # The `clean` replies, and those that were `not_reasoned`, where that is only some of them.
    subsets: list[HorizonPart] = field(default_factory=list)
    # Each kind of algorithm that has replies enough.
    kinds: list[HorizonPart] = field(default_factory=list)
    # Set if a rung beside the horizon lacks some algorithms: how many it has, and how many the fullest has.
    partial_mix: list[int] | None = None

    @property
    def crossing(self) -> Crossing:
        """That of 50%."""
        return self.crossings[0]

    @property
    def place(self) -> float | None:
        """The 50% horizon or, if it lies beyond the tasks that were asked, the bound that it lies beyond."""
        ends = {"below_range": self.first_step, "above_range": self.last_step}
        return ends.get(self.crossing.status, self.crossing.steps)


@dataclass(slots=True, kw_only=True)
class HorizonRatio(ParsedRecord):
    """`second`'s 50% horizon over `first`'s. They are two encodings, two templates, or two runs."""

    unit: str
    kind: RatioKind
    first: str
    second: str
    # None unless both horizons lie within the tasks that were asked.
    ratio: Ratio | None
    # False for two suites, such as `ladder` under two seeds.
    same_suite: bool = True
    # Whether a limit bears on either horizon.
    limited: bool = False


@dataclass(slots=True, kw_only=True)
class Contrast(ParsedRecord):
    """`second` minus `first`, over the questions that were answered in both."""

    kind: ContrastKind
    first: str
    second: str
    items: int
    pairs: int
    first_accuracy: float
    second_accuracy: float
    difference: IntervalEstimate
    # The second side's prompt tokens over the first's.
    token_ratio: float
    p: float
    p_holm: float = 1.0


@dataclass(slots=True, kw_only=True)
class KeyProbability:
    """The mean chance that the model gives to the key's text, on one rung."""

    where: Where
    items: int
    responses: int
    probability: IntervalEstimate
    # That of a random guess, which gives the key of another task of the rung, drawn at random.
    baseline: float | None


@dataclass(slots=True, kw_only=True)
class Amount:
    """A quantity, over the responses that have it."""

    responses: int
    total: float
    mean: float
    median: float
    p95: float


@dataclass(slots=True, kw_only=True)
class ReplyCost:
    where: Where
    responses: int
    amounts: dict[str, Amount]


@dataclass(slots=True, kw_only=True)
class Agreement(ParsedRecord):
    """A set is the replies to one question that differ only in `across`. Sets with a gap are left out."""

    across: Across
    items: int
    sets: int
    # Shares of the pairs within a set.
    same_answer: IntervalEstimate
    same_verdict: IntervalEstimate
    # The share of sets.
    all_correct: IntervalEstimate


@dataclass(slots=True, kw_only=True)
class ChosenLabel(ParsedRecord):
    label: str
    items: int
    responses: int
    chosen: IntervalEstimate
    # How often the label was the key, among the same replies.
    keyed: float


@dataclass(slots=True, kw_only=True)
class ParserGap:
    """The share of replies that only permissive_extract finds correct."""

    where: Where
    items: int
    responses: int
    gap: IntervalEstimate


@dataclass(slots=True, kw_only=True)
class StillRight(ParsedRecord):
    """Of the replies whose task prints a number after about this much work, those that are right up to it."""

    # The power of two at or below the work, and the geometric mean of the work itself.
    work_from: int
    mean_work: float
    items: int
    responses: int
    share: IntervalEstimate
    # Replies to such tasks that hold no answer. They are not among `responses`.
    left_out: int = 0


@dataclass(slots=True, kw_only=True)
class Slips(ParsedRecord):
    """The mean work between slips. A reply that stops, or is cut off, counts up to where it got."""

    items: int
    # The replies that show a number, and those among them that have a wrong one.
    responses: int
    slips: int
    # The work up to the last number of each, in all.
    work_seen: int
    # With no slip, there is only the low bound.
    work_between: float | None
    low: float | None
    high: float | None


@dataclass(slots=True, kw_only=True)
class WrongShare(ParsedRecord):
    """The failures with one ending, or the wrong answers of one kind or with one field wrong."""

    label: str
    items: int
    # The failures that were looked at, and those among them that have the label.
    responses: int
    count: int
    share: IntervalEstimate


@dataclass(slots=True, kw_only=True)
class FirstFailures(ParsedRecord):
    """diagnosis.jsonl in brief. A ladder is one program's probes, in one encoding, template and repeat."""

    items: int
    ladders: int
    failed: int
    # The rest are about the first failure of each ladder that has one.
    at_first_probe: int
    # The lower quartile, the median and the upper quartile of its step.
    steps: list[int]
    outcomes: dict[str, int]
    wrong_fields: dict[str, int]


@dataclass(slots=True, kw_only=True)
class Unpaired:
    """Two runs that have no paired contrast, and why."""

    first: str
    second: str
    reason: Literal["different_suites", "adaptive", "no_common_task"]


@dataclass(slots=True, kw_only=True)
class Identity:
    """What was run on what. It holds no path and no server address, so that it can be published."""

    model: str
    source: str
    settings: dict[str, Any]
    selection: Selection
    served_models: dict[str, int]
    created: str
    benchfck_version: str
    parser_version: int
    suite_name: str
    suite_kind: str
    suite_id: str
    reference_encoding: str | None
    # Each template's id, and each of the run's files, to its SHA-256.
    templates: dict[str, str]
    files: dict[str, str]
    items: int
    expected: int
    responses: int
    parser_departures: list[str]
    cut_prompts: int
    overlong_replies: int
    adaptive: bool = False
    system: str | None = None
    # What the run cost, if the server said or a price was given.
    dollars: float | None = None
    # Differs from `parser_version` if the run was scored again under a newer parser.
    frozen_parser_version: int | None = None
    # Each encoding's name, to its level.
    levels: dict[str, str] = field(default_factory=dict)
    # None for Chat Completions.
    api: str | None = None
    # Of a local model: its commit on the hub, or a hash of its folder.
    revision: str | None = None
    no_prefill: bool = False
    # The prompts were sent as plain text, with no chat template.
    plain: bool = False
    # Replies whose usage could not be read. With any, `dollars` is the most that the run can have cost.
    unread_usage: int = 0
    # Truncated replies for which the server gave no reason, so that no limit is known to have cut them.
    unconfirmed: int = 0


@dataclass(slots=True, kw_only=True)
class RunReport:
    name: str
    identity: Identity
    accuracy: list[Accuracy]
    horizons: list[Horizon]
    contrasts: list[Contrast]
    cost: list[ReplyCost]
    agreement: list[Agreement]
    chosen_labels: list[ChosenLabel]
    parser_gaps: list[ParserGap]
    horizon_ratios: list[HorizonRatio] = field(default_factory=list)
    still_right: list[StillRight] = field(default_factory=list)
    mistakes: list[WrongShare] = field(default_factory=list)
    wrong_fields: list[WrongShare] = field(default_factory=list)
    first_failures: list[FirstFailures] = field(default_factory=list)
    causes: list[WrongShare] = field(default_factory=list)
    slips: list[Slips] = field(default_factory=list)
    key_probabilities: list[KeyProbability] = field(default_factory=list)


@dataclass(slots=True, kw_only=True)
class Report:
    format_version: int = FORMAT_VERSION
    method: int = METHOD
    runs: list[RunReport]
    # Run against run.
    contrasts: list[Contrast] = field(default_factory=list)
    horizon_ratios: list[HorizonRatio] = field(default_factory=list)
    unpaired: list[Unpaired] = field(default_factory=list)
    # In comparison.json: where each run was, relative to the first, so that `verify` can find it.
    run_paths: list[str] = field(default_factory=list)
