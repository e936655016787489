"""Proving, by running every input, that each level and each encoding means what the source means."""

from collections.abc import Sequence
from dataclasses import dataclass

from benchfck.base.errors import InputError, Source
from benchfck.base.jit import Bytes
from benchfck.toolchain.compiler.cells import plan_cells
from benchfck.toolchain.compiler.core import as_program
from benchfck.toolchain.compiler.pipeline import Stage
from benchfck.toolchain.encodings.codec import AnyCodec
from benchfck.toolchain.encodings.source.checked_text import source_text
from benchfck.toolchain.encodings.source.source_codec import SourceCodec
from benchfck.toolchain.ir.comparing import Disagreement, check_rewritten, compare
from benchfck.toolchain.ir.evaluation import Printed
from benchfck.toolchain.ir.nodes import Program
from benchfck.toolchain.machine.lane_plan import Plan, plan_program
from benchfck.toolchain.machine.lanes import LaneRuns, run_plan
from benchfck.toolchain.machine.program import MAX_STEP_CAP, Malformed
from benchfck.toolchain.machine.variants import End, Variants

_CYCLE_SEARCH_STEPS = 1_000_000_000


@dataclass(frozen=True)
class Proof:
    """A tape program that prints what its source does wherever it halts within the step cap."""

    source: Program
    program: str
    plan: Plan
    runs: LaneRuns

    def text_in(self, codec: AnyCodec, inputs: Bytes, step_cap: int) -> str:
        """The text must read back as the same program. Any other is run only to say how it differs."""
        if isinstance(codec, SourceCodec):
            return source_text(codec, self.source, inputs)
        culprit, text = f"encoding '{codec.spec.name}'", codec.print(self.program)
        try:
            read_back = codec.parse(Source(text, codec.spec.name))
        except InputError as error:
            raise Disagreement(f"{culprit} cannot read its own text: {error}") from None
        if read_back == self.program:
            return text
        if plan := plan_program(read_back):
            runs = _check_plan(culprit, plan, _printed(self.runs), inputs, step_cap)
            if (differs := runs.steps != self.runs.steps).any():
                lane = differs.argmax()
                counts = f"{runs.steps[lane]} steps, not {self.runs.steps[lane]}"
                raise Disagreement(f"{culprit} takes {counts}, on input {inputs[:, lane].tolist()}")
        raise Disagreement(f"{culprit} reads back as other instructions")


def prove(stages: Sequence[Stage], expected: Printed, inputs: Bytes, step_cap: int) -> Proof:
    """Check the last stage. Only if it is wrong are the others run, to find the pass at fault."""
    try:
        plan = _plan(stages[-1])
        runs = _check_plan(f"pass '{stages[-1].name}'", plan, expected, inputs, step_cap)
        return Proof(stages[0].program, stages[-1].program, plan, runs)
    except Disagreement:
        check_stages(stages[:-1], expected, inputs, step_cap)
        raise


def check_stages(
    stages: Sequence[Stage], expected: Printed, inputs: Bytes, step_cap: int = MAX_STEP_CAP
) -> None:
    """Run the program after every pass, each at its own level."""
    for stage in stages[1:]:
        culprit = f"pass '{stage.name}'"
        if stage.level == "ir":
            check_rewritten(culprit, stage.program, expected, inputs)
        elif stage.level == "core":
            check_rewritten(culprit, as_program(stage.program, len(inputs)), expected, inputs)
        else:
            _check_plan(culprit, _plan(stage), expected, inputs, step_cap)


def _plan(stage: Stage) -> Plan:
    try:
        plan = plan_program(stage.program) if stage.level == "tape" else plan_cells(stage.program)
    except Malformed as error:
        raise Disagreement(f"pass '{stage.name}' broke the program: {error}") from None
    if plan is None:
        raise Disagreement(f"pass '{stage.name}' broke the program: the pointer drifts or leaves the tape")
    return plan


def _printed(runs: LaneRuns) -> Printed:
    return Printed(runs.output, runs.written)


def _check_plan(culprit: str, plan: Plan, expected: Printed, inputs: Bytes, step_cap: int) -> LaneRuns:
    runs = run_plan(plan, inputs, step_cap)
    compare(culprit, expected, _printed(runs), _printed(runs).differs_from(expected) & runs.halted, inputs)
    if not runs.halted.all():
        lane = runs.halted.argmin()
        data = inputs[:, lane].tolist()
        if Variants(plan, data, min(step_cap, _CYCLE_SEARCH_STEPS)).unchanged().end == End.CYCLE:
            results = f"the source prints {expected.of(lane)}, and its result never halts"
            raise Disagreement(f"{culprit} changed the meaning: on input {data} {results}")
    return runs
