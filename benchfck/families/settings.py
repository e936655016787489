"""The parts of a suite spec that decide which programs pass, and what is asked about them."""

from itertools import pairwise
from typing import Annotated, Protocol, Self

from pydantic import Field, model_validator

from benchfck.base.specs import Invalid, SeedValue, Spec
from benchfck.machine.program import STEP_CAP

Share = Annotated[float, Field(ge=0, le=1)]
Steps = Annotated[int, Field(ge=1, le=STEP_CAP)]


class Gates(Spec):
    """A candidate that misses one of these is rejected, and another is drawn."""

    step_cap: Steps = STEP_CAP
    """No input may need more steps."""
    min_steps: Steps = 2_000
    """The fewest steps on the chosen input."""
    max_steps: Steps = 2_000_000
    """The most steps on the chosen input."""
    min_work_share: Share = 0.30
    """Of executed steps, the share that are not pointer moves: on the chosen input, and over all inputs."""
    min_mutation_share: Share = 0.60
    """Of single substitutions among `+ - , .`, the share that change the outcome on the chosen input."""
    mutation_positions: int = Field(default=64, ge=1, le=10_000)
    """How many positions get each of their three substitutions."""
    idioms: list[Annotated[str, Field(pattern=r"^[\[\]<>+,.-]+$")]] = Field(
        default=["[-]", "[->+<]", "[->+>+<<]", "[<+>-]", "[->++<]"], max_length=100
    )
    """Brainfuck that a model may know by heart."""
    max_idiom_share: Share = 0.08
    """The idioms must cover less of the text than this."""
    min_distinct_windows: Share = 0.50
    """Of all 100-character windows of the text, the share that are distinct."""
    size_tolerance: float = Field(default=0.20, ge=0, le=1000)
    """How far a program's token count may lie from its tier's, as a share of the tier's."""
    min_answer_tokens: int = Field(default=25, ge=0, le=31)
    """Reject a function when the search finds an expression with fewer tokens. 0 turns the search off."""
    near_duplicate_inputs: int = Field(default=4, ge=0, le=15)
    """Reject a function that, give or take a constant, differs from another on this many inputs or fewer."""
    max_attempts: int = Field(default=200, ge=1, le=100_000)
    """Stop the build when this many candidates for one item are rejected."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.min_steps > min(self.max_steps, self.step_cap):
            raise Invalid("no run can meet this: it is above max_steps or step_cap", "min_steps")
        return self


class Probes(Spec):
    """T1's questions."""

    per_item: int = Field(default=3, ge=1, le=64)
    """The ladder is cut into this many bands, and an item is probed once in each."""
    ladder: list[Steps] = Field(default=[2**power for power in range(2, 17)], min_length=1, max_length=1000)
    """The steps that may be probed, rising."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        require_rising(self.ladder, "ladder")
        return self


class Edits(Spec):
    """T3's questions."""

    per_item: int = Field(default=1, ge=1, le=16)


class Settings(Protocol):
    seed: SeedValue
    gates: Gates
    probes: Probes
    edits: Edits


def require_rising(values: list[int], key: str) -> None:
    if any(low >= high for low, high in pairwise(values)):
        raise Invalid("each number must be larger than the one before", key)
