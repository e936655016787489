"""The options of a run, checked: the same for the command line, `measure` and `run_suite`."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from benchfck.base.errors import InputError, hint_line, suggest
from benchfck.run.providers.apis import WIRE_FORMATS
from benchfck.run.providers.settings import checked_name, settings_of
from benchfck.run.store.records import MAX_REPEATS, Api, Price

_NAMED_SETTINGS = ("temperature", "max_tokens", "max_completion_tokens", "reasoning_effort")


def _words(value: object) -> list[str]:
    if value is None:
        return []
    return [str(word) for word in value] if isinstance(value, list | tuple | set | range) else [str(value)]


def _folded(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


Words = Annotated[list[str], BeforeValidator(_words)]
Count = Annotated[int, Field(ge=1)]


class RunOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    respond: Callable[[Any], object] | None = None
    model: str | None = None
    api: Annotated[Api, BeforeValidator(_folded)] = "chat"
    base_url: str | None = None
    batch: bool = False
    control: str | None = None
    family: Words = []
    encoding: Words = []
    tier: Words = []
    template: Words = []
    repeats: int = Field(1, ge=1, le=MAX_REPEATS)
    adaptive: Count | None = None
    system: str | None = None
    no_prefill: bool = False
    temperature: float | None = Field(None, ge=0)
    max_tokens: Count | None = None
    max_completion_tokens: Count | None = None
    reasoning_effort: str | None = None
    param: dict[str, Any] | list[str] | None = None
    stream: bool = False
    context: Count | None = None
    api_key_env: str | None = None
    concurrency: int | None = Field(None, ge=1, le=512)
    timeout: float = Field(1800, gt=0, le=86_400)
    retries: int = Field(5, ge=0)
    limit: Count | None = None
    price: str | tuple[float, float] | None = None
    budget: float | None = Field(None, gt=0)
    token_budget: Count | None = None
    batch_tokens: Count | None = None
    dry_run: bool = False

    @property
    def settings(self) -> dict[str, Any]:
        named = {name: getattr(self, name) for name in _NAMED_SETTINGS}
        return settings_of(self.api, named, self.param or [])

    @property
    def name(self) -> str:
        """The model's or the control's."""
        if self.control is not None:
            return checked_name(self.control.strip().lower())
        return checked_name(self.model or "function")


def run_options(**given: Any) -> RunOptions:
    try:
        options = RunOptions(**given)
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0])
        if problem["type"] == "extra_forbidden":
            hint = hint_line(suggest(name, RunOptions.model_fields))
            raise InputError(f"there is no option {name!r}{hint}") from None
        raise InputError(f"--{name.replace('_', '-')}: {problem['msg'].lower()}") from None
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
        raise InputError(f"--api {api} needs --model and --base-url, such as {WIRE_FORMATS[api].home}")
    elif api == "anthropic" and "max_tokens" not in options.settings:
        raise InputError("--api anthropic needs --max-tokens, since that API has no default")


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
