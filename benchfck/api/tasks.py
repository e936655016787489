"""Tasks as the public API shows them, and scoring replies to them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import ValidationError

from benchfck.base.errors import InputError
from benchfck.families.scoring import PARSERS, key_from_text, key_to_text, score_reply
from benchfck.suite import records

Parser = Literal["strict_exact", "permissive_extract"]
Completion = str | Sequence[Mapping[str, Any]]


@dataclass(frozen=True, kw_only=True)
class Score:
    correct: bool
    outcome: str
    """correct, wrong, unparsed, over_token_cap or refused."""


@dataclass(frozen=True, kw_only=True)
class Task:
    task_id: str
    item_id: str
    family: str
    encoding: str
    template_id: str
    tier: int
    prompt: str = field(repr=False)
    key: str | None = field(repr=False)
    """Opaque text that holds all that scoring needs. None if the suite has no private/ folder."""

    @property
    def answer(self) -> str:
        """The text of a perfect reply."""
        return _read_key(self.key).answer

    def score(self, reply: Completion, parser: Parser = "strict_exact") -> Score:
        return _score(self.key, reply, parser)

    def row(self, *, chat: bool = False) -> dict[str, Any]:
        """A data set row with the columns that `reward` needs. With `chat`, the prompt is a message list."""
        return vars(self) | {"prompt": [{"role": "user", "content": self.prompt}] if chat else self.prompt}


def public_task(task: records.FrozenTask, key: records.Key | None) -> Task:
    return Task(
        task_id=task.task_id,
        item_id=task.item_id,
        family=task.family,
        encoding=task.encoding,
        template_id=task.template_id,
        tier=task.tier,
        prompt=task.prompt,
        key=key_to_text(key) if key else None,
    )


def reward(
    prompts: object = None,
    completions: Sequence[Completion] = (),
    *,
    key: Sequence[str] = (),
    parser: Parser = "permissive_extract",
    **columns: object,
) -> list[float]:
    """1.0 for each correct completion, else 0.0, with the signature that TRL's GRPOTrainer calls."""
    if len(key) != len(completions):
        hint = "build the data set from Task.row(), and keep its `key` column"
        raise InputError(f"{len(completions)} completions came with {len(key)} keys\n  hint: {hint}")
    return [float(_score(*pair, parser).correct) for pair in zip(key, completions, strict=True)]


def _read_key(key: str | None) -> records.Key:
    if key is None:
        raise InputError("this task has no key: its suite's private/ folder is absent")
    try:
        return key_from_text(key)
    except (ValidationError, AttributeError):
        raise InputError(f"{key!r:.60} is not the key of a task") from None


def _score(key: str | None, reply: Completion | None, parser: Parser) -> Score:
    if parser not in PARSERS:
        raise InputError(f"unknown parser {parser!r}; choose from {', '.join(PARSERS)}")
    verdict = score_reply(_read_key(key), _text_of(reply))[PARSERS.index(parser)]
    return Score(correct=verdict.correct, outcome=verdict.outcome)


def _text_of(reply: Completion | None) -> str | None:
    """Of a message list, the last assistant message counts."""
    if reply is None or isinstance(reply, str):
        return reply
    messages = [message for message in reply if message.get("role", "assistant") == "assistant"]
    content = messages[-1].get("content") if messages else None
    if content is None or isinstance(content, str):
        return content
    return "".join(part["text"] for part in content if part.get("type") == "text")
