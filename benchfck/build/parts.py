"""Loading everything that a suite spec names."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from benchfck.base.specs import Kind, resolve, validate
from benchfck.base.toml import Document
from benchfck.build.constructor import Constructor, load_constructor
from benchfck.build.spec import SuiteSpec
from benchfck.compiler.pipeline import PipelineSpec
from benchfck.encodings.spec import EncodingSpec, load_encoding
from benchfck.families.asking.questions import Questions
from benchfck.families.asking.settings import OPEN_GATES, Gates
from benchfck.families.registry import FAMILIES, family_named
from benchfck.suite.templates import Template, load_template

T = TypeVar("T")


class Tier(NamedTuple):
    number: int
    # The size to pad to, or 0.
    tokens: int
    dials: dict[str, int]


class Parts(NamedTuple):
    # With the gates and limits that follow from its families filled in.
    spec: SuiteSpec
    constructors: list[Constructor]
    encodings: list[EncodingSpec]
    templates: list[Template]
    pipeline: PipelineSpec
    tiers: list[Tier]
    is_stream: bool = False


def load_parts(document: Document) -> Parts:
    _require_keys(document)
    spec = validate(SuiteSpec, document)
    constructors = _load_each(document, "constructor", spec.constructors, load_constructor)
    encodings = _load_each(document, "encoding", spec.encodings, load_encoding)
    templates = _load_each(document, "template", spec.templates, load_template)
    pipeline_name = spec.pipeline or ("default" if spec.tiers else "plain")
    pipeline = validate(PipelineSpec, resolve(document, ("pipeline",), pipeline_name, "pipeline"))
    for index, template in enumerate(templates):
        if not family_named(template.family).about_programs:
            raise document.error(("templates", index), "this template is for a [questions] suite")

    families = families_asked_by(templates)
    limits = {name: questions.max_baseline for name, questions in families.items()}
    audit = spec.audit.model_copy(update={"max_baseline": limits | spec.audit.max_baseline})
    spec = spec.model_copy(update={"audit": audit, "gates": _gates(document, spec, families)})
    return Parts(spec, constructors, encodings, templates, pipeline, _tiers(spec))


def families_asked_by(templates: Sequence[Template]) -> dict[str, Questions]:
    asked = {template.family for template in templates}
    return {name: family.questions for name, family in FAMILIES.items() if name in asked}


def _require_keys(document: Document) -> None:
    if document.data.keys() - SuiteSpec.model_fields.keys():
        return  # a misspelt key is the better thing to report
    for key, field in SuiteSpec.model_fields.items():
        if field.is_required() and key not in document.data:
            hint = 'set it, or take the usual settings with a first line extends = "quick"'
            raise document.error((key,), "this key is required", hint)


def _load_each(suite: Document, kind: Kind, entries: list[Any], load: Callable[[Document], T]) -> list[T]:
    loaded, names = [], set()
    key = "id" if kind == "template" else "name"
    for index, entry in enumerate(entries):
        place = (f"{kind}s", index)
        document = resolve(suite, place, entry, kind)
        loaded.append(load(document))
        name = document.data[key]
        if name.casefold() in names:
            message = f"the suite already has a {kind} called '{name}'"
            raise suite.error(place, message, f"give one of them another `{key}`")
        names.add(name.casefold())
    return loaded


def _tiers(spec: SuiteSpec) -> list[Tier]:
    if spec.tiers:
        return [Tier(number, tokens, {}) for number, tokens in enumerate(spec.tiers, 1)]
    return [Tier(number, 0, dials) for number, dials in enumerate(spec.dials.combinations(), 1)]


def _gates(document: Document, spec: SuiteSpec, families: dict[str, Questions]) -> Gates:
    gates = spec.gates
    if not spec.tiers or not any(questions.minds_padding for questions in families.values()):
        gates = Gates.model_validate(OPEN_GATES | gates.model_dump(exclude_unset=True))
    if gates.min_steps > min(gates.max_steps or gates.most_steps, gates.most_steps):
        message = "no run can meet this: it is above max_steps or step_cap"
        raise document.error(("gates", "min_steps"), message)
    return gates
