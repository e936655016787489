"""`export tasks`: a stream's tasks, as a file for a trainer."""

import os
from collections import defaultdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from benchfck.base.errors import InputError
from benchfck.cli.terminal import progress

# A worker takes about as long to start as this many easy tasks take to make.
_TASKS_PER_WORKER = 1_000


class TrainerFormat(StrEnum):
    SFT = "sft"
    GRPO = "grpo"
    VERL = "verl"


def write_tasks(
    spec: Annotated[str, typer.Argument(help="A TOML file, or a shipped suite such as ladder.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="A .jsonl or .parquet file.")
    ],
    count: Annotated[int, typer.Option(min=1, help="How many tasks.")] = 1_000,
    trainer_format: Annotated[
        TrainerFormat,
        typer.Option("--format", case_sensitive=False, help="sft rows hold worked solutions."),
    ] = TrainerFormat.GRPO,
    seed: Annotated[str, typer.Option(help="The stream's seed: a number, or any text.")] = "0",
    difficulty: Annotated[
        str,
        typer.Option(
            metavar="TIERS",
            help="Levels from 1 up, such as 1,2,5-8, or weights such as 1:3,2:1.",
        ),
    ] = "1",
    family: Annotated[list[str] | None, typer.Option(metavar="T1,T4", help="Only these families.")] = None,
    encoding: Annotated[list[str] | None, typer.Option(metavar="E0,E2", help="Only these encodings.")] = None,
    avoid: Annotated[
        list[Path] | None, typer.Option(metavar="SUITE", help="A compiled suite whose programs to keep out.")
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Processes. Any number gives the same bytes.")
    ] = None,
    scheduler: Annotated[str | None, typer.Option(help="The address of a Dask scheduler to use.")] = None,
) -> None:
    """Write fresh tasks for fine-tuning or reinforcement learning."""
    from benchfck.addons.training import exporting
    from benchfck.addons.training.stream import TaskStream

    stream = TaskStream(
        spec,
        seed=seed,
        difficulty=_tier_weights(difficulty),
        families=_listed(family or []),
        encodings=_listed(encoding or []),
        avoid=avoid or (),
    )
    jobs = jobs or max(1, min(os.cpu_count() or 1, count // _TASKS_PER_WORKER))
    with progress("tasks") as report:
        exported = exporting.export_tasks(
            stream, output, count, trainer_format.value, report, jobs, scheduler
        )
    print(exported.summary(output))


def _listed(values: list[str]) -> list[str]:
    return [name for value in values for name in value.replace(",", " ").split()]


def _tier_weights(text: str) -> dict[int, float]:
    """`1,1,3-4:2` gives {1: 2, 3: 2, 4: 2}."""
    weights: dict[int, float] = defaultdict(float)
    for part in text.split(","):
        span, _, weight = part.partition(":")
        first, _, last = span.partition("-")
        try:
            tiers = range(int(first), int(last or first) + 1)
            for tier in tiers[:1_000]:  # no spec has so many
                weights[tier] += float(weight or 1)
        except ValueError:
            tiers = range(0)
        if not tiers:
            hint = "give a tier, a list such as 1,2,5-8, or weights such as 1:3,2:1"
            raise InputError(f"--difficulty: cannot read {part!r:.40}\n  hint: {hint}")
    return weights
