"""Sample prompts for any small program, without the gates."""

from collections.abc import Iterator

from benchfck.tasks.generate.listing import Listing
from benchfck.tasks.generate.suite_plan import SuitePlan
from benchfck.tasks.generate.worked_examples import WorkedExamples
from benchfck.tasks.suite.distinct import require_distinct_in_any_suite
from benchfck.tasks.suite.templates import Template
from benchfck.toolchain.compiler.equivalence import Proof
from benchfck.toolchain.encodings.codec import AnyCodec, print_in


def sample_prompts(
    proof: Proof, data: list[int], codec: AnyCodec, plan: SuitePlan
) -> Iterator[tuple[Template, str, str | None]]:
    """Each template that has a question to ask of this program, with its prompt and, if known, its key."""
    program = proof.source if codec.spec.level == "source" else proof.program
    listing = Listing(codec, print_in(codec, proof.source, proof.program), program)
    for template in plan.templates:
        asker = plan.askers[template.family]
        if asker.applies_to(codec.spec) and (question := asker.sample(proof.program, data)):
            variables = asker.variables(question, listing)
            if template.examples:
                examples = WorkedExamples(plan, template, [plan.example_constructor()], None)
                variables["examples"] = examples.solved(codec)
            if codec.spec.shuffle:
                template.require_symbols(codec.spec.name, variables)
            prompt = template.render(variables, codec.spec.name)
            require_distinct_in_any_suite(template, variables)
            yield template, prompt, question.key.get("answer")
