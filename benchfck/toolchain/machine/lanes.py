"""The fast VM: 256 inputs at once, one in each lane. A lane that has left a loop waits for the rest.

Two kinds of loop take no trips. A counting loop is one multiplication. A small loop that has used much time,
such as a comparison, is run once on every pair of operands, and from then on is looked up in a table.
"""

from dataclasses import dataclass

import numpy as np

from benchfck.base.jit import Bytes, Flags, Ints, inner, jit
from benchfck.toolchain.machine.lane_plan import Plan
from benchfck.toolchain.machine.loop_tables import FREE, TABLE_CELLS, LoopTables, Words
from benchfck.toolchain.machine.program import ADD, CLOSE, INPUT, MAX_STEP_CAP, OPEN, STEP_CAP

LANES = 256
# A high cap on steps would not stop an endless loop, so a call also gives up after this many trips in all.
MAX_TRIPS = 400_000_000
# The kernel returns this often, so that Ctrl-C is heard.
_TRIPS_AT_A_TIME = 2_000_000
_TRIPS_FOR_A_TABLE_ROW = 2_000
_TRIPS_BETWEEN_CAP_CHECKS = 32


@inner
def _look_up(
    layout: Ints, changes: Words, costs: Ints, tape: Bytes, mask: Bytes, steps: Ints, found: Words
) -> bool:
    """Do a loop from its table (see loop_tables.py). False if some cell is not as the table assumes."""
    cells, required = layout[0], layout[1]
    for index in range(TABLE_CELLS):
        if required[index] != FREE:
            row, value, differs = tape[cells[index]], np.uint8(required[index]), np.uint8(0)
            for lane in range(LANES):
                differs = np.uint8(differs | (row[lane] ^ value) & mask[lane])
            if differs:
                return False
    low, high = tape[cells[0]], tape[cells[1]]
    last = np.uint64(len(changes) - 1)
    for lane in range(LANES):
        # The first cell is the loop's own, so a lane at rest gets the entry of a loop that makes no trip.
        key = (np.uint64(high[lane]) << np.uint64(8) | np.uint64(low[lane] & mask[lane])) & last
        found[lane] = changes[key]
        steps[lane] += costs[key]
    for index in range(TABLE_CELLS):
        if cells[index] >= 0:
            row, shift = tape[cells[index]], np.uint64(8 * index)
            for lane in range(LANES):
                row[lane] += np.uint8(found[lane] >> shift)
    return True


@jit
def _advance(
    ops: tuple[Bytes, Ints, Ints, Ints, Ints],
    tables: tuple[Ints, Ints, Ints, Words, Ints],
    state: tuple[Bytes, Bytes, Bytes, Bytes, Ints, Ints, Ints],
    scratch: tuple[Bytes, Words],
    place: tuple[int, int],
    end: int,
    step_cap: int,
    trips_left: int,
) -> tuple[int, int, int]:
    """Run from `place`, an op and its depth in loops, to `end`. Returns the new place and the trips left.

    It stops early when no trips are left, or at a loop that wants a table. `masks[depth]` is 255 for each
    lane that is running at that depth. Bytes past the end of `output` are only counted.
    """
    kinds, cells, amounts, partners, costs = ops
    patience, extents, layouts, table_changes, table_costs = tables
    data, tape, masks, output, read, written, steps = state
    op, depth = place
    trips, found = scratch
    while op < end and trips_left:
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
            for add in range(op + 1, partners[op]):
                target, amount = cells[add], np.uint8(amounts[add])
                for lane in range(LANES):
                    tape[target, lane] += trips[lane] * amount
            op = partners[op]
        elif kind == OPEN:
            active = np.uint8(0)
            for lane in range(LANES):
                masks[depth + 1, lane] = masks[depth, lane] & np.uint8(-np.int8(tape[cell, lane] != 0))
                active = np.uint8(active | masks[depth + 1, lane])
            table, first, last = extents[op, 0], extents[op, 1], extents[op, 2]
            if not active or (
                last
                and _look_up(
                    layouts[table],
                    table_changes[first:last],
                    table_costs[first:last],
                    tape,
                    masks[depth + 1],
                    steps,
                    found,
                )
            ):
                op = partners[op]
            elif patience[op] < 0:
                break
            else:
                depth += 1
        elif kind == CLOSE:
            trip_cost = costs[partners[op]]
            for lane in range(LANES):
                steps[lane] += trip_cost & np.int8(masks[depth, lane])
            trips_left -= 1
            if trips_left % _TRIPS_BETWEEN_CAP_CHECKS == 0:
                for lane in range(LANES):
                    if steps[lane] > step_cap:
                        for level in range(depth + 1):
                            masks[level, lane] = 0
            active = np.uint8(0)
            for lane in range(LANES):
                masks[depth, lane] &= np.uint8(-np.int8(tape[cell, lane] != 0))
                active = np.uint8(active | masks[depth, lane])
            if active:
                op = partners[op]
                patience[op] -= 1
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
    return op, depth, trips_left


@dataclass(frozen=True)
class LaneRuns:
    """One column a lane. For a lane that is not `halted`, the other arrays mean nothing."""

    halted: Flags
    output: Bytes
    written: Ints
    steps: Ints
    tape: Bytes


def run_plan(plan: Plan, inputs: Bytes, step_cap: int = STEP_CAP, *, count_moves: bool = True) -> LaneRuns:
    """Run on each column of `inputs`."""
    count, runner = inputs.shape[1], _Runner(plan, min(step_cap, MAX_STEP_CAP), count_moves)
    blocks = [runner.run(inputs[:, at : at + LANES]) for at in range(0, count, LANES)]
    if len(blocks) > 1:
        longest = max(len(block[0]) for block in blocks)
        blocks = [(np.pad(block[0], ((0, longest - len(block[0])), (0, 0))), *block[1:]) for block in blocks]
    output, written, steps, tape = (
        np.concatenate(part, axis=-1)[..., :count] for part in zip(*blocks, strict=True)
    )
    return LaneRuns(steps <= runner.step_cap, output, written, steps, tape)


class _Runner:
    """Runs blocks of 256 inputs, which share their tables and their limit on trips."""

    def __init__(self, plan: Plan, step_cap: int, count_moves: bool) -> None:
        self._plan, self.step_cap = plan, step_cap
        self._ops = (
            plan.kinds,
            plan.cells,
            plan.amounts,
            plan.partners,
            plan.costs if count_moves else plan.work,
        )
        self._depth = int(
            np.cumsum((plan.kinds == OPEN).astype(np.int64) - (plan.kinds == CLOSE)).max(initial=0)
        )
        self._tables = LoopTables(plan, self._run_loop)
        self._scratch = np.empty(LANES, np.uint8), np.empty(LANES, np.uint64)
        self._trips_left, self._room = MAX_TRIPS, 16

    def _state(self, data: Bytes, tape: Bytes) -> tuple[Bytes, Bytes, Bytes, Bytes, Ints, Ints, Ints]:
        masks, output = (
            np.full((self._depth + 1, LANES), 255, np.uint8),
            np.zeros((self._room, LANES), np.uint8),
        )
        read, written, steps = np.zeros((3, LANES), np.int64)
        return data, tape, masks, output, read, written, steps

    def run(self, inputs: Bytes) -> tuple[Bytes, Ints, Ints, Bytes]:
        data = np.ascontiguousarray(inputs[:, np.arange(LANES) % inputs.shape[1]])
        state = self._state(data, np.zeros((self._plan.width, LANES), np.uint8))
        _, tape, masks, output, _, written, steps = state
        steps += self._ops[-1][-1]
        op, depth, end, trips_at_start = 0, 0, len(self._plan.kinds), self._trips_left
        while op < end and self._trips_left:
            allowed = min(_TRIPS_AT_A_TIME, self._trips_left)
            tables = self._tables.arrays()
            op, depth, unused = _advance(
                self._ops, tables, state, self._scratch, (op, depth), end, self.step_cap, allowed
            )
            self._trips_left -= allowed - unused
            if op < end and unused:
                self._tables.consider(op, tape[:, masks[depth + 1] != 0])
        if op < end:
            steps[:] = self.step_cap + 1
        longest = int(written[steps <= self.step_cap].max(initial=0))
        if longest <= self._room:
            return output[:longest], written, steps, tape
        self._room, self._trips_left = longest, trips_at_start
        return self.run(inputs)

    def _run_loop(self, loop: int, tape: Bytes) -> Ints | None:
        """Run one loop alone, changing `tape`. Returns each lane's steps, or None if it takes too long."""
        state, end = self._state(tape[:0], tape), int(self._plan.partners[loop]) + 1
        tables = self._tables.arrays(patient=True)
        op, _, _ = _advance(
            self._ops, tables, state, self._scratch, (loop, 0), end, MAX_STEP_CAP, _TRIPS_FOR_A_TABLE_ROW
        )
        return state[-1] if op == end else None
