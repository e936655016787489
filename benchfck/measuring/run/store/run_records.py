"""What a run's files hold. Fields may be added, with defaults; none may change its meaning."""

from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import BaseModel

from benchfck.measuring.run.options import FILTERS, Api
from benchfck.tasks.answers.family import Outcome
from benchfck.tasks.answers.scoring import Parser
from benchfck.tasks.suite.suite_records import TaskInfo, to_line

FORMAT_VERSION = 1

RUN = "run.json"
RESPONSES = "responses.jsonl"
ERRORS = "errors.jsonl"
SCORES = "scores.jsonl"
DIAGNOSIS = "diagnosis.jsonl"
SUMMARY = "summary.json"
CHOICES = "choices.jsonl"
TRIES = "tries.jsonl"
BATCH = "batch"

# A task's id and a repeat: the place of one response.
Slot = tuple[str, int]
FailureKind = Literal["too_long", "rejected", "transient", "unreachable", "quota", "denied", "unsupported"]
# What is known of whether a model thought before it answered a direct task.
Witness = Literal["clean", "unwitnessed", "reasoned"]


@dataclass(slots=True, kw_only=True)
class Selection:
    """Which of the suite's tasks a run asks for, and how often. An empty list filters nothing."""

    families: list[str] = field(default_factory=list)
    encodings: list[str] = field(default_factory=list)
    tiers: list[int] = field(default_factory=list)
    repeats: int = 1
    templates: list[str] = field(default_factory=list)
    kinds: list[str] | None = None

    def holds(self, task: TaskInfo) -> bool:
        for of_task, listed in FILTERS.values():
            wanted = getattr(self, listed)
            if wanted and getattr(task, of_task) not in wanted:
                return False
        return True

    def covers(self, other: "Selection") -> bool:
        pairs = ((getattr(self, listed), getattr(other, listed)) for _, listed in FILTERS.values())
        filters_cover = all(not mine or (theirs and {*theirs} <= {*mine}) for mine, theirs in pairs)
        return filters_cover and self.repeats >= other.repeats


@dataclass(slots=True, kw_only=True)
class Adaptive:
    """The policy that chooses an adaptive run's tasks."""

    name: str
    version: int
    settings: dict[str, Any]
    # For each condition.
    requests: int
    # How it judges a reply. Scoring the run again does not change this.
    parser: Parser
    parser_version: int


@dataclass(slots=True, kw_only=True)
class Widening:
    """What a run asked for until it was widened, and how many replies and choices it held by then."""

    at: str
    selection: Selection
    requests: int | None = None
    responses: int
    choices: int


@dataclass(slots=True, kw_only=True)
class Price:
    """Dollars for a million tokens."""

    input: float
    output: float


@dataclass(slots=True, kw_only=True)
class RunInfo:
    format_version: int = FORMAT_VERSION
    suite_id: str
    # Where the suite was: relative to the run's folder, then absolute, so that either may move.
    suite_paths: list[str] = field(default_factory=list)
    source: Literal["endpoint", "batch", "file", "control", "function", "local"]
    # The model's name, or the control's.
    model: str
    base_url: str | None = None
    # Every request parameter other than the model and the prompt.
    settings: dict[str, Any] = field(default_factory=dict)
    selection: Selection = field(default_factory=Selection)
    benchfck_version: str = ""
    created: str = ""
    system: str | None = None
    # Left out for Chat Completions.
    api: Api | None = None
    # Of a local model: its commit on the hub, or a hash of its folder. An adapter's base follows a plus.
    revision: str | None = None
    no_prefill: bool | None = None
    # Set if the turns are sent as one plain text, with no chat template.
    plain: bool | None = None
    key_probability: bool | None = None
    adaptive: Adaptive | None = None
    widenings: list[Widening] | None = None
    # These three change no reply, so they may be stated later. The last that was stated holds.
    price: Price | None = None
    context: int | None = None
    # The parsers that score the run, if not those that the suite froze.
    parser_version: int | None = None


@dataclass(slots=True, kw_only=True)
class Response:
    """A delivered reply. Null content is one too; an error never is."""

    format_version: int = FORMAT_VERSION
    task_id: str
    repeat: int = 0
    response: str | None
    reasoning: str | None = None
    finish_reason: str | None = None
    # What the server said, where that is not `finish_reason`.
    server_finish_reason: str | None = None
    refusal: str | None = None
    # The numbers as the server named them. `usage_of` reads them.
    usage: dict[str, Any] | None = None
    latency_seconds: float | None = None
    # The model that the server named.
    model: str | None = None
    # The request as sent, with the prompt's hash in place of its messages.
    request: dict[str, Any] | None = None
    prompt_sha256: str | None = None
    # The natural logarithm of the chance that the model gives the key's text after the prefill.
    key_logprob: float | None = None

    def to_line(self) -> bytes:
        """Other fields are left out when they are null, but every line has a `response`."""
        line = to_line(self)
        return line if self.response is not None else line[:-2] + b',"response":null}\n'


@dataclass(slots=True, kw_only=True)
class Failure:
    """A request that brought no reply."""

    format_version: int = FORMAT_VERSION
    task_id: str
    repeat: int = 0
    kind: FailureKind
    status: int | None = None
    message: str
    # The start of what the server sent.
    body: str | None = None
    # Set if the request timed out.
    timeout_seconds: float | None = None
    # The wait that the server asked for.
    retry_after_seconds: float | None = None
    # Set if the request never arrived, or was turned down. Any other may have been billed.
    unbilled: bool | None = None

    @property
    def cause(self) -> str:
        return f"HTTP {self.status}: {self.message}" if self.status else self.message

    @property
    def hit_a_limit(self) -> bool:
        return self.kind == "too_long" or self.timeout_seconds is not None


@dataclass(slots=True, kw_only=True)
class Try:
    """Written before a request is sent, with the most that it can cost; and again if it proves free."""

    format_version: int = FORMAT_VERSION
    task_id: str
    repeat: int = 0
    input_tokens: int
    output_tokens: int
    unbilled: bool | None = None


@dataclass(slots=True, kw_only=True)
class ChosenTask:
    """A task that an adaptive run chose, and how many replies and failures it had stored by then."""

    format_version: int = FORMAT_VERSION
    task_id: str
    repeat: int = 0
    responses: int
    failures: int


class ScoreRow(BaseModel, extra="allow"):
    """One parser's verdict on one response. The `Verdict`'s details are further fields."""

    format_version: int = FORMAT_VERSION
    task_id: str
    repeat: int = 0
    parser: Parser
    correct: bool
    outcome: Outcome
    # The reply's line in responses.jsonl.
    response_line: int | None = None
    answer: str | None = None
    # Only for a direct task.
    witness: Witness | None = None

    @property
    def details(self) -> dict[str, Any]:
        return self.model_extra or {}


@dataclass(slots=True, kw_only=True)
class Diagnosis:
    """The earliest T1 probe of an item that was answered and not correct, in one condition."""

    format_version: int = FORMAT_VERSION
    item_id: str
    encoding: str
    template_id: str
    repeat: int = 0
    parser: Parser
    task_id: str
    step: int
    outcome: Outcome
    wrong_fields: list[str] | None = None
    # The latest probe before it that was answered, and so was correct.
    last_correct_step: int | None = None


@dataclass(slots=True, kw_only=True)
class Tally:
    """How many responses ended in each outcome, `missing` included. Length twins are counted apart."""

    family: str
    encoding: str
    twin: str = ""
    parser: Parser
    outcomes: dict[Outcome, int]


@dataclass(slots=True, kw_only=True)
class Summary:
    """Written last, so it also says that the scores are whole and which replies they are of."""

    format_version: int = FORMAT_VERSION
    suite_id: str
    # The SHA-256 of run.json, responses.jsonl, scores.jsonl, diagnosis.jsonl and any choices.jsonl.
    files: dict[str, str]
    expected: int
    responses: int
    tallies: list[Tally]
    parser_version: int
    parser_departures: list[str]
    # From the usage that servers reported.
    prompt_tokens: int
    completion_tokens: int
    served_models: dict[str, int]
    # Replies that give a reason for doubt: see `doubts.DOUBTS`.
    cut_prompts: int
    overlong_replies: int
    # A summary of revision 1 has none of the fields below, and counted `cut_prompts` by a laxer rule.
    revision: int = 1
    over_context: int = 0
    only_reasoning: int = 0
    # What the replies cost, if that is known for all of them.
    dollars: float | None = None
    dollars_source: Literal["server", "price", "both"] | None = None
    # Tries that may have been billed and brought no reply, and the most that they can have cost.
    unanswered_tries: int = 0
    unanswered_dollars: float | None = None
    # Since revision 3.
    empty_replies: int = 0
    unread_usage: int = 0
    reasoning_tokens: int = 0
    # Replies to direct tasks for which the server gave no count of thinking.
    unwitnessed: int = 0
    # Since revision 4. None says that an earlier summary did not count.
    showed_thinking: int | None = None
    # Replies to a prompt that was sent with a prefill, and those of them that continued it.
    prefilled: int = 0
    continued_prefill: int = 0
    tool_calls: int = 0
