"""`benchfck report` and `benchfck study`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from benchfck.base.errors import InputError
from benchfck.cli.terminal import progress, show, warn

app = typer.Typer()


@app.command()
def report(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN", help="The folders of runs, or of one study.")],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE.html",
            help="Where to write the page. By default RUN/report.html, or comparison.html for several runs.",
        ),
    ] = None,
    no_keys: Annotated[
        bool,
        typer.Option(
            "--no-keys", help="Leave out the right answers and the replies, so that you can publish."
        ),
    ] = False,
    suite: Annotated[
        list[Path] | None,
        typer.Option(metavar="DIR", help="Where a run's suite is now, if it has moved. May be repeated."),
    ] = None,
    figures: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Also write each plot as SVG and PDF, and each table as CSV and LaTeX."
        ),
    ] = None,
    tables: Annotated[bool, typer.Option("--tables", help="Print every table of the page too.")] = False,
    strict: Annotated[
        bool,
        typer.Option("--strict", help="Count only replies in the exact format asked for as right."),
    ] = False,
) -> None:
    """Print the results of runs, and write them as an HTML page, JSON and CSV."""
    from benchfck.addons.study.conducting import report_study
    from benchfck.addons.study.folder import is_study
    from benchfck.api.write_report import report_runs
    from benchfck.measuring.report.terminal import headline

    studies = [folder for folder in runs if is_study(folder)]
    if studies and len(runs) > 1:
        raise InputError(f"{studies[0]}: name a study alone\n  hint: or name its runs, under runs/")
    write = partial(report_study, studies[0]) if studies else partial(report_runs, runs)
    parser = "strict_exact" if strict else "permissive_extract"
    written = write(output, suites=suite or (), keys=not no_keys, figures=figures, parser=parser)
    print(headline(written.contents, all_tables=tables))
    print("Numbers:", *(["in each run's report/"] if studies else written.data_files[-2:]))
    if figures:
        print(f"Figures: {len(written.figure_files)} files in {figures}")
    if not no_keys:
        print("The page holds answer keys; --no-keys leaves them out.")
    print("Report:", written.page)


@app.command()
def study(
    file: Annotated[Path, typer.Argument(help="A study's TOML file. `benchfck new study NAME` writes one.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The study's folder.")],
    seed: Annotated[str | None, typer.Option(help="The suite's seed, in place of the file's.")] = None,
    jobs: Annotated[int | None, typer.Option(min=1, help="How many processes compile the suite.")] = None,
    dry_run: Annotated[
        bool,
        typer.Option("--dry-run", help="Show what each run may cost, and send nothing."),
    ] = False,
) -> None:
    """Run many models and settings on one suite, and rank them. The same command resumes."""
    from benchfck.addons.study.conducting import conduct_study
    from benchfck.api.run_suite import Listener

    listener = Listener(warn, progress)
    result = conduct_study(file, output, seed=seed, jobs=jobs, dry_run=dry_run, listener=listener)
    show(result.text)
    result.check()
