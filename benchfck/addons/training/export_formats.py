"""The rows that each trainer reads, and the settings that it needs so as not to cut them short."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from benchfck.api.tasks import Task
from benchfck.tasks.generate.traces.solutions import MAX_LINES

Row = dict[str, Any]

_TEMPLATE_TOKENS = 96
_ROUNDED_TO = 64


def _sft_row(task: Task, index: int) -> Row | None:
    if task.solution is None:
        return None
    return task.row(chat=True) | {"completion": [{"role": "assistant", "content": task.solution}]}


def _grpo_row(task: Task, index: int) -> Row:
    return task.row(chat=True)


def _verl_row(task: Task, index: int) -> Row:
    row = task.row(chat=True)
    return {
        "data_source": "benchfck",
        "prompt": row.pop("prompt"),
        "reward_model": {"style": "rule", "ground_truth": row.pop("key")},
        "extra_info": {"index": index, **row},
    }


class _Format(NamedTuple):
    row: Callable[[Task, int], Row | None]
    # What to set in the trainer, given `prompt`, `completion` and `row` tokens, and what it does otherwise.
    settings: str
    default: str


FORMATS = {
    "sft": _Format(
        _sft_row, "SFTConfig(max_length={row})", "TRL's default of 1,024 cuts off a longer row's answer"
    ),
    "grpo": _Format(_grpo_row, "GRPOConfig(max_completion_length={completion})", "TRL's default is 512"),
    "verl": _Format(
        _verl_row,
        "data.max_prompt_length={prompt} data.max_response_length={completion}",
        "verl's defaults are 512",
    ),
}


@dataclass
class Exported:
    format_name: str
    rows: int = 0
    skipped: int = 0
    """Tasks with no worked solution."""
    # The longest of each, in tokens.
    prompt: int = 0
    completion: int = 0
    row: int = 0
    unsolved: bool = False
    """Whether one of the hardest tasks has no worked solution to measure."""

    def measure(self, prompt: int, completion: int) -> None:
        self.prompt, self.completion = max(self.prompt, prompt), max(self.completion, completion)
        self.row = max(self.row, prompt + completion)

    def summary(self, path: Path) -> str:
        room = {name: _with_room(getattr(self, name)) for name in ("prompt", "completion", "row")}
        form = FORMATS[self.format_name]
        lines = [
            f"Wrote {self.rows:,} tasks to {path}",
            f"  the longest prompt has about {self.prompt:,} tokens, "
            f"the longest completion {self.completion:,}, and the longest row {self.row:,}",
            f"  set at least {form.settings.format(**room)}; {form.default}",
        ]
        if self.format_name != "sft":
            lines.append(
                "  completions are the worked solutions of the hardest tasks; a wordier model needs more"
            )
        if self.unsolved:
            lines.append(f"  some have none, or none within {MAX_LINES:,} lines, and may need far more")
        if self.skipped:
            lines.append(f"  skipped {self.skipped:,} tasks that have no worked solution")
        return "\n".join(lines)


def _with_room(tokens: int) -> int:
    """For a chat template's own tokens, and for a tokenizer that gives each digit one."""
    return math.ceil((1.4 * tokens + _TEMPLATE_TOKENS) / _ROUNDED_TO) * _ROUNDED_TO
