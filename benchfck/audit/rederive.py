"""Working out an item's keys again, from nothing but what its prompts show."""

from collections.abc import Mapping

from benchfck.base.domain import domain
from benchfck.base.errors import Source
from benchfck.encodings.codec import AnyCodec, codec_with
from benchfck.encodings.legend import legend
from benchfck.encodings.spec import EncodingSpec
from benchfck.families.json_answers import output_answer
from benchfck.families.scoring import score_reply
from benchfck.families.state.answer import state_answer
from benchfck.machine import stepper
from benchfck.machine.lanes import run_plan
from benchfck.machine.plan import plan_program
from benchfck.machine.program import STEP_CAP, Status, cells_used
from benchfck.machine.variants import End, Variants
from benchfck.suite.records import FrozenTask, Item, Key
from benchfck.suite.templates import RENDERER_VERSION


class Mismatch(Exception):
    """What is wrong with one task."""


def require(holds: object, problem: str) -> None:
    if not holds:
        raise Mismatch(problem)


class KeyChecker:
    """For one item. Encodings that read back as the same instructions share one run."""

    def __init__(self, item: Item, encodings: Mapping[str, EncodingSpec]) -> None:
        self._item, self._encodings = item, encodings
        self._programs: dict[tuple[str, str, str], str] = {}
        self._tables: dict[str, str] = {}
        self._outputs: dict[str, str] = {}

    def check(self, task: FrozenTask, key: Key) -> None:
        item, shown = self._item, task.variables
        codec = codec_with(self._encodings[task.encoding], shown["symbols"])
        if task.renderer_version == RENDERER_VERSION:
            require(shown["legend"] == legend(codec), "the legend is not that of the symbols in use")
        text = item.twins[task.twin] if task.twin else item.programs[task.encoding]
        require(shown["program"] == text, "the prompt's program is not the item's")
        require(shown.get("input", item.input) == item.input, "the prompt's input is not the item's")
        program = self._parse(codec, text)
        require(task.twin or program == item.brainfuck, "the encodings are not the same program")
        if task.family == "T2":
            require(key.table == self._table(program) == item.drawn.table, "the key's table is wrong")
            require(key.token_cap == shown["token_cap"], "the key's token cap is not the prompt's")
        else:
            derived = self._state(program, task) if task.family == "T1" else self._output(codec, task)
            require(key.answer == derived, f"the key is {key.answer}, and the program gives {derived}")
        require(score_reply(key, key.answer).strict_exact.correct, "the key's own answer does not score")

    def _parse(self, codec: AnyCodec, text: str) -> str:
        identity = codec.spec.name, repr(codec.symbols), text
        if identity not in self._programs:
            self._programs[identity] = codec.parse(Source(text, "the program"))
        return self._programs[identity]

    def _state(self, program: str, task: FrozenTask) -> str:
        step, cells = task.variables["step"], task.variables["cells"]
        machine = stepper.Machine(program, bytes(self._item.input)).run_to(step)
        require(machine.steps == step == task.step, "the run does not reach the probed step")
        require(cells >= cells_used(program), "the question leaves out cells that the program uses")
        return state_answer(machine.pointer, machine.cells(cells))

    def _table(self, program: str) -> str:
        if program not in self._tables:
            data, plan = bytes(self._item.input), plan_program(program)
            if not plan:
                raise Mismatch("the pointer drifts or leaves the tape")
            runs = run_plan(plan, domain(len(data)))
            require(runs.halted.all() and (runs.written == 1).all(), "some input does not print one byte")
            table, lane = runs.output[0].tobytes(), int.from_bytes(data)
            stepped = stepper.run(program, data)
            agree = (stepped.output, stepped.steps) == (table[lane : lane + 1], runs.steps[lane])
            require(agree, "the tuned VM and the stepper disagree")
            self._tables[program] = table.hex()
        return self._tables[program]

    def _output(self, codec: AnyCodec, task: FrozenTask) -> str:
        text, edit = task.variables["program"], task.variables["edit"]
        start, end = edit["offset"], edit["offset"] + len(edit["old"])
        passage = edit["before"] + edit["old"] + edit["after"]
        once = text.find(passage) == text.rfind(passage) == start - len(edit["before"])
        require(once, "the edited passage does not occur exactly once, at its offset")
        program = self._parse(codec, text[:start] + edit["new"] + text[end:])
        if program not in self._outputs:
            self._outputs[program] = output_answer(proven_output(program, self._item.input))
        require(self._outputs[program] != output_answer(self._item.output), "the edit changes nothing")
        return self._outputs[program]


def proven_output(program: str, data: list[int]) -> list[int] | None:
    """What the stepper prints, or None where it confirms a cycle. Raises Mismatch if it can do neither."""
    outcome = stepper.run(program, bytes(data))
    if outcome.status == Status.HALTED:
        return list(outcome.output)
    plan = plan_program(program)
    cycle = Variants(plan, data, STEP_CAP).unchanged() if plan else None
    proven = (
        cycle
        and cycle.end == End.CYCLE
        and stepper.repeats_forever(program, bytes(data), cycle.steps, cycle.period)
    )
    require(proven, "the edited program neither halts within the step cap nor provably repeats")
    return None
