"""A suite spec with everything that it names loaded and checked."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache, reduce
from itertools import product
from math import lcm
from typing import Any, NamedTuple, TypeVar

from benchfck.base.errors import CheckFailed, InputError
from benchfck.base.seeds import derive
from benchfck.base.specs import Kind, resolve, validate
from benchfck.base.toml import Document, read_toml
from benchfck.registries import ASKERS, BUILD_HOOKS
from benchfck.tasks.generate.asker import Asker
from benchfck.tasks.generate.constructor import Constructor, load_constructor
from benchfck.tasks.generate.gates import OPEN_GATES, Gates
from benchfck.tasks.generate.hooks import BuildHook
from benchfck.tasks.generate.suite_spec import SuiteSpec
from benchfck.tasks.suite import suite_records as records
from benchfck.tasks.suite.frozen_suite import FrozenSuite
from benchfck.tasks.suite.templates import Template, load_template
from benchfck.toolchain.compiler.pipeline_spec import PipelineSpec
from benchfck.toolchain.encodings.encoding_spec import EncodingSpec, load_encoding

T = TypeVar("T")

# A shorter seed would turn up in public files by chance, and could be found by trying.
MIN_SECRET_SEED = 16


class Tier(NamedTuple):
    number: int
    # The size to pad to, or 0.
    tokens: int
    dials: dict[str, int]


@dataclass(eq=False)
class SuitePlan:
    """`dataclasses.replace` gives one with other parts."""

    # Only for the places of errors, and for files that the spec names.
    document: Document
    # With the gates and limits that follow from its families filled in.
    spec: SuiteSpec
    constructors: list[Constructor]
    encodings: list[EncodingSpec]
    templates: list[Template]
    pipeline: PipelineSpec
    tiers: list[Tier]
    # Loads it once, since most suites show no examples.
    example_constructor: Callable[[], Constructor]
    # A stream freezes nothing, so what is only recorded, such as a count of tokens, is not worked out.
    is_stream: bool = False
    _serving: dict[int, list[Constructor]] = field(default_factory=dict, init=False)

    def with_settings(self, **settings: Any) -> "SuitePlan":
        return replace(self, spec=self.spec.model_copy(update=settings))

    @cached_property
    def askers(self) -> dict[str, Asker]:
        """Of the families that have a template."""
        return _askers_of(self.templates)

    @cached_property
    def hooks(self) -> list[BuildHook]:
        is_set = (name for name in BUILD_HOOKS if reduce(getattr, name.split("."), self.spec))
        return list(dict.fromkeys(BUILD_HOOKS[name] for name in is_set))

    @cached_property
    def needs_tape(self) -> bool:
        """Whether programs are lowered to Brainfuck. A family that needs the tape is asked only in it."""
        shown = any(encoding.level != "source" for encoding in self.encodings)
        return shown or bool(self.spec.tiers) or self.spec.gates.need_tape

    def fitted(self) -> "SuitePlan":
        """With its constructors loosened, if some tier would have none otherwise."""
        loosened = [constructor.loosened() for constructor in self.constructors]
        if loosened == self.constructors or all(map(self.constructors_of, self.tiers)):
            return self
        return replace(self, constructors=loosened)

    def require_buildable(self) -> None:
        """Refuse at once what no number of draws could give. A frozen suite is never asked this."""
        if not any(map(self.encodings_of, self.askers)):
            message = f"{', '.join(self.askers)} can be asked only on the tape"
            hint = "add an encoding such as E0, or a template such as t4-plain"
            raise self.document.error(("encodings",), message, hint)
        for template, encoding in product(self.templates, self.encodings):
            if encoding.shuffle and encoding in self.encodings_of(template.family):
                template.require_symbols(encoding.name)
        for index, template in enumerate(self.templates):
            if template.examples:
                self.example_constructor()
            if template.examples and not template.direct and not self.askers[template.family].has_solutions:
                raise self.document.error(
                    ("templates", index), f"{template.family} has no worked solutions to show"
                )
        for index, constructor in enumerate(self.constructors):
            if self.spec.kinds_apart and not constructor.spec.kind:
                message = f"the suite keeps its kinds apart, and '{constructor.spec.name}' has no `kind`"
                raise self.document.error(("constructors", index), message)
            for name, asker in self.families_of(constructor).items():
                if asker.needs_reference:
                    constructor.require_reference(name)
        for tier in self.tiers:
            if not self.constructors_of(tier):
                for constructor in self.constructors:
                    constructor.require_usable()  # a fault of its own says more than the dials do
                wanted = ", ".join(f"{dial} {value:,}" for dial, value in tier.dials.items())
                reasons = [f"'{each.spec.name}': {self._objection(each, tier)}" for each in self.constructors]
                message = f"no constructor can give {wanted or 'a task'}\n    " + "\n    ".join(reasons)
                raise self.document.error(("dials",) if tier.dials else ("constructors",), message)

    def require_secret_seed(self) -> None:
        if self.spec.private and len(str(self.spec.seed)) < MIN_SECRET_SEED:
            message = (
                f"a private suite's seed has at least {MIN_SECRET_SEED} characters, or it could be guessed"
            )
            raise self.document.error(("seed",), message, "`benchfck new suite NAME --private` draws one")

    @cached_property
    def as_data(self) -> dict[str, Any]:
        """The whole spec, naming no other file."""
        spec = self.spec.model_dump(exclude_none=True)
        examples = spec.pop("examples")
        if any(template.examples for template in self.templates):
            source = self.example_constructor().spec.model_dump(exclude_none=True)
            spec["examples"] = examples | {"constructor": source}
        return spec | {
            "constructors": [each.spec.model_dump(exclude_none=True) for each in self.constructors],
            "encodings": [encoding.model_dump() for encoding in self.encodings],
            "templates": [template.model_dump() for template in self.templates],
            "pipeline": self.pipeline.model_dump(),
        }

    def __reduce__(self) -> tuple[Any, ...]:
        """Travels to a worker as text, so that workers need none of the user's files."""
        return _from_json, (self._json,)

    @cached_property
    def _json(self) -> str:
        return json.dumps(self.as_data)

    @cached_property
    def varied_dials(self) -> list[str]:
        return [dial for dial, values in self.spec.dials if len(values) > 1]

    def families_of(self, constructor: Constructor) -> dict[str, Asker]:
        asked = (name for name in self.askers if constructor.serves(name) and self.encodings_of(name))
        return {name: self.askers[name] for name in asked}

    def constructor_named(self, name: str) -> Constructor:
        if not (found := next((each for each in self.constructors if each.spec.name == name), None)):
            raise CheckFailed(f"the spec has no constructor called {name!r:.80}")
        return found

    def encodings_of(self, family: str) -> list[EncodingSpec]:
        return [spec for spec in self.encodings if self.askers[family].applies_to(spec)]

    def constructors_of(self, tier: Tier) -> list[Constructor]:
        if tier.number not in self._serving:
            serving = [each for each in self.constructors if not self._objection(each, tier)]
            self._serving[tier.number] = serving
        return self._serving[tier.number]

    def _objection(self, constructor: Constructor, tier: Tier) -> str | None:
        if not self.families_of(constructor):
            return f"it is only for {', '.join(constructor.spec.families or ())}"
        return constructor.objection(tier.dials)

    @cached_property
    def reference_encoding(self) -> EncodingSpec | None:
        """What other encodings are compared with, and twins are written in."""
        return next((spec for spec in self.encodings if spec.level == "tape" and not spec.shuffle), None)

    def slot(self, index: int) -> tuple[Constructor, Tier]:
        """An item's constructor and tier. Each cycles, and in time every pair that fits occurs."""
        tiers = len(self.tiers)
        if self.spec.tiers:  # what serves one padded tier serves them all
            constructors = self.constructors_of(self.tiers[0])
            tier = self.tiers[(index + index // lcm(len(constructors), tiers)) % tiers]
            return constructors[index % len(constructors)], tier
        turn, place = divmod(index, tiers)
        return _whose_turn(self.constructors_of(self.tiers[place]), turn, place), self.tiers[place]

    def public_kind(self, constructor: str) -> str | None:
        """A private suite shows a kind only if it keeps kinds apart, and then by a label."""
        kind = self.constructor_named(constructor).spec.kind
        if not (kind and self.spec.private):
            return kind
        return self.label(kind) if self.spec.kinds_apart else None

    def label(self, name: str) -> str:
        """A constructor's name in public files."""
        return "c-" + derive(self.spec.seed, "label", name)[:8] if self.spec.private else name


def _whose_turn(constructors: Sequence[Constructor], turn: int, tier: int) -> Constructor:
    """Kinds take turns, and so do the constructors of a kind. `turn` and `tier` count from 0.

    So the kinds are as even on a rung that few constructors can serve as on any other.
    """
    kinds: dict[str | None, list[Constructor]] = {}
    for constructor in constructors:
        kinds.setdefault(constructor.spec.kind, []).append(constructor)
    if len(kinds) > 1:  # each tier starts further on, so that a small suite is varied too
        turn += tier * (len(kinds) + 1)
    own_turn, place = divmod(turn, len(kinds))
    own = list(kinds.values())[place]
    return own[own_turn % len(own)]


def _from_json(text: str) -> SuitePlan:
    """`datasets` pickles with dill, which finds a plain function by name and fails on a cached one."""
    return _cached_plan(text)


@lru_cache(maxsize=4)
def _cached_plan(text: str) -> SuitePlan:
    return load_plan(Document(json.loads(text)))


def load_plan(document: Document) -> SuitePlan:
    _require_keys(document)
    spec = validate(SuiteSpec, document)
    constructors = _load_each(document, "constructor", spec.constructors, load_constructor)
    encodings = _load_each(document, "encoding", spec.encodings, load_encoding)
    templates = _load_each(document, "template", spec.templates, load_template)
    if spec.pipeline:
        pipeline = validate(PipelineSpec, resolve(document, ("pipeline",), spec.pipeline, "pipeline"))
    else:
        pipeline = shipped_pipeline(document, "default" if spec.tiers else "plain")
    for index, template in enumerate(templates):
        if template.family not in ASKERS:
            raise document.error(("templates", index), f"{template.family} is not asked about programs")

    families = _askers_of(templates)
    limits = {name: asker.max_baseline for name, asker in families.items()}
    audit = spec.audit.model_copy(update={"max_baseline": limits | spec.audit.max_baseline})
    spec = spec.model_copy(update={"audit": audit, "gates": _gates(document, spec, families)})

    @cache
    def for_examples() -> Constructor:
        place = ("examples", "constructor")
        return load_constructor(resolve(document, place, spec.examples.constructor, "constructor"))

    return SuitePlan(document, spec, constructors, encodings, templates, pipeline, _tiers(spec), for_examples)


def frozen_plan(suite: FrozenSuite) -> SuitePlan:
    if suite.manifest.kind != records.PROGRAMS:
        raise InputError(
            f"{suite.folder}: this needs a suite of programs, and that one holds {suite.manifest.kind}"
        )
    return load_plan(read_toml(suite.path(records.SPEC)))


@lru_cache(maxsize=4)
def frozen_encodings(suite: FrozenSuite) -> dict[str, EncodingSpec]:
    document = read_toml(suite.path(records.SPEC))
    tables = enumerate(document.data["encodings"])
    loaded = (load_encoding(document.child(("encodings", place), table)) for place, table in tables)
    return {encoding.name: encoding for encoding in loaded}


def shipped_pipeline(suite: Document, name: str) -> PipelineSpec:
    """Unchecked, since checking one loads the compiler."""
    return PipelineSpec.model_construct(**resolve(suite, ("pipeline",), name, "pipeline").data)


def _askers_of(templates: Sequence[Template]) -> dict[str, Asker]:
    asked = {template.family for template in templates}
    return {name: ASKERS[name] for name in ASKERS if name in asked}


def _require_keys(document: Document) -> None:
    if document.data.keys() - SuiteSpec.model_fields.keys():
        return  # a misspelt key is the better thing to report
    for key, setting in SuiteSpec.model_fields.items():
        if setting.is_required() and key not in document.data:
            hint = 'set it, or take the usual settings with a first line extends = "ladder"'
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


def _gates(document: Document, spec: SuiteSpec, families: dict[str, Asker]) -> Gates:
    gates = spec.gates
    if not spec.tiers or not any(asker.minds_padding for asker in families.values()):
        gates = Gates.model_validate(OPEN_GATES | gates.model_dump(exclude_unset=True))
    if gates.min_steps > min(gates.max_steps or gates.most_steps, gates.most_steps):
        message = "no run can meet this: it is above max_steps or step_cap"
        raise document.error(("gates", "min_steps"), message)
    return gates
