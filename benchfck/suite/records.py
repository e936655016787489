"""What a suite's files hold. Fields may be added, with defaults; none may change its meaning."""

from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal, TypeVar, cast

from pydantic import TypeAdapter

from benchfck.base.errors import CheckFailed
from benchfck.base.hashing import sha256
from benchfck.base.messages import Message, user

FORMAT_VERSION = 1

MANIFEST = "manifest.json"
TASKS = "public/tasks.jsonl"
INDEX = "public/index.jsonl"
TEMPLATES = "public/templates.json"
PARSERS = "public/parsers.json"
VALIDATION = "public/validation.json"
VALIDATION_TEXT = "public/validation.txt"
KEYS = "private/keys.jsonl"
ITEMS = "private/items.jsonl"
SPEC = "private/spec.toml"

# What difficulty is counted in: T1's steps, or a dial.
STEPS = "steps"
DIALS = ("work", "size", "memory")
# These are recorded only where a suite sets them. Where one varies, it is the difficulty.
SET_DIALS = ("depth", "forks")

R = TypeVar("R")


def rung_of(step: int) -> int:
    """The power of two at or below it."""
    return 1 << (max(step, 1).bit_length() - 1)


@dataclass(slots=True, kw_only=True)
class Manifest:
    format_version: int = FORMAT_VERSION
    kind: Literal["programs", "questions"]
    name: str
    suite_id: str
    items: int
    tasks: int
    files: dict[str, str]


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


@dataclass(slots=True, kw_only=True)
class IndexEntry(TaskInfo):
    """A task without its bulk, and the byte at which its line of tasks.jsonl starts."""

    offset: int


@dataclass(slots=True, kw_only=True)
class Key:
    """All that scoring a reply needs."""

    format_version: int = FORMAT_VERSION
    task_id: str
    family: str
    answer: str
    # T2: the output for every input, in hex. The first input varies slowest.
    table: str | None = None
    token_cap: int | None = None
    # Multiple choice: the labels shown, and for each the position of its option in the source row.
    labels: list[str] | None = None
    order: list[int] | None = None
    # Which version of the parsers reads replies; None is the newest. keys.jsonl leaves it to parsers.json.
    parser_version: int | None = field(default=None, compare=False)
    # From the template: the text that a reply continues, and whether working counts against the reply.
    prefill: str | None = None
    direct: bool | None = None
    # T4: the work that has been done when each number is printed.
    work_at: list[int] | None = None
    # T5: every input that is right.
    inputs: list[list[int]] | None = None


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


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def to_line(record: object) -> bytes:
    line = _adapter(cast(Any, type(record))).dump_json(record, exclude_none=True)
    if not line.isascii():  # some readers end a line at these three, even inside a string
        for separator in "\x85\u2028\u2029":
            line = line.replace(separator.encode(), b"\\u%04x" % ord(separator))
    return line + b"\n"


def from_line(kind: type[R], line: bytes) -> R:
    record: R = _adapter(cast(Any, kind)).validate_json(line)
    return record
