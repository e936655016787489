"""A suite spec with everything that it names loaded and checked."""

import json
from collections.abc import Callable
from functools import cached_property, lru_cache, partial
from math import lcm
from typing import Any, TypeVar

from benchfck.base.seeds import derive
from benchfck.base.specs import Kind, resolve, validate
from benchfck.base.toml import Document
from benchfck.build.constructor import Constructor
from benchfck.build.spec import SuiteSpec
from benchfck.compiler.pipeline import PipelineSpec
from benchfck.encodings.spec import EncodingSpec
from benchfck.families.questions import Questions
from benchfck.families.registry import FAMILIES, family_named
from benchfck.suite.templates import Template, load_template

T = TypeVar("T")
# A shorter seed would turn up in public files by chance, and could be found by trying.
MIN_SECRET_SEED = 16


class Recipe:
    def __init__(self, document: Document) -> None:
        self._document, self.error = document, document.error
        if not document.data.keys() - SuiteSpec.model_fields.keys():
            for key, field in SuiteSpec.model_fields.items():
                if field.is_required() and key not in document.data:
                    hint = 'set it, or take the usual settings with a first line extends = "quick"'
                    raise document.error((key,), "this key is required", hint)
        self.spec = spec = validate(SuiteSpec, document)
        self.constructors = self._load_each("constructor", spec.constructors, Constructor)
        self.encodings = self._load_each("encoding", spec.encodings, partial(validate, EncodingSpec))
        self.templates = self._load_each("template", spec.templates, load_template)
        self.pipeline = validate(PipelineSpec, self._resolve("pipeline", spec.pipeline, "pipeline"))
        for index, template in enumerate(self.templates):
            if not family_named(template.family).about_programs:
                raise document.error(("templates", index), "this template is for a [questions] suite")
        limits = {name: questions.max_baseline for name, questions in self.families.items()}
        audit = spec.audit.model_copy(update={"max_baseline": limits | spec.audit.max_baseline})
        self.spec = spec.model_copy(update={"audit": audit})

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
        return self.spec.model_dump(exclude_none=True) | {
            "constructors": [constructor.spec.model_dump() for constructor in self.constructors],
            "encodings": [encoding.model_dump() for encoding in self.encodings],
            "templates": [template.model_dump() for template in self.templates],
            "pipeline": self.pipeline.model_dump(),
        }

    def __copy__(self) -> "Recipe":
        """One whose lists can be narrowed. By default `copy` would give the one that `_from_json` caches."""
        twin = object.__new__(Recipe)
        vars(twin).update(vars(self))
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        """Travels to a worker as text, so that workers need none of the user's files."""
        return _from_json, (self._json,)

    @cached_property
    def _json(self) -> str:
        return json.dumps(self.resolved)

    @property
    def families(self) -> dict[str, Questions]:
        """Those that have a template."""
        return {name: family.questions for name, family in FAMILIES.items() if self.templates_of(name)}

    def templates_of(self, family: str) -> list[Template]:
        return [template for template in self.templates if template.family == family]

    @cached_property
    def reference_encoding(self) -> EncodingSpec | None:
        """What other encodings are compared with, and twins are written in."""
        return next((spec for spec in self.encodings if spec.level == "tape" and not spec.shuffle), None)

    def slot(self, index: int) -> tuple[Constructor, int]:
        """An item's constructor, and its tier counting from 1. Each cycles, and in time every pair occurs."""
        constructors, tiers = len(self.constructors), len(self.spec.tiers)
        tier = (index + index // lcm(constructors, tiers)) % tiers
        return self.constructors[index % constructors], tier + 1

    def label(self, name: str) -> str:
        """A constructor's name in public files."""
        return "c-" + derive(self.spec.seed, "label", name)[:8] if self.spec.private else name


@lru_cache(maxsize=4)
def _from_json(text: str) -> Recipe:
    return Recipe(Document(json.loads(text)))
