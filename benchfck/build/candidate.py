"""Drawing one program, and taking it through the gates that need no other item."""

import numpy as np

from benchfck.base.domain import domain
from benchfck.base.jit import Flags, Ints
from benchfck.base.seeds import Rng
from benchfck.base.tokens import count_program_tokens
from benchfck.build import gates
from benchfck.build.constructor import Constructor
from benchfck.build.recipe import Recipe
from benchfck.compiler.equivalence import Proof, prove
from benchfck.compiler.pipeline import lower
from benchfck.families.candidate import Candidate, Function, Rejected
from benchfck.families.function.shortcuts.search import find_short_expression
from benchfck.families.settings import Gates
from benchfck.machine.lanes import run_plan
from benchfck.machine.variants import Variants

_INPUTS_TRIED = 16


def draw_candidate(recipe: Recipe, constructor: Constructor, size: int, seed: str, reach: int) -> Candidate:
    """Raises Rejected. An input that runs for more than `reach` steps is preferred."""
    limits, inputs = recipe.spec.gates, domain(constructor.input_count)
    function = constructor.draw(Rng(seed, "parameters"))
    reference, reference_tokens = constructor.reference(function)
    if reference_tokens < limits.min_answer_tokens:
        raise Rejected("short_answer", f"the reference has {reference_tokens} tokens")
    if short := find_short_expression(function.table, limits.min_answer_tokens):
        raise Rejected("short_answer", f"{short.text} has {short.tokens} tokens")

    stages = lower(function.program, recipe.pipeline, seed, size)
    measures = _measure_text(stages[-1].program, size, limits)
    proof = prove(stages, function.run.printed, inputs, limits.step_cap)
    for slow in np.flatnonzero(~proof.runs.halted):
        raise Rejected("step_cap", f"input {inputs[:, slow].tolist()} needs over {limits.step_cap:,} steps")

    work = run_plan(proof.plan, inputs, limits.step_cap, count_moves=False).steps
    lane = _choose_input(function, proof, work, limits, reach, Rng(seed, "input"))
    data, steps = inputs[:, lane].tolist(), int(proof.runs.steps[lane])
    positions, rng = limits.mutation_positions, Rng(seed, "mutation")
    mutation = gates.mutation_share(proof.program, data, positions, limits.step_cap, rng)
    if mutation < limits.min_mutation_share:
        raise Rejected("mutation", f"{mutation:.2f} of substitutions change the outcome")
    measures |= {
        "steps": steps,
        "most_steps": int(proof.runs.steps.max()),
        "work_share": min(int(work[lane]) / steps, int(work.sum()) / int(proof.runs.steps.sum())),
        "mutation_share": mutation,
        "reference_tokens": reference_tokens,
    }
    output = [int(function.table[lane])]
    return Candidate(seed, function, reference, reference_tokens, proof, data, output, steps, measures)


def _measure_text(program: str, size: int, limits: Gates) -> dict[str, float]:
    tokens = count_program_tokens(program)
    if (error := abs(tokens - size) / size) > limits.size_tolerance:
        raise Rejected("size", f"{tokens:,} tokens for a tier of {size:,}")
    if (idioms := gates.idiom_share(program, limits.idioms)) >= limits.max_idiom_share:
        raise Rejected("idioms", f"they cover {idioms:.2f} of the text")
    if (windows := gates.distinct_windows(program)) < limits.min_distinct_windows:
        raise Rejected("variety", f"{windows:.2f} of the windows are distinct")
    return {"tokens": tokens, "size_error": error, "idiom_share": idioms, "distinct_windows": windows}


def _choose_input(function: Function, proof: Proof, work: Ints, limits: Gates, reach: int, rng: Rng) -> int:
    steps, input_count = proof.runs.steps, len(function.program.inputs)
    overall = int(work.sum()) / int(steps.sum())
    requirements: list[tuple[str, Flags, str]] = [
        ("statement_coverage", function.run.covering, "no input runs every statement"),
        (
            "step_range",
            (steps >= limits.min_steps) & (steps <= limits.max_steps),
            f"runs take {steps.min():,} to {steps.max():,} steps",
        ),
        ("input_sensitivity", gates.sensitive_inputs(function.table, input_count), "no input is sensitive"),
        (
            "work_share",
            np.minimum(work / steps, overall) >= limits.min_work_share,
            f"{overall:.2f} of all steps are not moves",
        ),
    ]
    eligible = np.ones(len(steps), np.bool_)
    for cause, holds, detail in requirements:
        eligible &= holds
        if not eligible.any():
            raise Rejected(cause, detail)
    for lanes in (np.flatnonzero(eligible & (steps > reach)), np.flatnonzero(eligible & (steps <= reach))):
        for lane in lanes[rng.sample(len(lanes), _INPUTS_TRIED)].tolist():
            if Variants(
                proof.plan, domain(input_count)[:, lane].tolist(), limits.step_cap
            ).enters_every_loop():
                return int(lane)
    raise Rejected("loop_coverage", "no input that was tried enters every loop")
