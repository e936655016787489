"""The fast VM: 256 inputs at once, one in each lane. A lane that has left a loop waits for the rest."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from benchfck.base.jit import Bytes, Ints, jit
from benchfck.machine.plan import Plan
from benchfck.machine.program import ADD, CLOSE, INPUT, OPEN, STEP_CAP

LANES = 256
# Steps are counted in 32 bits, and a lane can pass the cap by 256 steps an instruction before it is stopped.
MAX_STEP_CAP = 1_000_000_000


@jit
def _run_block(
    kinds: Bytes,
    cells: Ints,
    amounts: Ints,
    partners: Ints,
    costs: Ints,
    data: Bytes,
    step_cap: int,
    tape: Bytes,
    masks: Bytes,
    output: Bytes,
    written: Ints,
    steps: NDArray[np.uint32],
) -> None:
    """Run 256 lanes. A mask byte is 255 for an active lane. Bytes past `output`'s end are only counted."""
    trips = np.empty(LANES, np.uint8)
    read = np.zeros(LANES, np.int64)
    cap = np.uint32(step_cap)
    masks[0] = 255
    steps[:] = costs[-1]
    op = depth = 0
    while op < len(kinds):
        kind, cell, amount = kinds[op], cells[op], np.uint8(amounts[op])
        if kind == ADD:
            for lane in range(LANES):
                tape[cell, lane] += amount & masks[depth, lane]
        elif kind == OPEN and amount:
            for lane in range(LANES):
                trips[lane] = tape[cell, lane] * amount & masks[depth, lane]
            cost = np.uint32(costs[op])
            for lane in range(LANES):
                steps[lane] += trips[lane] * cost
            for inner in range(op + 1, partners[op]):
                target, amount = cells[inner], np.uint8(amounts[inner])
                for lane in range(LANES):
                    tape[target, lane] += trips[lane] * amount
            op = partners[op]
        elif kind == OPEN:
            active = np.uint8(0)
            for lane in range(LANES):
                trips[lane] = masks[depth, lane] & np.uint8(-np.int8(tape[cell, lane] != 0))
                active = np.uint8(active | trips[lane])
            if active:
                depth += 1
                for lane in range(LANES):
                    masks[depth, lane] = trips[lane]
            else:
                op = partners[op]
        elif kind == CLOSE:
            cost = np.uint32(costs[partners[op]])
            for lane in range(LANES):
                steps[lane] += cost & np.uint32(np.int8(masks[depth, lane]))
            active = np.uint8(0)
            for lane in range(LANES):
                masks[depth, lane] &= np.uint8(-np.int8(tape[cell, lane] != 0))
                active = np.uint8(active | masks[depth, lane])
            if active:
                most = np.uint32(0)
                for lane in range(LANES):
                    most = max(most, steps[lane])
                if most > cap:
                    for lane in range(LANES):
                        if steps[lane] > cap:
                            masks[: depth + 1, lane] = 0
                op = partners[op]
            else:
                depth -= 1
        else:
            for lane in range(LANES):
                if not masks[depth, lane]:
                    continue
                if kind == INPUT:
                    tape[cell, lane] = data[read[lane], lane] if read[lane] < len(data) else 0
                    read[lane] += 1
                else:
                    if written[lane] < len(output):
                        output[written[lane], lane] = tape[cell, lane]
                    written[lane] += 1
        op += 1


@dataclass(frozen=True)
class LaneRuns:
    """One column a lane. For a lane that is not `halted`, the other arrays mean nothing."""

    halted: NDArray[np.bool_]
    output: Bytes
    written: Ints
    steps: Ints
    tape: Bytes


def run_plan(plan: Plan, inputs: Bytes, step_cap: int = STEP_CAP, *, count_moves: bool = True) -> LaneRuns:
    """Run on each column of `inputs`."""
    count = inputs.shape[1]
    blocks = [
        _run_lanes(plan, inputs[:, at : at + LANES], step_cap, count_moves) for at in range(0, count, LANES)
    ]
    if len(blocks) > 1:
        longest = max(len(block[0]) for block in blocks)
        blocks = [(np.pad(block[0], ((0, longest - len(block[0])), (0, 0))), *block[1:]) for block in blocks]
    output, written, steps, tape = (
        np.concatenate(part, axis=-1)[..., :count] for part in zip(*blocks, strict=True)
    )
    return LaneRuns(steps <= step_cap, output, written, steps, tape)


def _run_lanes(
    plan: Plan, inputs: Bytes, step_cap: int, count_moves: bool
) -> tuple[Bytes, Ints, Ints, Bytes]:
    data = np.ascontiguousarray(inputs[:, np.arange(LANES) % inputs.shape[1]])
    depth = int(np.cumsum((plan.kinds == OPEN).astype(np.int64) - (plan.kinds == CLOSE)).max(initial=0))
    ops = plan.kinds, plan.cells, plan.amounts, plan.partners, plan.costs if count_moves else plan.work
    room = 16
    while True:
        tape, output = np.zeros((plan.width, LANES), np.uint8), np.zeros((room, LANES), np.uint8)
        written, steps = np.zeros(LANES, np.int64), np.zeros(LANES, np.uint32)
        masks = np.empty((depth + 1, LANES), np.uint8)
        _run_block(*ops, data, step_cap, tape, masks, output, written, steps)
        longest = int(written[steps <= step_cap].max(initial=0))
        if longest <= room:
            return output[:longest], written, steps.astype(np.int64), tape
        room = longest
