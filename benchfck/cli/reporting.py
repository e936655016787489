"""`benchfck report` and `benchfck study`."""

import io
import sys
from pathlib import Path
from typing import Annotated

import typer

from benchfck.cli.progress import progress

app = typer.Typer()

# More runs than this are printed as one table only.
_MOST_HEADLINES = 8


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
    from benchfck.api.reporting import report_runs
    from benchfck.families.reading.scoring import Parser
    from benchfck.report.figures.tables import NEEDS_XELATEX
    from benchfck.report.terminal import all_tables, headline
    from benchfck.report.top import top_as_text

    parser: Parser = "strict_exact" if strict else "permissive_extract"
    written = report_runs(runs, output, suites=suite or (), keys=not no_keys, figures=figures, parser=parser)
    _print_any_letter()
    several, few = len(written.runs) > 1, len(written.runs) <= _MOST_HEADLINES
    if few:
        print(headline(written.report, parser), end="\n\n")
    if several:
        print(top_as_text(written.report, written.outline, with_cautions=not few), end="\n\n")
    if tables:
        print(all_tables(written.report, parser), end="\n\n")
    print("Numbers:", *(written.data_files if few else ["in each run's report/"]))
    if figures:
        top = sum(path.parent == figures for path in written.figure_files)
        print(f"Figures: {top} files in {figures}, and {len(written.figure_files) - top} in its more/")
        tables_written = (path for path in written.figure_files if path.suffix == ".tex")
        if any(NEEDS_XELATEX in path.read_text(encoding="utf-8") for path in tables_written):
            print("Some LaTeX tables have letters that need XeLaTeX or LuaLaTeX. They say so at their top.")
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
    from benchfck.api.running import Listener
    from benchfck.api.study.conducting import conduct_study
    from benchfck.run.scoring.display import inert

    _print_any_letter()
    listener = Listener(lambda warning: print(f"warning: {inert(warning)}", file=sys.stderr), progress)
    result = conduct_study(file, output, seed=seed, jobs=jobs, dry_run=dry_run, listener=listener)
    if result.text:
        print(result.text, flush=True)
    result.check()


def _print_any_letter() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Arabic labels, in a console that lacks them
