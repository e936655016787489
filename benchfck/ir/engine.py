"""The compiled loops that run a flat program. `advance` alone says what each instruction means.

A run can pause after any unit of work, so a fault is a change made from outside during a pause.
"""

import numpy as np
from numpy.typing import NDArray

from benchfck.base.jit import Bytes, Flags, Ints, jit
from benchfck.ir import flat
from benchfck.ir.flat import LEFT, LENGTH, NO_UNIT, OPERATION, RIGHT, TARGET, UNIT, Code

Counts = NDArray[np.int32]

# A run's registers: the next row, the units of work done, the numbers printed, the rows run, the last row.
NEXT, WORK, WRITTEN, ROWS, LAST = range(5)
# Why `advance` returned.
ENDED, PAUSED, WATCHED, GAVE_UP = range(4)
# The columns of the log, which has an entry for each row that is run.
LOG_ROW, LOG_SLOT, LOG_VALUE, LOG_BEFORE = range(4)
# The kinds of fault. faults.py describes them.
SKIP, SLIP, WRONG_BRANCH, EXTRA_TRIP, MISSED_TRIP, NO_WRAP, LOOPS_ONCE, STOP = range(8)

# numpy integers, because numba would compile `advance` again for each plain constant that it is given.
NO_LIMIT, NOBODY, BYTE = np.array([2**62, -1, 255]).flat


@jit
def advance(
    code: Code,
    slots: Ints,
    registers: Ints,
    output: Ints,
    tally: Ints,
    log: Counts,
    expected: Ints,
    until: int,
    max_rows: int,
    watch: int,
    mask: int,
) -> int:
    """Run until the program ends, `until` units of work are done, or the statement `watch` has done one.

    It gives up after `max_rows` rows, or on printing a number other than the `expected` one. `output` takes
    each number and the work done by then, and `tally` how often each statement ran and its test held. What
    does not fit in `output` or `log` is only counted.
    """
    row, work, written, rows = registers[NEXT], registers[WORK], registers[WRITTEN], registers[ROWS]
    last, reason = registers[LAST], ENDED
    while row < len(code):
        if work >= until:
            reason = PAUSED
            break
        here = np.uint64(row)
        operation, target, unit = code[here, OPERATION], np.uint64(code[here, TARGET]), code[here, UNIT]
        if operation == flat.JUMP:
            row = np.int64(target)
            if rows > max_rows:
                reason = GAVE_UP
                break
            continue
        left, right = slots[code[here, LEFT]], slots[code[here, RIGHT]]
        last, row, value, before, place = row, row + 1, left, 0, target
        if operation == flat.TEST:
            if value:
                tally[unit, 1] += 1
            else:
                row = np.int64(target)
        elif operation == flat.PRINT:
            if written < len(expected) and value != expected[written]:
                reason = GAVE_UP
                break
            if written < len(output):
                output[written, 0], output[written, 1] = value, work + 1
            written += 1
        else:
            if operation == flat.ADD:
                value = left + right & mask
            elif operation == flat.SUBTRACT:
                value = left - right & mask
            elif operation == flat.MULTIPLY:
                value = left * right & mask
            elif operation == flat.DIVIDE:
                value = left // right if right else 0
            elif operation == flat.REMAINDER:
                value = left % right if right else left
            elif operation == flat.EQUAL:
                value = int(left == right)
            elif operation == flat.UNEQUAL:
                value = int(left != right)
            elif operation == flat.LESS:
                value = int(left < right)
            elif operation == flat.AT_MOST:
                value = int(left <= right)
            elif operation == flat.AND:
                value = left & right
            elif operation == flat.OR:
                value = left | right
            elif operation == flat.LOAD:
                place = np.uint64(code[here, LEFT] + right % code[here, LENGTH])
                value = slots[place]
            elif operation == flat.STORE:
                place = target = np.uint64(code[here, TARGET] + right % code[here, LENGTH])
            before, slots[target] = slots[target], value
        if rows < len(log):
            log[rows, LOG_ROW], log[rows, LOG_SLOT] = last, place
            log[rows, LOG_VALUE], log[rows, LOG_BEFORE] = value, before
        rows += 1
        if unit != NO_UNIT:
            work += 1
            tally[unit, 0] += 1
            if unit == watch:
                reason = WATCHED
                break
    registers[NEXT], registers[WORK], registers[WRITTEN] = row, work, written
    registers[ROWS], registers[LAST] = rows, last
    return reason


@jit
def run_inputs(
    code: Code,
    initial: Ints,
    inputs: Bytes,
    costs_work: Flags,
    limits: tuple[int, int, int],
    printed: Bytes,
    totals: Ints,
    covering: Flags,
    work_at: Counts,
    tallies: Counts,
) -> bool:
    """Run each column of `inputs`. False if one passes the limit on its work, its rows, or the rows of all.

    `totals` takes each run's work and count of numbers. `work_at` and `tallies` may have no columns.
    """
    max_work, max_rows, rows_left = limits
    slots, registers = initial.copy(), np.zeros(5, np.int64)
    output, tally = np.zeros((len(printed), 2), np.int64), np.zeros((len(costs_work), 2), np.int64)
    no_log, anything = np.zeros((0, 4), np.int32), np.zeros(0, np.int64)
    for lane in range(inputs.shape[1]):
        # A checked program sets each variable before it reads it, so the last run's values do no harm.
        for slot in range(len(inputs)):
            slots[slot] = inputs[slot, lane]
        registers[:] = 0
        rows = min(max_rows, rows_left)
        if advance(code, slots, registers, output, tally, no_log, anything, max_work + 1, rows, NOBODY, BYTE):
            return False
        if registers[WORK] > max_work:
            return False
        rows_left -= registers[ROWS]
        totals[0, lane], totals[1, lane] = registers[WORK], registers[WRITTEN]
        for index in range(min(registers[WRITTEN], len(printed))):
            printed[index, lane] = output[index, 0]
            if work_at.shape[1]:
                work_at[index, lane] = output[index, 1]
        for number in range(len(tally)):
            if costs_work[number] and not tally[number, 0]:
                covering[lane] = False
            if tallies.shape[2]:
                tallies[0, number, lane], tallies[1, number, lane] = tally[number, 0], tally[number, 1]
            tally[number, 0] = tally[number, 1] = 0
    return True


@jit
def _copy(target: Ints, source: Ints) -> None:
    """numba takes seconds to compile `target[:] = source`."""
    for index in range(len(source)):
        target[index] = source[index]


@jit
def _turn(code: Code, registers: Ints) -> None:
    """Send the test that has just been made the other way."""
    test = registers[LAST]
    if code[test, OPERATION] == flat.TEST:
        registers[NEXT] = code[test, TARGET] if registers[NEXT] == test + 1 else test + 1


@jit
def _rewired(code: Code, spans: Ints, kind: int, subject: int) -> Code:
    """The code without the statement `subject`, or without the jumps that repeat its loops."""
    code = code.copy()
    if kind == SKIP:
        for number, start, end in spans:
            if number == subject:
                code[start, OPERATION], code[start, TARGET] = flat.JUMP, end
    else:
        for row in range(len(code)):
            if code[row, OPERATION] == flat.JUMP and code[row, TARGET] <= row:
                code[row, TARGET] = row + 1
    return code


@jit
def _miscount(
    code: Code, slots: Ints, registers: Ints, output: Ints, tally: Ints, fault: Ints, max_work: int
) -> None:
    """Run until a loop has ended a trip late or early, as many times as the fault says."""
    kind, _, loop, times = fault
    no_log, anything = np.zeros((0, 4), np.int32), np.zeros(0, np.int64)
    # The state as the latest trip began. A trip is known to be the last only afterwards, and is then undone.
    saved_slots, saved_registers, in_trip = slots.copy(), registers.copy(), False
    while times:
        reason = advance(
            code, slots, registers, output, tally, no_log, anything, max_work, NO_LIMIT, loop, BYTE
        )
        if reason != WATCHED:
            return
        held = slots[code[registers[LAST], LEFT]] != 0
        if kind == EXTRA_TRIP:
            if held == in_trip:  # go in when the test first fails, and come out at the next test
                _turn(code, registers)
            if in_trip:
                times -= 1
            in_trip = not held and not in_trip
        elif held:
            _copy(saved_slots, slots)
            _copy(saved_registers, registers)
            in_trip = True
        elif in_trip:
            _copy(slots, saved_slots)
            _copy(registers, saved_registers)
            _turn(code, registers)
            in_trip, times = False, times - 1


@jit
def run_faults(
    code: Code,
    spans: Ints,
    start: Ints,
    faults: Ints,
    max_work: int,
    expected: Ints,
    outputs: Ints,
    lengths: Ints,
) -> None:
    """Run once with each fault: a row of kind, time, subject and amount. A run that fails has length -1.

    One sound run goes through the faults in order of time, and each faulty run sets out from it.
    """
    no_log, anything = np.zeros((0, 4), np.int32), np.zeros(0, np.int64)
    tally = np.zeros((spans[:, 0].max() + 1 if len(spans) else 0, 2), np.int64)
    sound_slots, sound_registers = start.copy(), np.zeros(5, np.int64)
    sound_output = np.zeros((outputs.shape[1], 2), np.int64)
    for index, (kind, at, subject, amount) in enumerate(faults):
        at = min(at, max_work)
        advance(
            code,
            sound_slots,
            sound_registers,
            sound_output,
            tally,
            no_log,
            anything,
            at,
            NO_LIMIT,
            NOBODY,
            BYTE,
        )
        slots, registers, output = sound_slots.copy(), sound_registers.copy(), sound_output.copy()
        faulty, mask, reason = code, -1 if kind == NO_WRAP else 255, ENDED
        if kind in (SKIP, LOOPS_ONCE):
            faulty = _rewired(code, spans, kind, subject)
        elif kind == SLIP:
            slots[subject] = slots[subject] + amount & mask
        elif kind == WRONG_BRANCH:
            advance(code, slots, registers, output, tally, no_log, anything, at + 1, NO_LIMIT, NOBODY, mask)
            if registers[WORK] > at:
                _turn(code, registers)
        elif kind in (EXTRA_TRIP, MISSED_TRIP):
            _miscount(code, slots, registers, output, tally, faults[index], max_work)
        if kind != STOP:
            reason = advance(
                faulty, slots, registers, output, tally, no_log, expected, max_work, NO_LIMIT, NOBODY, mask
            )
        lengths[index] = registers[WRITTEN] if reason == ENDED else -1
        _copy(outputs[index], output[:, 0])
