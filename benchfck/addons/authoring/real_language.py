"""Comparing an encoding with the language that it claims to be, by running its text there."""

from collections.abc import Callable, Iterable, Iterator
from textwrap import indent

from benchfck.addons.authoring.shrinking import shrink
from benchfck.base.errors import CheckFailed, InputError, Source
from benchfck.base.files import shipped
from benchfck.base.specs import load_document, shipped_specs, validate
from benchfck.tasks.generate.suite_plan import frozen_plan
from benchfck.tasks.suite.frozen_suite import FrozenSuite
from benchfck.toolchain.compiler.pipeline import lower
from benchfck.toolchain.compiler.pipeline_spec import PipelineSpec
from benchfck.toolchain.compiler.population import random_program
from benchfck.toolchain.encodings.codec import usual_codec
from benchfck.toolchain.encodings.encoding_spec import EncodingSpec, load_encoding
from benchfck.toolchain.encodings.runner import Ran, run_text
from benchfck.toolchain.encodings.runner_spec import Runner
from benchfck.toolchain.encodings.source.source_codec import SourceCodec
from benchfck.toolchain.ir.checker import load_program
from benchfck.toolchain.ir.evaluation import Unfinished
from benchfck.toolchain.ir.nodes import Program
from benchfck.toolchain.ir.printer import print_program
from benchfck.toolchain.ir.walker import walk

# Each program runs once on each of these, or on as much of it as it reads.
_INPUTS = ([0, 0, 0], [3, 200, 1], [200, 7, 255], [255, 33, 128])
_RANDOM_PROGRAMS = 8
_NUMBERS_SHOWN = 20


class RunnerCheck:
    """One encoding, and the runner that judges it."""

    def __init__(self, spec: EncodingSpec, runner: Runner) -> None:
        self._name, self._codec, self._runner = spec.name, usual_codec(spec), runner
        self.programs = self.runs = 0

    def text_of(self, program: Program) -> str:
        if isinstance(self._codec, SourceCodec):
            return self._codec.print(program)
        pipeline = validate(PipelineSpec, load_document("plain", "pipeline"))
        return self._codec.print(lower(program, pipeline, 0)[-1].program)

    def compare(self, program: Program, text: str, inputs: list[list[int]], where: str = "") -> None:
        """Raises CheckFailed if the text prints anything but what the program does."""
        self.programs += 1
        for data, ran in zip(inputs, run_text(self._runner, text, inputs), strict=True):
            self.runs += 1
            if ran != Ran(walk(program, data).output):
                culprit = f"the encoding '{self._name}' disagrees with {self._runner.shown}"
                raise CheckFailed(f"{where}{culprit}\n{self._smallest(program, text, data, ran)}")

    def _smallest(self, program: Program, text: str, data: list[int], ran: Ran) -> str:
        """An account of the smallest part of the program that goes wrong too."""
        values = {binding.name: value for binding, value in zip(program.inputs, data, strict=True)}
        most_work = 2 * walk(program, data).work + 100
        accounts = [_account(program, text, data, ran)]

        def is_faulty(smaller: Program) -> bool:
            own_data = [values[binding.name] for binding in smaller.inputs]
            try:
                expected = walk(smaller, own_data, max_work=most_work).output
                own_text = self.text_of(smaller)
            except (Unfinished, InputError):
                return False
            (own_run,) = run_text(self._runner, own_text, [own_data])
            if own_run == Ran(expected):
                return False
            accounts.append(_account(smaller, own_text, own_data, own_run))
            return True

        shrink(program, is_faulty)
        return accounts[-1]


def _account(program: Program, text: str, data: list[int], ran: Ran) -> str:
    expected = walk(program, data).output
    outcome = ran.failure or f"it prints {_numbers(ran.output)}"
    lines = [
        "The smallest program found that shows it:",
        indent(print_program(program) or "(the empty program)", "    "),
        "is written:",
        indent(text, "    "),
        f"On input {data} it should print {_numbers(expected)}, and {outcome}",
    ]
    return "\n".join(lines)


def _numbers(output: list[int]) -> str:
    rest = len(output) - _NUMBERS_SHOWN
    return str(output[:_NUMBERS_SHOWN]) + (f" and {rest:,} more" if rest > 0 else "")


def trial_programs() -> Iterator[Program]:
    """Those that aim at the places where languages differ, and then some random ones."""
    path = shipped("specs", "trials.txt")
    for text in path.read_text(encoding="utf-8").split("\n\n")[1:]:
        yield load_program(Source(text, path.name))
    yield from (random_program("check", index) for index in range(_RANDOM_PROGRAMS))


def run_encoding(spec: EncodingSpec, programs: Iterable[Program]) -> str:
    """One line on what was run. Raises CheckFailed at the first disagreement."""
    if spec.runner is None:
        hint = 'add [runner] with a line such as command = ["node", "{file}"]'
        raise InputError(f"the encoding '{spec.name}' does not say how to run it\n  hint: {hint}")
    trial = RunnerCheck(spec, spec.runner)
    for program in programs:
        inputs = dict.fromkeys(tuple(data[: len(program.inputs)]) for data in _INPUTS)
        trial.compare(program, trial.text_of(program), [[*data] for data in inputs])
    return f"{spec.runner.shown} agrees on {trial.runs:,} runs of {trial.programs:,} programs"


def run_suite_programs(suite: FrozenSuite, progress: Callable[[int, int], None]) -> list[str]:
    """Run each item's text on each input that is asked about. A line for each encoding."""
    if not suite.has_private:
        raise InputError(f"{suite.folder}: --run needs private/, which has the keys and the runners")
    encodings = frozen_plan(suite).encodings
    runners = {spec.name: spec.runner or _shipped_runner(spec) for spec in encodings}
    trials = {spec.name: RunnerCheck(spec, runner) for spec in encodings if (runner := runners[spec.name])}
    if not trials:
        raise InputError(f"{suite.folder}: none of its encodings has a [runner], so there is nothing to run")
    for done, item in enumerate(suite.items(), 1):
        program = load_program(Source(item.drawn.ir, "the item's IR"))
        for name in filter(trials.__contains__, item.programs):
            where = f"{suite.folder}: {item.item_id}: "
            trials[name].compare(program, item.programs[name], item.all_inputs, where)
        progress(done, suite.manifest.items)
    lines = []
    for spec in encodings:
        if runner := runners[spec.name]:
            trial = trials[spec.name]
            counts = f"{trial.runs:,} runs of {trial.programs:,} programs"
            lines.append(f"in {spec.name}, {runner.shown} agrees with the keys on {counts}")
        elif spec.level == "source":
            lines.append(f"{spec.name} has no [runner], and was not run")
    return lines


def _shipped_runner(spec: EncodingSpec) -> Runner | None:
    """For a suite that was frozen before the shipped encoding of that name and those forms had one."""
    if spec.name not in shipped_specs("encoding"):
        return None
    today = load_encoding(load_document(spec.name, "encoding"))
    is_same = all(today.ops.get(op) == forms for op, forms in spec.ops.items())
    return today.runner if is_same else None
