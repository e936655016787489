"""The gates: what a candidate must pass, how a spec sets each one, and what is said when one rejects it.

A gate on one run has its test here. The others raise `Rejected` at the step of the build that can tell.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, ClassVar, NamedTuple

from pydantic import Field

from benchfck.base.seeds import Rng
from benchfck.base.specs import Spec
from benchfck.tasks.generate.candidate import Rejected
from benchfck.tasks.generate.cycles import cycling_part
from benchfck.tasks.suite.dials import DIAL_TOLERANCE
from benchfck.toolchain.ir import measures, nodes
from benchfck.toolchain.ir.printer import print_program
from benchfck.toolchain.ir.trace import Trace
from benchfck.toolchain.machine.program import MAX_STEP_CAP, STEP_CAP

# From this much work up, a grown program must show that its work cannot be skipped.
REAL_WORK = 64
_ZEROS = (nodes.Constant(0), nodes.Constant(0, "bool"))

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

    dial_tolerance: ClassVar[float] = DIAL_TOLERANCE

    @property
    def most_steps(self) -> int:
        return self.step_cap or MAX_STEP_CAP

    @property
    def choose_by_tape(self) -> bool:
        """Whether the inputs can be chosen only once the tape program has run."""
        return any((self.min_steps, self.max_steps, self.min_work_share, self.cover_loops))

    @property
    def need_tape(self) -> bool:
        others = self.step_cap, self.min_mutation_share, self.max_idiom_share, self.min_distinct_windows
        return self.choose_by_tape or any(others)


# The defaults above guard questions about a padded tape. Any other suite has these instead.
OPEN_GATES = {
    **dict.fromkeys(("step_cap", "min_steps", "max_steps", "min_work_share", "min_mutation_share"), 0),
    **dict.fromkeys(("max_idiom_share", "min_distinct_windows", "min_answer_tokens"), 0),
    **dict.fromkeys(("cover_statements", "cover_loops", "sensitive_input"), False),
    "near_duplicate_inputs": 0,
    "spread_outputs": True,
}


@dataclass
class Trial:
    """One run of a program from a grammar, on its way through the gates."""

    run: Trace
    # False for a written algorithm whose holes a grammar fills.
    is_grown: bool
    # Whether it, or its tier, has REAL_WORK.
    is_long: bool
    seed: str
    measured: dict[str, float] = field(default_factory=dict)

    @property
    def rarer_ways(self) -> list[float]:
        """For each `if` that ran, how often it went its rarer way."""
        return [min(share, 1 - share) for share in measures.branch_shares(self.run).values()]


def _one_way_branch(trial: Trial, least: float) -> str | None:
    """A written algorithm has rare cases by nature, so a branch need only go each way once."""
    return "an `if` always goes the same way" if not trial.is_grown and 0 in trial.rarer_ways else None


def _idle_statement(trial: Trial, is_on: float) -> str | None:
    """An algorithm needs its `let low = 0`, though a variable whose `let` is deleted starts at 0 as well."""
    for number in measures.idle_statements(trial.run):
        statement = trial.run.flat.statements[number]
        if trial.is_grown or not (isinstance(statement, nodes.Let) and statement.value in _ZEROS):
            text = print_program(nodes.Program((), (), (), (statement,))).splitlines()[0]
            return f"`{text}` can be deleted"
    return None


def _lopsided_branch(trial: Trial, least: float) -> str | None:
    if not (trial.is_long and trial.is_grown):
        return None
    if not (shares := trial.rarer_ways):
        return "there is no `if`"
    share = trial.measured["branch_share"] = round(min(shares), 9)
    return f"an `if` goes one way only {share:.2f} of the time" if share < least else None


def _repeated_state(trial: Trial, is_on: float) -> str | None:
    """A written algorithm's counters say where in its data it is, so the same data twice is no cycle."""
    if not (trial.is_long and trial.is_grown):
        return None
    repeat = measures.first_repeat(trial.run)
    return None if repeat is None else f"the data repeats after {repeat:,} units of work"


def _cycling_part(trial: Trial, is_on: float) -> str | None:
    name = trial.is_long and cycling_part(trial.run)
    return f"the values of '{name}' repeat from trip to trip" if name else None


def _harmless_slips(trial: Trial, least: float) -> str | None:
    if not trial.is_long:
        return None
    rng = Rng(trial.seed, "slips", *trial.run.data)
    share = trial.measured["slip_share"] = measures.slip_share(trial.run, rng)
    return f"{share:.2f} of slips change the output" if share < least else None


class Gate(NamedTuple):
    # Its key under [gates], and the cause that its rejections are counted under.
    key: str
    cause: str
    # Given the key's value, it says what is wrong with a run.
    test: Callable[[Trial, float], str | None] | None = None
    # Its line in the validation report: a title, and how the worst value of a measure stands to the key's.
    line: tuple[str, str, str] | None = None
    has_line_when_off: bool = False


# In the order in which they are tried, and reported.
GATES = (
    Gate("step_cap", "step_cap", line=("steps on any input", "most_steps", "<=")),
    Gate("min_steps", "step_range", line=("fewest steps on a chosen input", "steps", ">=")),
    Gate("max_steps", "step_range", line=("most steps on a chosen input", "steps", "<=")),
    Gate("min_work_share", "work_share", line=("work share", "work_share", ">=")),
    Gate("min_mutation_share", "mutation", line=("mutation share", "mutation_share", ">=")),
    Gate("max_idiom_share", "idioms", line=("idiom share", "idiom_share", "<")),
    Gate("min_distinct_windows", "variety", line=("distinct windows", "distinct_windows", ">=")),
    Gate("size_tolerance", "size", line=("size error", "size_error", "<=")),
    Gate("min_answer_tokens", "short_answer", None, ("reference tokens", "reference_tokens", ">="), True),
    Gate("dial_tolerance", "dials", line=("distance from the dials", "dial_error", "<=")),
    Gate("min_branch_share", "branch", _one_way_branch),
    Gate("no_idle_statements", "idle_statement", _idle_statement),
    Gate("min_branch_share", "branch", _lopsided_branch, ("a branch's rarer way", "branch_share", ">=")),
    Gate("no_repeated_state", "repeated_state", _repeated_state),
    Gate("no_cycling_part", "cycling_part", _cycling_part),
    Gate("min_slip_share", "slips", _harmless_slips, ("slips that change the output", "slip_share", ">=")),
)

# Each cause of rejection, with what a spec can change when it blocks a build.
CAUSES = {
    "short_answer": "give the constructor another independent modulus, or lower gates.min_answer_tokens",
    "reference": "a grammar for T2 needs less `work`, and only + - * // and % by a number",
    "output": "a program prints at least one number on some input",
    "dials": "choose dials nearer to what the constructor's programs do, or leave one of them out",
    "small_values": "raise the grammar's max_value, or give it smaller numbers",
    "idle_statement": "let each statement read `this` and `last`, or set gates.no_idle_statements = false",
    "branch": "give the grammar an `if` that holds about half of the time, or lower gates.min_branch_share",
    "repeated_state": "raise the `memory` dial, or use statements that can be undone, such as `this + last`",
    "cycling_part": "let every variable read another, so that no few of them go their own way",
    "slips": "use statements that can be undone, such as `this + last`, or lower gates.min_slip_share",
    "inputs": "lower inputs_per_item",
    "size": "choose `tiers` nearer to the program's size, or raise gates.size_tolerance",
    "idioms": "raise gates.max_idiom_share, or allow more lowerings",
    "variety": "lower gates.min_distinct_windows",
    "step_cap": "use smaller tiers or a constructor with smaller loops, or raise gates.step_cap",
    "statement_coverage": "every statement must run on one input, so an if/else belongs inside a loop",
    "step_range": "widen gates.min_steps and gates.max_steps",
    "input_sensitivity": "the output must depend on the input; see sensitive_input and max_same_output",
    "work_share": "lower gates.min_work_share, or use fewer variables",
    "loop_coverage": "the constructor has a loop or a value that is idle on most inputs",
    "mutation": "lower gates.min_mutation_share or gates.mutation_positions",
    "probes": "start probes.ladder lower, or raise gates.min_steps",
    "edits": "lower edits.per_item",
    "twins": "raise twins.tolerance, or lower twins.tiers",
    "duplicate": "widen the constructor's parameters, or lower `count`",
    "blind_guess": "raise audit.max_baseline, or add higher steps to probes.ladder",
}


def pass_gates(trial: Trial, limits: Gates) -> dict[str, float]:
    """What was measured. Raises Rejected."""
    for gate in GATES:
        if gate.test and (limit := getattr(limits, gate.key)) and (fault := gate.test(trial, limit)):
            raise Rejected(gate.cause, fault)
    return trial.measured
