"""Choosing edits that every encoding can show in place, and that change what the program prints."""

from collections.abc import Iterator, Sequence

import numpy as np

from benchfck.base.jit import Ints
from benchfck.base.seeds import Rng
from benchfck.compiler.equivalence import Disagreement
from benchfck.families.candidate import Candidate, Rejected
from benchfck.machine import stepper
from benchfck.machine.program import Status, arithmetic_runs
from benchfck.machine.variants import End, Variant, Variants
from benchfck.suite.records import Edit

BANDS = ("early", "middle", "late")
# Every 11th edit should never halt. A prime, so that these fall on all bands, constructors and tiers alike.
_ENDLESS_EVERY = 11
_MAX_OUTPUT = 4
_RUNS_TRIED = 60


def edited(program: str, edit: Edit) -> str:
    return program[: edit.offset] + edit.new + program[edit.offset + len(edit.old) :]


def flipped(run: str) -> str:
    return ("-" if run[0] == "+" else "+") * len(run)


def choose_edits(candidate: Candidate, serials: Sequence[int], step_cap: int) -> list[Edit]:
    """Edits are numbered through the suite, and the number decides which third of the program is edited."""
    program = candidate.proof.program
    variants = Variants(candidate.proof.plan, candidate.input, step_cap)
    edits: list[Edit] = []
    runs = arithmetic_runs(program)
    for serial in serials:
        band = serial % len(BANDS)
        taken = [edit.offset for edit in edits]
        sites = runs[(runs[:, 0] * len(BANDS) // len(program) == band) & ~np.isin(runs[:, 0], taken)]
        guessable = [candidate.output, candidate.input, *(edit.output for edit in edits)]
        wants_endless = serial % _ENDLESS_EVERY == _ENDLESS_EVERY - 1
        found = None
        for offset, old, new in _changes(program, sites, Rng(candidate.seed, "edit", serial)):
            variant = variants.changed(offset, new, _MAX_OUTPUT, find_cycles=wants_endless)
            if wants_endless and variant.end == End.CYCLE:
                found = Edit(offset=offset, old=old, new=new, band=BANDS[band]), variant
                break
            if not found and variant.end == End.HALTED and (output := [*variant.output]) not in guessable:
                found = Edit(offset=offset, old=old, new=new, band=BANDS[band], output=output), variant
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
