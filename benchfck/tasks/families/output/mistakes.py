"""Sorting a wrong list of printed numbers into a kind."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

import numpy as np

from benchfck.tasks.answers.json_answers import output_answer
from benchfck.tasks.generate import flawed_runs as mistakes
from benchfck.tasks.generate.flawed_runs import Suspects, WrongAnswer
from benchfck.tasks.generate.listing import function_of
from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.faults import Fault, outputs_with
from benchfck.toolchain.ir.flat import FlatProgram, flatten
from benchfck.toolchain.ir.trace import Trace, trace
from benchfck.toolchain.machine.flawed import Flaw, FlawedMachine

# The flawed runs of one kind may do this much work in all.
_WORK_FOR_A_KIND = 20_000_000
_MAX_FLAWED_STEPS = 1_000_000


def tape_mistake(wrong: WrongAnswer, brainfuck: str, data: list[int], others: Suspects = ()) -> str:
    """For any question about what a program prints. `others` are tried before a pointer that slips."""
    if wrong.only_unwrapped:
        return mistakes.NO_WRAP
    if wrong.is_cut_short:
        return mistakes.STOPPED_EARLY

    def outputs(machines: Iterable[FlawedMachine], limit: int = _MAX_FLAWED_STEPS) -> Iterator[str]:
        printed = (machine.run(data, limit)[2] for machine in machines)
        return (output_answer(output) for output in printed if output is not None)

    def misread() -> Iterator[str]:
        for program in wrong.misread(brainfuck):
            if isinstance(program, str):
                yield from outputs([FlawedMachine(Flaw(), program)])
            else:
                yield from _outputs(flatten(program), data, [Fault.stop(_WORK_FOR_A_KIND)], _WORK_FOR_A_KIND)

    if not brainfuck:
        return wrong.first_match([(mistakes.USUAL_MEANINGS, misread), *others])
    steps = int(wrong.item.drawn.measures["most_steps"]) if wrong.encoding.on_tape else 0
    return wrong.first_match(
        [
            (mistakes.USUAL_MEANINGS, misread),
            (mistakes.NO_WRAP, lambda: _saturating(brainfuck, tuple(data))),
            *others,
            (mistakes.POINTER, lambda: outputs(mistakes.slipping_machines(brainfuck, steps), 8 * steps)),
        ]
    )


def mistake(wrong: WrongAnswer, span: list[int] | None) -> str:
    """A slip is looked for in `span`: the work between the last right number and the first wrong one."""
    data = wrong.task.variables["input"]
    run = trace(_flat(wrong.item.drawn.ir), data)
    flat, loops = run.flat, run.flat.loops
    # Too many numbers come from a loop that goes on after its last trip.
    start, end = span or (run.work_at[-1], run.work)

    def outputs(faults: Iterable[Fault]) -> Iterator[str]:
        return _outputs(flat, data, [*faults][-(_WORK_FOR_A_KIND // run.work) :], 2 * run.work + 1000)

    ends = [(at, loop) for at, loop in _tests(run, loops, start, end) if not run.values[at]]
    # A loop misses its last trip the first time that it would end after one of these.
    lasts = [(start, loop) for loop in loops] + [(at + 1, loop) for at, loop in ends]
    branches = _tests(run, flat.numbers_of(nodes.If), start, end)
    return tape_mistake(
        wrong,
        wrong.item.brainfuck,
        data,
        [
            (mistakes.NO_WRAP, lambda: outputs([Fault.no_wrap()])),
            (mistakes.EXTRA_TRIP, lambda: outputs(map(Fault.extra_trip, loops))),
            (mistakes.MISSED_TRIP, lambda: outputs(map(Fault.missed_trip, loops))),
            (mistakes.EXTRA_TRIP, lambda: outputs(Fault.extra_trip(loop, at) for at, loop in ends)),
            (mistakes.MISSED_TRIP, lambda: outputs(Fault.missed_trip(loop, at) for at, loop in lasts)),
            (mistakes.WRONG_BRANCH, lambda: outputs(Fault.wrong_branch(at) for at, _ in branches)),
        ],
    )


# These two are cached because the runs of a study meet the same tasks again and again.
@lru_cache(maxsize=4096)
def _saturating(brainfuck: str, data: tuple[int, ...]) -> tuple[str, ...]:
    output = FlawedMachine(Flaw(saturates=True), brainfuck).run(list(data), _MAX_FLAWED_STEPS)[2]
    return () if output is None else (output_answer(output),)


@lru_cache(maxsize=1024)
def _flat(ir: str) -> FlatProgram:
    return function_of(ir).flat


def _tests(run: Trace, statements: list[int], start: int, end: int) -> list[tuple[int, int]]:
    """When each of these statements runs within the span, and which one it is."""
    times = start + np.flatnonzero(np.isin(run.statements[start:end], statements))
    return list(zip(times.tolist(), run.statements[times].tolist(), strict=True))


def _outputs(flat: FlatProgram, data: list[int], faults: list[Fault], max_work: int) -> Iterator[str]:
    return (
        output_answer(output) for output in outputs_with(flat, data, faults, max_work) if output is not None
    )
