"""Commands for people who write specs or change the compiler."""

import json
from pathlib import Path
from typing import Annotated

import typer

from benchfck.base.errors import CheckFailed
from benchfck.cli.terminal import progress, show

app = typer.Typer()
golden = typer.Typer(help="Compare what the compiler makes with stored copies.", no_args_is_help=True)
app.add_typer(golden, name="golden")

Cases = Annotated[Path, typer.Argument(metavar="[DIR]", help="A folder of *.case.toml and *.ir files.")]


@app.command()
def new(
    kind: Annotated[
        str, typer.Argument(help="suite, encoding, constructor, pipeline, template, case or study.")
    ],
    name: Annotated[str, typer.Argument(help="The file to write, without .toml.")],
    private: Annotated[
        bool, typer.Option("--private", help="For a suite: draw a secret 128-bit seed.")
    ] = False,
) -> None:
    """Write a commented, working start for a spec."""
    from benchfck.addons.authoring.starters import write_starter

    print(write_starter(kind, name, private))


@app.command()
def check(
    file: Annotated[str, typer.Argument(help="A spec of any kind, or the name of a shipped one.")],
    kind: Annotated[str | None, typer.Option(help="Its kind, where its keys do not tell.")] = None,
    suite: Annotated[str, typer.Option(help="The suite spec to try it in.")] = "quick",
    run: Annotated[
        bool, typer.Option("--run", help="For an encoding: run its text with the commands in its [runner].")
    ] = False,
) -> None:
    """Check one spec, and show a sample of what it gives."""
    from benchfck.addons.checking import check_file

    show("\n".join(check_file(file, kind, suite, run)))


@app.command("list")
def list_() -> None:
    """List the suites, encodings and other specs that ship."""
    from benchfck.addons.authoring.catalogue import listing

    print(listing())


@app.command()
def schema(
    kind: Annotated[
        str,
        typer.Argument(help="suite, encoding, constructor, pipeline, template, questions, case or study."),
    ],
) -> None:
    """Print the JSON Schema of a kind of spec, for editors."""
    from benchfck.addons.authoring.catalogue import schema
    from benchfck.addons.study.verify_study import study_schema

    print(json.dumps(study_schema() if kind.lower() == "study" else schema(kind.lower()), indent=2))


@app.command()
def selfcheck(
    count: Annotated[int, typer.Option(min=1, max=10_000_000, help="How many programs.")] = 10_000,
    shard: Annotated[str, typer.Option(help="The part of them to check, such as 2/4.")] = "1/1",
    seed: Annotated[str, typer.Option(help="Chooses the programs.")] = "0",
    encoding: Annotated[list[str] | None, typer.Option(help="Repeatable. By default all that ship.")] = None,
    jobs: Annotated[int | None, typer.Option(min=1, help="Processes. By default one a core.")] = None,
) -> None:
    """Check every pass and encoding on many random programs."""
    from benchfck.addons.authoring.selfcheck_shards import check_population
    from benchfck.base.specs import require_seed

    with progress("programs") as report:
        result = check_population(require_seed(seed), count, shard, encoding or [], jobs, report)
    print(result)


@golden.command("check")
def golden_check(
    folder: Cases = Path("golden"),
    every_diff: Annotated[
        bool, typer.Option("--all", help="Show every diff, not only each case's first.")
    ] = False,
) -> None:
    """Compare each case with its snapshots. Writes nothing."""
    from benchfck.addons.authoring.golden import describe, review_folder

    reviews = review_folder(folder)
    if unclean := [review for review in reviews if not review.clean]:
        print("\n\n".join("\n".join(describe(review, every_diff)) for review in unclean), flush=True)
        mendable = not any(review.fault for review in unclean)
        hint = "\n  hint: if you meant this, `benchfck golden update` accepts it" if mendable else ""
        raise CheckFailed(f"{len(unclean)} of {len(reviews)} golden cases differ{hint}")
    print(f"ok: {len(reviews)} golden cases match")


@golden.command("update")
def golden_update(folder: Cases = Path("golden")) -> None:
    """Accept today's output, unless a pass changes a program's meaning."""
    from benchfck.addons.authoring.golden import accept, review_folder

    print("\n".join(accept(review_folder(folder))) or "nothing to update")
