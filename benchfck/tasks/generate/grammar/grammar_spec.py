"""The `[grammar]` table of a constructor."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from benchfck.base.specs import Invalid, Spec
from benchfck.tasks.generate.byte_ranges import Range, values_of

Weight = Annotated[int, Field(ge=0, le=1_000_000)]
Weighted = Annotated[dict[Annotated[str, Field(max_length=2000)], Weight], Field(max_length=500)]
PLACEHOLDERS = ("this", "last", "other", "given", "counter", "table")
THIS, LAST, OTHER, GIVEN, COUNTER, TABLE = PLACEHOLDERS
TABLE_NAMES = "mnpqrs"
Shape = Literal["straight", "loop", "nested", "unrolled"]


class ChainSpec(Spec):
    """Programs with no input, for the `depth` dial: a start value, steps that change it, and one output."""

    values: int = Field(default=23, ge=2, le=128)
    """How many start values there are. A table holds each number below this once."""
    plain_up_to: int = Field(default=2, ge=0)
    """A chain of at most this depth has only sums."""
    most_sums: int = Field(default=2, ge=1)
    """In a deeper chain, how many sums may come in a row."""
    mixed: bool | None = None
    """Whether those two rules hold, and other neighbours must not commute. By default, if they can."""
    lowest_start: int | None = Field(default=None, ge=0, le=127)
    """The start values count up from here, and not from 0, which leaves room to subtract."""
    tables: int | None = Field(default=None, ge=1, le=len(TABLE_NAMES))
    """Show this many tables in every program. In each step, `table` is one of them."""
    start_last: bool | None = None
    """Put the steps in a function, and the start value in its call."""


class GrammarSpec(Spec):
    """What a grown program is made of. Each choice has a weight, and a weight of 0 takes it out."""

    inputs: int = Field(default=1, ge=1, le=3)
    keep_inputs: bool = False
    """Never change an input. Otherwise the inputs are the first variables."""
    variables: Range = [2, 3]
    """How many variables there are, inputs included, where no `memory` dial says."""
    body: Range = [3, 4]
    """How many statements a loop repeats, where no `size` dial says."""
    shapes: dict[Shape, Weight] = Field(default={"loop": 1, "nested": 1})
    """How statements are repeated. One that fits the dials is drawn."""
    chain: ChainSpec | None = None
    """In place of `inputs`, `start` and `shapes`."""
    max_outputs: int = Field(default=16, ge=1, le=16)
    max_value: int = Field(default=0, ge=0, le=255)
    """On a task's input, no value is larger than this and nothing wraps around. 0 sets no limit."""
    start: Weighted = Field(default={})
    """Expressions for a variable's first value."""
    statements: Weighted = Field(default={})
    """IR text that changes `this`. It may read `last`, `other`, `given`, `counter` and the array `table`."""
    expressions: dict[str, Weighted] = Field(default={}, max_length=100)
    """Names that stand for an expression, which is drawn again wherever the name occurs."""
    numbers: dict[str, Range] = Field(default={}, max_length=100)
    """Names that stand for a number, which is drawn again wherever the name occurs."""

    @property
    def input_count(self) -> int:
        return 0 if self.chain else self.inputs

    @model_validator(mode="after")
    def _check(self) -> Self:
        tables: dict[tuple[str, ...], list[int]] = {
            ("shapes",): [*self.shapes.values()],
            ("start",): [*self.start.values()],
            ("statements",): [*self.statements.values()],
        } | {("expressions", name): [*own.values()] for name, own in self.expressions.items()}
        for key, weights in tables.items():
            if (weights or key == ("shapes",)) and not any(weights):
                raise Invalid("at least one choice needs a weight above 0", *key)
        if min(values_of(self.variables)) < self.inputs + self.keep_inputs:
            raise Invalid(
                "the inputs count as variables, and one variable must be free to change", "variables"
            )
        if self.shapes.get("unrolled") and sum(map(bool, self.shapes.values())) > 1:
            raise Invalid(
                "`unrolled` holds the mix of statements steady, so it must be the only shape", "shapes"
            )
        if min(values_of(self.body)) < 1:
            raise Invalid("a loop repeats at least one statement", "body")
        return self
