"""Wording an item's questions in one encoding."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from benchfck.tasks.answers.family_names import new_key
from benchfck.tasks.generate.asker import Question
from benchfck.tasks.generate.candidate import Candidate, Rejected
from benchfck.tasks.generate.listing import Listing
from benchfck.tasks.generate.suite_plan import SuitePlan
from benchfck.tasks.generate.worked_examples import WorkedExamples, examples_for
from benchfck.tasks.suite.distinct import require_distinct
from benchfck.tasks.suite.suite_records import FrozenTask, Item, Key


class ItemQuestions(NamedTuple):
    plan: SuitePlan
    item: Item
    candidate: Candidate
    by_family: Mapping[str, Sequence[Question]]


def word_tasks(asked: ItemQuestions, listing: Listing, twin: str = "") -> Iterator[tuple[FrozenTask, Key]]:
    plan, item, candidate, by_family = asked
    encoding = listing.codec.spec.name
    label, kind = plan.label(item.constructor), plan.public_kind(item.constructor)
    for family, questions in by_family.items():
        if not plan.askers[family].applies_to(listing.codec.spec):
            continue
        for number, question in enumerate(questions):
            # Padding does work that the dials do not count.
            dials = {} if candidate.padded else (question.case or candidate.cases[0]).dials
            variables = plan.askers[family].variables(question, listing)
            for template in (each for each in plan.templates if each.family == family):
                parts = [item.item_id, f"{family}.{number}", encoding + (twin and f"~{twin}"), template.id]
                shown = {}
                if template.examples:
                    examples = examples_for(plan, template, candidate, dials, item.constructor)
                    _require_unlike(examples, candidate, question)
                    shown = {"examples": examples.solved(listing.codec)}
                task = template.task(
                    variables | shown,
                    counted=not plan.is_stream,
                    task_id=":".join(parts),
                    item_id=item.item_id,
                    encoding=encoding,
                    question=number,
                    constructor=label,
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


def _require_unlike(examples: WorkedExamples, candidate: Candidate, question: Question) -> None:
    function = candidate.function
    for other, asked in examples.drawn:
        # What a program with no input prints is only its answer.
        same_function = bool(function.program.inputs) and other.function.fingerprint == function.fingerprint
        if same_function or other.function.program == function.program:
            raise Rejected("duplicate", "a worked example has the same program")
        # Direct answers are often small numbers. If no task had an example's, that would teach a guess.
        if asked.key["answer"] == question.key["answer"] and not examples.template.direct:
            raise Rejected("duplicate", "a worked example has the same answer")
