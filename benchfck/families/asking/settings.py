"""The parts of a suite spec that decide which programs pass, and what is asked about them."""

from itertools import pairwise
from typing import Annotated, Protocol, Self

from pydantic import Field, model_validator

from benchfck.base.specs import Invalid, SeedValue, Spec
from benchfck.machine.lanes import MAX_STEP_CAP
from benchfck.machine.program import STEP_CAP

MAX_WORK = 1_000_000
DIAL_TOLERANCE = 0.25
# From this much work up, a grown program must show that its work cannot be skipped.
REAL_WORK = 64

Share = Annotated[float, Field(ge=0, le=1)]
Steps = Annotated[int, Field(ge=0, le=MAX_STEP_CAP)]


class Gates(Spec):
    """A candidate that misses one of these is rejected, and another is drawn. 0 or false turns a gate off."""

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
    mutation_positions: int = Field(default=64, ge=0, le=10_000)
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
    """Reject a function when the search finds an expression with fewer tokens."""
    near_duplicate_inputs: int = Field(default=4, ge=0, le=15)
    """Reject a function that, give or take a constant, differs from another on this many inputs or fewer."""
    cover_statements: bool = True
    """Every statement runs on the chosen input."""
    cover_loops: bool = True
    """Every loop of the tape program is entered on the chosen input."""
    sensitive_input: bool = True
    """Changing the chosen input by 1, either way, changes the output."""
    spread_outputs: bool = False
    """Choose inputs so that each output is as likely as another, and short runs are avoided."""
    no_idle_statements: bool = True
    """Programs from a grammar: deleting any statement changes the output."""
    max_same_output: Share = 0.05
    """Programs from a grammar: the largest share of all inputs that may print what a task's input does."""
    min_branch_share: float = Field(default=0.2, ge=0, le=0.5)
    """Grown programs, from work 64: there is an `if`, and each goes either way at least this often.

    In a written algorithm with a grammar, each need only go both ways.
    """
    no_repeated_state: bool = True
    """Grown programs, from work 64: the data never comes back to an earlier state."""
    no_cycling_part: bool = False
    """Programs from a grammar, from work 64: no variable or array falls into a cycle of its own."""
    min_slip_share: Share = 0.90
    """Programs from a grammar, from work 64: how often a slip of 1 in live data changes the output."""
    max_attempts: int = Field(default=200, ge=1, le=100_000)
    """Stop the build when this many candidates for one item are rejected."""

    @property
    def most_steps(self) -> int:
        return self.step_cap or MAX_STEP_CAP


# The defaults above guard questions about a padded tape. Any other suite has these instead.
OPEN_GATES = {
    **dict.fromkeys(("step_cap", "min_steps", "max_steps", "min_work_share", "min_mutation_share"), 0),
    **dict.fromkeys(("max_idiom_share", "min_distinct_windows", "min_answer_tokens"), 0),
    **dict.fromkeys(("cover_statements", "cover_loops", "sensitive_input"), False),
    "near_duplicate_inputs": 0,
    "spread_outputs": True,
}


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


class Settings(Protocol):
    seed: SeedValue
    inputs_per_item: int
    gates: Gates
    probes: Probes
    edits: Edits


def require_rising(values: list[int], key: str) -> None:
    if any(low >= high for low, high in pairwise(values)):
        raise Invalid("each number must be larger than the one before", key)
