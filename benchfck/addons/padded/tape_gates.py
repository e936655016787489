"""The gates on the Brainfuck and its runs, which keep padding from standing in for work."""

import re
from collections.abc import Sequence
from functools import lru_cache, partial

import numpy as np
from numpy.typing import NDArray

from benchfck.base.seeds import Rng
from benchfck.tasks.generate.candidate import InputRun, Rejected
from benchfck.tasks.generate.gates import Gates
from benchfck.tasks.generate.hooks import BuildHook
from benchfck.tasks.generate.inputs import Inputs
from benchfck.tasks.generate.on_tape import Tape
from benchfck.toolchain.machine.lane_plan import plan_program
from benchfck.toolchain.machine.lanes import run_plan
from benchfck.toolchain.machine.program import ADD, OUTPUT, codes_of
from benchfck.toolchain.machine.variants import End, Variants

WINDOW = 100
_HASH_BASE = 0x9E3779B97F4A7C15
_MUTABLE = "+-,."


class TapeGates(BuildHook):
    def measure_text(self, program: str, tokens: int, size: int, limits: Gates) -> dict[str, float]:
        measures: dict[str, float] = {}
        if size and limits.size_tolerance:
            measures["size_error"] = abs(tokens - size) / size
            if measures["size_error"] > limits.size_tolerance:
                raise Rejected("size", f"{tokens:,} tokens for a tier of {size:,}")
        if limits.max_idiom_share:
            measures["idiom_share"] = idioms = idiom_share(program, limits.idioms)
            if idioms >= limits.max_idiom_share:
                raise Rejected("idioms", f"they cover {idioms:.2f} of the text")
        if limits.min_distinct_windows:
            measures["distinct_windows"] = windows = distinct_windows(program)
            if windows < limits.min_distinct_windows:
                raise Rejected("variety", f"{windows:.2f} of the windows are distinct")
        return measures

    def narrow(self, inputs: Inputs, tape: Tape) -> None:
        limits, steps = tape.limits, tape.steps
        in_range = (steps >= limits.min_steps) & (steps <= (limits.max_steps or limits.most_steps))
        inputs.require("step_range", in_range, f"runs take {steps.min():,} to {steps.max():,} steps")
        if limits.min_work_share:
            overall, shares = _work_shares(tape)
            detail = f"{overall:.2f} of all steps are not moves"
            inputs.require("work_share", shares >= limits.min_work_share, detail)
        if limits.cover_loops:
            inputs.check(partial(_require_every_loop, tape))

    def measure_run(self, tape: Tape, first: InputRun) -> dict[str, float]:
        limits, measures = tape.limits, {}
        if limits.min_work_share:
            measures["work_share"] = float(_work_shares(tape)[1][first.lane])
        if limits.min_mutation_share and limits.mutation_positions:
            rng = Rng(tape.seed, "mutation")
            share = mutation_share(
                tape.proof.program, first.input, limits.mutation_positions, limits.most_steps, rng
            )
            if share < limits.min_mutation_share:
                raise Rejected("mutation", f"{share:.2f} of substitutions change the outcome")
            measures["mutation_share"] = share
        return measures


@lru_cache(maxsize=1)
def _work_shares(tape: Tape) -> tuple[float, NDArray[np.float64]]:
    """The share of all steps that are not moves, and for each input the lower of that and its own."""
    runs = run_plan(tape.proof.plan, tape.function.inputs, tape.limits.most_steps, count_moves=False)
    overall = int(runs.steps.sum()) / int(tape.steps.sum())
    return overall, np.minimum(runs.steps / tape.steps, overall)


def _require_every_loop(tape: Tape, lane: int) -> None:
    variants = Variants(tape.proof.plan, tape.function.input(lane), tape.limits.most_steps)
    if not variants.enters_every_loop():
        raise Rejected("loop_coverage", "no input that was tried enters every loop")


def idiom_share(program: str, idioms: Sequence[str]) -> float:
    pattern = "|".join(map(re.escape, sorted(idioms, key=len, reverse=True)))
    return sum(map(len, re.findall(pattern, program))) / len(program)


def distinct_windows(program: str) -> float:
    """Windows are told apart by a rolling 64-bit hash. A collision could only make the share lower."""
    if len(program) <= WINDOW:
        return 1.0
    powers = np.cumprod(np.full(len(program), _HASH_BASE, np.uint64))
    sums = np.cumsum(np.append(np.uint64(0), powers * codes_of(program)))
    hashes = np.sort((sums[WINDOW:] - sums[:-WINDOW]) * powers[::-1][: len(sums) - WINDOW])
    return (1 + int(np.count_nonzero(np.diff(hashes)))) / len(hashes)


def mutation_share(program: str, data: Sequence[int], positions: int, step_cap: int, rng: Rng) -> float:
    """Of the three substitutions at each sampled position, the share that print otherwise or fail to halt."""
    codes = codes_of(program)
    mutable = np.flatnonzero((codes >= ADD) & (codes <= OUTPUT))
    if len(mutable) < positions:
        raise Rejected("mutation", f"only {len(mutable)} positions to change, not {positions}")
    offsets = mutable[rng.sample(len(mutable), positions)]
    apart = np.zeros(len(codes), np.bool_)
    apart[offsets] = True
    plan = plan_program(program, apart)
    assert plan, "the program has already run as lanes"
    variants = Variants(plan, data, step_cap)
    output = variants.unchanged(1).output
    changed = 0
    for offset in offsets.tolist():
        for symbol in _MUTABLE.replace(program[offset], ""):
            mutant = variants.changed(offset, symbol, len(output), find_cycles=False)
            changed += mutant.end != End.HALTED or mutant.output != output
    return changed / (positions * (len(_MUTABLE) - 1))
