"""Running a program that was read back from a prompt, to work a key out again."""

from functools import lru_cache

import numpy as np

from benchfck.base.domain import domain
from benchfck.base.errors import Mismatch, require
from benchfck.toolchain.ir.evaluation import Printed, Unfinished
from benchfck.toolchain.ir.interpreter import interpret
from benchfck.toolchain.ir.nodes import Program
from benchfck.toolchain.machine import stepper
from benchfck.toolchain.machine.lane_plan import plan_program
from benchfck.toolchain.machine.lanes import run_plan
from benchfck.toolchain.machine.program import MAX_STEP_CAP, STEP_CAP, Status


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
