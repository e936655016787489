"""The commands that get replies, score them and trace the scores."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from benchfck.base.errors import CheckFailed, InputError
from benchfck.cli.progress import progress

if TYPE_CHECKING:
    from benchfck.run.endpoint import Limits
    from benchfck.run.records import RunInfo
    from benchfck.run.store import RunWriter
    from benchfck.suite.reader import FrozenSuite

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
    from benchfck.run.chat import settings_of
    from benchfck.run.plan import select
    from benchfck.run.records import RunInfo
    from benchfck.suite.reader import FrozenSuite

    named = {
        "temperature": temperature,
        "max_tokens": max_tokens,
        "max_completion_tokens": max_completion_tokens,
        "reasoning_effort": reasoning_effort,
    }
    settings = settings_of(named, param or [])
    if control is not None and (model or base_url or batch or settings or token_budget):
        raise InputError("a control is no model: it takes no --model, --base-url, --batch, setting or budget")
    if control is None and (not model or bool(base_url) == batch):
        raise InputError("give --model NAME with either --base-url URL or --batch; or give --control NAME")
    if batch and token_budget:
        raise InputError("--token-budget cannot stop a batch\n  hint: --dry-run counts its tokens")
    frozen = FrozenSuite(suite)
    info = RunInfo(
        suite_id=frozen.suite_id,
        source="control" if control is not None else "batch" if batch else "endpoint",
        model=_printable(model or (control or "").strip().lower()),
        settings=settings,
        selection=select(frozen, family or [], encoding or [], tier or [], repeats),
    )
    if base_url:
        from benchfck.run.endpoint import Limits, api_key, checked_url

        info.base_url = checked_url(base_url)
        if not dry_run:
            return _ask(
                output,
                frozen,
                info,
                api_key(api_key_env),
                Limits(concurrency, timeout, retries, token_budget),
            )
    elif control is not None:
        from benchfck.controls import control_selection

        info.selection = control_selection(info.model, frozen, info.selection)
    if dry_run:
        return _count(output, frozen, info)
    return _write_batch(output, frozen, info) if batch else _answer_as_control(output, frozen, info)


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
    from benchfck.run.importing import imported
    from benchfck.suite.reader import FrozenSuite

    with imported(FrozenSuite(suite), responses, output, model and _printable(model)) as writer:
        _finish(writer)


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


def _printable(name: str) -> str:
    if not name.isprintable():
        raise InputError(f"{name!r} is not a name: it holds a character that cannot be printed")
    return name


def _show(text: str) -> None:
    from benchfck.run.display import inert

    encoding = sys.stdout.encoding or "utf-8"
    print(inert(text).encode(encoding, "backslashreplace").decode(encoding))


def _warn(message: str) -> None:
    from benchfck.run.display import inert

    print(f"warning: {inert(message)}", file=sys.stderr)


def _count(output: Path, suite: "FrozenSuite", info: "RunInfo") -> None:
    from benchfck.run.display import estimate
    from benchfck.run.plan import plan_of
    from benchfck.run.store import settle

    _show(estimate(plan_of(output, suite, settle(output, info).selection), info))


def _write_batch(output: Path, suite: "FrozenSuite", info: "RunInfo") -> None:
    from benchfck.run.batch import export_batch
    from benchfck.run.store import open_run

    with open_run(output, suite, info) as writer:
        paths = export_batch(writer)
    for path in paths:
        _show(str(path))
    next_step = f"submit each file, then: benchfck score {suite.folder} RESULTS.jsonl -o {output}"
    print(next_step if paths else "every response is stored already", file=sys.stderr)


def _answer_as_control(output: Path, suite: "FrozenSuite", info: "RunInfo") -> None:
    from benchfck.controls import run_control
    from benchfck.run.store import open_run

    with open_run(output, suite, info) as writer:
        with progress("answering") as advance:
            run_control(writer, advance)
        _finish(writer)


def _ask(output: Path, suite: "FrozenSuite", info: "RunInfo", key: str, limits: "Limits") -> None:
    from benchfck.run.display import inert
    from benchfck.run.records import ERRORS, RESPONSES
    from benchfck.run.runner import ask_endpoint
    from benchfck.run.store import open_run

    with open_run(output, suite, info) as writer:
        try:
            with progress("asking") as advance:
                ending = ask_endpoint(writer, key, limits, advance, _warn)
        except KeyboardInterrupt:
            print(
                "\ninterrupted: every reply so far is stored, and the same command resumes", file=sys.stderr
            )
            raise typer.Exit(130) from None
        if (output / RESPONSES).stat().st_size:
            _finish(writer)
    if ending.over_budget:
        _warn(f"stopped at the budget of {limits.token_budget:,} tokens; a larger --token-budget resumes")
    if ending.failures:
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in ending.failures.most_common())
        cause = ending.stopped_by or f"some requests brought no reply ({kinds})"
        raise CheckFailed(
            f"{inert(cause)}\n  hint: the failures are in {output / ERRORS}; the same command asks only for "
            "what is missing"
        )


def _finish(writer: "RunWriter") -> None:
    from benchfck.run.display import overview, warnings_of
    from benchfck.run.records import ERRORS, RESPONSES
    from benchfck.run.scoring import score_run

    folder = writer.run.folder
    if not writer.run.suite.has_private:
        command = f"benchfck score SUITE {folder / RESPONSES} -o {folder}"
        _warn(f"not scored, since the suite's private/ folder is absent; where it is present, run: {command}")
        return
    summary = score_run(writer)
    _show(overview(writer.run.info, summary))
    for warning in warnings_of(summary):
        _warn(warning)
    if (
        writer.run.info.source != "endpoint"
        and summary.responses < summary.expected
        and (folder / ERRORS).exists()
    ):
        _warn(f"some lines hold errors instead of replies, and count as missing: see {folder / ERRORS}")
