"""The flags that `run` and `measure` share: one for each field of `RunOptions`."""

import inspect
from collections.abc import Callable
from dataclasses import Field, fields
from typing import Annotated, Any, TypeVar, get_args

import typer

from benchfck.base.errors import InputError
from benchfck.measuring.run.options import RunOptions, flag_name

Command = TypeVar("Command", bound=Callable[..., None])
_OPTIONS = {option.name: option for option in fields(RunOptions) if option.metadata}


def takes_run_options(command: Command) -> Command:
    """Typer reads flags from a signature, so the options take the place of `**given`."""
    signature = inspect.signature(command)
    own = [each for each in signature.parameters.values() if each.kind != each.VAR_KEYWORD]
    shared = map(_parameter, _OPTIONS.values())
    command.__signature__ = signature.replace(parameters=[*own, *shared])  # type: ignore[attr-defined]
    return command


def flag_of(name: str) -> Any:
    words = _OPTIONS[name].metadata
    return typer.Option(flag_name(name), metavar=words["metavar"], help=words["help"])


def _parameter(option: Field[Any]) -> inspect.Parameter:
    annotation: Any = Annotated[_typed_as(option), flag_of(option.name)]
    kind = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(option.name, kind, default=option.default, annotation=annotation)


def _typed_as(option: Field[Any]) -> object:
    """Of the types that an option takes, the one that a command line can spell."""
    if option.name == "model":  # or the last of several would win without a word
        return list[str]
    taken = (option.type, *get_args(option.type))
    return next((kind for kind in (bool, int, float, list[str]) if kind in taken), str)


def with_one_model(given: dict[str, Any]) -> dict[str, Any]:
    models = list(dict.fromkeys(given["model"] or ()))
    if len(models) > 1:
        raise InputError("--model: a run has one model\n  hint: `benchfck study` compares several")
    return given | {"model": models[0] if models else None}
