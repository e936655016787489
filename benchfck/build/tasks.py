"""Wording an item's questions in one encoding."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from benchfck.build.recipe import Recipe
from benchfck.build.worked_examples import Ceiling, ceiling_for, example_questions, worked_examples
from benchfck.families.asking.candidate import Candidate, Rejected
from benchfck.families.asking.listing import Listing
from benchfck.families.asking.questions import Question
from benchfck.families.registry import new_key
from benchfck.registries import ASKERS
from benchfck.suite.distinct import require_distinct
from benchfck.suite.records import FrozenTask, Item, Key
from benchfck.suite.templates import Template

# An item's questions, by family.
QuestionsByFamily = Mapping[str, Sequence[Question]]


def word_tasks(
    recipe: Recipe,
    item: Item,
    candidate: Candidate,
    asked: QuestionsByFamily,
    listing: Listing,
    twin: str = "",
) -> Iterator[tuple[FrozenTask, Key]]:
    encoding = listing.codec.spec.name
    kind = None if recipe.spec.private else recipe.constructor_named(item.constructor).spec.kind
    for family, questions in asked.items():
        if not recipe.askers[family].applies_to(listing.codec.spec):
            continue
        for number, question in enumerate(questions):
            # Padding does work that the dials do not count.
            dials = {} if candidate.padded else (question.case or candidate.cases[0]).dials
            variables = ASKERS[family].variables(question, listing)
            for template in recipe.templates_of(family):
                parts = [item.item_id, f"{family}.{number}", encoding + (twin and f"~{twin}"), template.id]
                easy = template.examples_no_harder
                ceiling = ceiling_for(recipe, candidate, dials, item.constructor) if easy else None
                shown = _with_examples(recipe, template, candidate, question, listing, ceiling)
                task = template.task(
                    variables | shown,
                    counted=not recipe.is_stream,
                    task_id=":".join(parts),
                    item_id=item.item_id,
                    encoding=encoding,
                    question=number,
                    constructor=recipe.label(item.constructor),
                    kind=kind,
                    tier=item.tier,
                    step=question.step,
                    twin=twin,
                    **dials,
                )
                require_distinct(template, task.variables, task.last_turn)
                if listing.codec.spec.shuffle and variables["legend"] not in task.prompt:
                    template.require_symbols(encoding, task.variables)
                yield task, new_key(task_id=task.task_id, family=family, **question.key, **template.scoring)


def _with_examples(
    recipe: Recipe,
    template: Template,
    candidate: Candidate,
    question: Question,
    listing: Listing,
    ceiling: Ceiling | None,
) -> dict[str, Any]:
    if not template.examples:
        return {}
    function = candidate.function
    for other, asked in example_questions(recipe, template, ceiling):
        # What a program with no input prints is only its answer.
        same_function = bool(function.program.inputs) and other.function.fingerprint == function.fingerprint
        if same_function or other.function.program == function.program:
            raise Rejected("duplicate", "a worked example has the same program")
        # Direct answers are often small numbers. If no task had an example's, that would teach a guess.
        if asked.key["answer"] == question.key["answer"] and not template.direct:
            raise Rejected("duplicate", "a worked example has the same answer")
    return {"examples": worked_examples(recipe, template, listing.codec, ceiling)}
