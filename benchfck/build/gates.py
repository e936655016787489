"""What the gates measure on one program."""

import re
from collections.abc import Sequence
from itertools import product

import numpy as np

from benchfck.base.jit import Flags
from benchfck.base.seeds import Rng
from benchfck.families.asking.candidate import Function, Rejected
from benchfck.ir.interpreter import interpret
from benchfck.machine.plan import plan_program
from benchfck.machine.program import ADD, OUTPUT, codes_of
from benchfck.machine.variants import End, Variants

WINDOW = 100
_HASH_BASE = 0x9E3779B97F4A7C15
_MUTABLE = "+-,."

# Each cause of rejection, with what a spec can change when it blocks a build.
CAUSES = {
    "short_answer": "give the constructor another independent modulus, or lower gates.min_answer_tokens",
    "reference": "a grammar for T2 needs less `work`, and only + - * // and % by a number",
    "output": "a program prints at least one number on some input",
    "dials": "choose dials nearer to what the constructor's programs do, or leave one of them out",
    "small_values": "raise the grammar's max_value, or give it smaller numbers",
    "idle_statement": "let each statement read `this` and `last`, or set gates.no_idle_statements = false",
    "branch": "give the grammar an `if` that holds about half of the time, or lower gates.min_branch_share",
    "repeated_state": "raise the `memory` dial, or use statements that can be undone, such as `this + last`",
    "cycling_part": "let every variable read another, so that no few of them go their own way",
    "slips": "use statements that can be undone, such as `this + last`, or lower gates.min_slip_share",
    "inputs": "lower inputs_per_item",
    "size": "choose `tiers` nearer to the program's size, or raise gates.size_tolerance",
    "idioms": "raise gates.max_idiom_share, or allow more lowerings",
    "variety": "lower gates.min_distinct_windows",
    "step_cap": "use smaller tiers or a constructor with smaller loops, or raise gates.step_cap",
    "statement_coverage": "every statement must run on one input, so an if/else belongs inside a loop",
    "step_range": "widen gates.min_steps and gates.max_steps",
    "input_sensitivity": "the output must depend on the input; see sensitive_input and max_same_output",
    "work_share": "lower gates.min_work_share, or use fewer variables",
    "loop_coverage": "the constructor has a loop or a value that is idle on most inputs",
    "mutation": "lower gates.min_mutation_share or gates.mutation_positions",
    "probes": "start probes.ladder lower, or raise gates.min_steps",
    "edits": "lower edits.per_item",
    "twins": "raise twins.tolerance, or lower twins.tiers",
    "duplicate": "widen the constructor's parameters, or lower `count`",
    "blind_guess": "raise audit.max_baseline, or add higher steps to probes.ladder",
}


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


def sensitive_inputs(function: Function) -> Flags:
    """Where adding 1 to any one input, or taking 1 from it, changes the output."""
    inputs, printed = function.inputs, function.run.printed
    sensitive = np.ones(inputs.shape[1], np.bool_)
    for row, shift in product(range(len(inputs)), (1, 255)):
        moved = inputs.copy()
        moved[row] += shift
        sensitive &= interpret(function.flat, moved).printed.differs_from(printed)
    return sensitive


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
