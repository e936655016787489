"""Wording an item's questions in one encoding."""

from collections.abc import Iterator, Mapping, Sequence

from benchfck.build.recipe import Recipe
from benchfck.families.candidate import Candidate
from benchfck.families.listing import Listing
from benchfck.families.questions import Question
from benchfck.families.registry import family_named
from benchfck.suite.records import FrozenTask, Item, Key

# An item's questions, by family.
Asked = Mapping[str, Sequence[Question]]


def word_tasks(
    recipe: Recipe, item: Item, candidate: Candidate, asked: Asked, listing: Listing, twin: str = ""
) -> Iterator[tuple[FrozenTask, Key]]:
    encoding = listing.codec.spec.name
    for family, questions in asked.items():
        if not recipe.families[family].applies_to(listing.codec.spec):
            continue
        for number, question in enumerate(questions):
            # Padding does work that the dials do not count.
            dials = {} if candidate.padded else (question.case or candidate.cases[0]).dials
            variables = family_named(family).questions.variables(question, listing)
            for template in recipe.templates_of(family):
                parts = [item.item_id, f"{family}.{number}", encoding + (twin and f"~{twin}"), template.id]
                task = template.task(
                    variables,
                    task_id=":".join(parts),
                    item_id=item.item_id,
                    encoding=encoding,
                    question=number,
                    constructor=recipe.label(item.constructor),
                    tier=item.tier,
                    step=question.step,
                    twin=twin,
                    **dials,
                )
                if listing.codec.spec.shuffle and variables["legend"] not in task.prompt:
                    template.require_symbols(encoding, variables)
                yield task, Key(task_id=task.task_id, family=family, **question.key)
