"""Length twins: an item's function, padded until its prompt is as long as another encoding's."""

from collections.abc import Callable

from benchfck.base.domain import domain
from benchfck.build.candidate import Candidate
from benchfck.build.gates import Rejected
from benchfck.build.recipe import Recipe
from benchfck.compiler.equivalence import check_encodings, prove
from benchfck.compiler.pipeline import MAX_SIZE, lower
from benchfck.encodings.codec import AnyCodec

_TRIES = 8


def make_twin(
    recipe: Recipe,
    candidate: Candidate,
    codec: AnyCodec,
    prompt_tokens: Callable[[str], list[int]],
    targets: list[int],
) -> str | None:
    """The twin's text, or None if padding cannot get there. Token counts come one to a template."""
    function, step_cap = candidate.function, recipe.spec.gates.step_cap
    bare, target = prompt_tokens("")[0], targets[0]
    size, length = candidate.measures["tokens"], prompt_tokens(codec.print(candidate.proof.program))[0]
    if length >= target or "pad" not in recipe.pipeline.passes:
        return None
    for _ in range(_TRIES):
        size *= (target - bare) / (length - bare)
        if size > MAX_SIZE:
            return None
        # The item's own seed, so that the twin differs from it in nothing but padding.
        stages = lower(function.program, recipe.pipeline, candidate.seed, round(size))
        lengths = prompt_tokens(codec.print(stages[-1].program))
        length = lengths[0]
        pairs = zip(lengths, targets, strict=True)
        if all(abs(found - wanted) <= recipe.spec.twins.tolerance * wanted for found, wanted in pairs):
            inputs = domain(len(candidate.input))
            proof = prove(stages, function.run.printed, inputs, step_cap)
            if not proof.runs.halted.all():
                raise Rejected("twins", "the twin passes the step cap")
            return check_encodings(proof, [codec], inputs, step_cap)[codec.spec.name]
    raise Rejected("twins", f"a prompt of {length:,} tokens for one of {target:,}")
