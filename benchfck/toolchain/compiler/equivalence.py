"""Proving, by running every input, that each level and each encoding means what the source means."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from benchfck.base.errors import CheckFailed, InputError, Source
from benchfck.base.jit import Bytes, Flags
from benchfck.toolchain.compiler.cells import plan_cells
from benchfck.toolchain.compiler.core import run_core
from benchfck.toolchain.compiler.pipeline import Stage
from benchfck.toolchain.encodings.codec import AnyCodec, RowCodec, SourceCodec
from benchfck.toolchain.ir.evaluation import Printed, Unfinished
from benchfck.toolchain.ir.interpreter import interpret
from benchfck.toolchain.ir.nodes import Program
from benchfck.toolchain.machine.lane_plan import Plan, plan_program
from benchfck.toolchain.machine.lanes import MAX_STEP_CAP, LaneRuns, run_plan
from benchfck.toolchain.machine.program import Malformed
from benchfck.toolchain.machine.variants import End, Variants

_CYCLE_SEARCH_STEPS = 1_000_000_000


class Disagreement(CheckFailed):
    """The compiler is wrong. The message names the pass or encoding, an input and both results."""


@dataclass(frozen=True)
class Proof:
    """A tape program that prints what its source does wherever it halts within the step cap."""

    source: Program
    program: str
    plan: Plan
    runs: LaneRuns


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
        if stage.level in ("ir", "core"):
            _check_above_cells(culprit, stage, expected, inputs)
        else:
            _check_plan(culprit, _plan(stage), expected, inputs, step_cap)


def _check_above_cells(culprit: str, stage: Stage, expected: Printed, inputs: Bytes) -> None:
    try:
        if stage.level == "core":
            printed = run_core(stage.program, inputs)
        else:
            printed = interpret(stage.program, inputs, patience=8).printed  # a rewrite may add work
    except Unfinished:
        raise Disagreement(
            f"{culprit} changed the meaning: the source halts, and its result does not"
        ) from None
    _compare(culprit, expected, printed, printed.differs_from(expected), inputs)


def check_encodings(
    proof: Proof, codecs: Sequence[AnyCodec], inputs: Bytes, step_cap: int
) -> Mapping[str, str]:
    """Print in each encoding, parse that back, and return the texts."""
    return {
        codec.spec.name: source_text(codec, proof.source, inputs)
        if isinstance(codec, SourceCodec)
        else tape_text(codec, proof, inputs, step_cap)
        for codec in codecs
    }


def source_text(codec: SourceCodec, program: Program, inputs: Bytes) -> str:
    """If it reads back with other names, say, it is run, and must print the same for the same work."""
    culprit, printout = f"encoding '{codec.spec.name}'", codec.printout(program)
    if printout.is_rewritten:  # it may do other work, but must print the same
        rewritten = Stage("rewrite", "ir", printout.program)
        _check_above_cells(culprit, rewritten, interpret(program, inputs).printed, inputs)
    try:
        read_back = codec.read_back(printout)
    except InputError as error:
        raise Disagreement(f"{culprit} cannot read its own text: {error}") from None
    if read_back != printout.program:
        _check_source(culprit, printout.program, read_back, inputs)
    return printout.text


def tape_text(codec: RowCodec, proof: Proof, inputs: Bytes, step_cap: int) -> str:
    """The text must read back as the very same instructions. Any other is run only to say how it differs."""
    culprit, text = f"encoding '{codec.spec.name}'", codec.print(proof.program)
    try:
        read_back = codec.parse(Source(text, codec.spec.name))
    except InputError as error:
        raise Disagreement(f"{culprit} cannot read its own text: {error}") from None
    if read_back == proof.program:
        return text
    if plan := plan_program(read_back):
        runs = _check_plan(culprit, plan, _printed(proof.runs), inputs, step_cap)
        if (differs := runs.steps != proof.runs.steps).any():
            lane = differs.argmax()
            counts = f"{runs.steps[lane]} steps, not {proof.runs.steps[lane]}"
            raise Disagreement(f"{culprit} takes {counts}, on input {inputs[:, lane].tolist()}")
    raise Disagreement(f"{culprit} reads back as other instructions")


def _check_source(culprit: str, source: Program, read_back: Program, inputs: Bytes) -> None:
    expected = interpret(source, inputs)
    try:
        found = interpret(read_back, inputs, patience=2)
    except Unfinished:
        raise Disagreement(
            f"{culprit} changed the meaning: the source halts, and its text does not"
        ) from None
    _compare(culprit, expected.printed, found.printed, found.printed.differs_from(expected.printed), inputs)
    if (differs := found.work != expected.work).any():
        lane = differs.argmax()
        counts = f"{found.work[lane]} units of work, not {expected.work[lane]}"
        raise Disagreement(f"{culprit} takes {counts}, on input {inputs[:, lane].tolist()}")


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
    _compare(culprit, expected, _printed(runs), _printed(runs).differs_from(expected) & runs.halted, inputs)
    if not runs.halted.all():
        lane = runs.halted.argmin()
        data = inputs[:, lane].tolist()
        if Variants(plan, data, min(step_cap, _CYCLE_SEARCH_STEPS)).unchanged().end == End.CYCLE:
            results = f"the source prints {expected.of(lane)}, and its result never halts"
            raise Disagreement(f"{culprit} changed the meaning: on input {data} {results}")
    return runs


def _compare(culprit: str, expected: Printed, found: Printed, differs: Flags, inputs: Bytes) -> None:
    if differs.any():
        lane = differs.argmax()
        results = f"the source prints {expected.of(lane)}, and its result prints {found.of(lane)}"
        raise Disagreement(f"{culprit} changed the meaning: on input {inputs[:, lane].tolist()} {results}")
