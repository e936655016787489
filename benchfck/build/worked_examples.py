"""Worked examples for a prompt: small programs of their own, solved in the task's encoding."""

from functools import lru_cache
from typing import Any

from benchfck.base.errors import CheckFailed, InputError
from benchfck.base.seeds import derive
from benchfck.base.toml import Document
from benchfck.build.candidate import draw_candidate
from benchfck.build.recipe import Recipe
from benchfck.compiler.equivalence import check_encodings
from benchfck.encodings.codec import AnyCodec
from benchfck.families.asking.candidate import Candidate, NotAsked, Rejected
from benchfck.families.asking.listing import listing_of
from benchfck.families.asking.questions import Question
from benchfck.families.family import PROGRAM_VARIABLES
from benchfck.families.traces.solutions import worked_solution
from benchfck.suite.templates import Template

_PROBED_STEPS = [48, 64, 96]


def worked_examples(recipe: Recipe, template: Template, codec: AnyCodec) -> list[dict[str, Any]]:
    """The variables of each, and its `solution`. They use the task's symbols, so one legend serves."""
    examples = []
    for candidate, question in example_questions(recipe, template.id):
        proof, most_steps = candidate.proof, recipe.spec.gates.most_steps
        text = check_encodings(proof, [codec], candidate.function.inputs, most_steps)[codec.spec.name]
        variables = recipe.families[template.family].variables(question, listing_of(codec, text, proof))
        solution = worked_solution(template.family, codec.spec, variables, question.key["answer"])
        if solution is None:
            hint = "lower examples.work"
            raise InputError(f"a worked example in '{codec.spec.name}' would be too long\n  hint: {hint}")
        own = {name: value for name, value in variables.items() if name not in PROGRAM_VARIABLES}
        examples.append({"program": text, **own, "solution": solution})
    return examples


@lru_cache(maxsize=64)
def example_questions(recipe: Recipe, template_id: str) -> list[tuple[Candidate, Question]]:
    """Every task of a template has the same ones."""
    template = next(template for template in recipe.templates if template.id == template_id)
    settings = {
        "name": "examples",
        "seed": derive(recipe.spec.seed, "examples", template.family),
        "count": template.examples,
        "constructors": [recipe.resolved["examples"]["constructor"]],
        "encodings": recipe.resolved["encodings"],
        "templates": [template.model_dump()],
        "dials": {"work": recipe.spec.examples.work},
        "probes": {"per_item": 1, "ladder": _PROBED_STEPS},
        "edits": {"endless_every": 0},
    }
    own, found = Recipe(Document(settings)), list[tuple[Candidate, Question]]()
    for attempt in range(own.spec.gates.max_attempts):
        try:
            candidate = draw_candidate(
                own, own.constructors[0], own.tiers[0], derive(own.spec.seed, attempt), 0
            )
            found.append((candidate, own.families[template.family].ask(candidate, own.spec, len(found))[0]))
        except (Rejected, NotAsked):
            continue
        if len(found) == template.examples:
            return found
    raise CheckFailed(
        "no worked example passes the gates\n  hint: change examples.constructor or examples.work"
    )
