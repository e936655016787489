"""The compiled loops that run a flat program. `advance` alone says what each instruction means.

A run can pause after any unit of work, so a fault is a change made from outside during a pause.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchfck.base.jit import Bytes, Flags, Ints, inner, jit
from benchfck.toolchain.ir import opcodes as op
from benchfck.toolchain.ir.nodes import MAX_CALL_DEPTH
from benchfck.toolchain.ir.opcodes import LEFT, LENGTH, NO_UNIT, OPERATION, RIGHT, SPREAD, TARGET, UNIT, Code

Counts = NDArray[np.int32]

# A run's registers: the next row, the units of work done, the numbers printed, the rows run, the last row,
# what the recursive calls under way add to every slot's number, and the most of those calls at once.
NEXT, WORK, WRITTEN, ROWS, LAST, FRAME, DEEPEST = range(7)
REGISTERS = 7
# Why `advance` returned.
ENDED, PAUSED, WATCHED, GAVE_UP, TOO_DEEP = range(5)
# The columns of the log, which has an entry for each row that reads or writes a byte. LOG_SLOT is the
# element of a row that picks one, and else its target.
LOG_ROW, LOG_SLOT, LOG_VALUE, LOG_BEFORE, LOG_FRAME = range(5)
LOG_COLUMNS = 5
_LARGEST_LOGGED = 2**31 - 1
# The kinds of fault. faults.py describes them.
SKIP, SLIP, WRONG_BRANCH, EXTRA_TRIP, MISSED_TRIP, NO_WRAP, LOOPS_ONCE, STOP = range(8)

# numpy integers, because numba would compile `advance` again for each plain constant that it is given.
NO_LIMIT, NOBODY, BYTE = np.array([2**62, -1, 255]).flat
FEW_UNITS = 8


class RunState(NamedTuple):
    """All that a run changes. What does not fit in `output` or `log` is only counted."""

    slots: Ints
    registers: Ints
    # Each number that is printed, and the work done by then.
    output: Ints
    # For each statement, how often it ran, and how often its test held.
    tally: Ints
    log: Counts
    # The run gives up on printing a number other than these.
    expected: Ints


@jit
def advance(code: Code, state: RunState, until: int, max_rows: int, watch: int, mask: int) -> int:
    """Run until the program ends, `until` units of work are done, or the statement `watch` has done one.

    It gives up after `max_rows` rows.
    """
    slots, registers, output, tally, log, expected = state
    row, work, written, rows = registers[NEXT], registers[WORK], registers[WRITTEN], registers[ROWS]
    last, frame, reason = registers[LAST], np.uint64(registers[FRAME]), ENDED
    while row < len(code):
        if work >= until:
            reason = PAUSED
            break
        here = np.uint64(row)
        operation, unit = code[here, OPERATION], code[here, UNIT]
        if operation == op.JUMP:
            row = np.int64(code[here, TARGET])
            if rows > max_rows:
                reason = GAVE_UP
                break
            continue
        left, right = slots[frame + code[here, LEFT]], slots[frame + code[here, RIGHT]]
        target = frame + code[here, TARGET]
        row, value, before, place = row + 1, left, 0, target
        if operation == op.TEST:
            if value:
                tally[unit, 1] += 1
            else:
                row = np.int64(code[here, TARGET])
        elif operation == op.PRINT:
            if written < len(expected) and value != expected[written]:
                reason = GAVE_UP
                break
            if written < len(output):
                output[written, 0], output[written, 1] = value, work + 1
            written += 1
        else:
            if operation == op.ADD:
                value = left + right & mask
            elif operation == op.SUBTRACT:
                value = left - right & mask
            elif operation == op.MULTIPLY:
                value = left * right & mask
            elif operation == op.DIVIDE:
                value = left // right if right else 0
            elif operation == op.REMAINDER:
                value = left % right if right else left
            elif operation == op.EQUAL:
                value = int(left == right)
            elif operation == op.UNEQUAL:
                value = int(left != right)
            elif operation == op.LESS:
                value = int(left < right)
            elif operation == op.AT_MOST:
                value = int(left <= right)
            elif operation == op.AND:
                value = left & right
            elif operation == op.OR:
                value = left | right
            elif operation == op.XOR:
                value = left ^ right
            elif operation == op.SHIFT_LEFT:
                value = left << min(max(right, 0), 32) & mask
            elif operation == op.SHIFT_RIGHT:
                value = left >> min(max(right, 0), 32)
            elif operation == op.COPY:
                value = left
            elif operation == op.LOAD:
                place = frame + np.uint64(code[here, LEFT] + right % code[here, LENGTH])
                value = slots[place]
            elif operation == op.STORE:
                place = target = target + np.uint64(right % code[here, LENGTH])
            elif operation == op.LOAD_VIA:
                place = np.uint64(left // SPREAD + right % (left % SPREAD))
                value = slots[place]
            elif operation == op.STORE_VIA:
                place = target = np.uint64(slots[target] // SPREAD + right % (slots[target] % SPREAD))
            elif operation == op.LENGTH_VIA:
                value = left % SPREAD
            elif operation == op.REFER:
                slots[target] = np.int64(frame + code[here, LEFT]) * SPREAD + code[here, LENGTH]
                continue
            elif operation == op.PASS_ON:
                slots[target] = left
                continue
            elif operation == op.REACH:
                tally[code[here, TARGET], 0] += 1
                continue
            elif operation == op.CALL:
                depth = np.int64(frame) // code[here, LENGTH] + 1
                registers[DEEPEST] = max(registers[DEEPEST], depth)
                if rows > max_rows or depth > MAX_CALL_DEPTH:
                    row, reason = row - 1, GAVE_UP if rows > max_rows else TOO_DEEP
                    break
                frame += code[here, LENGTH]
                slots[frame + code[here, LEFT]], row = row, np.int64(code[here, TARGET])
                continue
            elif operation == op.RETURN:
                row, frame = left, frame - np.uint64(code[here, LENGTH])
                continue
            else:
                raise AssertionError("unknown opcode")
            before, slots[target] = slots[target], value
        last = np.int64(here)
        if rows < len(log):
            log[rows, LOG_ROW], log[rows, LOG_SLOT], log[rows, LOG_FRAME] = last, place, frame
            log[rows, LOG_VALUE], log[rows, LOG_BEFORE] = min(value, _LARGEST_LOGGED), before
        rows += 1
        if unit != NO_UNIT:
            work += 1
            tally[unit, 0] += 1
            if unit == watch:
                reason = WATCHED
                break
    registers[NEXT], registers[WORK], registers[WRITTEN] = row, work, written
    registers[ROWS], registers[LAST], registers[FRAME] = rows, last, frame
    return reason


@inner
def _restart(state: RunState, inputs: Bytes, lane: int) -> None:
    """A checked program sets each variable before it reads it, so the last run's values do no harm."""
    for slot in range(len(inputs)):
        state.slots[slot] = inputs[slot, lane]
    for register in range(REGISTERS):
        state.registers[register] = 0


@jit
def run_inputs(
    code: Code,
    state: RunState,
    inputs: Bytes,
    must_run: Flags,
    limits: tuple[int, int, int],
    printed: Bytes,
    totals: Ints,
    covering: Flags,
) -> int:
    """Run each column of `inputs`. The limits are on a run's work, its rows, and the rows of all.

    Returns ENDED, or why a run was given up. `totals` takes each run's work, count of numbers and depth.
    """
    max_work, max_rows, rows_left = limits
    _, registers, output, tally, _, _ = state
    for lane in range(inputs.shape[1]):
        _restart(state, inputs, lane)
        reason = advance(code, state, max_work + 1, min(max_rows, rows_left), NOBODY, BYTE)
        totals[2, lane] = registers[DEEPEST]
        if reason != ENDED:
            return reason
        if registers[WORK] > max_work:
            return GAVE_UP
        rows_left -= registers[ROWS]
        totals[0, lane], totals[1, lane] = registers[WORK], registers[WRITTEN]
        for index in range(min(registers[WRITTEN], len(printed))):
            printed[index, lane] = output[index, 0]
        for number in range(len(tally)):
            if must_run[number] and not tally[number, 0]:
                covering[lane] = False
            tally[number, 0] = tally[number, 1] = 0
    return ENDED


@jit
def find_small_runs(code: Code, state: RunState, inputs: Bytes, limit: int, small: Flags) -> None:
    """Mark the columns of `inputs` on which every value, unwrapped, is from 0 to `limit`.

    Without wrapping a run may never end, so it goes FEW_UNITS at a time. The log must hold that many.
    """
    registers, log = state.registers, state.log
    for lane in range(inputs.shape[1]):
        _restart(state, inputs, lane)
        small[lane] = True
        for slot in range(len(inputs)):
            small[lane] &= inputs[slot, lane] <= limit
        while small[lane] and registers[NEXT] < len(code):
            registers[ROWS] = 0
            small[lane] = (
                advance(code, state, registers[WORK] + FEW_UNITS, NO_LIMIT, NOBODY, NOBODY) != TOO_DEEP
            )
            for entry in range(min(registers[ROWS], len(log))):
                small[lane] &= 0 <= log[entry, LOG_VALUE] <= limit


# The slots and registers of a run, which are all that its future depends on.
Snapshot = tuple[Ints, Ints]


@inner
def _copy(target: Snapshot, source: Snapshot) -> None:
    for part in range(2):
        into, values = target[part], source[part]
        for index in range(len(values)):
            into[index] = values[index]


@inner
def _turn(code: Code, registers: Ints) -> None:
    """Send the test that has just been made the other way."""
    test = registers[LAST]
    if code[test, OPERATION] == op.TEST:
        registers[NEXT] = code[test, TARGET] if registers[NEXT] == test + 1 else test + 1


@inner
def _leave_out(statement: int, spans: Ints, code: Code, shortened: Code) -> None:
    """Make `shortened` the code with a jump over the statement."""
    for row in range(len(code)):
        shortened[row, OPERATION], shortened[row, TARGET] = code[row, OPERATION], code[row, TARGET]
    for span in range(len(spans)):
        if spans[span, 0] == statement:
            first, end = spans[span, 1], spans[span, 2]
            shortened[first, OPERATION], shortened[first, TARGET] = op.JUMP, end


@inner
def _miscount(
    code: Code, state: RunState, trip_start: Snapshot, kind: int, loop: int, times: int, max_work: int
) -> None:
    """Run until the loop has ended a trip late or early, that many times.

    A trip is known to be the last only afterwards, and is then undone from `trip_start`.
    """
    slots, registers, in_trip = state.slots, state.registers, False
    while times and advance(code, state, max_work, NO_LIMIT, loop, BYTE) == WATCHED:
        held = slots[registers[FRAME] + code[registers[LAST], LEFT]] != 0
        if kind == EXTRA_TRIP:
            if held == in_trip:  # go in when the test first fails, and come out at the next test
                _turn(code, registers)
            if in_trip:
                times -= 1
            in_trip = not held and not in_trip
        elif held:
            _copy(trip_start, (slots, registers))
            in_trip = True
        elif in_trip:
            _copy((slots, registers), trip_start)
            _turn(code, registers)
            in_trip, times = False, times - 1


@jit
def run_faults(
    codes: tuple[Code, Code, Code],
    spans: Ints,
    state: RunState,
    snapshots: tuple[Snapshot, Snapshot],
    faults: Ints,
    max_work: int,
    outputs: Ints,
    lengths: Ints,
) -> None:
    """Run once with each fault: a row of kind, time, subject and amount. A run that fails has length -1.

    One sound run goes through the faults in order of time, and each faulty run sets out from it. `codes` are
    the program, the same with no second trips, and a copy to change. `snapshots` are room to write in.
    """
    code, loops_once, shortened = codes
    sound, trip_start = snapshots
    slots, registers = state.slots, state.registers
    for index in range(len(faults)):
        kind, subject, amount = faults[index, 0], faults[index, 2], faults[index, 3]
        at = min(faults[index, 1], max_work)
        advance(code, state, at, NO_LIMIT, NOBODY, BYTE)
        _copy(sound, (slots, registers))
        faulty, mask, reason = code, -1 if kind == NO_WRAP else 255, ENDED
        if kind == SKIP:
            _leave_out(subject, spans, code, shortened)
            faulty = shortened
        elif kind == LOOPS_ONCE:
            faulty = loops_once
        elif kind == SLIP:
            slots[subject] = slots[subject] + amount & mask
        elif kind == WRONG_BRANCH:
            advance(code, state, at + 1, NO_LIMIT, NOBODY, mask)
            if registers[WORK] > at:
                _turn(code, registers)
        elif kind in (EXTRA_TRIP, MISSED_TRIP):
            _miscount(code, state, trip_start, kind, subject, amount, max_work)
        if kind != STOP:
            reason = advance(faulty, state, max_work, NO_LIMIT, NOBODY, mask)
        lengths[index] = registers[WRITTEN] if reason == ENDED else -1
        for number in range(outputs.shape[1]):
            outputs[index, number] = state.output[number, 0]
        _copy((slots, registers), sound)
