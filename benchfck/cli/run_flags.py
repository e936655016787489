"""The flags that `run` and `measure` share. Each is a field of `RunOptions`, which checks it."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

import typer

from benchfck.base.errors import InputError

Command = TypeVar("Command", bound=Callable[..., None])
PriceOption = Annotated[
    str | None, typer.Option(metavar="IN,OUT", help="Dollars for a million input and output tokens.")
]


def takes_run_options(command: Command) -> Command:
    """Typer reads flags from a signature, so those of `_flags` take the place of `**given`."""
    signature = inspect.signature(command)
    own = [each for each in signature.parameters.values() if each.kind != each.VAR_KEYWORD]
    shared = inspect.signature(_flags).parameters.values()
    command.__signature__ = signature.replace(parameters=[*own, *shared])  # type: ignore[attr-defined]
    return command


def with_one_model(given: dict[str, Any]) -> dict[str, Any]:
    """--model is read as a list, since otherwise the last of several would win without a word."""
    models = list(dict.fromkeys(given["model"] or ()))
    if len(models) > 1:
        raise InputError("--model: a run has one model\n  hint: `benchfck study` compares several")
    return given | {"model": models[0] if models else None}


def _flags(
    model: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="The model to ask for; for transformers, a hub name or a folder."),
    ] = None,
    api: Annotated[
        str, typer.Option(metavar="NAME", help="chat, responses, anthropic or transformers.")
    ] = "chat",
    base_url: Annotated[
        str | None, typer.Option(metavar="URL", help="The endpoint, usually ending in /v1.")
    ] = None,
    batch: Annotated[
        bool, typer.Option("--batch", help="Write OpenAI Batch request files instead of calling an endpoint.")
    ] = False,
    control: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Answer with no model: perfect, slip-every-K, pointer-off-by-one, no-wrap, drift-after-K, "
            "stop-at-K, or a baseline such as most-common.",
        ),
    ] = None,
    family: Annotated[list[str] | None, typer.Option(metavar="T1,T2", help="Only these families.")] = None,
    encoding: Annotated[list[str] | None, typer.Option(metavar="E0,E2", help="Only these encodings.")] = None,
    tier: Annotated[list[str] | None, typer.Option(metavar="1,2", help="Only these tiers.")] = None,
    template: Annotated[list[str] | None, typer.Option(metavar="ID", help="Only these templates.")] = None,
    repeats: Annotated[int, typer.Option(min=1, max=1000, metavar="N", help="Replies to each task.")] = 1,
    adaptive: Annotated[
        int | None,
        typer.Option(
            min=1,
            metavar="N",
            help="N requests for each family, encoding and template, chosen by the replies so far.",
        ),
    ] = None,
    system: Annotated[
        str | None, typer.Option(metavar="TEXT", help="A system message for every request.")
    ] = None,
    no_prefill: Annotated[
        bool, typer.Option("--no-prefill", help="Leave out a prompt's last assistant turn.")
    ] = False,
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
    stream: Annotated[
        bool, typer.Option("--stream", help="Stream replies, so that a gateway does not cut off a slow one.")
    ] = False,
    context: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="The server's context in tokens, to be warned past it."),
    ] = None,
    api_key_env: Annotated[
        str | None, typer.Option(metavar="NAME", help="The variable with the key, if not the API's own.")
    ] = None,
    concurrency: Annotated[
        int, typer.Option(min=1, max=512, metavar="N", help="Requests in flight; for transformers, a batch.")
    ] = 4,
    timeout: Annotated[
        int, typer.Option(min=1, max=86_400, metavar="SECONDS", help="For one try, from start to end.")
    ] = 1800,
    retries: Annotated[int, typer.Option(min=0, metavar="N", help="Tries after the first.")] = 5,
    limit: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="At most N more requests now.")
    ] = None,
    price: PriceOption = None,
    budget: Annotated[
        float | None,
        typer.Option(metavar="DOLLARS", help="Stop before the whole run costs more. Needs --price."),
    ] = None,
    token_budget: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Stop before the whole run passes this many tokens."),
    ] = None,
    batch_tokens: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="At most N prompt tokens in each --batch file.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Count requests, tokens and dollars; send nothing.")
    ] = False,
) -> None: ...
