"""Running a program on many inputs. Work counts the assignments, lets, outputs and tests that it executes."""

import numpy as np

from benchfck.base.jit import Bytes, Flags, Ints
from benchfck.base.plain import record
from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.engine import ENDED, NO_LIMIT, TOO_DEEP, run_inputs
from benchfck.toolchain.ir.evaluation import Printed, TooDeep, Unfinished
from benchfck.toolchain.ir.flat import FlatProgram, flatten
from benchfck.toolchain.ir.nodes import Program

# A run is given up past this many operations on one input, or on all together.
MAX_OPERATIONS, MAX_TOTAL_OPERATIONS = 30_000_000, 3_000_000_000
MAX_PRINTED_BYTES = 64_000_000


@record()
class Interpreted:
    """Each array has a column for each input."""

    printed: Printed
    # The inputs on which every statement ran.
    covering: Flags
    work: Ints
    # The most calls of recursive procedures that were under way at once.
    depth: Ints


def interpret(
    program: Program | FlatProgram, inputs: Bytes, *, max_work: int | None = None, patience: int = 1
) -> Interpreted:
    """Run a checked program on each column of `inputs`.

    Raises Unfinished if an input needs more than `max_work`, or passes `patience` times the limits above.
    """
    flat = flatten(program) if isinstance(program, Program) else program
    inputs = np.ascontiguousarray(inputs)
    lanes, room = inputs.shape[1], 16
    must_run = np.array([not isinstance(each, nodes.NewArray) for each in flat.statements], np.bool_)
    most = NO_LIMIT if max_work is None else int(max_work)
    limits = most, patience * MAX_OPERATIONS, patience * MAX_TOTAL_OPERATIONS
    totals, covering = np.zeros((3, lanes), np.int64), np.ones(lanes, np.bool_)
    while room * lanes <= MAX_PRINTED_BYTES:
        state, printed = flat.start(numbers=room), np.zeros((room, lanes), np.uint8)
        reason = run_inputs(flat.code, state, inputs, must_run, limits, printed, totals, covering)
        if reason == TOO_DEEP:
            raise TooDeep(inputs[:, totals[2].argmax()].tolist())
        if reason != ENDED:
            break
        work, lengths, depth = totals
        longest = int(lengths.max())
        if longest <= room:
            return Interpreted(Printed(printed[:longest], lengths), covering, work, depth)
        room = longest
    raise Unfinished
