"""Checking the options of a run: the same for the command line, `run_suite` and a study."""

from collections.abc import Collection
from dataclasses import fields
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, create_model

from benchfck.base.errors import InputError, hint_line, suggest
from benchfck.measuring.run.options import RunOptions, flag_name
from benchfck.measuring.run.providers.apis import wire_format
from benchfck.measuring.run.store.run_records import Price


def options_model(*, without: Collection[str] = ()) -> type[BaseModel]:
    """The fields of `RunOptions`, as a model that checks each value."""
    checked: dict[str, Any] = {}
    for option in fields(RunOptions):
        if option.name not in without:
            notes = option.metadata
            bounded = Field(description=notes.get("help"), **notes.get("bounds", {}))
            tidied = BeforeValidator(notes["tidy"]) if notes.get("tidy") else None
            checked[option.name] = Annotated[option.type, bounded, tidied], option.default
    config = ConfigDict(extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)
    return create_model("Options", __config__=config, **checked)


_EVERY_OPTION = options_model()


def run_options(**given: Any) -> RunOptions:
    try:
        options = RunOptions(**dict(_EVERY_OPTION(**given)))
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0])
        if problem["type"] == "extra_forbidden":
            hint = hint_line(suggest(name, _EVERY_OPTION.model_fields))
            raise InputError(f"there is no option {name!r}{hint}") from None
        raise InputError(f"{flag_name(name)}: {problem['msg'].lower()}") from None
    _check_together(options)
    return options


def _check_together(options: RunOptions) -> None:
    budget = "--budget" if options.budget else "--token-budget" if options.token_budget else ""
    if options.control is None:
        _check_source(options)
    elif _names_a_source(options) or options.model or options.respond:
        raise InputError("a control is no model: it takes no --model, --api, --base-url or --batch")
    elif options.settings or options.system or budget or options.price:
        raise InputError("a control is no model: it takes no setting, price or budget")
    if options.batch and budget:
        raise InputError(f"{budget} cannot stop a batch\n  hint: --dry-run counts it, and --limit cuts it")
    if options.batch and options.adaptive:
        raise InputError("an adaptive run chooses each task by the replies so far, so it cannot be a --batch")
    if options.batch_tokens and not options.batch:
        raise InputError("--batch-tokens splits the files of --batch, which is not given")
    if options.stream and not options.base_url:
        raise InputError("--stream needs --base-url")
    if options.api not in ("transformers", "completions") and (options.plain or options.key_probability):
        flag = "--plain" if options.plain else "--key-probability"
        raise InputError(f"{flag} needs --api transformers or --api completions")
    if options.key_probability and options.base_url and (options.price or budget):
        raise InputError("--key-probability sends each prompt twice, which no --price or budget would count")
    if options.system and options.system != options.system.encode(errors="replace").decode():
        raise InputError("--system: this is not UTF-8 text")
    price_of(options.price)


def _names_a_source(options: RunOptions) -> bool:
    return bool(options.base_url or options.batch or options.api != "chat")


def _check_source(options: RunOptions) -> None:
    api = options.api
    if options.respond:
        if _names_a_source(options):
            raise InputError("respond is the model: it takes no api, base_url or batch")
    elif api == "chat":
        if not options.model or bool(options.base_url) == options.batch:
            raise InputError(
                "give --model NAME with either --base-url URL or --batch, or with --api transformers; "
                "or give --control NAME"
            )
    elif options.batch:
        raise InputError(f"--batch writes Chat Completions requests, so it takes no --api {api}")
    elif api == "transformers":
        if not options.model or options.base_url:
            raise InputError("--api transformers needs --model, a hub name or a folder, and no --base-url")
    elif not (options.model and options.base_url):
        raise InputError(f"--api {api} needs --model and --base-url, such as {wire_format(api).home}")
    elif api == "anthropic" and "max_tokens" not in options.settings:
        raise InputError("--api anthropic needs --max-tokens, since that API has no default")
    elif api == "completions" and (taken := options.settings.keys() & {"prompt", "echo"}):
        raise InputError(f"--param {min(taken)}: only the frozen prompt is sent, and only the reply is read")


def price_of(given: str | tuple[float, float] | None) -> Price | None:
    if given is None:
        return None
    try:
        read, written = map(float, given.replace("$", "").split(",") if isinstance(given, str) else given)
    except ValueError:
        read = written = -1
    if not (0 <= read < 1e9 and 0 <= written < 1e9):
        raise InputError(
            f"--price {given!r:.80}: expected dollars for a million input and output tokens, as in 1.25,10"
        )
    return Price(input=read, output=written)
