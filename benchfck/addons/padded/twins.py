"""Length twins: an item's function, padded until its prompt is as long as another encoding's."""

from collections.abc import Sequence

from benchfck.tasks.generate.candidate import Rejected
from benchfck.tasks.generate.hooks import BuildHook
from benchfck.tasks.generate.listing import Listing
from benchfck.tasks.generate.task_wording import ItemQuestions, word_tasks
from benchfck.tasks.suite.suite_records import FrozenTask, Key
from benchfck.toolchain.compiler.equivalence import prove
from benchfck.toolchain.compiler.pipeline import lower
from benchfck.toolchain.compiler.pipeline_spec import MAX_SIZE

_TRIES = 8


class LengthTwins(BuildHook):
    def more_tasks(self, asked: ItemQuestions, listings: Sequence[Listing]) -> list[tuple[FrozenTask, Key]]:
        """A twin for each explicit encoding that padding can match. Also records its text in `item`."""
        plan, item, candidate, by_family = asked
        if not candidate.padded or item.tier > plan.spec.twins.tiers:
            return []
        by_family = {name: questions for name, questions in by_family.items() if plan.askers[name].has_twins}
        # By name: a codec is shared, and its spec may be another suite's copy.
        by_name = {listing.codec.spec.name: listing for listing in listings}
        plain = by_name.get(plan.reference_encoding.name) if plan.reference_encoding else None
        if not plain or not by_family or "pad" not in plan.pipeline.passes:
            return []

        asked = asked._replace(by_family=by_family)

        tasks: list[tuple[FrozenTask, Key]] = []
        for listing in listings:
            spec = listing.codec.spec
            if spec.level == "explicit" and (twin := _padded(asked, plain, listing)):
                item.twins[spec.name] = twin.text
                tasks += word_tasks(asked, twin, spec.name)
        return tasks


def _padded(asked: ItemQuestions, plain: Listing, matched: Listing) -> Listing | None:
    """`plain`, padded until its prompts are as long as those of `matched`, or None if that cannot be."""

    def prompt_tokens(listing: Listing) -> list[int]:
        return [task.prompt_tokens for task, _ in word_tasks(asked, listing)]

    plan, candidate = asked.plan, asked.candidate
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
            proof = prove(stages, function.run.printed, function.inputs, step_cap)
            if not proof.runs.halted.all():
                raise Rejected("twins", "the twin passes the step cap")
            proof.text_in(codec, function.inputs, step_cap)
            return twin
    raise Rejected("twins", f"a prompt of {length:,} tokens for one of {target:,}")
