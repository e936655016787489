"""T3's questions: edits that every encoding can show in place, and that change the outcome."""

from collections.abc import Iterator, Sequence

import numpy as np

from benchfck.base.jit import Ints
from benchfck.base.seeds import Rng
from benchfck.build.candidate import Candidate
from benchfck.build.gates import Rejected
from benchfck.compiler.equivalence import Disagreement
from benchfck.machine import stepper
from benchfck.machine.program import Status, arithmetic_runs
from benchfck.machine.variants import End, Variant, Variants
from benchfck.suite.records import Edit

BANDS = ("early", "middle", "late")
# Under one in ten, and sharing no factor with the usual cycles of bands, constructors and tiers.
_ENDLESS_EVERY = 11
_MAX_OUTPUT = 4
_RUNS_TRIED = 60


def edited(program: str, edit: Edit) -> str:
    return program[: edit.offset] + edit.new + program[edit.offset + len(edit.old) :]


def flipped(run: str) -> str:
    return ("-" if run[0] == "+" else "+") * len(run)


def choose_edits(candidate: Candidate, serials: Sequence[int], step_cap: int) -> list[Edit]:
    """An edit for each serial number, which counts edits through the suite and so spreads their kinds."""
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
    """The tuned VM only proposes. The key is what the stepper says."""
    program, data = edited(candidate.proof.program, edit), bytes(candidate.input)
    if edit.output is None:
        agrees = stepper.repeats_forever(program, data, variant.steps, variant.period)
    else:
        outcome = stepper.run(program, data, step_cap)
        agrees = (outcome.status, outcome.output) == (Status.HALTED, variant.output)
    if not agrees:
        raise Disagreement(f"the tuned VM and the stepper disagree on input {candidate.input} of {program}")
