"""`benchfck report` and `benchfck study`."""

import io
import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from benchfck.base.errors import InputError
from benchfck.cli.progress import progress

app = typer.Typer()


@app.command()
def report(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN", help="Scored runs, or one study.")],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE.html",
            help="The page. Defaults to RUN/report.html, or to comparison.html in the first of several runs.",
        ),
    ] = None,
    no_keys: Annotated[
        bool,
        typer.Option(
            "--no-keys", help="For publishing: leave out keys, and the replies that would tell them."
        ),
    ] = False,
    suite: Annotated[
        list[Path] | None,
        typer.Option(metavar="DIR", help="A run's suite, if it has moved. May be repeated."),
    ] = None,
    figures: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Also write each plot as SVG and PDF, and each table as CSV and LaTeX."
        ),
    ] = None,
    tables: Annotated[bool, typer.Option("--tables", help="Print every table, after the headline.")] = False,
    strict: Annotated[
        bool, typer.Option("--strict", help="Show the strict parser's numbers, not the permissive one's.")
    ] = False,
) -> None:
    """Summarize runs as a headline, JSON, CSV and one self-contained HTML page."""
    from benchfck.addons.study.folder import is_study
    from benchfck.addons.study.study_report import report_study
    from benchfck.api.write_report import report_runs
    from benchfck.measuring.report.terminal import headline

    studies = [folder for folder in runs if is_study(folder)]
    if studies and len(runs) > 1:
        raise InputError(f"{studies[0]}: a study is reported alone\n  hint: or name its runs, under runs/")
    write = partial(report_study, studies[0]) if studies else partial(report_runs, runs)
    parser = "strict_exact" if strict else "permissive_extract"
    written = write(output, suites=suite or (), keys=not no_keys, figures=figures, parser=parser)
    _print_any_letter()
    print(headline(written.contents, all_tables=tables))
    print("Numbers:", *(["in each run's report/"] if studies else written.data_files[-2:]))
    if figures:
        print(f"Figures: {len(written.figure_files)} files in {figures}")
    if not no_keys:
        print("The page holds answer keys; --no-keys leaves them out.")
    print("Report:", written.page)


@app.command()
def study(
    file: Annotated[Path, typer.Argument(help="A study's TOML file; `benchfck new study NAME` writes one.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The study's folder.")],
    seed: Annotated[str | None, typer.Option(help="In place of the file's seed for the suite.")] = None,
    jobs: Annotated[int | None, typer.Option(min=1, help="Processes that compile the suite.")] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Compile the suite, and price every cell. Ask nothing.")
    ] = False,
) -> None:
    """Run many models and settings on one suite, and rank them. The same command resumes."""
    from benchfck.addons.study.conducting import conduct_study
    from benchfck.api.run_suite import Listener
    from benchfck.measuring.run.scoring.display import inert

    _print_any_letter()
    listener = Listener(lambda warning: print(f"warning: {inert(warning)}", file=sys.stderr), progress)
    result = conduct_study(file, output, seed=seed, jobs=jobs, dry_run=dry_run, listener=listener)
    if result.text:
        print(result.text, flush=True)
    result.check()


def _print_any_letter() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Arabic labels, in a console that lacks them
