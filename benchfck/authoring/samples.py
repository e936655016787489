"""Sample prompts for any small program, without the gates."""

from collections.abc import Iterator, Sequence

from benchfck.audit.rederive import Mismatch, proven_output
from benchfck.build.tasks import Variables
from benchfck.encodings.codec import AnyCodec
from benchfck.families.edit.questions import edited, flipped
from benchfck.families.function.expression import MAX_TOKEN_CAP
from benchfck.families.json_answers import output_answer
from benchfck.families.state.questions import probe_answers
from benchfck.machine.program import arithmetic_runs, cells_used
from benchfck.machine.stepper import Machine
from benchfck.suite.records import Edit
from benchfck.suite.templates import Template

_STEP = 32


def sample_prompts(
    program: str, data: list[int], codec: AnyCodec, templates: Sequence[Template]
) -> Iterator[tuple[Template, str, str | None]]:
    """Each template that has a question to ask of this program, with its prompt and, but for T2, its key."""
    variables = Variables(codec, codec.print(program))
    step, cells = Machine(program, bytes(data)).run_to(_STEP).steps, cells_used(program)
    questions = {
        "T1": (variables.state(cells, data, step), probe_answers(program, data, [step], cells)[step]),
        "T2": (variables.function(len(data), MAX_TOKEN_CAP), None),
    }
    for start, end in arithmetic_runs(program)[::-1].tolist():
        edit = Edit(offset=start, old=program[start:end], new=flipped(program[start:end]), band="late")
        try:
            output = proven_output(edited(program, edit), data)
        except Mismatch:
            continue
        questions["T3"] = variables.edit(program, data, edit), output_answer(output)
        break
    for template in templates:
        if template.family in questions:
            shown, key = questions[template.family]
            yield template, template.render(shown), key
