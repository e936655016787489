"""Drawing one program, and taking it through the gates that need no other item."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from benchfck.base.jit import Flags
from benchfck.base.seeds import Rng
from benchfck.tasks.generate.candidate import Candidate, Function, InputRun, Reference, Rejected
from benchfck.tasks.generate.constructor import Constructor
from benchfck.tasks.generate.inputs import Inputs
from benchfck.tasks.generate.suite_plan import SuitePlan, Tier
from benchfck.toolchain.ir.comparing import check_by_walking
from benchfck.toolchain.ir.evaluation import Unfinished
from benchfck.toolchain.ir.walker import Walked

if TYPE_CHECKING:
    from benchfck.tasks.generate.on_tape import Tape


def draw_candidate(plan: SuitePlan, constructor: Constructor, tier: Tier, seed: str, reach: int) -> Candidate:
    """Raises Rejected. In a padded suite, an input that runs for more than `reach` steps is preferred."""
    limits, count = plan.spec.gates, plan.spec.inputs_per_item
    function, reference = constructor.draw(Rng(seed, "parameters"), tier.dials), Reference()
    if any(asker.needs_reference for asker in plan.families_of(constructor).values()):
        reference = constructor.reference(function)
        for hook in plan.hooks:
            hook.check_reference(function, reference, limits)
    try:
        inputs = Inputs(function, limits, tier.dials, constructor.spec, seed)
    except Unfinished:
        raise Rejected("step_cap", "it takes too long to run on every input") from None

    tape: Tape | None
    if tier.tokens or limits.choose_by_tape or (limits.sensitive_input and reach):
        tape = _lowered(plan, function, tier.tokens, seed)
        for hook in plan.hooks:
            hook.narrow(inputs, tape)
        inputs.prefer(tape.steps > reach)
        cases = inputs.take(count)
    else:  # most candidates are rejected for their inputs, so those come first
        cases = inputs.take(count)
        tape = _lowered(plan, function, 0, seed) if plan.needs_tape else None

    measures = tape.measures(plan, cases[0]) if tape else {}
    if reference.text:
        measures["reference_tokens"] = reference.tokens

    def checked(case: InputRun) -> InputRun:
        if not tape:
            claimed = Walked(case.output, case.dials["work"], case.work_at)
            check_by_walking(function.program, case.input, claimed)
        return case

    def other_cases(among: Flags) -> Iterator[InputRun]:
        return map(checked, inputs.cases(among, wanted=count))

    cases, proof = list(map(checked, cases)), tape.proof if tape else None
    return Candidate(seed, function, reference, proof, bool(tier.tokens), cases, other_cases, measures)


def _lowered(plan: SuitePlan, function: Function, size: int, seed: str) -> "Tape":
    from benchfck.tasks.generate.on_tape import lowered  # loads the tape's compiler

    return lowered(plan, function, size, seed)
