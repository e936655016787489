"""What a report's summary.json holds. Fields may be added, with defaults; none may change its meaning."""

from dataclasses import dataclass, field
from typing import Any, Literal

from benchfck.families.family import Outcome
from benchfck.families.scoring import Parser
from benchfck.run.records import Selection
from benchfck.statistics.horizon import Crossing
from benchfck.statistics.intervals import Estimate

FORMAT_VERSION = 1

FOLDER = "report"
ONE_RUN = "summary"
SEVERAL_RUNS = "comparison"

# The tasks that a row is about: each factor's name, to its value. Length twins count only where named.
Where = dict[str, str | int]
ContrastKind = Literal["symbols", "length_matched", "length", "raw", "template", "run"]
Across = Literal["repeats", "rotations", "templates"]


@dataclass(slots=True, kw_only=True)
class Accuracy:
    """Shares are of the replies that came; `coverage` says how many of the expected ones that is."""

    parser: Parser
    where: Where
    items: int
    expected: int
    responses: int
    correct: int
    accuracy: Estimate | None
    coverage: float
    unparsed: float | None
    truncated: float | None
    outcomes: dict[Outcome, int]
    # The best blind strategy, measured on the whole family.
    baseline: float | None
    baseline_name: str | None
    # On a rung of the step ladder: the geometric mean of its probes' steps.
    mean_step: float | None = None


@dataclass(slots=True, kw_only=True)
class Horizon:
    parser: Parser
    where: Where
    items: int
    responses: int
    first_step: int
    last_step: int
    intercept: float | None
    slope: float | None
    crossings: list[Crossing]


@dataclass(slots=True, kw_only=True)
class Contrast:
    """`second` minus `first`, over the questions that were answered in both."""

    parser: Parser
    where: Where
    kind: ContrastKind
    first: str
    second: str
    items: int
    pairs: int
    first_accuracy: float
    second_accuracy: float
    difference: Estimate
    # The second side's prompt tokens over the first's.
    token_ratio: float
    p: float
    p_holm: float = 1.0


@dataclass(slots=True, kw_only=True)
class Amount:
    """A quantity, over the responses that have it."""

    responses: int
    total: float
    mean: float
    median: float
    p95: float


@dataclass(slots=True, kw_only=True)
class Cost:
    where: Where
    responses: int
    amounts: dict[str, Amount]


@dataclass(slots=True, kw_only=True)
class Agreement:
    """A set is the replies to one question that differ only in `across`. Sets with a gap are left out."""

    parser: Parser
    where: Where
    across: Across
    items: int
    sets: int
    # Shares of the pairs within a set.
    same_answer: Estimate
    same_verdict: Estimate
    # The share of sets.
    all_correct: Estimate


@dataclass(slots=True, kw_only=True)
class ChosenLabel:
    parser: Parser
    where: Where
    label: str
    items: int
    responses: int
    chosen: Estimate
    # How often the label was the key, among the same replies.
    keyed: float


@dataclass(slots=True, kw_only=True)
class ParserGap:
    """The share of replies that only permissive_extract finds correct."""

    where: Where
    items: int
    responses: int
    gap: Estimate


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


@dataclass(slots=True, kw_only=True)
class RunReport:
    name: str
    identity: Identity
    accuracy: list[Accuracy]
    horizons: list[Horizon]
    contrasts: list[Contrast]
    cost: list[Cost]
    agreement: list[Agreement]
    chosen_labels: list[ChosenLabel]
    parser_gaps: list[ParserGap]


@dataclass(slots=True, kw_only=True)
class Report:
    format_version: int = FORMAT_VERSION
    runs: list[RunReport]
    # Run against run.
    contrasts: list[Contrast] = field(default_factory=list)
    # In comparison.json: where each run was, relative to the first, so that `verify` can find it.
    run_paths: list[str] = field(default_factory=list)
