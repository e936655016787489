"""The options of a run, checked: the same for the command line, `measure` and `run_suite`."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from benchfck.base.errors import InputError, hint_line, suggest
from benchfck.run.providers.chat import checked_name, settings_of
from benchfck.run.store.records import MAX_REPEATS, Price

_NAMED_SETTINGS = ("temperature", "max_tokens", "max_completion_tokens", "reasoning_effort")


def _words(value: object) -> list[str]:
    if value is None:
        return []
    return [str(word) for word in value] if isinstance(value, list | tuple | set | range) else [str(value)]


Words = Annotated[list[str], BeforeValidator(_words)]
Count = Annotated[int, Field(ge=1)]


class RunOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    respond: Callable[[str], object] | None = None
    model: str | None = None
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
    temperature: float | None = Field(None, ge=0)
    max_tokens: Count | None = None
    max_completion_tokens: Count | None = None
    reasoning_effort: str | None = None
    param: dict[str, Any] | list[str] | None = None
    stream: bool = False
    context: Count | None = None
    api_key_env: str | None = None
    concurrency: int = Field(4, ge=1, le=512)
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
        return settings_of({name: getattr(self, name) for name in _NAMED_SETTINGS}, self.param or [])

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
    sources = [bool(options.base_url), options.batch, options.respond is not None]
    budget = "--budget" if options.budget else "--token-budget" if options.token_budget else ""
    sends_more = options.settings or options.system
    if options.control is not None:
        if options.model or any(sources) or sends_more or budget or options.price:
            raise InputError(
                "a control is no model: it takes no --model, --base-url, --batch, setting, price or budget"
            )
    elif options.respond:
        if options.base_url or options.batch or sends_more:
            raise InputError(
                "respond is given only the prompt: it takes no base_url, batch, system or setting"
            )
    elif not options.model or sources.count(True) != 1:
        raise InputError("give --model NAME with either --base-url URL or --batch; or give --control NAME")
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
