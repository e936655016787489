"""The commands that get replies, score them and trace the scores."""

import sys
from pathlib import Path
from typing import Annotated, TextIO

import typer

from benchfck.cli.progress import progress

app = typer.Typer()
export = typer.Typer(help="Write a suite out for another tool.", no_args_is_help=True)

Suite = Annotated[Path, typer.Argument(metavar="SUITE", help="A compiled suite's folder.")]
Output = Annotated[Path, typer.Option("--output", "-o", metavar="RUN", help="The run's folder.")]


@app.command()
def run(
    suite: Suite,
    output: Output,
    model: Annotated[str | None, typer.Option(metavar="NAME", help="The model to ask for.")] = None,
    base_url: Annotated[
        str | None, typer.Option(metavar="URL", help="An OpenAI-compatible endpoint, usually ending in /v1.")
    ] = None,
    batch: Annotated[
        bool, typer.Option("--batch", help="Write OpenAI Batch request files instead of calling an endpoint.")
    ] = False,
    control: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Answer with no model: perfect, pointer-off-by-one, no-wrap, drift-after-K, most-common, "
            "initial-state, unedited-output or echo-input.",
        ),
    ] = None,
    family: Annotated[list[str] | None, typer.Option(metavar="T1,T2", help="Only these families.")] = None,
    encoding: Annotated[list[str] | None, typer.Option(metavar="E0,E2", help="Only these encodings.")] = None,
    tier: Annotated[list[str] | None, typer.Option(metavar="1,2", help="Only these size tiers.")] = None,
    repeats: Annotated[int, typer.Option(min=1, max=1000, metavar="N", help="Replies to each task.")] = 1,
    temperature: Annotated[float | None, typer.Option(min=0, metavar="X", help="Sent only if set.")] = None,
    max_tokens: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="The output limit, as most servers name it.")
    ] = None,
    max_completion_tokens: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="The output limit, as OpenAI names it.")
    ] = None,
    reasoning_effort: Annotated[str | None, typer.Option(metavar="LEVEL", help="Sent only if set.")] = None,
    param: Annotated[
        list[str] | None, typer.Option(metavar="KEY=VALUE", help="Any other request parameter; JSON or text.")
    ] = None,
    api_key_env: Annotated[
        str | None, typer.Option(metavar="NAME", help="The variable with the key, if not OPENAI_API_KEY.")
    ] = None,
    concurrency: Annotated[int, typer.Option(min=1, max=512, metavar="N", help="Requests in flight.")] = 4,
    timeout: Annotated[int, typer.Option(min=1, max=86_400, metavar="SECONDS", help="For one try.")] = 1800,
    retries: Annotated[int, typer.Option(min=0, metavar="N", help="Tries after the first.")] = 5,
    token_budget: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Stop before the whole run passes this many tokens."),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Count requests and tokens; send and write nothing.")
    ] = False,
) -> None:
    """Ask a model or a control for a suite's answers, and score them. The same command again resumes."""
    options = {name: value for name, value in locals().items() if name not in ("suite", "output")}
    from benchfck.api.running import run_suite

    try:
        run_suite(suite, output, **options, progress=progress, show=_show, warn=_warn)
    except KeyboardInterrupt:
        print("\ninterrupted: every reply so far is stored, and the same command resumes", file=sys.stderr)
        raise typer.Exit(130) from None


@app.command()
def score(
    suite: Suite,
    responses: Annotated[
        Path,
        typer.Argument(
            metavar="RESPONSES.jsonl",
            help='Lines of {"task_id": ..., "response": ...}, or OpenAI Batch results.',
        ),
    ],
    output: Output,
    model: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Names the run in reports. Defaults to the file's name."),
    ] = None,
) -> None:
    """Score replies that were obtained anywhere."""
    from benchfck.api.running import score_and_show
    from benchfck.run.chat import checked_name
    from benchfck.run.importing import imported
    from benchfck.suite.reader import FrozenSuite

    with imported(FrozenSuite(suite), responses, output, model and checked_name(model)) as writer:
        score_and_show(writer, _show, _warn)


@app.command()
def trace(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A run's folder.")],
    name: Annotated[str, typer.Argument(metavar="ID", help="The id of a task, an item or a template.")],
    suite: Annotated[Path | None, typer.Option(metavar="DIR", help="The suite, if it has moved.")] = None,
) -> None:
    """Follow a score back to its reply, prompt, template, item and spec, or those to all their scores."""
    from benchfck.run import trace as tracing
    from benchfck.run.reader import StoredRun

    for block in tracing.trace(StoredRun(run, suite), name):
        _show(block)


@export.command("lm-eval")
def export_lm_eval(
    suite: Suite,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to give to --include_path.")
    ] = Path("lm-eval-tasks"),
) -> None:
    """Write a task folder for lm-evaluation-harness."""
    from importlib.util import find_spec

    from benchfck.run.lm_eval_export import export_tasks
    from benchfck.suite.reader import FrozenSuite

    _show(export_tasks(FrozenSuite(suite), output))
    if not find_spec("lm_eval"):
        _warn('lm-evaluation-harness is not installed; in a clone of benchfck, run: pip install ".[lm-eval]"')


app.add_typer(export, name="export")


def _show(text: str, file: TextIO | None = None) -> None:
    from benchfck.run.display import inert

    encoding = (file or sys.stdout).encoding or "utf-8"
    print(inert(text).encode(encoding, "backslashreplace").decode(encoding), file=file)


def _warn(message: str) -> None:
    _show(f"warning: {message}", sys.stderr)
