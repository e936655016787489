"""Commands that make and check suites."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from benchfck.cli.progress import progress

app = typer.Typer()

Seed = Annotated[str | None, typer.Option(help="In place of the spec's seed: a number, or any text.")]
Suite = Annotated[Path, typer.Argument(help="A compiled suite's folder.")]


@app.command("compile")
def compile_(
    spec: Annotated[str, typer.Argument(help="A TOML file, or a shipped suite such as quick or release.")],
    out: Annotated[Path | None, typer.Option("--output", "-o", help="By default out/NAME.")] = None,
    seed: Seed = None,
    count: Annotated[int | None, typer.Option(min=1, help="In place of the spec's count of items.")] = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Processes. Any number gives the same bytes.")
    ] = None,
    scheduler: Annotated[str | None, typer.Option(help="The address of a Dask scheduler to use.")] = None,
) -> None:
    """Turn a spec into a verified, frozen suite. After a kill, the same command resumes."""
    from benchfck.api.compile_any import compile_spec, summary

    with progress("items") as report:
        folder = compile_spec(spec, out, seed, count, jobs, scheduler, report)
    print(summary(folder))


@app.command()
def verify(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A suite, a run or a study.")],
    suite: Annotated[Path | None, typer.Option(help="For a run: its suite, if that has moved.")] = None,
    run: Annotated[
        bool, typer.Option("--run", help="Also run the programs with each encoding's runner.")
    ] = False,
) -> None:
    """Derive a suite's keys, or a run's scores, again and compare."""
    from benchfck.addons.checking import verify_folder

    with progress("items") as report:
        lines = verify_folder(folder, suite, report, run)
    print("\n".join(f"ok: {line}" for line in lines))


@app.command()
def audit(
    suite: Suite,
    other: Annotated[Path | None, typer.Argument(help="A second suite, to count the overlap with.")] = None,
) -> None:
    """Check a suite against its thresholds, or two suites for overlap."""
    from benchfck.addons.checking import audit_overlap, audit_suite

    for line in audit_overlap(suite, other) if other else audit_suite(suite):
        print(line, flush=True)


@app.command()
def show(suite: Suite, task: Annotated[str, typer.Argument(help="A task_id.")]) -> None:
    """Print a task's prompt, its key, and the tape around the probed step."""
    from benchfck.addons.audit.show import show_task
    from benchfck.measuring.run.scoring.display import inert
    from benchfck.tasks.suite.frozen_suite import FrozenSuite

    print(inert(show_task(FrozenSuite(suite), task)))


@app.command()
def census(
    constructors: Annotated[
        list[str] | None, typer.Argument(help="Names or files. By default the suite's.")
    ] = None,
    suite: Annotated[str, typer.Option(help="The suite spec whose gates apply.")] = "release",
    samples: Annotated[int, typer.Option(min=1, help="Draws of each constructor to profile.")] = 15_000,
    gated: Annotated[int, typer.Option(min=0, help="Draws of each to take through the gates.")] = 30,
    seed: Seed = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with every bucket.")] = False,
) -> None:
    """Count the functions that constructors give, their variety, and the share that passes each gate."""
    from benchfck.addons.audit.census import census_text, take_census
    from benchfck.api.compile_any import suite_document
    from benchfck.base.specs import load_document
    from benchfck.tasks.generate.constructor import load_constructor
    from benchfck.tasks.generate.suite_plan import load_plan

    plan = load_plan(suite_document(suite, seed, None))
    if constructors:
        own = [load_constructor(load_document(name, "constructor")) for name in constructors]
        plan = replace(plan, constructors=own)
    with progress("draws") as report:
        result = take_census(plan, samples, gated, report)
    print(json.dumps(result, indent=2) if as_json else census_text(result))
