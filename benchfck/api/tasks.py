"""Tasks as the public API shows them, and scoring replies to them."""

from collections.abc import Callable, Sequence
from dataclasses import InitVar, dataclass, field, fields
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from benchfck.api.completions import Completion, Reply, reply_in
from benchfck.base.errors import InputError
from benchfck.base.messages import Message, user, without_prefill
from benchfck.registries import ASKERS
from benchfck.tasks.answers.family import Verdict
from benchfck.tasks.answers.scoring import PARSERS, Parser, key_from_text, key_to_text, score_reply
from benchfck.tasks.suite import suite_records as records
from benchfck.tasks.suite.dials import DIALS

if TYPE_CHECKING:
    from benchfck.toolchain.encodings.encoding_spec import EncodingSpec


@dataclass(frozen=True, kw_only=True)
class Score:
    correct: bool
    outcome: str
    """correct, wrong, unparsed, over_token_cap, refused or reasoned."""


@dataclass(frozen=True, kw_only=True)
class Task:
    task_id: str
    item_id: str
    family: str
    encoding: str
    template_id: str
    tier: int
    prompt: str = field(repr=False)
    """Of a conversation, its turns as one text."""
    key: str | None = field(repr=False)
    """Opaque text that holds all that scoring needs. None if the suite has no private/ folder."""
    # The dials, as measured. Only grown programs have them.
    work: int | None = None
    size: int | None = None
    memory: int | None = None
    depth: int | None = None
    forks: int | None = None
    constructor: str = ""
    kind: str = ""
    """The kind of algorithm, where the constructor names one."""
    _turns: Sequence[Message] = field(default=(), repr=False, hash=False)
    # Not a field, so that a task still compares, prints and turns into a dict as plain data.
    _solver: InitVar[Callable[[], str | None] | None] = None

    def __post_init__(self, solver: Callable[[], str | None] | None) -> None:
        object.__setattr__(self, "_solver", solver)  # the class is frozen

    @property
    def messages(self) -> list[Message]:
        """The prompt as turns, each with a `role` and a `content`. A last assistant turn is a prefill."""
        return [dict(message) for message in self._turns] or [user(self.prompt)]

    @property
    def answer(self) -> str:
        """The text of a perfect reply."""
        return read_key(self.key).answer

    @cached_property
    def solution(self) -> str | None:
        """A worked trace that ends in the answer. None if the family has none, or it would be too long."""
        solver = getattr(self, "_solver", None)
        return solver() if solver else None

    def score(self, reply: Completion, parser: Parser = "strict_exact") -> Score:
        key = read_key(self.key)
        verdict = judge(key, reply_in(reply, key), parser)
        return Score(correct=verdict.correct, outcome=verdict.outcome)

    def row(self, *, chat: bool = False) -> dict[str, Any]:
        """A data set row with the columns that `reward` needs. With `chat`, the prompt is a message list."""
        names = (column.name for column in fields(self) if not column.name.startswith("_"))
        row = {name: getattr(self, name) for name in names}
        if chat:
            row["prompt"] = without_prefill(self.messages)  # a trainer would close it, and open another turn
        return {name: value for name, value in row.items() if value is not None or name == "key"}


def public_task(
    task: records.FrozenTask, key: records.Key | None, encoding_named: Callable[[str], "EncodingSpec"]
) -> Task:
    return Task(
        task_id=task.task_id,
        item_id=task.item_id,
        family=task.family,
        encoding=task.encoding,
        template_id=task.template_id,
        tier=task.tier,
        prompt=task.prompt,
        key=key_to_text(key, task) if key else None,
        **{dial.name: getattr(task, dial.name) for dial in DIALS},
        constructor=task.constructor,
        kind=task.kind or "",
        _turns=task.messages or (),
        _solver=partial(_solve, task, key, encoding_named) if key else None,
    )


def _solve(
    task: records.FrozenTask, key: records.Key, encoding_named: Callable[[str], "EncodingSpec"]
) -> str | None:
    if key.direct:  # a trace would be `reasoned`
        return key.answer
    if task.family not in ASKERS:
        return None
    from benchfck.tasks.generate.traces.solutions import worked_solution  # loads the VM

    return worked_solution(task.family, encoding_named(task.encoding), task.variables, key.answer)


def read_key(key: str | None) -> records.Key:
    if key is None:
        raise InputError("this task has no key: its suite's private/ folder is absent")
    try:
        return key_from_text(key)
    except (ValidationError, AttributeError):
        raise InputError(f"{key!r:.60} is not the key of a task") from None


def judge(key: records.Key, reply: Reply, parser: Parser) -> Verdict:
    if parser not in PARSERS:
        raise InputError(f"unknown parser {parser!r}; choose from {', '.join(PARSERS)}")
    reasoned = bool(reply.reasoning and reply.reasoning.strip())
    return score_reply(key, reply.text, reasoned=reasoned)[PARSERS.index(parser)]
