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
) -> None:
    """Summarize runs as text, JSON, CSV and one self-contained HTML page."""
    from benchfck.report.build import write_report
    from benchfck.report.terminal import terminal_summary

    written = write_report(runs, output, suites=suite or (), keys=not no_keys)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Arabic labels, in a console that lacks them
    print(terminal_summary(written.report), end="\n\n")
    print("Numbers:", *written.data_files)
    if not no_keys:
        print("The page holds answer keys; --no-keys leaves them out.")
    print("Report:", written.page)
