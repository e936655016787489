"""Lowering a candidate to the tape, and running it there on every input."""

from dataclasses import dataclass

import numpy as np

from benchfck.base.jit import Ints
from benchfck.base.tokens import count_program_tokens
from benchfck.tasks.generate.candidate import Function, Rejected
from benchfck.tasks.generate.gates import Gates
from benchfck.tasks.generate.suite_plan import SuitePlan
from benchfck.toolchain.compiler.equivalence import Proof, prove
from benchfck.toolchain.compiler.pipeline import lower


@dataclass(eq=False)
class Tape:
    function: Function
    proof: Proof
    limits: Gates
    seed: str
    text_measures: dict[str, float]

    @property
    def steps(self) -> Ints:
        return self.proof.runs.steps


def lowered(plan: SuitePlan, function: Function, size: int, seed: str) -> Tape:
    """Padded to `size` tokens, unless that is 0. Raises Rejected."""
    limits = plan.spec.gates
    stages = lower(function.program, plan.pipeline, seed, size)
    tokens = count_program_tokens(stages[-1].program)
    measures: dict[str, float] = {"tokens": tokens}
    for hook in plan.hooks:
        measures |= hook.measure_text(stages[-1].program, tokens, size, limits)
    proof = prove(stages, function.run.printed, function.inputs, limits.most_steps)
    for slow in np.flatnonzero(~proof.runs.halted):
        fault = f"needs over {limits.step_cap:,} steps" if limits.step_cap else "takes too long on the tape"
        raise Rejected("step_cap", f"input {function.input(slow)} {fault}")
    return Tape(function, proof, limits, seed, measures)
