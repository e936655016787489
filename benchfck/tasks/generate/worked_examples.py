"""Worked examples for a prompt: small programs of their own, solved in the task's encoding."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import cycle, islice
from typing import Any, NamedTuple

from benchfck.base.errors import CheckFailed, InputError
from benchfck.base.seeds import derive
from benchfck.tasks.answers.family import PROGRAM_VARIABLES
from benchfck.tasks.generate.asker import Question
from benchfck.tasks.generate.candidate import Candidate, NotAsked, Rejected
from benchfck.tasks.generate.constructor import Constructor
from benchfck.tasks.generate.drawing_candidates import draw_candidate
from benchfck.tasks.generate.gates import OPEN_GATES, Gates
from benchfck.tasks.generate.listing import checked_listing
from benchfck.tasks.generate.suite_plan import SuitePlan, Tier, shipped_pipeline
from benchfck.tasks.generate.suite_spec import Edits, Probes
from benchfck.tasks.generate.traces.solutions import worked_solution
from benchfck.tasks.suite.templates import Template
from benchfck.toolchain.encodings.codec import AnyCodec

_PROBED_STEPS = [48, 64, 96]


class Ceiling(NamedTuple):
    """The most that a template's examples may ask."""

    work: int
    depth: int
    loops: bool


def examples_for(
    plan: SuitePlan, template: Template, task: Candidate, dials: Mapping[str, int], constructor: str
) -> "WorkedExamples":
    """For a task with these dials. The first source that gives enough examples gives them all."""
    own, sources, ceiling = plan.constructor_named(constructor), [plan.example_constructor()], None
    if plan.spec.kinds_apart:
        sources.insert(0, next(each for each in plan.constructors if each.spec.kind == own.spec.kind))
    if template.examples_no_harder:
        # Tasks that are harder than any example share one ceiling.
        work, depth = plan.spec.examples.work, max(plan.spec.examples.depth, default=0)
        work, depth = min(work, dials.get("work", work)), min(depth, dials.get("depth", depth))
        ceiling = Ceiling(work, depth, task.function.has_loop)
        sources.append(own)
    return _shared(plan, template, tuple(sources), ceiling)


class WorkedExamples:
    def __init__(
        self, plan: SuitePlan, template: Template, sources: Sequence[Constructor], ceiling: Ceiling | None
    ) -> None:
        self._plan, self.template = plan, template
        self._by_encoding: dict[str, list[dict[str, Any]]] = {}
        for source in sources:
            self.drawn = _draw(plan, template, source, ceiling)
            if len(self.drawn) == template.examples:
                return
        easy = f" at work {ceiling.work} or less" if ceiling else ""
        hint = "change examples.constructor, examples.work or examples.depth"
        raise CheckFailed(f"too few worked examples pass the gates{easy}\n  hint: {hint}")

    def solved(self, codec: AnyCodec) -> list[dict[str, Any]]:
        """The variables of each, and its `solution`. They use the task's symbols, so one legend serves."""
        if codec.spec.shuffle or codec.spec.name not in self._by_encoding:
            self._by_encoding[codec.spec.name] = [self._solve(*example, codec) for example in self.drawn]
        return self._by_encoding[codec.spec.name]

    def _solve(self, candidate: Candidate, question: Question, codec: AnyCodec) -> dict[str, Any]:
        family = self.template.family
        listing = checked_listing(candidate, codec, self._plan.spec.gates.most_steps)
        variables = self._plan.askers[family].variables(question, listing)
        solution = question.key["answer"]
        if not self.template.direct:
            solution = worked_solution(family, codec.spec, variables, solution)
        if solution is None:
            hint = "lower examples.work"
            raise InputError(f"a worked example in '{codec.spec.name}' would be too long\n  hint: {hint}")
        own = {name: value for name, value in variables.items() if name not in PROGRAM_VARIABLES}
        return {"program": listing.text, **own, "solution": solution}


_shared = lru_cache(maxsize=256)(WorkedExamples)


def _draw(
    plan: SuitePlan, template: Template, source: Constructor, ceiling: Ceiling | None
) -> list[tuple[Candidate, Question]]:
    dials = _example_dials(plan, template, ceiling)
    own, found = _for_examples(plan, template, source), list[tuple[Candidate, Question]]()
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


def _example_dials(plan: SuitePlan, template: Template, ceiling: Ceiling | None) -> list[dict[str, int]]:
    if plan.spec.examples.depth:
        each = islice(cycle(plan.spec.examples.depth), template.examples)
        return [{"depth": min(depth, ceiling.depth) if ceiling else depth} for depth in each]
    return [{"work": ceiling.work if ceiling else plan.spec.examples.work}] * template.examples


def _is_above(candidate: Candidate, ceiling: Ceiling) -> bool:
    dials = candidate.cases[0].dials
    too_long = not ceiling.depth and dials["work"] > ceiling.work
    return too_long or (candidate.function.has_loop and not ceiling.loops)


def _for_examples(plan: SuitePlan, template: Template, source: Constructor) -> SuitePlan:
    """Examples are never padded, and have a seed of their own."""
    plain = shipped_pipeline(plan.document, "plain")
    return replace(plan, constructors=[source], templates=[template], pipeline=plain).with_settings(
        seed=derive(plan.spec.seed, "examples", template.family),
        tiers=[],
        inputs_per_item=1,
        # The usual gates are for programs with an input.
        gates=plan.spec.gates if plan.spec.examples.depth else Gates.model_validate(OPEN_GATES),
        probes=Probes(per_item=1, ladder=_PROBED_STEPS),
        edits=Edits(endless_every=0),
    )
