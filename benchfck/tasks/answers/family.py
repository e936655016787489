"""What a family tells the scorer, the templates and the report."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from benchfck.base.errors import CheckFailed
from benchfck.tasks.answers.task_records import Key, TaskInfo

Outcome = Literal[
    "correct", "wrong", "unparsed", "over_token_cap", "truncated", "refused", "missing", "reasoned"
]
Answer = TypeVar("Answer")

# The one blind baseline that every family has. It takes the whole suite to know.
MOST_COMMON = "most-common"
# What every template about a program is given.
PROGRAM_VARIABLES = ("program", "legend", "symbols", "on_tape")


@dataclass(slots=True)
class Verdict:
    outcome: Outcome
    answer: str | None = None
    """What the parser read: the JSON in the key's spelling, the expression, or the label."""
    details: dict[str, Any] = field(default_factory=dict)
    """The family's own findings, as JSON data. Each becomes a field of the reply's line in scores.jsonl."""

    @property
    def correct(self) -> bool:
        return self.outcome == "correct"


class Example(NamedTuple):
    """A reply to one of a family's `example_keys`, and its outcome under each parser."""

    key: str
    reply: str
    strict_exact: Outcome
    permissive_extract: Outcome


class Family(ABC, Generic[Answer]):
    name: str
    title: str
    summary: str
    """The question, in one sentence for a reader of the report."""

    variables: tuple[str, ...]
    """What its templates are given."""
    required: tuple[str, ...]
    """Those without which a reader could not work out the key."""

    key_type: type[Key] = Key

    # A suite freezes these, so that a later parser cannot change a score unnoticed.
    rule: str
    example_keys: dict[str, dict[str, Any]]
    examples: Sequence[Example] = ()

    dial: str | None = None
    """The dial that makes its tasks hard, if that is not their work."""

    def labels(self, key: Key) -> Sequence[str] | None:
        """What the prompt offers to choose from, if anything. It is all of a key that `read` is given."""
        return None

    @abstractmethod
    def read(self, text: str, labels: Sequence[str] | None, *, strict: bool) -> Answer | None:
        """The answer in a reply. It is not given the key, so it cannot depend on what is right."""

    def spelling(self, answer: Answer) -> str:
        """The answer as a perfect reply would write it."""
        return str(answer)

    def judge(self, key: Key, answer: Answer) -> Verdict:
        return Verdict("correct" if answer == self.expected(key) else "wrong", str(answer))

    def meaning(self, key: Key, answer: str) -> str | int:
        """What is equal where replies to one question give the same answer."""
        return answer

    def factors(self, task: TaskInfo) -> dict[str, str | int]:
        """What a report breaks its tasks down by, besides their condition and their rung."""
        return {"tier": task.tier, "constructor": task.constructor}

    def remarks(self, details: Mapping[str, Any]) -> list[str]:
        """A verdict's details, in words."""
        return []

    def right_answers(self, key: Key) -> list[str]:
        """Those that a guess could hit, in the spelling of a perfect reply."""
        return [key.answer]

    def why_unparsed(self, text: str) -> str:
        """Why neither parser reads an answer in this text, for the report. Backticks mark code."""
        return "The reply holds no answer of the form that the prompt asks for."

    def partial_credit(self, key: Key, verdict: Verdict) -> float:
        """What a wrong answer earns in training, from 0 to under 1. A blind guess should earn 0."""
        return 0.0

    def expected(self, key: Key) -> Answer:
        answer = self.read(key.answer, self.labels(key), strict=True)
        if answer is None:
            raise CheckFailed(f"the key {key.answer!r:.80} is not a well-formed {self.name} answer")
        return answer

    def guesses(self, task: TaskInfo, key: Key) -> dict[str, str]:
        """Blind answers that need no program, by name. A report scores them where a suite froze no score."""
        return {}
