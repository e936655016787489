"""Running a program on many inputs. Work counts the assignments, lets, outputs and tests that it executes."""

import numpy as np

from benchfck.base.jit import Bytes, Flags, Ints
from benchfck.base.plain import record
from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.engine import ENDED, NO_LIMIT, TOO_DEEP, Counts, run_inputs
from benchfck.toolchain.ir.evaluation import Printed, TooDeep, Unfinished
from benchfck.toolchain.ir.flat import FlatProgram, flatten
from benchfck.toolchain.ir.nodes import Program

# A run is given up past this many operations on one input, or on all together.
MAX_OPERATIONS, MAX_TOTAL_OPERATIONS = 30_000_000, 3_000_000_000
MAX_PRINTED_BYTES = 64_000_000


@record()
class Interpreted:
    """Each array has a column for each input. The last three have none unless the run was `detailed`."""

    printed: Printed
    # The inputs on which every statement ran.
    covering: Flags
    work: Ints
    # The most calls of recursive procedures that were under way at once.
    depth: Ints
    # The work done when each number has been printed.
    work_at: Counts
    # By statement number: how often it ran, and the tests that held. 3 trips of a loop give 4 and 3.
    ran: Counts
    held: Counts


def interpret(
    program: Program | FlatProgram,
    inputs: Bytes,
    *,
    max_work: int | None = None,
    detailed: bool = False,
    patience: int = 1,
) -> Interpreted:
    """Run a checked program on each column of `inputs`.

    Raises Unfinished if an input needs more than `max_work`, or passes `patience` times the limits above.
    """
    flat = flatten(program) if isinstance(program, Program) else program
    inputs = np.ascontiguousarray(inputs)
    lanes, room = inputs.shape[1], 16
    columns = lanes if detailed else 0
    must_run = np.array([not isinstance(each, nodes.NewArray) for each in flat.statements], np.bool_)
    most = NO_LIMIT if max_work is None else int(max_work)
    limits = most, patience * MAX_OPERATIONS, patience * MAX_TOTAL_OPERATIONS
    totals, covering = np.zeros((3, lanes), np.int64), np.ones(lanes, np.bool_)
    tallies = np.zeros((2, len(must_run), columns), np.int32)
    while room * lanes <= MAX_PRINTED_BYTES:
        printed, work_at = np.zeros((room, lanes), np.uint8), np.zeros((room, columns), np.int32)
        results = printed, totals, covering, work_at, tallies
        reason = run_inputs(flat.code, flat.start(numbers=room), inputs, must_run, limits, *results)
        if reason == TOO_DEEP:
            raise TooDeep(inputs[:, totals[2].argmax()].tolist())
        if reason != ENDED:
            break
        work, lengths, depth = totals
        longest = int(lengths.max())
        if longest <= room:
            return Interpreted(
                Printed(printed[:longest], lengths), covering, work, depth, work_at[:longest], *tallies
            )
        room = longest
    raise Unfinished
