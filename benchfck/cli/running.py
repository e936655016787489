"""The commands that get replies, score them and trace the scores."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

import typer

from benchfck.cli.run_flags import flag_of, takes_run_options, with_one_model
from benchfck.cli.terminal import progress, show, warn
from benchfck.cli.training import write_tasks
from benchfck.measuring.run.options import checked_name

app = typer.Typer()
export = typer.Typer(help="Write a suite out for another tool.", no_args_is_help=True)

Suite = Annotated[Path, typer.Argument(metavar="SUITE", help="A compiled suite's folder.")]
Output = Annotated[Path, typer.Option("--output", "-o", metavar="RUN", help="The run's folder.")]


@app.command()
@takes_run_options
def run(suite: Suite, output: Output, **given: Any) -> None:
    """Ask a model a compiled suite's tasks, and score the replies.

    If the run is interrupted, the same command goes on where it stopped.
    """
    from benchfck.api.run_options import run_options
    from benchfck.api.run_suite import Listener, carry_out
    from benchfck.tasks.suite.frozen_suite import FrozenSuite

    options = run_options(**with_one_model(given))
    with _resumable():
        result = carry_out(FrozenSuite(suite), output, options, Listener(warn, progress))
    show(result.text)
    if options.batch and not options.dry_run:
        command = shlex.join(["benchfck", "score", str(suite), "RESULTS.jsonl", "-o", str(output)])
        advice = f"submit each file, then: {command}" if result.text else "every response is stored already"
        print(advice, file=sys.stderr)
    result.check()


@app.command()
@takes_run_options
def measure(
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="DIR", help="The folder for the tasks, replies and report."),
    ],
    spec: Annotated[
        str, typer.Argument(metavar="[SUITE]", help="A suite's spec or name, or a compiled suite's folder.")
    ] = "ladder",
    seed: Annotated[
        str | None, typer.Option(help="A number or any text. By default a fresh one is drawn.")
    ] = None,
    count: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Make N programs, not the spec's number.")
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Make the tasks in N processes.")
    ] = None,
    **given: Any,
) -> None:
    """Find how far a model can follow a program.

    This makes fresh tasks, chooses each from the replies so far, and writes a report. By default it sends
    120 requests for each horizon. If it is interrupted, the same command goes on where it stopped.
    """
    from benchfck.api.measure import SuiteSource, measure_model
    from benchfck.api.run_suite import Listener

    with _resumable():
        source = SuiteSource(spec=spec, seed=seed, count=count)
        result = measure_model(source, output, jobs, with_one_model(given), Listener(warn, progress))
    show(result.text)
    result.check()


@app.command()
def score(
    suite: Suite,
    responses: Annotated[
        Path,
        typer.Argument(
            metavar="RESPONSES.jsonl",
            help='Lines or an array of {"task_id": ..., "response": ...}, or OpenAI Batch results.',
        ),
    ],
    output: Output,
    model: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Names the run in reports. Defaults to the file's name."),
    ] = None,
    price: Annotated[str | None, flag_of("price")] = None,
    newest_parser: Annotated[
        bool | None,
        typer.Option(
            "--newest-parser/--frozen-parser",
            help="Score with this release's parsers, or with those that the suite froze.",
        ),
    ] = None,
) -> None:
    """Score replies that were obtained anywhere."""
    from benchfck.api import run_suite as running
    from benchfck.api.run_options import price_of
    from benchfck.measuring.run.exchange.importing import imported
    from benchfck.tasks.answers.scoring import PARSER_VERSION
    from benchfck.tasks.suite.frozen_suite import FrozenSuite

    frozen, name = FrozenSuite(suite), model and checked_name(model)
    version = {None: None, True: PARSER_VERSION, False: frozen.parser_version}[newest_parser]
    with imported(frozen, responses, output, name, parser_version=version, price=price_of(price)) as writer:
        show(running.score(writer, warn).text)


@app.command()
def trace(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A run's folder.")],
    name: Annotated[str, typer.Argument(metavar="ID", help="The id of a task, a program or a template.")],
    suite: Annotated[Path | None, typer.Option(metavar="DIR", help="The suite, if it has moved.")] = None,
) -> None:
    """Show the prompt, the reply and the score of a task.

    Given a program's id or a template's, it lists the scores of all their tasks.
    """
    from benchfck.measuring.run.scoring import provenance as tracing
    from benchfck.measuring.run.store.stored_run import StoredRun

    for block in tracing.trace(StoredRun(run, suite), name):
        show(block)


@export.command("lm-eval")
def export_lm_eval(
    suite: Suite,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to give to --include_path.")
    ] = Path("lm-eval-tasks"),
) -> None:
    """Write a task folder for lm-evaluation-harness."""
    from benchfck.addons.adapters.lm_eval_export import export_tasks
    from benchfck.tasks.suite.frozen_suite import FrozenSuite

    show(export_tasks(FrozenSuite(suite), output))
    if not find_spec("lm_eval"):
        warn('lm-evaluation-harness is not installed; in a clone of benchfck, run: pip install ".[lm-eval]"')


export.command("tasks")(write_tasks)
app.add_typer(export, name="export")


@contextmanager
def _resumable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        print("\ninterrupted: every reply so far is stored, and the same command resumes", file=sys.stderr)
        raise typer.Exit(130) from None
