"""A suite spec with everything that it names loaded and checked."""

import json
from collections.abc import Callable
from functools import cached_property, lru_cache
from itertools import product
from math import lcm
from typing import Any, NamedTuple, TypeVar

from benchfck.base.errors import CheckFailed
from benchfck.base.seeds import derive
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
# A shorter seed would turn up in public files by chance, and could be found by trying.
MIN_SECRET_SEED = 16


class Tier(NamedTuple):
    number: int
    # The size to pad to, or 0.
    tokens: int
    dials: dict[str, int]


class Recipe:
    def __init__(self, document: Document) -> None:
        self._document, self.error = document, document.error
        if not document.data.keys() - SuiteSpec.model_fields.keys():
            for key, field in SuiteSpec.model_fields.items():
                if field.is_required() and key not in document.data:
                    hint = 'set it, or take the usual settings with a first line extends = "quick"'
                    raise document.error((key,), "this key is required", hint)
        self.spec = spec = validate(SuiteSpec, document)
        self.constructors = self._load_each("constructor", spec.constructors, load_constructor)
        self.encodings = self._load_each("encoding", spec.encodings, load_encoding)
        self.templates = self._load_each("template", spec.templates, load_template)
        pipeline = spec.pipeline or ("default" if spec.tiers else "plain")
        self.pipeline = validate(PipelineSpec, self._resolve("pipeline", pipeline, "pipeline"))
        for index, template in enumerate(self.templates):
            if not family_named(template.family).about_programs:
                raise document.error(("templates", index), "this template is for a [questions] suite")
        self.tiers = [Tier(number, tokens, {}) for number, tokens in enumerate(spec.tiers, 1)] or [
            Tier(number, 0, dials) for number, dials in enumerate(spec.dials.combinations(), 1)
        ]
        limits = {name: questions.max_baseline for name, questions in self.families.items()}
        audit = spec.audit.model_copy(update={"max_baseline": limits | spec.audit.max_baseline})
        self.spec = spec.model_copy(update={"audit": audit, "gates": self._gates()})
        self._serving: dict[int, list[Constructor]] = {}

    def _gates(self) -> Gates:
        gates = self.spec.gates
        if not self.spec.tiers or not any(questions.minds_padding for questions in self.families.values()):
            gates = Gates.model_validate(OPEN_GATES | gates.model_dump(exclude_unset=True))
        if gates.min_steps > min(gates.max_steps or gates.most_steps, gates.most_steps):
            raise self.error(
                ("gates", "min_steps"), "no run can meet this: it is above max_steps or step_cap"
            )
        return gates

    def require_buildable(self) -> None:
        """Refuse at once what no number of draws could give. A frozen suite is never asked this."""
        if not any(map(self.encodings_of, self.families)):
            hint = "add an encoding such as E0, or a template such as t4-plain"
            raise self.error(
                ("encodings",), f"{', '.join(self.families)} can be asked only on the tape", hint
            )
        for template, encoding in product(self.templates, self.encodings):
            if encoding.shuffle and encoding in self.encodings_of(template.family):
                template.require_symbols(encoding.name)
        for index, template in enumerate(self.templates):
            if template.examples and not self.families[template.family].solve:
                raise self.error(("templates", index), f"{template.family} has no worked solutions to show")
        for constructor in self.constructors:
            for name, questions in self.families_of(constructor).items():
                if questions.needs_reference:
                    constructor.require_reference(name)
        for tier in self.tiers:
            if not self.constructors_of(tier):
                wanted = ", ".join(f"{dial} {value:,}" for dial, value in tier.dials.items())
                reasons = [f"'{each.spec.name}': {self._objection(each, tier)}" for each in self.constructors]
                message = f"no constructor can give {wanted or 'a task'}\n    " + "\n    ".join(reasons)
                raise self.error(("dials",) if tier.dials else ("constructors",), message)

    def require_secret_seed(self) -> None:
        if self.spec.private and len(str(self.spec.seed)) < MIN_SECRET_SEED:
            message = (
                f"a private suite's seed has at least {MIN_SECRET_SEED} characters, or it could be guessed"
            )
            raise self.error(("seed",), message, "`benchfck new suite NAME --private` draws one")

    def _resolve(self, kind: Kind, value: object, *key: str | int) -> Document:
        return resolve(self._document, key, value, kind)

    def _load_each(self, kind: Kind, entries: list[Any], load: Callable[[Document], T]) -> list[T]:
        loaded, names = [], set()
        for index, entry in enumerate(entries):
            document = self._resolve(kind, entry, f"{kind}s", index)
            loaded.append(load(document))
            key = "id" if kind == "template" else "name"
            if (name := document.data[key]).casefold() in names:
                message = f"the suite already has a {kind} called '{name}'"
                raise self.error((f"{kind}s", index), message, f"give one of them another `{key}`")
            names.add(name.casefold())
        return loaded

    @cached_property
    def resolved(self) -> dict[str, Any]:
        """The whole spec, naming no other file."""
        spec = self.spec.model_dump(exclude_none=True)
        examples = spec.pop("examples")
        if any(template.examples for template in self.templates):
            source = load_constructor(
                self._resolve("constructor", examples["constructor"], "examples", "constructor")
            )
            spec["examples"] = examples | {"constructor": source.spec.model_dump(exclude_none=True)}
        return spec | {
            "constructors": [
                constructor.spec.model_dump(exclude_none=True) for constructor in self.constructors
            ],
            "encodings": [encoding.model_dump() for encoding in self.encodings],
            "templates": [template.model_dump() for template in self.templates],
            "pipeline": self.pipeline.model_dump(),
        }

    def narrowed(self, **lists: list[Any]) -> "Recipe":
        """The same, with other constructors, encodings, templates or tiers. For use in this process only."""
        twin = object.__new__(Recipe)
        shared = {name: value for name, value in vars(self).items() if not hasattr(Recipe, name)}
        vars(twin).update(shared | lists | {"_serving": {}})
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        """Travels to a worker as text, so that workers need none of the user's files."""
        return _from_json, (self._json,)

    @cached_property
    def _json(self) -> str:
        return json.dumps(self.resolved)

    @cached_property
    def families(self) -> dict[str, Questions]:
        """Those that have a template."""
        return {name: family.questions for name, family in FAMILIES.items() if self.templates_of(name)}

    @property
    def varied_dials(self) -> list[str]:
        return [dial for dial, values in self.spec.dials if len(values) > 1]

    def families_of(self, constructor: Constructor) -> dict[str, Questions]:
        asked = (name for name in self.families if constructor.serves(name) and self.encodings_of(name))
        return {name: self.families[name] for name in asked}

    def constructor_named(self, name: str) -> Constructor:
        if not (found := next((each for each in self.constructors if each.spec.name == name), None)):
            raise CheckFailed(f"the spec has no constructor called {name!r:.80}")
        return found

    def encodings_of(self, family: str) -> list[EncodingSpec]:
        return [spec for spec in self.encodings if self.families[family].applies_to(spec)]

    def constructors_of(self, tier: Tier) -> list[Constructor]:
        if tier.number not in self._serving:
            self._serving[tier.number] = [
                each for each in self.constructors if not self._objection(each, tier)
            ]
        return self._serving[tier.number]

    def _objection(self, constructor: Constructor, tier: Tier) -> str | None:
        if not self.families_of(constructor):
            return f"it is only for {', '.join(constructor.spec.families or ())}"
        return constructor.objection(tier.dials)

    def templates_of(self, family: str) -> list[Template]:
        return [template for template in self.templates if template.family == family]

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
        constructors = self.constructors_of(self.tiers[place])
        return constructors[turn % len(constructors)], self.tiers[place]

    def label(self, name: str) -> str:
        """A constructor's name in public files."""
        return "c-" + derive(self.spec.seed, "label", name)[:8] if self.spec.private else name


@lru_cache(maxsize=4)
def _from_json(text: str) -> Recipe:
    return Recipe(Document(json.loads(text)))
