"""Items, tasks and keys, which families fill in and read.

Fields may be added, with defaults; none may change its meaning.
"""

from dataclasses import dataclass, field
from typing import Any, Self

from benchfck.base.errors import CheckFailed
from benchfck.base.hashing import sha256
from benchfck.base.messages import Message, user, without_prefill
from benchfck.tasks.answers.own_prompt import PromptMark

FORMAT_VERSION = 1
# The third of a program that an edit stands in.
BANDS = ("early", "middle", "late")


@dataclass(slots=True, kw_only=True)
class TaskInfo:
    """A task's identity and its experimental condition."""

    format_version: int = FORMAT_VERSION
    task_id: str
    item_id: str
    family: str
    encoding: str
    template_id: str
    template_sha256: str
    renderer_version: int
    prompt_sha256: str
    prompt_tokens: int
    # Which probe, edit or rotation of the item this is. It pairs tasks across encodings and templates.
    question: int = 0
    constructor: str = ""
    tier: int = 0
    # T1 only: the step that is probed.
    step: int = 0
    # On a length twin: the encoding whose prompt it matches in length.
    twin: str = ""
    # The dials, as measured on the task's program and input.
    work: int | None = None
    size: int | None = None
    memory: int | None = None
    # These two are recorded only where the suite sets them.
    depth: int | None = None
    forks: int | None = None
    # The kind of algorithm, where its constructor names one.
    kind: str | None = None


@dataclass(slots=True, kw_only=True)
class FrozenTask(TaskInfo):
    # Of a conversation, this is its turns as one text.
    prompt: str
    variables: dict[str, Any]
    # Stored only where the task is more than one user message.
    messages: list[Message] | None = None

    @property
    def conversation(self) -> list[Message]:
        return self.messages or [user(self.prompt)]

    @property
    def last_turn(self) -> str:
        """The user turn that asks the task's own question."""
        return without_prefill(self.messages)[-1]["content"] if self.messages else self.prompt


@dataclass(slots=True, kw_only=True)
class Key:
    """All that scoring a reply needs. A family that needs more has a subclass, as its `key_type`."""

    format_version: int = FORMAT_VERSION
    task_id: str
    family: str
    answer: str
    # Which version of the parsers reads replies; None is the newest. keys.jsonl leaves it to parsers.json.
    parser_version: int | None = field(default=None, compare=False)
    # From the template: the text that a reply continues, and whether working counts against the reply.
    prefill: str | None = None
    direct: bool | None = None
    # Only in a data set's keys, and only where the prompt itself could be taken for an answer.
    prompt_mark: PromptMark | None = field(default=None, compare=False)

    @classmethod
    def of(cls, key: "Key") -> Self:
        """The same key, known to be of this family."""
        if not isinstance(key, cls):
            raise CheckFailed(f"the key of {key.task_id} is not one of the family {key.family}")
        return key

    def notes(self) -> dict[str, object]:
        """What a person should see beside the answer."""
        return {}


@dataclass(slots=True, kw_only=True)
class Edit:
    """A T3 edit, as a change to the item's `brainfuck`. No output means that the program never halts."""

    offset: int
    old: str
    new: str
    band: str
    output: list[int] | None = None


@dataclass(slots=True, kw_only=True)
class ProgramDetails:
    """Where a program came from, and what the gates measured on it."""

    seed: str
    parameters: dict[str, int]
    ir: str
    # Both are empty where nothing needs them. The table is the output for every input, in hex.
    reference: str
    table: str
    measures: dict[str, int | float]
    # Candidates that were rejected before this one, by cause.
    rejections: dict[str, int]
    # The rest are by encoding: the program's tokens, its tokens under each carrier, and prompts left out.
    tokens: dict[str, int]
    carrier_tokens: dict[str, dict[str, int]]
    left_out: dict[str, int]
    # A hash of what it prints on every input, where there is no table to take one of.
    fingerprint: str | None = None
    # By family: why it asks nothing about this program.
    not_asked: dict[str, str] | None = None

    @property
    def function_id(self) -> str:
        return self.fingerprint or sha256(self.table)[:16]


@dataclass(slots=True, kw_only=True)
class RowDetails:
    """Where a multiple-choice question stands in its file."""

    source_sha256: str
    row: int
    line: int
    id: str
    row_sha256: str
    rotated: bool
    # If the suite is a sample: its `seed`, its `count`, and `of` how many.
    sample: dict[str, int | str] | None = None


@dataclass(slots=True, kw_only=True)
class Item:
    format_version: int = FORMAT_VERSION
    item_id: str
    constructor: str
    tier: int
    input: list[int]
    programs: dict[str, str]
    # The same program in plain Brainfuck, whichever encodings the suite has.
    brainfuck: str = ""
    output: list[int] = field(default_factory=list)
    edits: list[Edit] = field(default_factory=list)
    # Each matched encoding's name, to the twin's program.
    twins: dict[str, str] = field(default_factory=dict)
    details: ProgramDetails | RowDetails | None = None
    # The inputs that questions are about, besides `input`.
    more_inputs: list[list[int]] | None = None

    @property
    def all_inputs(self) -> list[list[int]]:
        return [self.input, *(self.more_inputs or ())]

    @property
    def drawn(self) -> ProgramDetails:
        if not isinstance(self.details, ProgramDetails):
            raise CheckFailed(f"the item {self.item_id} does not say where its program came from")
        return self.details
