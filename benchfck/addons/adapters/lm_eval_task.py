"""What an exported lm-evaluation-harness task calls. Exported folders import these names."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any

from benchfck.addons.adapters.shared import keyed_prompts, scorable_suite
from benchfck.base.errors import CheckFailed
from benchfck.base.messages import plain_text
from benchfck.tasks.answers.family_names import key_from_line
from benchfck.tasks.answers.scoring import score_reply
from benchfck.tasks.suite.suite_records import to_line

_opened = cache(scorable_suite)


def load(suite_path: str, suite_id: str, family: str, encoding: str, twin: str, **_: Any) -> Any:
    from datasets import Dataset, DatasetDict

    suite = _opened(Path(suite_path))
    if suite.suite_id != suite_id:
        raise CheckFailed(f"{suite_path} is no longer the suite that was exported; export it again")
    tasks = keyed_prompts(suite, lambda t: (t.family, t.encoding, t.twin) == (family, encoding, twin))
    rows = [
        {
            "task_id": task.task_id,
            "item_id": task.item_id,
            "prompt": plain_text(messages),
            "answer": key.answer,
            "key": to_line(key).decode(),
        }
        for task, messages, key in tasks
        if len(messages) == 1
    ]
    return DatasetDict(test=Dataset.from_list(rows))


# lm-eval would read a plain column's text as a template, or an answer's as a Python literal.
def prompt(doc: dict[str, str]) -> str:
    return doc["prompt"]


def answer(doc: dict[str, str]) -> str:
    return doc["answer"]


def score(doc: dict[str, str], results: Sequence[str | None]) -> dict[str, float]:
    verdicts = score_reply(key_from_line(doc["key"].encode()), results[0])
    unparsed = float(verdicts.permissive_extract.outcome == "unparsed")
    return {parser: float(verdict.correct) for parser, verdict in verdicts._asdict().items()} | {
        "unparsed": unparsed
    }


def share(values: Sequence[float]) -> float:
    """Not lm-eval's own mean, whose standard error takes the tasks of one item for independent."""
    return fmean(values)
