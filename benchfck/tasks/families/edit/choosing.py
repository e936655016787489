"""Choosing edits that every encoding can show in place, and that change what the program prints."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from benchfck.base.jit import Ints
from benchfck.base.seeds import Rng
from benchfck.tasks.answers.task_records import BANDS, Edit
from benchfck.tasks.generate.candidate import Candidate, Rejected
from benchfck.tasks.generate.suite_spec import SuiteSpec
from benchfck.toolchain.ir.comparing import Disagreement
from benchfck.toolchain.machine import stepper
from benchfck.toolchain.machine.program import STEP_CAP, Status, arithmetic_runs
from benchfck.toolchain.machine.variants import End, Variant, Variants

_RUNS_TRIED = 60


def edited(program: str, edit: Edit) -> str:
    return program[: edit.offset] + edit.new + program[edit.offset + len(edit.old) :]


def flipped(run: str) -> str:
    return ("-" if run[0] == "+" else "+") * len(run)


def edit_step_cap(steps: int) -> int:
    """How long an edited program may run, if it took `steps` before."""
    return max(STEP_CAP, 4 * steps)


def most_output(output: Sequence[int]) -> int:
    return len(output) + 3


def choose_edits(candidate: Candidate, serials: Sequence[int], settings: SuiteSpec) -> list[Edit]:
    """Edits are numbered through the suite, and the number decides which third of the program is edited."""
    program, every = candidate.proof.program, settings.edits.endless_every
    step_cap = min(settings.gates.most_steps, edit_step_cap(candidate.steps))
    variants = Variants(candidate.proof.plan, candidate.input, step_cap)
    # Without padding, the dials say how hard the task is, so an edit must not cut most of the run away.
    fewest_steps = 0 if candidate.padded else candidate.steps // 2
    edits: list[Edit] = []
    runs = arithmetic_runs(program)
    for serial in serials:
        band, rng = serial % len(BANDS), Rng(candidate.seed, "edit", serial)
        free = runs[~np.isin(runs[:, 0], [edit.offset for edit in edits])]
        in_band = free[:, 0] * len(BANDS) // len(program) == band
        # A short program may have nothing to edit in that third.
        groups = [free[in_band]] if candidate.padded else [free[in_band], free[~in_band]]
        guessable = [candidate.output, candidate.input, *(edit.output for edit in edits)]
        if not candidate.padded:  # in a short program, many edits leave a cell untouched
            guessable.append([0] * len(candidate.output))
        wants_endless = bool(every) and serial % every == every - 1
        found = None
        for offset, old, new in chain.from_iterable(_changes(program, sites, rng) for sites in groups):
            variant = variants.changed(offset, new, most_output(candidate.output), find_cycles=wants_endless)
            edit = Edit(offset=offset, old=old, new=new, band=BANDS[offset * len(BANDS) // len(program)])
            if wants_endless and variant.end == End.CYCLE:
                found = edit, variant
                break
            halts_late = variant.end == End.HALTED and variant.steps >= fewest_steps
            if not found and halts_late and (output := [*variant.output]) not in guessable:
                found = replace(edit, output=output), variant
                if not wants_endless:
                    break
        if not found:
            raise Rejected("edits", f"no {BANDS[band]} edit changes the outcome")
        _confirm(candidate, *found, step_cap)
        edits.append(found[0])
    return edits


def _changes(program: str, sites: Ints, rng: Rng) -> Iterator[tuple[int, str, str]]:
    """A whole run changes sign, or a lone instruction becomes another, so that no row changes its number."""
    for site in rng.sample(len(sites), _RUNS_TRIED):
        start, end = sites[site].tolist()
        old = program[start:end]
        yield start, old, rng.choice((flipped(old), ",", ".")) if len(old) == 1 else flipped(old)


def _confirm(candidate: Candidate, edit: Edit, variant: Variant, step_cap: int) -> None:
    """The fast VM found this edit. The plain stepper must agree before it becomes a key."""
    program, data = edited(candidate.proof.program, edit), bytes(candidate.input)
    if edit.output is None:
        agrees = stepper.repeats_forever(program, data, variant.steps, variant.period)
    else:
        outcome = stepper.run(program, data, step_cap)
        agrees = (outcome.status, outcome.output) == (Status.HALTED, variant.output)
    if not agrees:
        raise Disagreement(f"the tuned VM and the stepper disagree on input {candidate.input} of {program}")
