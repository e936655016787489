"""A study's file, and the cells that it stands for."""

import math
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from pydantic import BaseModel, Field

from benchfck.api.run_options import options_model, run_options
from benchfck.base.errors import InputError, hint_line
from benchfck.base.hashing import canonical_json, sha256
from benchfck.base.specs import SeedValue, folder_of, merge, resolve, shipped_specs, validate
from benchfck.base.toml import Document, read_toml
from benchfck.measuring.controls import control_families
from benchfck.measuring.report.run_labels import RunLabel, names_of, spelt
from benchfck.measuring.run.options import FILTERS, RunOptions
from benchfck.measuring.run.providers.apis import checked_url, wire_format
from benchfck.tasks.suite.suite_records import MANIFEST

MAX_CELLS = 500
_LONGEST_FOLDER_NAME = 100
# A file cannot hold a function, a batch is not answered at once, and --dry-run is for the whole study.
_NOT_IN_A_FILE = ("respond", "batch", "batch_tokens", "dry_run")
# A control is no model. Of what the study gives to every cell, it takes only the choice of tasks.
_FOR_CONTROLS = ("control", *FILTERS, "repeats", "adaptive", "limit")

if TYPE_CHECKING:
    Options = BaseModel
else:
    Options = options_model(without=_NOT_IN_A_FILE)


class Model(Options):
    """A model or a control, with any option of `run` under its Python name."""

    label: str | None = Field(default=None, min_length=1, max_length=200)
    """Names it in tables and plots. Defaults to the model's or the control's name."""
    step: int | float | None = None
    """A checkpoint's place in training. Checkpoints of one training run may share a label."""


class StudySpec(Options):
    """Many models and settings on one suite. An option of `run` that is set here holds for every model."""

    format_version: Literal[1] = 1
    """The version of the spec format."""
    description: str = ""
    """A note for people who read the spec."""
    suite: str = Field(min_length=1, max_length=1000)
    """A shipped suite's name, or a spec or a compiled folder, relative to this file."""
    seed: SeedValue | None = None
    """The suite's seed. By default a fresh one is drawn once."""
    count: int | None = Field(default=None, ge=1)
    """In place of the suite's count of items."""
    budget: float | None = Field(default=None, gt=0)
    """Dollars for the whole study, over all its starts. In a model, it bounds each of that model's runs."""
    models: list[Model] = Field(min_length=1, max_length=MAX_CELLS)
    """The models, each in a [[models]] table."""
    vary: dict[str, Any] = {}
    """Options, each with a list of values. Every model is run under each combination. `param.NAME` varies
    one field of the request."""


@dataclass(frozen=True)
class Cell:
    entry: RunLabel
    name: str
    # What its run's folder is called, unless the study already has a run that asks the same.
    folder: str
    options: RunOptions
    # Of the options as the file gives them.
    options_sha256: str


@dataclass(frozen=True)
class Study:
    spec: StudySpec
    # A shipped name, or a path from the working folder.
    suite: str
    cells: list[Cell]
    document: Document


def load_study(path: Path) -> Study:
    document = read_toml(path)
    _refuse_written_keys(path, document)
    spec = validate(StudySpec, document)
    varied = dict(_varied(document, spec))
    count = len(spec.models) * math.prod(map(len, varied.values()))
    if count > MAX_CELLS:
        raise document.error(("vary",), f"{count:,} cells pass the limit of {MAX_CELLS}")
    combinations = [dict(zip(varied, values, strict=True)) for values in product(*varied.values())]
    planned = [
        _planned(document, spec, place, combination)
        for place in range(len(spec.models))
        for combination in combinations
    ]
    cells: dict[str, Cell] = {}
    for number, name in enumerate(names_of([cell.entry for cell in planned])):
        cell = replace(planned[number], name=name)
        if cell.folder.casefold() in cells:
            key = ("models", number // len(combinations))
            raise document.error(key, f"two cells are named {name!r:.100}", "give each model its own label")
        cells[cell.folder.casefold()] = cell
    return Study(spec, _suite(document, spec), list(cells.values()), document)


def _refuse_written_keys(path: Path, document: Document) -> None:
    """The usual message for an unknown key quotes its line."""
    models = document.data.get("models")
    for table in (document.data, *(models if isinstance(models, list) else ())):
        if isinstance(table, dict) and "api_key" in table:
            hint = hint_line('put it in a variable of the environment, and write api_key_env = "ITS_NAME"')
            raise InputError(f"{path}: api_key: a study never holds a key{hint}")


def _varied(document: Document, spec: StudySpec) -> Iterator[tuple[str, list[Any]]]:
    """Each option's name and values. A field of the request is named `param.NAME`."""
    for option, given in spec.vary.items():
        fields = given if option == "param" and isinstance(given, dict) else {"": given}
        for field, values in fields.items():
            name, key = (f"param.{field}", ("vary", option, field)) if field else (option, ("vary", option))
            if not isinstance(values, list) or not values:
                raise document.error(key, "expected a list of values", "put them in [square brackets]")
            for value in values:
                validate(Options, document.child(("vary",), _setting(name, value)))
            try:
                spellings = set(map(spelt, values))
            except TypeError:
                raise document.error(key, "a date or a time needs quotes") from None
            if len(spellings) < len(values):
                raise document.error(key, "a value is given twice")
            yield name, values


def _setting(name: str, value: object) -> dict[str, Any]:
    return {"param": {name.removeprefix("param."): value}} if name.startswith("param.") else {name: value}


def _planned(document: Document, spec: StudySpec, place: int, combination: dict[str, Any]) -> Cell:
    model, table = spec.models[place], document.data["models"][place]
    own = {name: value for name, value in table.items() if name in Options.model_fields}
    shared = {name: value for name, value in document.data.items() if name in Options.model_fields}
    shared.pop("budget", None)
    settings: dict[str, Any] = {}
    for name, value in combination.items():
        if name in own:
            message = "[vary] sets this for every model"
            raise document.error(("models", place, name), message, "remove it from one of the two places")
        settings = merge(settings, _setting(name, value))
    given = merge(merge(shared, own), settings)
    if "control" in given:
        given = {name: value for name, value in given.items() if name in (*_FOR_CONTROLS, *own)}
    try:
        options = run_options(**given)
        _check_cell(options, spec)
        label = (model.label or "").strip() or options.name
    except InputError as error:
        message, _, hint = str(error).partition("\n  hint: ")
        raise document.error(
            ("models", place), _with_python_names(message), _with_python_names(hint)
        ) from None
    entry = RunLabel(label=label, varied=combination, step=model.step)
    return Cell(entry, label, _folder_name(entry), options, sha256(canonical_json(given)))


def _check_cell(options: RunOptions, spec: StudySpec) -> None:
    _ = options.settings
    # The file is copied into the study's folder, which is handed on, so no key may hide in it.
    if options.base_url:
        checked_url(options.base_url, wire_format(options.api))
    if (variable := options.api_key_env) and not variable.isidentifier() and variable not in os.environ:
        raise InputError("api_key_env takes the name of a variable of the environment, and never the key")
    if options.control is not None:
        control_families(options.name)
    elif spec.budget and not (options.price or runs_here(options)):
        raise InputError("the study has a budget, so this model needs a price, as in price = [1.25, 10]")


def runs_here(options: RunOptions) -> bool:
    """Whether the cell is answered in this process, and so for free."""
    return options.control is not None or options.api == "transformers"


def _with_python_names(message: str) -> str:
    """The checks of a run speak of its flags."""
    return re.sub(r"(?<![\w-])--([a-z][a-z-]*)", lambda flag: flag[1].replace("-", "_"), message)


def _folder_name(entry: RunLabel) -> str:
    step = [] if entry.step is None else [f"step={entry.step}"]
    settings = [f"{name}={spelt(value)}" for name, value in sorted(entry.varied.items())]
    name = ",".join([entry.label, *step, *settings])
    plain = re.sub(r"[^A-Za-z0-9_.=,-]+", "-", name)[:_LONGEST_FOLDER_NAME].strip(".,-")
    return name if plain == name else f"{plain}-{sha256(name)[:8]}".lstrip("-")


def _suite(document: Document, spec: StudySpec) -> str:
    if spec.suite.strip().casefold() in shipped_specs("suite"):
        return spec.suite
    path = folder_of(document, ("suite",)) / spec.suite.replace("\\", "/")
    if not (path / MANIFEST).is_file():
        resolve(document, ("suite",), spec.suite, "suite")
    return str(path)
