"""What the compiler makes of a golden case today, as the files that hold it."""

import numpy as np

from benchfck.addons.authoring.cases import GoldenCase
from benchfck.addons.authoring.samples import sample_prompts
from benchfck.base.domain import domain
from benchfck.base.errors import CheckFailed, InputError, Source
from benchfck.base.hashing import sha256
from benchfck.toolchain.compiler.equivalence import check_stages, prove
from benchfck.toolchain.compiler.pipeline import lower
from benchfck.toolchain.encodings.codec import AnyCodec, codec_for
from benchfck.toolchain.ir.comparing import Disagreement
from benchfck.toolchain.ir.evaluation import Printed, TooDeep, Unfinished
from benchfck.toolchain.ir.interpreter import interpret
from benchfck.toolchain.ir.nodes import Program
from benchfck.toolchain.machine import stepper
from benchfck.toolchain.machine.lane_plan import plan_program
from benchfck.toolchain.machine.lanes import run_plan

SOURCE, OUTPUTS = "00-source.txt", "outputs.txt"
# A longer program is named in the prompts, not repeated, so that one change makes one diff.
_LONGEST_QUOTED = 600
_DEFAULT_INPUT = 7
_ROW = 16


def snapshots(case: GoldenCase) -> dict[str, str]:
    """In the order in which the compiler makes them. Raises Disagreement if any step changes the meaning."""
    spec, inputs = case.spec, domain(len(case.program.inputs))
    try:
        expected = interpret(case.program, inputs).printed
    except TooDeep as error:
        raise CheckFailed(str(error)) from None
    except Unfinished:
        raise CheckFailed("its program may never halt on some input") from None
    step_cap = case.plan.spec.gates.most_steps
    stages = lower(case.program, case.plan.pipeline, spec.seed, spec.size)
    check_stages(stages[:-1], expected, inputs, step_cap)
    proof = prove(stages, expected, inputs, step_cap)
    if not proof.runs.halted.all():
        raise CheckFailed(f"its program needs more than {step_cap:,} steps on some input")
    for expectation in spec.expect:
        output = list(stepper.run(proof.program, bytes(expectation.input), step_cap).output)
        if output != expectation.output:
            wanted = f"the case expects {expectation.output}"
            raise Disagreement(f"on input {expectation.input} the program prints {output}, and {wanted}")
    files = {f"{number:02}-{stage.name}.txt": stage.text() for number, stage in enumerate(stages)}
    files[OUTPUTS] = _outputs(expected)
    codecs = _codecs(case)
    files |= {name: proof.text_in(codec, inputs, step_cap) for name, codec in codecs.items()}
    data = spec.expect[0].input if spec.expect else [_DEFAULT_INPUT] * len(inputs)
    for name, codec in codecs.items():
        blocks = [
            f"== {template.id} ==\n{prompt}\n" + (f"== key ==\n{key}\n" if key else "")
            for template, prompt, key in sample_prompts(proof, data, codec, case.plan)
        ]
        text = "\n".join(blocks)
        quoted = len(files[name]) <= _LONGEST_QUOTED
        files[f"prompts-{codec.spec.name}.txt"] = text if quoted else text.replace(files[name], f"<{name}>")
    return {name: text.removesuffix("\n") + "\n" for name, text in files.items()}


def _codecs(case: GoldenCase) -> dict[str, AnyCodec]:
    return {f"encoding-{spec.name}.txt": codec_for(spec, case.spec.seed) for spec in case.plan.encodings}


def _outputs(printed: Printed) -> str:
    lanes = len(printed.lengths)
    shown = [",".join(map(str, printed.of(lane))) or "-" for lane in range(min(lanes, 256))]
    lines = [" ".join(shown[start : start + _ROW]) for start in range(0, len(shown), _ROW)]
    if lanes > len(shown):
        digest = sha256(printed.bytes.tobytes() + printed.lengths.astype("<i8").tobytes())
        lines.append(f"SHA-256 over all {lanes:,} inputs: {digest}")
    return "\n".join(lines)


def other_meaning(case: GoldenCase, name: str, stored: str) -> str | None:
    """How a stored program prints otherwise than the case's source. None if it does not, or is no program."""
    is_tape = name.endswith("-emit.txt")
    codec, inputs = _codecs(case).get(name), domain(len(case.program.inputs))
    expected = interpret(case.program, inputs).printed
    try:
        program = codec.parse(Source(stored.removesuffix("\n"))) if codec else stored.strip()
        if isinstance(program, Program):
            if len(program.inputs) != len(inputs):
                return f"the stored {name} reads {len(program.inputs)} input(s), not {len(inputs)}"
            found, halted = interpret(program, inputs).printed, np.ones(inputs.shape[1], np.bool_)
        elif (codec or (is_tape and not program.strip("<>+-,.[]"))) and (plan := plan_program(program)):
            runs = run_plan(plan, inputs, case.plan.spec.gates.most_steps)
            found, halted = Printed(runs.output, runs.written), runs.halted
        else:
            return None
    except (InputError, ValueError):  # written in an earlier form of the encoding
        return None
    except Unfinished:
        return f"on some input the stored {name} does not halt"
    differs = found.differs_from(expected) | ~halted
    if not differs.any():
        return None
    lane = differs.argmax()
    result = f"prints {found.of(lane)}" if halted[lane] else "does not halt"
    return f"on input {inputs[:, lane].tolist()} the stored {name} {result}, not {expected.of(lane)}"
