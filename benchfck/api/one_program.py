"""Lowering one IR program, and running one printed program."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchfck.base.domain import domain
from benchfck.base.errors import CheckFailed, InputError, Source, hint_line
from benchfck.base.seeds import Seed
from benchfck.base.specs import load_document, require_seed, validate
from benchfck.toolchain.compiler.equivalence import check_stages, prove
from benchfck.toolchain.compiler.pipeline import Stage
from benchfck.toolchain.compiler.pipeline import lower as run_passes
from benchfck.toolchain.compiler.pipeline_spec import PipelineSpec
from benchfck.toolchain.encodings.codec import AnyCodec, codec_for, print_in
from benchfck.toolchain.encodings.encoding_spec import load_encoding
from benchfck.toolchain.encodings.source.checked_text import source_text
from benchfck.toolchain.encodings.source.source_codec import SourceCodec
from benchfck.toolchain.ir.checker import load_program
from benchfck.toolchain.ir.evaluation import TooDeep, Unfinished
from benchfck.toolchain.ir.interpreter import interpret
from benchfck.toolchain.ir.nodes import Program
from benchfck.toolchain.machine import stepper
from benchfck.toolchain.machine.program import STEP_CAP, TAPE_CELLS, Outcome, Status

_CHECKED_STEPS_FOR_ONE_INPUT = 1_000_000_000
_ENDLESS = "not checked: it runs too long, and may never halt"
_DEPTH_HINT = "bound it, as in `f(x % 32)`; and note that `and` and `or` always work out both sides"


def load_codec(encoding: str | Path, seed: Seed) -> AnyCodec:
    spec = load_encoding(load_document(encoding, "encoding"))
    return codec_for(spec.model_copy(update={"idiomatic": True}), require_seed(seed))


@dataclass(frozen=True)
class Lowered:
    stages: list[Stage]
    text: str
    # Why the proof does not cover every input, or the usual step cap will not do.
    caveat: str = ""


def lower_source(
    source: Source, codec: AnyCodec, seed: Seed, size: int, pipeline: str | Path, *, every_pass: bool = False
) -> Lowered:
    """The tape is built if the encoding needs it, or for `every_pass`."""
    program = load_program(source)
    spec = validate(PipelineSpec, load_document(pipeline, "pipeline"))
    inputs = domain(len(program.inputs))
    try:
        expected = interpret(program, inputs).printed
    except TooDeep as error:
        raise InputError(f"{source.name}: {error}" + hint_line(_DEPTH_HINT)) from None
    except Unfinished:
        expected = None
    if isinstance(codec, SourceCodec) and not every_pass:
        if expected is None:
            return Lowered([], codec.print(program), _ENDLESS)
        return Lowered([], source_text(codec, program, inputs))
    stages = run_passes(program, spec, require_seed(seed), size)
    if expected is None:
        return Lowered(stages, print_in(codec, program, stages[-1].program), _ENDLESS)
    cap = _CHECKED_STEPS_FOR_ONE_INPUT if len(inputs) <= 1 else STEP_CAP
    check_stages(stages[:-1], expected, inputs, cap)
    proof = prove(stages, expected, inputs, cap)
    text = proof.text_in(codec, inputs, cap)
    unchecked, most = int((~proof.runs.halted).sum()), int(proof.runs.steps.max())
    caveat = ""
    if unchecked:
        caveat = f"not checked on {unchecked:,} inputs, which need more than {cap:,} steps"
    elif most > STEP_CAP:
        caveat = f"some inputs need more than {STEP_CAP:,} steps: `exec` needs --step-cap {most}"
    return Lowered(stages, text, caveat)


def run_parsed(program: str | Program, data: bytes, step_cap: int) -> Outcome:
    """A source text has no tape, and its steps are units of work."""
    if isinstance(program, str):
        return stepper.run(program, data, step_cap)
    count = len(program.inputs)
    inputs = np.frombuffer(data[:count].ljust(count, b"\0"), np.uint8).reshape(count, 1).copy()
    try:
        run = interpret(program, inputs, max_work=step_cap, patience=1 + min(step_cap // 10_000, 10**6))
    except TooDeep as error:
        raise CheckFailed(str(error)) from None
    except Unfinished:
        return Outcome(Status.OVER_STEP_CAP, b"", step_cap, 0, b"")
    return Outcome(Status.HALTED, bytes(run.printed.of(0)), int(run.work[0]), 0, b"")


def failure_of(outcome: Outcome) -> CheckFailed | None:
    if outcome.status == Status.OVER_STEP_CAP:
        return CheckFailed(f"the run is over the step cap of {outcome.steps:,}")
    if outcome.status == Status.LEFT_TAPE:
        side = "left of cell 0" if outcome.pointer == 0 else f"right of cell {TAPE_CELLS - 1:,}"
        return CheckFailed(f"step {outcome.steps + 1:,} moves the pointer off the tape, {side}")
    return None


@dataclass(frozen=True)
class Execution:
    """How a run ended. `cells` stops at the last cell that is not zero."""

    output: bytes
    steps: int
    pointer: int
    cells: bytes


def lower(source: str, to: str | Path, *, seed: int | str = 0) -> str:
    """IR text, compiled to an encoding: a shipped name, or the path of a spec."""
    return lower_source(Source(source), load_codec(to, seed), seed, 0, "default").text


def execute(
    program: str,
    data: bytes = b"",
    *,
    encoding: str | Path = "E0",
    seed: int | str = 0,
    step_cap: int = STEP_CAP,
) -> Execution:
    """Run a printed program. Raises CheckFailed if it passes the step cap or leaves the tape."""
    outcome = run_parsed(load_codec(encoding, seed).parse(Source(program)), bytes(data), step_cap)
    if failure := failure_of(outcome):
        raise failure
    return Execution(outcome.output, outcome.steps, outcome.pointer, outcome.cells)
