"""The command line: arguments and wiring. Commands import what they need when they run."""

import gc
import io
import os
import sys
from typing import Any

import typer
from typer.core import TyperGroup

from benchfck.base.errors import BenchfckError
from benchfck.cli import authoring, compiling, programs, reporting, running

_JOBS = {
    "Measure models": ("measure", "study", "run", "score", "report"),
    "Make tasks": ("list", "compile", "export"),
    "Check a result": ("verify", "audit", "show", "trace"),
    "Write your own specs": ("new", "check", "schema", "census"),
    "Use and test the compiler": ("lower", "exec", "golden", "selfcheck"),
}


class _CommandsByJob(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        """Each with the whole first sentence of its help."""
        width = max(map(len, self.commands))
        for job, names in _JOBS.items():
            rows = [(name.ljust(width), self.commands[name].get_short_help_str(200)) for name in names]
            with formatter.section(job):
                formatter.write_dl(rows)


def build_app() -> typer.Typer:
    app = typer.Typer(
        cls=_CommandsByJob,
        help="Measure how far a language model can follow a program, on fresh tasks with exact answers.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    for module in (compiling, running, reporting, programs, authoring):
        app.add_typer(module.app)
    return app


def tune_process() -> None:
    # Nothing here multiplies large matrices, and idle BLAS threads spin on every core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # The work makes few cycles, and each collection walks all that numba has loaded.
    gc.set_threshold(100_000)


def main() -> None:
    tune_process()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Arabic labels, in a console that lacks them
    try:
        build_app()(prog_name="benchfck")
    except BenchfckError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(error.exit_status)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        print(f"error: {place}{error.strerror or error}", file=sys.stderr)
        sys.exit(2 if error.filename else 1)
    finally:
        gc.freeze()  # spares a last collection on the way out
