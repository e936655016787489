"""The options of a run. Each field is also a flag of `run` and `measure`, and a key of a study.

`benchfck --help` reads this file, so it imports nothing heavy. `api/run_options.py` checks the values.
"""

# ruff: noqa: RUF009  (`_option` is `field` with a flag's words)

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from benchfck.base.errors import InputError

Api = Literal["chat", "responses", "anthropic", "completions", "transformers"]
MAX_REPEATS = 1_000
# Each option that narrows a run, by the field of a task that it reads, and its list in a `Selection`.
FILTERS = {
    "family": ("family", "families"),
    "encoding": ("encoding", "encodings"),
    "tier": ("tier", "tiers"),
    "template": ("template_id", "templates"),
    "kind": ("kind", "kinds"),
}
_NAMED_SETTINGS = ("temperature", "max_tokens", "max_completion_tokens", "reasoning_effort")
# By API: where an option goes in a request, if not under its own name.
_PLACES = {
    "responses": {
        "max_tokens": "max_output_tokens",
        "max_completion_tokens": "max_output_tokens",
        "reasoning_effort": "reasoning.effort",
    },
    "anthropic": {"max_completion_tokens": "max_tokens", "reasoning_effort": "output_config.effort"},
    "completions": {"max_completion_tokens": "max_tokens"},
    "transformers": {
        "max_tokens": "max_new_tokens",
        "max_completion_tokens": "max_new_tokens",
        "reasoning_effort": "chat_template_kwargs.reasoning_effort",
    },
}
_ONLY_THE_PROMPT = "only the frozen prompt is sent, after --system if that is given"
_NOT_SETTINGS = {
    "model": "use --model",
    "messages": _ONLY_THE_PROMPT,
    "input": _ONLY_THE_PROMPT,
    "n": "use --repeats",
    "num_return_sequences": "use --repeats",
    "stream": "use --stream",
}


def _option(metavar: str, help: str, default: object = None, tidy: object = None, **bounds: float) -> Any:
    """`tidy` is a function that is given the value before it is checked. The bounds are pydantic's."""
    return field(default=default, metadata={"metavar": metavar, "help": help, "tidy": tidy, "bounds": bounds})


def _switch(help: str) -> Any:
    return _option("", help, False)


def _words(value: object) -> list[str]:
    if value is None:
        return []
    return [str(word) for word in value] if isinstance(value, list | tuple | set | range) else [str(value)]


def _folded(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


@dataclass(kw_only=True)
class RunOptions:
    # Python alone can give this one, so it has no flag.
    respond: Callable[[Any], object] | None = None
    model: str | None = _option("NAME", "The model's name. For transformers, a hub name or a folder.")
    api: Api = _option("NAME", "chat, responses, anthropic, completions or transformers.", "chat", _folded)
    base_url: str | None = _option("URL", "The server's address, which usually ends in /v1.")
    batch: bool = _switch("Write files for OpenAI's Batch API, and send nothing.")
    control: str | None = _option(
        "NAME",
        "Use a built-in respondent in place of a model: perfect, slip-every-K, stop-at-K, most-common, "
        "pointer-off-by-one, no-wrap or drift-after-K.",
    )
    family: list[str] | None = _option("T1,T4", "Ask only these families of question.", tidy=_words)
    encoding: list[str] | None = _option("python,E0", "Ask only in these encodings.", tidy=_words)
    tier: list[str] | None = _option(
        "1,2", "Ask only these levels of difficulty, counted from 1.", tidy=_words
    )
    template: list[str] | None = _option("ID", "Ask only with these prompt templates.", tidy=_words)
    kind: list[str] | None = _option("NAME", "Ask only these kinds of program, such as sums.", tidy=_words)
    repeats: int = _option("N", "Ask each task N times.", 1, ge=1, le=MAX_REPEATS)
    adaptive: int | None = _option("N", "Choose N tasks for each horizon from the replies so far.", ge=1)
    system: str | None = _option("TEXT", "A system message for every request.")
    no_prefill: bool = _switch("Do not begin the answer for the model. Some servers refuse that.")
    plain: bool = _switch("For transformers: send the prompt as plain text, with no chat template.")
    key_probability: bool = _switch("Also record the chance that the model gives each right answer.")
    temperature: float | None = _option("X", "The sampling temperature. By default none is sent.", ge=0)
    max_tokens: int | None = _option("N", "The output limit, as most servers name it.", ge=1)
    max_completion_tokens: int | None = _option("N", "The output limit, as OpenAI names it.", ge=1)
    reasoning_effort: str | None = _option("LEVEL", "How hard to think, such as low or high.")
    param: dict[str, Any] | list[str] | None = _option("KEY=VALUE", "Any other setting, as JSON or as text.")
    stream: bool = _switch("Stream replies, so that a gateway does not cut off a slow one.")
    context: int | None = _option("N", "Warn if a prompt and its reply pass N tokens.", ge=1)
    api_key_env: str | None = _option("NAME", "The environment variable that holds your API key.")
    concurrency: int | None = _option("N", "Send N requests at once. The default is 4.", ge=1, le=512)
    timeout: float = _option("SECONDS", "Give up on a request after this long.", 1800, gt=0, le=86_400)
    retries: int = _option("N", "Try a failed request again up to N times.", 5, ge=0)
    limit: int | None = _option("N", "Stop after N more requests.", ge=1)
    price: str | tuple[float, float] | None = _option("IN,OUT", "Dollars a million input and output tokens.")
    budget: float | None = _option("DOLLARS", "Stop before the whole run costs more. Needs a price.", gt=0)
    token_budget: int | None = _option("N", "Stop before the whole run passes this many tokens.", ge=1)
    batch_tokens: int | None = _option("N", "At most N prompt tokens in each --batch file.", ge=1)
    dry_run: bool = _switch("Count the requests, tokens and dollars, and send nothing.")

    @property
    def settings(self) -> dict[str, Any]:
        """The request's parameters that the user set, under the names that the API knows them by."""
        settings: dict[str, Any] = {}
        for name in _NAMED_SETTINGS:
            if (value := getattr(self, name)) is not None:
                outer, _, inner = _PLACES.get(self.api, {}).get(name, name).partition(".")
                _add(settings, outer, {inner: value} if inner else value, flag_name(name))
        params = self.param.items() if isinstance(self.param, dict) else map(_assigned, self.param or ())
        for name, value in params:
            if name in _NOT_SETTINGS:
                raise InputError(f"--param {name}: {_NOT_SETTINGS[name]}")
            _add(settings, name, value, f"--param {name}")
        return settings

    @property
    def filters(self) -> dict[str, list[str]]:
        return {name: getattr(self, name) or [] for name in FILTERS}

    @property
    def name(self) -> str:
        """The model's or the control's."""
        if self.control is not None:
            return checked_name(self.control.strip().lower())
        return checked_name(self.model or "function")


def flag_name(option: str) -> str:
    return f"--{option.replace('_', '-')}"


def _add(settings: dict[str, Any], name: str, value: object, flag: str) -> None:
    """Two objects under one name are merged, as for an effort and a --param beside it."""
    try:
        json.dumps([name, value], allow_nan=False, ensure_ascii=False).encode()
    except (ValueError, TypeError):
        raise InputError(f"the setting {name!r} cannot be sent as JSON: {value!r:.80}") from None
    earlier = settings.get(name)
    if name not in settings:
        settings[name] = value
    elif isinstance(earlier, dict) and isinstance(value, dict) and earlier.keys().isdisjoint(value):
        settings[name] = earlier | value
    else:
        raise InputError(f"{flag}: this is set twice")


def _assigned(assignment: str) -> tuple[str, Any]:
    """KEY=VALUE, where VALUE is JSON or else text."""
    name, equals, text = (part.strip() for part in assignment.partition("="))
    if not name or not equals:
        raise InputError(f"--param {assignment!r}: expected KEY=VALUE, as in --param top_p=0.9")
    try:
        return name, json.loads(text)
    except (ValueError, RecursionError):
        return name, text


def checked_name(name: str) -> str:
    if not name.isprintable():
        raise InputError(f"{name!r} is not a name: it holds a character that cannot be printed")
    return name
