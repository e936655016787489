"""A program as one encoding prints it, and running what that text stands for."""

from functools import lru_cache
from typing import Any

import numpy as np

from benchfck.base.domain import domain
from benchfck.base.errors import Mismatch, Source, require
from benchfck.base.plain import lazy, record
from benchfck.tasks.generate.candidate import Candidate, Function
from benchfck.toolchain.compiler.equivalence import Proof, source_text, tape_text
from benchfck.toolchain.encodings.codec import AnyCodec, RowCodec
from benchfck.toolchain.encodings.legend import legend
from benchfck.toolchain.ir.checker import load_program
from benchfck.toolchain.ir.evaluation import Printed, Unfinished
from benchfck.toolchain.ir.interpreter import interpret
from benchfck.toolchain.ir.nodes import Program
from benchfck.toolchain.machine import stepper
from benchfck.toolchain.machine.lane_plan import plan_program
from benchfck.toolchain.machine.lanes import MAX_STEP_CAP, run_plan
from benchfck.toolchain.machine.program import STEP_CAP, Status


@record()
class Listing:
    codec: AnyCodec
    text: str
    # Brainfuck or, at source level, the IR.
    program: str | Program

    @property
    def brainfuck(self) -> str:
        assert isinstance(self.program, str), "a source text has no tape"
        return self.program

    @property
    def rows(self) -> RowCodec:
        assert isinstance(self.codec, RowCodec), "a source text has no rows"
        return self.codec

    @lazy
    def variables(self) -> dict[str, Any]:
        shown = {"program": self.text, "legend": legend(self.codec, self.text), "symbols": self.codec.symbols}
        return shown if self.codec.spec.on_tape else shown | {"on_tape": False}


def listing_of(codec: AnyCodec, text: str, proof: Proof) -> Listing:
    """For a text that has been checked against the proof."""
    return Listing(codec, text, proof.program if isinstance(codec, RowCodec) else proof.source)


def checked_listing(candidate: Candidate, codec: AnyCodec, step_cap: int) -> Listing:
    """Printed, and parsed back. Raises Disagreement."""
    function = candidate.function
    if isinstance(codec, RowCodec):
        text = tape_text(codec, candidate.proof, function.inputs, step_cap)
        return Listing(codec, text, candidate.proof.program)
    return Listing(codec, source_text(codec, function.program, function.inputs), function.program)


def read_listing(codec: AnyCodec, text: str) -> Listing:
    """From nothing but the text."""
    return Listing(codec, text, codec.parse(Source(text, "the program")))


@lru_cache(maxsize=8)  # an item's encodings read back as the same program
def printed_by(program: str | Program, input_count: int) -> Printed:
    """What it prints on every input. Raises Mismatch."""
    if isinstance(program, Program):
        try:
            return interpret(program, domain(input_count)).printed
        except Unfinished:
            raise Mismatch("the program does not halt on some input") from None
    if not (plan := plan_program(program)):
        raise Mismatch("the pointer drifts or leaves the tape")
    runs = run_plan(plan, domain(input_count), MAX_STEP_CAP)
    require(runs.halted.all(), "the program does not halt on some input")
    return Printed(runs.output, runs.written)


@lru_cache(maxsize=256)
def output_of(program: str | Program, data: bytes) -> list[int]:
    """What it prints on one input. The plain stepper says so, unless the run is too long for it."""
    inputs = np.frombuffer(data, np.uint8).reshape(-1, 1)
    if isinstance(program, Program):
        return interpret(program, inputs.copy()).printed.of(0)
    if (outcome := stepper.run(program, data, STEP_CAP)).status == Status.HALTED:
        return [*outcome.output]
    if len(data) == 1:  # the VM runs 256 inputs for the price of one
        return printed_by(program, 1).of(data[0])
    plan = plan_program(program)
    runs = run_plan(plan, inputs, MAX_STEP_CAP) if plan else None
    if not runs or not runs.halted[0]:
        raise Mismatch("the program does not halt")
    return Printed(runs.output, runs.written).of(0)


@lru_cache(maxsize=8)
def function_of(ir: str) -> Function:
    """An item's source, from the text that it keeps."""
    return Function({}, load_program(Source(ir, "the item's IR")))
