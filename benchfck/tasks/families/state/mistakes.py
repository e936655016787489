"""Sorting a wrong T1 answer into a kind."""

import json
from collections.abc import Iterable, Iterator

from benchfck.tasks.families.state.answer import state_answer
from benchfck.tasks.generate import flawed_runs as mistakes
from benchfck.tasks.generate.flawed_runs import WrongAnswer
from benchfck.toolchain.machine.flawed import Flaw, FlawedMachine
from benchfck.toolchain.machine.stepper import Machine

_EARLIER_STEPS = 256


def mistake(wrong: WrongAnswer) -> str:
    if wrong.only_unwrapped:
        return mistakes.NO_WRAP
    program, data, step = wrong.item.brainfuck, wrong.item.input, wrong.task.step
    right = json.loads(wrong.key.answer)
    width = len(right["cells"])

    def states(machines: Iterable[FlawedMachine]) -> Iterator[str]:
        runs = (machine.run(data, step) for machine in machines)
        return (state_answer(pointer, tape[:width]) for pointer, tape, _ in runs)

    def earlier() -> Iterator[str]:
        machine = Machine(program, bytes(data))
        for stop in range(max(1, step - _EARLIER_STEPS), step):
            yield state_answer(machine.run_to(stop).pointer, machine.cells(width))

    misread = [FlawedMachine(Flaw(), text) for text in wrong.misread(program) if isinstance(text, str)]
    return wrong.first_match(
        [
            (
                mistakes.POINTER,
                lambda: (state_answer(right["pointer"] + by, right["cells"]) for by in (1, -1)),
            ),
            (mistakes.NO_WRAP, lambda: states([FlawedMachine(Flaw(saturates=True), program)])),
            (mistakes.USUAL_MEANINGS, lambda: states(misread)),
            (mistakes.STOPPED_EARLY, earlier),
            (mistakes.POINTER, lambda: states(mistakes.slipping_machines(program, step))),
        ]
    )
