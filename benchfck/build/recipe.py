"""A suite spec with everything that it names loaded and checked."""

import json
from functools import cached_property, lru_cache
from itertools import product
from math import lcm
from typing import Any

from benchfck.base.errors import CheckFailed
from benchfck.base.seeds import derive
from benchfck.base.specs import resolve
from benchfck.base.toml import Document
from benchfck.build.constructor import Constructor, load_constructor
from benchfck.build.parts import Parts, Tier, families_asked_by, load_parts
from benchfck.build.tape import gates_need_tape
from benchfck.build.turns import whose_turn
from benchfck.encodings.spec import EncodingSpec
from benchfck.families.asking.questions import Questions
from benchfck.suite.templates import Template

# A shorter seed would turn up in public files by chance, and could be found by trying.
MIN_SECRET_SEED = 16


class Recipe:
    def __init__(self, document: Document, parts: Parts | None = None) -> None:
        """`parts` stand in for what the document names."""
        self._document, self.error = document, document.error
        parts = parts or load_parts(document)
        self.spec, self.pipeline, self.tiers = parts.spec, parts.pipeline, parts.tiers
        self.constructors, self.encodings, self.templates = (
            parts.constructors,
            parts.encodings,
            parts.templates,
        )
        # A stream freezes nothing, so what is only recorded, such as a count of tokens, is not worked out.
        self.is_stream = parts.is_stream
        # Those that have a template.
        self.families = families_asked_by(self.templates)
        self._serving: dict[int, list[Constructor]] = {}
        self._asked_of: dict[Constructor, dict[str, Questions]] = {}

    @cached_property
    def needs_tape(self) -> bool:
        """Whether programs are lowered to Brainfuck. A family that needs the tape is asked only in it."""
        shown = any(encoding.level != "source" for encoding in self.encodings)
        return shown or bool(self.spec.tiers) or gates_need_tape(self.spec.gates)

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
            if template.examples and not template.direct and not self.families[template.family].solve:
                raise self.error(("templates", index), f"{template.family} has no worked solutions to show")
        for constructor in self.constructors:
            for name, questions in self.families_of(constructor).items():
                if questions.needs_reference:
                    constructor.require_reference(name)
        for tier in self.tiers:
            if not self.constructors_of(tier):
                for constructor in self.constructors:
                    constructor.require_usable()  # a fault of its own says more than the dials do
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

    @cached_property
    def resolved(self) -> dict[str, Any]:
        """The whole spec, naming no other file."""
        spec = self.spec.model_dump(exclude_none=True)
        examples = spec.pop("examples")
        if any(template.examples for template in self.templates):
            place = ("examples", "constructor")
            source = load_constructor(resolve(self._document, place, examples["constructor"], "constructor"))
            spec["examples"] = examples | {"constructor": source.spec.model_dump(exclude_none=True)}
        return spec | {
            "constructors": [
                constructor.spec.model_dump(exclude_none=True) for constructor in self.constructors
            ],
            "encodings": [encoding.model_dump() for encoding in self.encodings],
            "templates": [template.model_dump() for template in self.templates],
            "pipeline": self.pipeline.model_dump(),
        }

    def narrowed(self, **lists: Any) -> "Recipe":
        """The same, with other constructors, encodings, templates or tiers. For use in this process only."""
        own = {name: getattr(self, name) for name in Parts._fields}
        return Recipe(self._document, Parts(**own | lists))

    def __reduce__(self) -> tuple[Any, ...]:
        """Travels to a worker as text, so that workers need none of the user's files."""
        return _from_json, (self._json,)

    @cached_property
    def _json(self) -> str:
        return json.dumps(self.resolved)

    @cached_property
    def varied_dials(self) -> list[str]:
        return [dial for dial, values in self.spec.dials if len(values) > 1]

    def families_of(self, constructor: Constructor) -> dict[str, Questions]:
        if constructor not in self._asked_of:
            asked = (name for name in self.families if constructor.serves(name) and self.encodings_of(name))
            self._asked_of[constructor] = {name: self.families[name] for name in asked}
        return self._asked_of[constructor]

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
        return whose_turn(self.constructors_of(self.tiers[place]), turn, place), self.tiers[place]

    def label(self, name: str) -> str:
        """A constructor's name in public files."""
        return "c-" + derive(self.spec.seed, "label", name)[:8] if self.spec.private else name


@lru_cache(maxsize=4)
def _from_json(text: str) -> Recipe:
    return Recipe(Document(json.loads(text)))
