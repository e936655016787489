"""Commands that make and check suites."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from benchfck.cli.terminal import progress, show

app = typer.Typer()

Seed = Annotated[str | None, typer.Option(help="In place of the spec's seed: a number, or any text.")]
Suite = Annotated[Path, typer.Argument(help="A compiled suite's folder.")]


@app.command("compile")
def compile_(
    spec: Annotated[str, typer.Argument(help="A TOML file, or a shipped suite such as ladder.")],
    out: Annotated[Path | None, typer.Option("--output", "-o", help="By default out/NAME.")] = None,
    seed: Seed = None,
    count: Annotated[int | None, typer.Option(min=1, help="Programs, in place of the spec's count.")] = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Processes. Any number gives the same bytes.")
    ] = None,
    scheduler: Annotated[str | None, typer.Option(help="The address of a Dask scheduler to use.")] = None,
) -> None:
    """Turn a spec into a frozen suite of tasks and their answers.

    If it is interrupted, the same command resumes.
    """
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
    """Work out a suite's answers, or a run's scores, again and compare."""
    from benchfck.addons.checking import verify_folder

    with progress("items") as report:
        lines = verify_folder(folder, suite, report, run)
    print("\n".join(f"ok: {line}" for line in lines))


@app.command()
def audit(
    suite: Suite,
    other: Annotated[Path | None, typer.Argument(help="A second suite, to count the overlap with.")] = None,
) -> None:
    """Show what guessing scores on a suite, or whether two suites overlap."""
    from benchfck.addons.checking import audit_overlap, audit_suite

    for line in audit_overlap(suite, other) if other else audit_suite(suite):
        print(line, flush=True)


@app.command("show")
def show_(
    suite: Suite,
    task: Annotated[str, typer.Argument(help="A task_id.")],
) -> None:
    """Print a task's prompt, its answer, and the run that gives it."""
    from benchfck.addons.audit.show import show_task
    from benchfck.tasks.suite.frozen_suite import FrozenSuite

    show(show_task(FrozenSuite(suite), task))


@app.command()
def census(
    constructors: Annotated[
        list[str] | None, typer.Argument(help="Names or files. By default the suite's.")
    ] = None,
    suite: Annotated[str, typer.Option(help="The suite spec whose gates apply.")] = "release",
    samples: Annotated[int, typer.Option(min=1, help="Programs to draw from each constructor.")] = 15_000,
    gated: Annotated[int, typer.Option(min=0, help="How many of each to take through the gates.")] = 30,
    seed: Seed = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with every bucket.")] = False,
) -> None:
    """Count the different programs that a constructor can give.

    It also shows what share of them passes each gate, the tests that a program must pass to be used.
    """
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
