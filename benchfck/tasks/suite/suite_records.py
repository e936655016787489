"""A suite's files, and what each holds. Fields may be added, with defaults; none may change its meaning."""

from dataclasses import dataclass

from benchfck.base.json_lines import from_line as from_line
from benchfck.base.json_lines import to_line as to_line
from benchfck.tasks.answers.task_records import FORMAT_VERSION as FORMAT_VERSION
from benchfck.tasks.answers.task_records import Edit as Edit
from benchfck.tasks.answers.task_records import FrozenTask as FrozenTask
from benchfck.tasks.answers.task_records import Item as Item
from benchfck.tasks.answers.task_records import Key as Key
from benchfck.tasks.answers.task_records import ProgramDetails as ProgramDetails
from benchfck.tasks.answers.task_records import RowDetails as RowDetails
from benchfck.tasks.answers.task_records import TaskInfo as TaskInfo
from benchfck.tasks.suite import dials

# The kind of suite that the core builds.
PROGRAMS = "programs"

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
DIALS = tuple(dial.name for dial in dials.DIALS if not dial.is_short)
SET_DIALS = dials.SHORT_DIALS


def rung_of(step: int) -> int:
    """The power of two at or below it."""
    return 1 << (max(step, 1).bit_length() - 1)


@dataclass(slots=True, kw_only=True)
class Manifest:
    format_version: int = FORMAT_VERSION
    kind: str
    name: str
    suite_id: str
    items: int
    tasks: int
    files: dict[str, str]


@dataclass(slots=True, kw_only=True)
class IndexEntry(TaskInfo):
    """A task without its bulk, and the byte at which its line of tasks.jsonl starts."""

    offset: int
