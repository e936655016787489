"""Sample prompts for any small program, without the gates."""

from collections.abc import Iterator

from benchfck.build.recipe import Recipe
from benchfck.build.worked_examples import WorkedExamples
from benchfck.compiler.equivalence import Proof
from benchfck.encodings.codec import AnyCodec, print_in
from benchfck.families.asking.listing import listing_of
from benchfck.suite.distinct import require_distinct_in_any_suite
from benchfck.suite.templates import Template


def sample_prompts(
    proof: Proof, data: list[int], codec: AnyCodec, recipe: Recipe
) -> Iterator[tuple[Template, str, str | None]]:
    """Each template that has a question to ask of this program, with its prompt and, if known, its key."""
    listing = listing_of(codec, print_in(codec, proof.source, proof.program), proof)
    for template in recipe.templates:
        asker = recipe.askers[template.family]
        if asker.applies_to(codec.spec) and (question := asker.sample(proof.program, data)):
            variables = asker.variables(question, listing)
            if template.examples:
                variables["examples"] = WorkedExamples(
                    recipe, template, [recipe.example_constructor()]
                ).solved(codec)
            if codec.spec.shuffle:
                template.require_symbols(codec.spec.name, variables)
            prompt = template.render(variables, codec.spec.name)
            require_distinct_in_any_suite(template, variables)
            yield template, prompt, question.key.get("answer")
