"""Which bytes are live, at each moment of one run.

A byte is live while its value will still reach a printed number, or a test that is made before the last
number is printed.
"""

from collections.abc import Sequence

import numpy as np

from benchfck.base.jit import Flags, Ints, jit
from benchfck.toolchain.ir import opcodes as op
from benchfck.toolchain.ir.engine import LOG_FRAME, LOG_ROW, LOG_SLOT, Counts
from benchfck.toolchain.ir.opcodes import ACCESS, NO_UNIT, OPERATION, UNIT, Code
from benchfck.toolchain.ir.trace import Trace


def liveness(run: Trace, among: Flags, times: Sequence[int] | Ints = ()) -> tuple[int, Flags]:
    """Of the slots marked in `among`: the most that are live at once, and which are live at each time.

    A time is the work done. They are in rising order, and before the end of the run.
    """
    live, samples = np.zeros(len(among), np.bool_), np.zeros((len(times), len(among)), np.bool_)
    most = _walk_back(run.flat.code, run.log, run.work, among, np.array(times, np.int64), live, samples)
    return most, samples


@jit
def _walk_back(
    code: Code, log: Counts, work: int, among: Flags, times: Ints, live: Flags, samples: Flags
) -> int:
    count = most = 0
    sample, will_print = len(times) - 1, False
    for entry in range(len(log) - 1, -1, -1):
        row = log[entry, LOG_ROW]
        if code[row, UNIT] != NO_UNIT:
            work -= 1
        operation = code[row, OPERATION]
        will_print |= operation == op.PRINT
        matters = will_print
        for access in (op.WRITES, op.READS, op.ALSO_READS):
            where = ACCESS[operation, access]
            if where == op.NOWHERE:
                continue
            slot = log[entry, LOG_SLOT] if where == op.ELEMENT else log[entry, LOG_FRAME] + code[row, where]
            if access == op.WRITES:
                matters, live[slot] = live[slot], False
                count -= matters and among[slot]
            elif matters:
                count += among[slot] and not live[slot]
                live[slot] = True
        most = max(most, count)
        if entry == 0 or code[log[entry - 1, LOG_ROW], UNIT] != NO_UNIT:  # the start of a unit
            while sample >= 0 and times[sample] == work:
                for slot in range(len(live)):
                    samples[sample, slot] = live[slot] and among[slot]
                sample -= 1
    return most
