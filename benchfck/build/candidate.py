"""Drawing one program, and taking it through the gates that need no other item."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from benchfck.base.jit import Ints
from benchfck.base.seeds import Rng
from benchfck.base.tokens import count_program_tokens
from benchfck.build import gates
from benchfck.build.constructor import Constructor
from benchfck.build.inputs import Inputs
from benchfck.build.recipe import Recipe, Tier
from benchfck.compiler.equivalence import Proof, prove
from benchfck.compiler.pipeline import lower
from benchfck.families.asking.candidate import Candidate, Function, Reference, Rejected
from benchfck.families.asking.settings import Gates
from benchfck.families.function.shortcuts.search import find_short_expression
from benchfck.ir.evaluation import Unfinished
from benchfck.machine.lanes import run_plan
from benchfck.machine.variants import Variants


def draw_candidate(recipe: Recipe, constructor: Constructor, tier: Tier, seed: str, reach: int) -> Candidate:
    """Raises Rejected. In a padded suite, an input that runs for more than `reach` steps is preferred."""
    limits, count = recipe.spec.gates, recipe.spec.inputs_per_item
    function, reference = constructor.draw(Rng(seed, "parameters"), tier.dials), Reference()
    if any(questions.needs_reference for questions in recipe.families_of(constructor).values()):
        reference = constructor.reference(function)
        _require_long_answer(function, reference, limits)
    try:
        inputs = Inputs(function, limits, tier.dials, constructor.spec.grammar, seed)
    except Unfinished:
        raise Rejected("step_cap", "it takes too long to run on every input") from None
    # Most rejections happen here, so it is done before compiling unless a gate has to see the tape.
    cases = [] if tier.tokens or _chooses_by_tape(limits) else inputs.take(count)

    stages = lower(function.program, recipe.pipeline, seed, tier.tokens)
    measures = _measure_text(stages[-1].program, tier.tokens, limits)
    proof = prove(stages, function.run.printed, function.inputs, limits.most_steps)
    for slow in np.flatnonzero(~proof.runs.halted):
        limit = f"needs over {limits.step_cap:,} steps" if limits.step_cap else "takes too long on the tape"
        raise Rejected("step_cap", f"input {function.input(slow)} {limit}")

    steps, moveless = proof.runs.steps, None
    if limits.min_work_share:
        moveless = run_plan(proof.plan, function.inputs, limits.most_steps, count_moves=False).steps
    if not cases:
        _narrow_by_tape(inputs, function, proof, moveless, limits)
        inputs.prefer(steps > reach)
        cases = inputs.take(count)
    first = cases[0]
    measures |= {"steps": int(steps[first.lane]), "most_steps": int(steps.max())}
    if moveless is not None:
        measures["work_share"] = float(_work_shares(moveless, steps)[first.lane])
    if limits.min_mutation_share and (positions := limits.mutation_positions):
        share = gates.mutation_share(
            proof.program, first.input, positions, limits.most_steps, Rng(seed, "mutation")
        )
        if share < limits.min_mutation_share:
            raise Rejected("mutation", f"{share:.2f} of substitutions change the outcome")
        measures["mutation_share"] = share
    if reference.text:
        measures["reference_tokens"] = reference.tokens
    others = partial(inputs.cases, wanted=count)
    return Candidate(seed, function, reference, proof, bool(tier.tokens), cases, others, measures)


def _require_long_answer(function: Function, reference: Reference, limits: Gates) -> None:
    if reference.tokens < limits.min_answer_tokens:
        raise Rejected("short_answer", f"the reference has {reference.tokens} tokens")
    if short := find_short_expression(function.table, limits.min_answer_tokens):
        raise Rejected("short_answer", f"{short.text} has {short.tokens} tokens")


def _measure_text(program: str, size: int, limits: Gates) -> dict[str, float]:
    measures: dict[str, float] = {"tokens": (tokens := count_program_tokens(program))}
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


def _chooses_by_tape(limits: Gates) -> bool:
    return any(
        (
            limits.min_steps,
            limits.max_steps,
            limits.min_work_share,
            limits.cover_loops,
            limits.sensitive_input,
        )
    )


def _work_shares(moveless: Ints, steps: Ints) -> NDArray[np.float64]:
    """For each input, the lower of its own share of steps that are not moves, and that of all inputs."""
    return np.minimum(moveless / steps, int(moveless.sum()) / int(steps.sum()))


def _narrow_by_tape(
    inputs: Inputs, function: Function, proof: Proof, moveless: Ints | None, limits: Gates
) -> None:
    steps = proof.runs.steps
    in_range = (steps >= limits.min_steps) & (steps <= (limits.max_steps or limits.most_steps))
    inputs.require("step_range", in_range, f"runs take {steps.min():,} to {steps.max():,} steps")
    if limits.sensitive_input:
        inputs.require("input_sensitivity", gates.sensitive_inputs(function), "no input is sensitive")
    if moveless is not None:
        detail = f"{moveless.sum() / steps.sum():.2f} of all steps are not moves"
        inputs.require("work_share", _work_shares(moveless, steps) >= limits.min_work_share, detail)

    def enters_every_loop(lane: int) -> None:
        if not Variants(proof.plan, function.input(lane), limits.most_steps).enters_every_loop():
            raise Rejected("loop_coverage", "no input that was tried enters every loop")

    if limits.cover_loops:
        inputs.check(enters_every_loop)
