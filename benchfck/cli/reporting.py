"""`benchfck report`."""

import io
import sys
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def report(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN", help="Scored runs.")],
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
    from benchfck.api.reporting import report_runs
    from benchfck.families.reading.scoring import Parser
    from benchfck.report.terminal import all_tables, headline

    parser: Parser = "strict_exact" if strict else "permissive_extract"
    written = report_runs(runs, output, suites=suite or (), keys=not no_keys, figures=figures, parser=parser)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Arabic labels, in a console that lacks them
    print(headline(written.report, parser), end="\n\n")
    if tables:
        print(all_tables(written.report, parser), end="\n\n")
    print("Numbers:", *written.data_files)
    if figures:
        print(f"Figures: {len(written.figure_files)} files in {figures}")
    if not no_keys:
        print("The page holds answer keys; --no-keys leaves them out.")
    print("Report:", written.page)
