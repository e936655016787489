"""Sample prompts for any small program, without the gates."""

from collections.abc import Iterator, Sequence

from benchfck.encodings.codec import AnyCodec
from benchfck.families.questions import Listing
from benchfck.families.registry import family_named
from benchfck.suite.templates import Template


def sample_prompts(
    program: str, data: list[int], codec: AnyCodec, templates: Sequence[Template]
) -> Iterator[tuple[Template, str, str | None]]:
    """Each template that has a question to ask of this program, with its prompt and, if known, its key."""
    listing = Listing(codec, codec.print(program), program)
    for template in templates:
        family = family_named(template.family)
        if family.about_programs and (question := family.questions.sample(program, data)):
            prompt = template.render(family.questions.variables(question, listing))
            yield template, prompt, question.key.get("answer")
