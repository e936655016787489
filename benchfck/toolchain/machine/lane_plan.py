"""The form that the fast engines run: ops on fixed cells, with counting loops marked."""

from dataclasses import dataclass

import numpy as np

from benchfck.base.jit import Bytes, Flags, Ints, jit
from benchfck.toolchain.machine.program import (
    ADD,
    CLOSE,
    LEFT,
    OPEN,
    SUBTRACT,
    TAPE_CELLS,
    codes_of,
    partners_of,
    pointer_after_each,
)

# A loop that adds an odd stride to its own cell ends after `value * TRIPS[stride]` trips, modulo 256.
TRIPS = np.array([-pow(stride, -1, 256) % 256 if stride % 2 else 0 for stride in range(256)], np.int64)


@dataclass(frozen=True)
class Plan:
    """Parallel arrays, one entry an op. An op is ADD, INPUT, OUTPUT, OPEN or CLOSE."""

    kinds: Bytes
    cells: Ints
    # ADD: the amount. OPEN: the loop's entry in TRIPS if it only counts, else 0.
    amounts: Ints
    partners: Ints
    # OPEN: the steps of one trip, without the trips of inner loops. The extra last entry is the top level's.
    costs: Ints
    # The same, not counting pointer moves.
    work: Ints
    # Where each op starts in the program.
    offsets: Ints

    @property
    def width(self) -> int:
        return int(self.cells.max(initial=0)) + 1


@jit
def mark_counting_loops(kinds: Bytes, cells: Ints, amounts: Ints) -> None:
    """Find the loops that hold only adds, such as `[->++<]`. One multiplication does all their trips."""
    for start in range(len(kinds)):
        if kinds[start] == OPEN:
            stride, op = 0, start + 1
            while kinds[op] == ADD:
                stride += amounts[op] if cells[op] == cells[start] else 0
                op += 1
            amounts[start] = TRIPS[stride & 255] if kinds[op] == CLOSE else 0


@jit
def _find_holders(kinds: Bytes, partners: Ints, holders: Ints) -> None:
    """For each op, the start of the loop that directly holds it, or else the number of ops."""
    loop = len(kinds)
    for op in range(len(kinds)):
        holders[op] = loop
        if kinds[op] == OPEN:
            loop = op
        elif kinds[op] == CLOSE:
            loop = holders[partners[op]]


def plan_ops(kinds: Bytes, cells: Ints, amounts: Ints, steps: Ints, work: Ints, offsets: Ints) -> Plan:
    partners = partners_of(kinds)
    mark_counting_loops(kinds, cells, amounts)
    holders = np.empty(len(kinds), np.int64)
    _find_holders(kinds, partners, holders)
    steps, work = (np.bincount(holders, each, len(kinds) + 1).astype(np.int64) for each in (steps, work))
    return Plan(kinds, cells, amounts, partners, steps, work, offsets)


def plan_program(program: str, apart: Flags | None = None) -> Plan | None:
    """None if the pointer's place depends on the input, or might leave the tape.

    Each instruction marked in `apart` gets an op to itself, so that it can be changed alone.
    """
    codes = codes_of(program)
    pointers = pointer_after_each(codes)
    if len(codes) and not 0 <= pointers.min() <= pointers.max() < TAPE_CELLS:
        return None
    starts = np.ones(len(codes), np.bool_)
    starts[1:] = (codes[1:] != codes[:-1]) | (codes[1:] > SUBTRACT)
    if apart is not None:
        starts |= apart
        starts[1:] |= apart[:-1]
    runs = np.flatnonzero(starts)
    ends = np.append(runs[1:], len(codes))[: len(runs)]
    is_op = codes[runs] > LEFT
    offsets, ends = runs[is_op], ends[is_op]
    kinds, lengths = codes[offsets], ends - offsets
    amounts = np.where(kinds == SUBTRACT, -lengths, lengths) & 255
    kinds[kinds == SUBTRACT] = ADD
    steps = np.diff(ends, prepend=0)  # an op pays for the moves that lead to it
    plan = plan_ops(kinds, pointers[offsets], amounts, steps, lengths, offsets)
    plan.costs[-1] += len(codes) - steps.sum()
    loops = kinds == OPEN
    return plan if np.array_equal(plan.cells[loops], plan.cells[plan.partners[loops]]) else None
