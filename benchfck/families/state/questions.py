"""T1's questions: which steps an item is probed at, and the machine's state there."""

from benchfck.base.seeds import Rng, Seed
from benchfck.build.gates import Rejected
from benchfck.build.spec import Probes
from benchfck.families.state.answer import state_answer
from benchfck.machine.stepper import Machine


def planned_steps(probes: Probes, seed: Seed, index: int) -> list[int]:
    """A rung from each band. Neighbouring items share out a band's rungs, so that each is asked as often."""
    ladder, bands = probes.ladder, min(probes.per_item, len(probes.ladder))
    steps = []
    for band in range(bands):
        rungs = ladder[band * len(ladder) // bands : (band + 1) * len(ladder) // bands]
        block, place = divmod(index, len(rungs))
        steps.append(Rng(seed, "rungs", band, block).shuffled(rungs)[place])
    return steps


def reachable_steps(planned: list[int], ladder: list[int], run_length: int) -> list[int]:
    """A rung at or past the end of the run gives way to the highest free one before it."""
    steps = [step for step in planned if step < run_length]
    spare = [step for step in reversed(ladder) if step < run_length and step not in steps]
    steps += spare[: len(planned) - len(steps)]
    if len(steps) < len(planned):
        raise Rejected("probes", f"the run ends after {run_length:,} steps")
    return sorted(steps)


def probe_answers(program: str, data: list[int], steps: list[int], cells: int) -> dict[int, str]:
    machine = Machine(program, bytes(data))
    return {step: state_answer(machine.run_to(step).pointer, machine.cells(cells)) for step in steps}
