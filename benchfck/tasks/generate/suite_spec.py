"""The suite spec: what to generate, and the thresholds that every item must meet."""

from itertools import pairwise, product
from math import prod
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import BeforeValidator, Field, PlainValidator, create_model, model_validator

from benchfck.base.specs import Invalid, Name, SeedValue, Spec
from benchfck.tasks.answers.family_names import FamilyName
from benchfck.tasks.generate.gates import Gates, Share
from benchfck.tasks.suite.dials import DIAL_NAMED, DIALS, Dial
from benchfck.tasks.suite.suite_records import FORMAT_VERSION
from benchfck.toolchain.compiler.pipeline_spec import MAX_SIZE
from benchfck.toolchain.machine.program import STEP_CAP

MAX_COUNT = 10_000_000
MAX_TIERS = 100
# A statement that runs once is idle on about one input in 200, so a longer text has to run in a loop.
_LONG_TEXT, _WORK_PER_STATEMENT = 1536, 6

# A shipped name, a path or an inline table. It is checked when it is resolved.
Reference = Annotated[Any, PlainValidator(lambda value: value, json_schema_input_type=str | dict[str, Any])]


class Probes(Spec):
    """T1's questions."""

    per_item: int = Field(default=3, ge=1, le=64)
    """The ladder is cut into this many bands, and an item is probed once in each."""
    ladder: list[Annotated[int, Field(ge=1, le=STEP_CAP)]] = Field(
        default=[2**power for power in range(2, 17)], min_length=1, max_length=1000
    )
    """The steps that may be probed, rising."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        require_rising(self.ladder, "ladder")
        return self


class Edits(Spec):
    """T3's questions."""

    per_item: int = Field(default=1, ge=1, le=16)
    endless_every: int = Field(default=11, ge=0)
    """One edit in this many makes a program that never halts. A prime falls on all tiers alike. 0 is none."""


class Twins(Spec):
    """The same function in the plain tape encoding, padded as long as an explicit encoding's T2 prompt."""

    tiers: int = Field(default=0, ge=0)
    """How many of the lowest tiers get twins."""
    tolerance: float = Field(default=0.05, gt=0, le=1)
    """How far a twin's prompt may lie from the prompt that it matches, in tokens, as a share."""


_Listed = BeforeValidator(
    lambda value: [value] if type(value) is int else value, json_schema_input_type=int | list[int]
)


class _Dials(Spec):
    @model_validator(mode="after")
    def _check(self) -> Self:
        for name, values in self:
            require_rising(values, name)
        if (count := prod(len(values) or 1 for _, values in self)) > MAX_TIERS:
            raise Invalid(f"these make {count:,} tiers, past the limit of {MAX_TIERS}")
        return self

    def combinations(self) -> list[dict[str, int]]:
        given = {name: values for name, values in self if values}
        return [dict(zip(given, values, strict=True)) for values in product(*given.values())]


def _dial_field(dial: Dial) -> Any:
    value = Annotated[int, Field(ge=1, le=dial.limit)]
    return Annotated[list[value], _Listed], Field(default=[], description=dial.meaning)


if TYPE_CHECKING:
    Dials = _Dials
else:
    Dials = create_model(
        "Dials",
        __base__=_Dials,
        __doc__="Each combination is one tier. A dial that is not set is left to the constructor.",
        **{dial.name: _dial_field(dial) for dial in DIALS},
    )

_Depth = Annotated[int, Field(ge=1, le=DIAL_NAMED["depth"].limit)]


class Examples(Spec):
    """Where the worked examples come from, for a template that shows some."""

    constructor: Reference = "mixing"
    work: int = Field(default=16, ge=2, le=1000)
    depth: list[_Depth] = Field(default=[], max_length=16)
    """In place of `work`: the depth of each example in turn."""


class Audit(Spec):
    """What `benchfck audit` requires of the suite as a whole."""

    max_constructor_share: Share = 1.0
    max_shape_share: Share = 1.0
    """The most programs that may have one shape of control flow, as a share."""
    min_twins: int = Field(default=0, ge=0)
    """For each encoding that gets twins."""
    max_baseline: dict[FamilyName, Share] = Field(default={})
    """By family, the most that a blind guess may score. In a small suite it may get one question right."""
    max_rung_baseline: Share = 0.0
    """The most that a guess or a shortcut may score on a rung from work 16, or step 64. 0 is no limit."""


class SuiteSpec(Spec):
    """A suite of generated programs."""

    format_version: int = Field(default=FORMAT_VERSION, ge=1, le=FORMAT_VERSION)
    name: Name
    """Defaults to the file's name."""
    description: str = ""
    seed: SeedValue
    """A non-negative integer, or any string."""
    count: int = Field(ge=1, le=MAX_COUNT)
    """How many items."""
    private: bool = False
    """Show only opaque labels for the constructors in public files. It needs a long seed."""
    constructors: list[Reference] = Field(min_length=1, max_length=1000)
    """Items are spread evenly over these."""
    encodings: list[Reference] = Field(min_length=1, max_length=64)
    """Every question is asked in each."""
    templates: list[Reference] = Field(min_length=1, max_length=64)
    """Every question is worded by each template of its family. A family with none is left out."""
    pipeline: Reference = None
    """By default `default` with `tiers`, and `plain` without."""
    tiers: list[Annotated[int, Field(ge=1, le=MAX_SIZE)]] = Field(default=[], max_length=MAX_TIERS)
    """Sizes to pad to, rising, in cl100k_base tokens of Brainfuck. Items are spread evenly over them."""
    dials: Dials = Field(default_factory=Dials)
    kinds_apart: bool | None = None
    """Never pool the constructors' kinds: each has its own examples, its own requests and its own horizon."""
    inputs_per_item: int = Field(default=1, ge=1, le=64)
    """How many inputs of each program T4 and T5 ask about."""
    max_prompt_tokens: int | None = Field(default=None, ge=1)
    """Leave out any task whose prompt is longer."""
    gates: Gates = Field(default_factory=Gates)
    probes: Probes = Field(default_factory=Probes)
    edits: Edits = Field(default_factory=Edits)
    twins: Twins = Field(default_factory=Twins)
    examples: Examples = Field(default_factory=Examples)
    audit: Audit = Field(default_factory=Audit)

    @model_validator(mode="after")
    def _check(self) -> Self:
        require_rising(self.tiers, "tiers")
        if self.tiers and any(values for _, values in self.dials):
            hint = "write tiers = [] above the first [table]"
            raise Invalid(
                "`tiers` pads programs and `dials` sets their difficulty: a suite has one", "dials", hint=hint
            )
        # An empty list takes back an inherited dial, and a frozen spec writes every dial out.
        emptied = sorted(self.dials.model_fields_set)
        is_frozen = all(dial.name in emptied for dial in DIALS if not dial.is_short)
        if emptied and not is_frozen and not self.tiers and self.dials.combinations() == [{}]:
            hint = "list the values, as in [8, 16, 32]"
            raise Invalid("this is empty, and no other dial is set", "dials", emptied[0], hint=hint)
        self._require_work_for_size()
        return self

    def _require_work_for_size(self) -> None:
        dials = dict(self.dials)
        size = max(dials["size"], default=0)
        least = _WORK_PER_STATEMENT * size
        if self.gates.no_idle_statements and size > _LONG_TEXT and min(dials["work"], default=least) < least:
            message = (
                "with so little work most statements run once, and one of them is idle on nearly every input"
            )
            hint = f"raise work to {least:,}, or set gates.no_idle_statements = false"
            raise Invalid(message, "dials", "size", hint=hint)


def require_rising(values: list[int], key: str) -> None:
    if any(low >= high for low, high in pairwise(values)):
        raise Invalid("each number must be larger than the one before", key)
