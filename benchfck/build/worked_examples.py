"""Worked examples for a prompt: small programs of their own, solved in the task's encoding."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import cycle, islice
from typing import Any, NamedTuple

from benchfck.base.errors import CheckFailed, InputError
from benchfck.base.seeds import derive
from benchfck.build.candidate import draw_candidate
from benchfck.build.constructor import Constructor
from benchfck.build.gates import OPEN_GATES, Gates
from benchfck.build.recipe import Recipe, Tier, load_pipeline
from benchfck.build.spec import Edits, Probes
from benchfck.encodings.codec import AnyCodec
from benchfck.families.asking.candidate import Candidate, NotAsked, Rejected
from benchfck.families.asking.listing import checked_listing
from benchfck.families.asking.questions import Question
from benchfck.families.family import PROGRAM_VARIABLES
from benchfck.families.traces.solutions import worked_solution
from benchfck.suite.templates import Template

Examples = list[dict[str, Any]]

_PROBED_STEPS = [48, 64, 96]


class Ceiling(NamedTuple):
    """The most that a template's examples may ask."""

    work: int
    depth: int
    loops: bool
    # The task's own. It serves where the examples' constructor makes nothing so easy.
    constructor: str


def ceiling_for(recipe: Recipe, candidate: Candidate, dials: Mapping[str, int], constructor: str) -> Ceiling:
    """For a task with these dials. Tasks that are harder than any example share one."""
    work, depth = recipe.spec.examples.work, max(recipe.spec.examples.depth, default=0)
    work, depth = min(work, dials.get("work", work)), min(depth, dials.get("depth", depth))
    return Ceiling(work, depth, candidate.function.has_loop, constructor)


def worked_examples(
    recipe: Recipe, template: Template, codec: AnyCodec, ceiling: Ceiling | None = None
) -> Examples:
    """The variables of each, and its `solution`. They use the task's symbols, so one legend serves."""
    if codec.spec.shuffle:
        return _solve(recipe, template, codec, ceiling)
    solved = _solved_by_encoding(recipe, template, ceiling)
    if codec.spec.name not in solved:
        solved[codec.spec.name] = _solve(recipe, template, codec, ceiling)
    return solved[codec.spec.name]


@lru_cache(maxsize=256)
def _solved_by_encoding(recipe: Recipe, template: Template, ceiling: Ceiling | None) -> dict[str, Examples]:
    return {}


def _solve(recipe: Recipe, template: Template, codec: AnyCodec, ceiling: Ceiling | None) -> Examples:
    examples = []
    for candidate, question in example_questions(recipe, template, ceiling):
        listing = checked_listing(candidate, codec, recipe.spec.gates.most_steps)
        variables = recipe.askers[template.family].variables(question, listing)
        solution = question.key["answer"]
        if not template.direct:
            solution = worked_solution(template.family, codec.spec, variables, solution)
        if solution is None:
            hint = "lower examples.work"
            raise InputError(f"a worked example in '{codec.spec.name}' would be too long\n  hint: {hint}")
        own = {name: value for name, value in variables.items() if name not in PROGRAM_VARIABLES}
        examples.append({"program": listing.text, **own, "solution": solution})
    return examples


@lru_cache(maxsize=256)
def example_questions(
    recipe: Recipe, template: Template, ceiling: Ceiling | None = None
) -> list[tuple[Candidate, Question]]:
    """Every task of a template has the same ones, or every task under one ceiling."""
    sources = [recipe.example_constructor()]
    if ceiling:
        sources.append(recipe.constructor_named(ceiling.constructor))
    for source in sources:
        found = _draw(recipe, template, source, ceiling)
        if len(found) == template.examples:
            return found
    easy = f" at work {ceiling.work} or less" if ceiling else ""
    hint = "change examples.constructor, examples.work or examples.depth"
    raise CheckFailed(f"too few worked examples pass the gates{easy}\n  hint: {hint}")


def _draw(
    recipe: Recipe, template: Template, source: Constructor, ceiling: Ceiling | None
) -> list[tuple[Candidate, Question]]:
    dials = _example_dials(recipe, template, ceiling)
    own, found = _for_examples(recipe, template, source), list[tuple[Candidate, Question]]()
    for attempt in range(own.spec.gates.max_attempts):
        tier = Tier(1, 0, dials[len(found)])
        try:
            candidate = draw_candidate(own, source, tier, derive(own.spec.seed, attempt), 0)
            question = own.askers[template.family].ask(candidate, own.spec, len(found))[0]
        except (Rejected, NotAsked):
            continue
        # With no working to go by, an answer that is shown twice would teach a guess.
        repeats = template.direct and any(question.key["answer"] == q.key["answer"] for _, q in found)
        if not repeats and not (ceiling and _is_above(candidate, ceiling)):
            found.append((candidate, question))
        if len(found) == template.examples:
            break
    return found


def _example_dials(recipe: Recipe, template: Template, ceiling: Ceiling | None) -> list[dict[str, int]]:
    if recipe.spec.examples.depth:
        each = islice(cycle(recipe.spec.examples.depth), template.examples)
        return [{"depth": min(depth, ceiling.depth) if ceiling else depth} for depth in each]
    return [{"work": ceiling.work if ceiling else recipe.spec.examples.work}] * template.examples


def _is_above(candidate: Candidate, ceiling: Ceiling) -> bool:
    dials = candidate.cases[0].dials
    too_long = not ceiling.depth and dials["work"] > ceiling.work
    return too_long or (candidate.function.has_loop and not ceiling.loops)


def _for_examples(recipe: Recipe, template: Template, source: Constructor) -> Recipe:
    """Examples are never padded, and have a seed of their own."""
    plain = load_pipeline(recipe.document, "plain")
    return replace(recipe, constructors=[source], templates=[template], pipeline=plain).with_settings(
        seed=derive(recipe.spec.seed, "examples", template.family),
        tiers=[],
        inputs_per_item=1,
        # The usual gates are for programs with an input.
        gates=recipe.spec.gates if recipe.spec.examples.depth else Gates.model_validate(OPEN_GATES),
        probes=Probes(per_item=1, ladder=_PROBED_STEPS),
        edits=Edits(endless_every=0),
    )
