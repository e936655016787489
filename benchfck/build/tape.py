"""Lowering a candidate to the tape, and the gates that look at it there."""

import numpy as np
from numpy.typing import NDArray

from benchfck.base.seeds import Rng
from benchfck.base.tokens import count_program_tokens
from benchfck.build import gates
from benchfck.build.inputs import Inputs
from benchfck.compiler.equivalence import prove
from benchfck.compiler.pipeline import PipelineSpec, lower
from benchfck.families.asking.candidate import Case, Function, Rejected
from benchfck.families.asking.settings import Gates
from benchfck.machine.lanes import run_plan
from benchfck.machine.variants import Variants


def chooses_by_tape(limits: Gates) -> bool:
    """Whether the inputs can be chosen only once the tape program has run."""
    return any((limits.min_steps, limits.max_steps, limits.min_work_share, limits.cover_loops))


def gates_need_tape(limits: Gates) -> bool:
    others = limits.step_cap, limits.min_mutation_share, limits.max_idiom_share, limits.min_distinct_windows
    return chooses_by_tape(limits) or any(others)


class Tape:
    """A program, padded to `size` tokens, that has run on every input. Making one raises Rejected."""

    def __init__(
        self, function: Function, pipeline: PipelineSpec, limits: Gates, size: int, seed: str
    ) -> None:
        self._function, self._limits, self._seed = function, limits, seed
        stages = lower(function.program, pipeline, seed, size)
        self._text_measures = _measure_text(stages[-1].program, size, limits)
        self.proof = prove(stages, function.run.printed, function.inputs, limits.most_steps)
        self.steps = self.proof.runs.steps
        for slow in np.flatnonzero(~self.proof.runs.halted):
            limit = (
                f"needs over {limits.step_cap:,} steps" if limits.step_cap else "takes too long on the tape"
            )
            raise Rejected("step_cap", f"input {function.input(slow)} {limit}")
        if limits.min_work_share:
            self._overall_share, self._work_shares = self._measure_work()

    def _measure_work(self) -> tuple[float, NDArray[np.float64]]:
        """The share of all steps that are not moves, and for each input the lower of that and its own."""
        runs = run_plan(self.proof.plan, self._function.inputs, self._limits.most_steps, count_moves=False)
        overall = int(runs.steps.sum()) / int(self.steps.sum())
        return overall, np.minimum(runs.steps / self.steps, overall)

    def narrow(self, inputs: Inputs) -> None:
        limits, steps = self._limits, self.steps
        in_range = (steps >= limits.min_steps) & (steps <= (limits.max_steps or limits.most_steps))
        inputs.require("step_range", in_range, f"runs take {steps.min():,} to {steps.max():,} steps")
        if limits.min_work_share:
            detail = f"{self._overall_share:.2f} of all steps are not moves"
            inputs.require("work_share", self._work_shares >= limits.min_work_share, detail)
        if limits.cover_loops:
            inputs.check(self._require_every_loop)

    def _require_every_loop(self, lane: int) -> None:
        variants = Variants(self.proof.plan, self._function.input(lane), self._limits.most_steps)
        if not variants.enters_every_loop():
            raise Rejected("loop_coverage", "no input that was tried enters every loop")

    def measures(self, first: Case) -> dict[str, float]:
        """Of the text, and of the run on the item's first input. Raises Rejected."""
        limits, steps = self._limits, self.steps
        measures = self._text_measures | {"steps": int(steps[first.lane]), "most_steps": int(steps.max())}
        if limits.min_work_share:
            measures["work_share"] = float(self._work_shares[first.lane])
        if limits.min_mutation_share and limits.mutation_positions:
            rng = Rng(self._seed, "mutation")
            share = gates.mutation_share(
                self.proof.program, first.input, limits.mutation_positions, limits.most_steps, rng
            )
            if share < limits.min_mutation_share:
                raise Rejected("mutation", f"{share:.2f} of substitutions change the outcome")
            measures["mutation_share"] = share
        return measures


def _measure_text(program: str, size: int, limits: Gates) -> dict[str, float]:
    tokens = count_program_tokens(program)
    measures: dict[str, float] = {"tokens": tokens}
    if size and limits.size_tolerance:
        measures["size_error"] = abs(tokens - size) / size
        if measures["size_error"] > limits.size_tolerance:
            raise Rejected("size", f"{tokens:,} tokens for a tier of {size:,}")
    if limits.max_idiom_share:
        measures["idiom_share"] = idioms = gates.idiom_share(program, limits.idioms)
        if idioms >= limits.max_idiom_share:
            raise Rejected("idioms", f"they cover {idioms:.2f} of the text")
    if limits.min_distinct_windows:
        measures["distinct_windows"] = windows = gates.distinct_windows(program)
        if windows < limits.min_distinct_windows:
            raise Rejected("variety", f"{windows:.2f} of the windows are distinct")
    return measures
