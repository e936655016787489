"""Finding a spec by name or path, following `extends`, and checking it against its model."""

import typing
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainValidator, ValidationError
from pydantic_core import ErrorDetails

from benchfck.base.errors import InputError, hint_line, suggest
from benchfck.base.files import shipped
from benchfck.base.toml import MAX_NESTING, Document, Key, read_toml

Kind = Literal["suite", "encoding", "constructor", "pipeline", "template"]
KINDS: tuple[Kind, ...] = typing.get_args(Kind)
_MAX_UNDOINGS = 40


class Spec(BaseModel):
    """The base of every spec model: frozen, strictly typed, and with no unknown keys."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, strict=True, use_attribute_docstrings=True, defer_build=True
    )


class Invalid(ValueError):
    """Raised in a validator to point at a key below the one that it validates."""

    def __init__(self, message: str, *key: str | int, hint: str = "") -> None:
        super().__init__(message)
        self.key = key
        self.hint = hint


def parse_seed(value: object) -> int | str:
    """Digits mean the same seed with or without quotes: TOML integers stop at 64 bits."""
    if isinstance(value, str) and value.isascii() and value.isdigit() and len(value) < 1000:
        value = int(value)
    if type(value) is int and value >= 0:
        return value if value < 2**63 else str(value)
    if isinstance(value, str):
        return value
    raise Invalid("a seed is a non-negative integer or a string")


def require_seed(value: object) -> int | str:
    """`parse_seed`, for a seed that comes from no file."""
    try:
        return parse_seed(value)
    except Invalid as error:
        raise InputError(f"{error}, not {value!r}") from None


SeedValue = Annotated[int | str, PlainValidator(parse_seed, json_schema_input_type=int | str)]
Name = Annotated[str, Field(pattern=r"^\w[\w.-]*$", max_length=64)]
AnyCase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)

S = TypeVar("S", bound=BaseModel)


def shipped_specs(kind: Kind) -> dict[str, Path]:
    folder = shipped("templates") if kind == "template" else shipped("specs", f"{kind}s")
    return {path.stem: path for path in sorted(folder.glob("*.toml"))}


def load_document(reference: str | Path, kind: Kind) -> Document:
    """The spec that a command line names, with everything that it extends merged in."""

    def fail(message: str, hint: str) -> InputError:
        return InputError(message + hint_line(hint))

    return _load(_find(str(reference), kind, Path(), fail), kind, ())


def resolve(owner: Document, key: Key, value: object, kind: Kind, trail: tuple[Path, ...] = ()) -> Document:
    """The spec that `value`, at `key` of `owner`, stands for: a shipped name, a path or an inline table."""
    if isinstance(value, dict):
        return _extend(owner.child(key, value), kind, trail)
    if not isinstance(value, str):
        raise owner.error(key, f"expected the name or path of a {kind} spec, not {value!r}")
    path = _find(value, kind, folder_of(owner, key), lambda message, hint: owner.error(key, message, hint))
    if path.resolve() in trail:
        cycle = " -> ".join(step.name for step in (*trail, path))
        raise owner.error(key, f"these specs form a cycle: {cycle}", "remove one `extends`")
    if len(trail) > MAX_NESTING:
        raise owner.error(key, f"the chain is longer than the limit of {MAX_NESTING} specs")
    return _load(path, kind, trail)


def folder_of(document: Document, key: Key) -> Path:
    """The folder that a path at `key` is relative to: that of the file which set it."""
    return Path(document.locate(key)[0].name).parent


def _find(reference: str, kind: Kind, folder: Path, fail: Callable[[str, str], InputError]) -> Path:
    names = shipped_specs(kind)
    for name, path in names.items():
        if name.casefold() == reference.strip().casefold():
            return path
    path = folder / reference.replace("\\", "/")
    if len(reference) < 1000 and path.is_file():
        return path
    if reference.lower().endswith(".toml"):
        nearby = [file.name for file in path.parent.glob("*.toml")]
        raise fail(f"there is no {kind} file {path}", suggest(path.name, nearby))
    nearby = [file.name for file in folder.glob("*.toml") if file.stem == reference]
    raise fail(f"'{reference}' is neither a shipped {kind} nor a file", suggest(reference, nearby or names))


def _load(path: Path, kind: Kind, trail: tuple[Path, ...]) -> Document:
    document = read_toml(path)
    # A spec that gives no name of its own is named after its file, never after what it extends.
    stem = "".join(c if c.isalnum() or c in "_.-" else "_" for c in path.stem).lstrip(".-")[:64]
    named = {"id" if kind == "template" else "name": stem} | document.data
    return _extend(Document(named, document.origins), kind, (*trail, path.resolve()))


def _extend(document: Document, kind: Kind, trail: tuple[Path, ...]) -> Document:
    own = dict(document.data)
    if "extends" not in own:
        return document
    parent = resolve(document, ("extends",), own.pop("extends"), kind, trail)
    return Document(merge(parent.data, own), document.origins + parent.origins, parent)


def merge(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Tables merge key by key; anything else is replaced."""
    merged = dict(base)
    for key, value in changes.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = merge(base[key], value) if both_tables else value
    return merged


def validate(model: type[S], document: Document) -> S:
    try:
        return model.model_validate(document.data)
    except ValidationError as failure:
        problem = _first_problem(failure)
    raise _blame_override(model, document, problem) or _explain(model, document, problem)


def _first_problem(failure: ValidationError) -> ErrorDetails:
    """A misspelt key also shows up as a missing one, and the misspelling is the cause."""
    return min(failure.errors(), key=lambda problem: problem["type"] != "extra_forbidden")


def _problem_with(model: type[BaseModel], data: dict[str, Any]) -> str | None:
    try:
        model.model_validate(data)
    except ValidationError as failure:
        return _first_problem(failure)["msg"]
    return None


def _blame_override(model: type[BaseModel], document: Document, problem: ErrorDetails) -> InputError | None:
    """A check may fail at an inherited key that was sound until another was changed. Name that other."""
    cause, parent = problem.get("ctx", {}).get("error"), document.parent
    if not isinstance(cause, Invalid) or parent is None:
        return None
    key = (*problem["loc"], *cause.key)
    undone = dict(_undoings(document.data, parent.data))
    if any(key[: len(changed)] == changed for changed in undone):
        return None
    inherited_problem = _problem_with(model, parent.data)
    if inherited_problem:
        return _blame_override(model, parent, problem) if inherited_problem == problem["msg"] else None
    # The change without which all is well, or else one without which something else is wrong.
    culprit: Key = ("extends",)
    for changed, data in islice(undone.items(), _MAX_UNDOINGS):
        remaining = _problem_with(model, data)
        if remaining is None:
            culprit = changed
            break
        if remaining != problem["msg"] and culprit == ("extends",):
            culprit = changed
    is_table = not key or (len(key) == 1 and isinstance(parent.data.get(str(key[0])), dict))
    inherited = "" if is_table else f"with the inherited {'.'.join(map(str, key))}, "
    return document.error(culprit, f"{inherited}{cause}", cause.hint)


def _undoings(data: dict[str, Any], inherited: dict[str, Any]) -> Iterator[tuple[Key, dict[str, Any]]]:
    """Each key that differs from the inherited one, and the whole table with that change undone."""
    for key, value in data.items():
        if isinstance(value, dict) and isinstance(inherited.get(key), dict):
            for inner, table in _undoings(value, inherited[key]):
                yield (key, *inner), data | {key: table}
        elif key not in inherited:
            yield (key,), {other: data[other] for other in data if other != key}
        elif value != inherited[key]:
            yield (key,), data | {key: inherited[key]}


def _explain(model: type[BaseModel], document: Document, problem: ErrorDetails) -> InputError:
    key, value, context = problem["loc"], problem["input"], problem.get("ctx", {})
    if isinstance(cause := context.get("error"), Invalid):
        return document.error((*key, *cause.key), str(cause), cause.hint)
    if problem["type"] == "extra_forbidden":
        name = str(key[-1])
        misplaced = len(key) > 1 and name in model.model_fields
        hint = "move it above the first [table]" if misplaced else suggest(name, _keys_at(model, key[:-1]))
        return document.error(key, "unknown key", hint)
    if problem["type"] == "missing":
        return document.error(key, "this key is required", f"add a line `{key[-1]} = ...`")
    if problem["type"] == "string_pattern_mismatch":
        return document.error(key, f"{value!r:.80} is not a name", "use letters, digits, _ . and -")
    hint = ""
    if problem["type"] == "literal_error":
        hint = suggest(str(value), context["expected"].replace("'", "").replace(" or", ",").split(", "))
    elif problem["type"] == "list_type":
        hint = "put it in [square brackets]"
    elif isinstance(value, str) and problem["type"] in ("int_type", "float_type", "bool_type"):
        hint = "numbers, true and false take no quotes"
    expected = problem["msg"].replace("Input should be", "expected", 1).removeprefix("Value error, ")
    return document.error(key, f"{expected}, not {value!r:.80}", hint)


def _keys_at(model: type[BaseModel], key: Key) -> list[str]:
    for part in key:
        if part in model.model_fields:
            model = _model_in(model.model_fields[str(part)].annotation) or model
    return [*model.model_fields, *([] if key else ["extends"])]


def _model_in(annotation: object) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_in, typing.get_args(annotation))), None)
