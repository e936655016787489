"""Lowering a candidate to the tape, and running it there on every input."""

from dataclasses import dataclass

import numpy as np

from benchfck.base.jit import Ints
from benchfck.base.tokens import count_program_tokens
from benchfck.build.gates import Gates
from benchfck.build.recipe import Recipe
from benchfck.compiler.equivalence import Proof, prove
from benchfck.compiler.pipeline import lower
from benchfck.families.asking.candidate import Function, Rejected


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


def lowered(recipe: Recipe, function: Function, size: int, seed: str) -> Tape:
    """Padded to `size` tokens, unless that is 0. Raises Rejected."""
    limits = recipe.spec.gates
    stages = lower(function.program, recipe.pipeline, seed, size)
    tokens = count_program_tokens(stages[-1].program)
    measures: dict[str, float] = {"tokens": tokens}
    for hook in recipe.hooks:
        measures |= hook.measure_text(stages[-1].program, tokens, size, limits)
    proof = prove(stages, function.run.printed, function.inputs, limits.most_steps)
    for slow in np.flatnonzero(~proof.runs.halted):
        fault = f"needs over {limits.step_cap:,} steps" if limits.step_cap else "takes too long on the tape"
        raise Rejected("step_cap", f"input {function.input(slow)} {fault}")
    return Tape(function, proof, limits, seed, measures)
