"""Lowering a candidate to the tape, and running it there on every input."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from benchfck.base.errors import InputError
from benchfck.base.jit import Ints
from benchfck.base.tokens import count_program_tokens
from benchfck.tasks.generate.candidate import Function, InputRun, Rejected
from benchfck.tasks.generate.gates import Gates
from benchfck.tasks.generate.listing import function_of
from benchfck.tasks.generate.suite_plan import SuitePlan, frozen_plan
from benchfck.tasks.suite.frozen_suite import FrozenSuite
from benchfck.tasks.suite.suite_records import Item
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

    def measures(self, plan: SuitePlan, first: InputRun) -> dict[str, float]:
        steps = {"steps": int(self.steps[first.lane]), "most_steps": int(self.steps.max())}
        measures = self.text_measures | steps
        for hook in plan.hooks:
            measures |= hook.measure_run(self, first)
        return measures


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


def items_on_tape(suite: FrozenSuite) -> Callable[[str], Item]:
    """Items by id. One that was built with no tape is lowered now, as its build would have done."""
    plan = frozen_plan(suite)

    @lru_cache(maxsize=1)
    def item_named(item_id: str) -> Item:
        item = suite.item(item_id)
        if item.brainfuck:
            return item
        drawn = item.drawn
        try:
            tape = lowered(plan, function_of(drawn.ir), 0, drawn.seed)
        except Rejected as rejection:
            problem = f"{item_id} cannot run on the tape: {rejection.detail}"
            raise InputError(f"{suite.folder}: {problem}") from None
        details = replace(drawn, measures=drawn.measures | {"most_steps": int(tape.steps.max())})
        return replace(item, brainfuck=tape.proof.program, details=details)

    return item_named
