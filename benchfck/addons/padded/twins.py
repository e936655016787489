"""Length twins: an item's function, padded until its prompt is as long as another encoding's."""

from collections.abc import Callable, Sequence

from benchfck.base.domain import domain
from benchfck.tasks.generate.candidate import Candidate, Rejected
from benchfck.tasks.generate.hooks import BuildHook
from benchfck.tasks.generate.listing import Listing
from benchfck.tasks.generate.suite_plan import SuitePlan
from benchfck.tasks.generate.task_wording import QuestionsByFamily, word_tasks
from benchfck.tasks.suite.suite_records import FrozenTask, Item, Key
from benchfck.toolchain.compiler.equivalence import prove
from benchfck.toolchain.compiler.pipeline import lower
from benchfck.toolchain.compiler.pipeline_spec import MAX_SIZE

_TRIES = 8


class LengthTwins(BuildHook):
    def more_tasks(
        self,
        plan: SuitePlan,
        item: Item,
        candidate: Candidate,
        asked: QuestionsByFamily,
        listings: Sequence[Listing],
    ) -> list[tuple[FrozenTask, Key]]:
        """A twin for each explicit encoding that padding can match. Also records its text in `item`."""
        if not candidate.padded or item.tier > plan.spec.twins.tiers:
            return []
        asked = {name: questions for name, questions in asked.items() if plan.askers[name].has_twins}
        # By name: a codec is shared, and its spec may be another suite's copy.
        by_name = {listing.codec.spec.name: listing for listing in listings}
        plain = by_name.get(plan.reference_encoding.name) if plan.reference_encoding else None
        if not plain or not asked or "pad" not in plan.pipeline.passes:
            return []

        def prompt_tokens(listing: Listing) -> list[int]:
            return [task.prompt_tokens for task, _ in word_tasks(plan, item, candidate, asked, listing)]

        tasks: list[tuple[FrozenTask, Key]] = []
        for listing in listings:
            spec = listing.codec.spec
            if spec.level == "explicit" and (twin := _padded(plan, candidate, plain, listing, prompt_tokens)):
                item.twins[spec.name] = twin.text
                tasks += word_tasks(plan, item, candidate, asked, twin, spec.name)
        return tasks


def _padded(
    plan: SuitePlan,
    candidate: Candidate,
    plain: Listing,
    matched: Listing,
    prompt_tokens: Callable[[Listing], list[int]],
) -> Listing | None:
    """`plain`, padded until its prompts are as long as those of `matched`, or None if that cannot be."""
    function, step_cap, codec = candidate.function, plan.spec.gates.most_steps, plain.rows
    targets = prompt_tokens(matched)
    bare, target = prompt_tokens(Listing(codec, "", ""))[0], targets[0]
    size, length = candidate.measures["tokens"], prompt_tokens(plain)[0]
    if length >= target:
        return None
    for _ in range(_TRIES):
        size *= (target - bare) / (length - bare)
        if size > MAX_SIZE:
            return None
        # The item's own seed, so that the twin differs from it in nothing but padding.
        stages = lower(function.program, plan.pipeline, candidate.seed, round(size))
        twin = Listing(codec, codec.print(stages[-1].program), stages[-1].program)
        lengths = prompt_tokens(twin)
        length = lengths[0]
        pairs = zip(lengths, targets, strict=True)
        if all(abs(found - wanted) <= plan.spec.twins.tolerance * wanted for found, wanted in pairs):
            inputs = domain(len(candidate.input))
            proof = prove(stages, function.run.printed, inputs, step_cap)
            if not proof.runs.halted.all():
                raise Rejected("twins", "the twin passes the step cap")
            proof.text_in(codec, inputs, step_cap)
            return twin
    raise Rejected("twins", f"a prompt of {length:,} tokens for one of {target:,}")
