"""Inspect AI's entry point: `inspect eval benchfck/suite -T path=DIR`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from benchfck.addons.adapters.shared import keyed_prompts, scorable_suite
from benchfck.base.messages import Message, plain_text, without_prefill
from benchfck.measuring.run.policies.policy import select
from benchfck.measuring.run.providers.server_errors import failure_of
from benchfck.tasks.answers.family_names import key_from_line
from benchfck.tasks.answers.scoring import UNCONFIRMED, Parser, score_reply

try:
    from inspect_ai import Task, task
    from inspect_ai.dataset import MemoryDataset, Sample
    from inspect_ai.model import ChatMessageAssistant, ChatMessageSystem, ChatMessageUser, ModelOutput
    from inspect_ai.scorer import CORRECT, INCORRECT, Score, accuracy, grouped, scorer, stderr
    from inspect_ai.solver import solver
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        'this needs Inspect AI; in a clone of benchfck, run: pip install ".[inspect]"'
    ) from error

_FINISH_REASONS = {
    "stop": "stop",
    "max_tokens": "length",
    "model_length": "length",
    "content_filter": "content_filter",
}
_TURNS = {"system": ChatMessageSystem, "user": ChatMessageUser, "assistant": ChatMessageAssistant}
_CONDITION = ("item_id", "family", "encoding", "template_id", "tier", "step", "twin", "prompt_sha256")
_METRICS = [
    accuracy(),
    stderr(cluster="item_id"),
    grouped(accuracy(), "group", all=False),
    grouped(stderr(cluster="item_id"), "group", all=False, name_template="{group_name} stderr"),
]


@task  # type: ignore[untyped-decorator]
def suite(
    path: str,
    family: Any = None,
    encoding: Any = None,
    tier: Any = None,
    template: Any = None,
    prefill: bool = True,
) -> Any:
    """A compiled suite. Each filter is one value or several. Some models refuse a `prefill`."""
    frozen = scorable_suite(Path(str(path)))
    selection = select(
        frozen, family=_words(family), encoding=_words(encoding), tier=_words(tier), template=_words(template)
    )
    samples = [
        Sample(
            id=entry.task_id,
            input=_input(messages if prefill else without_prefill(messages)),
            target=key.answer,
            # With the key in the log, `inspect score` needs no suite.
            metadata={name: getattr(entry, name) for name in _CONDITION}
            | {"group": f"{entry.family} twins" if entry.twin else entry.family, "key": asdict(key)},
        )
        for entry, messages, key in keyed_prompts(frozen, selection.holds)
    ]
    return Task(
        dataset=MemoryDataset(samples, name=frozen.manifest.name),
        solver=generate_if_it_fits(),
        scorer=[strict_exact(), permissive_extract()],
        metadata={"suite_id": frozen.suite_id},
    )


def _input(messages: list[Message]) -> Any:
    return plain_text(messages) or [_TURNS[turn["role"]](content=turn["content"]) for turn in messages]


@solver  # type: ignore[untyped-decorator]
def generate_if_it_fits() -> Any:
    """Inspect knows only some servers' words for a prompt that is too long. Any others would end the run."""

    async def solve(state: Any, generate: Any) -> Any:
        try:
            return await generate(state)
        except Exception as error:  # each provider raises its own
            if failure_of(("", 0), getattr(error, "status_code", None), repr(error)).kind != "too_long":
                raise
            state.output = ModelOutput(model=str(state.model), error=str(error))
            return state

    return solve


@scorer(metrics=_METRICS)  # type: ignore[untyped-decorator]
def strict_exact() -> Any:
    """Outside its reasoning, the reply is one well-formed answer."""
    return _scorer("strict_exact")


@scorer(metrics=_METRICS)  # type: ignore[untyped-decorator]
def permissive_extract() -> Any:
    """The last well-formed answer counts, whatever is around it."""
    return _scorer("permissive_extract")


def _scorer(parser: Parser) -> Any:
    async def score(state: Any, target: Any) -> Any:
        output = state.output
        # Inspect gives the server's refusal of a long prompt as the completion. That is no reply.
        if output.error or not output.choices or (output.stop_reason == "model_length" and not output.usage):
            return Score.unscored(metadata={"outcome": "missing"})
        parts = output.message.content
        refused = not isinstance(parts, str) and any(getattr(part, "refusal", None) for part in parts)
        verdicts = score_reply(
            key_from_line(json.dumps(state.metadata["key"]).encode()),
            output.completion,
            _FINISH_REASONS.get(output.stop_reason, UNCONFIRMED),
            output.completion if refused else None,
            reasoned=_has_reasoned(output),
        )
        verdict = getattr(verdicts, parser)
        details = {"outcome": verdict.outcome, **verdict.details}
        return Score(value=CORRECT if verdict.correct else INCORRECT, answer=verdict.answer, metadata=details)

    return score


def _has_reasoned(output: Any) -> bool:
    parts = [] if isinstance(output.message.content, str) else output.message.content
    counted = output.usage and output.usage.reasoning_tokens
    return bool(counted) or any(part.type == "reasoning" and part.reasoning.strip() for part in parts)


def _words(value: Any) -> list[str]:
    """Inspect reads `-T tier=0` as a number, and `-T family=T1,T2` as a list."""
    if value is None:
        return []
    return [str(word) for word in value] if isinstance(value, list | tuple) else [str(value)]
