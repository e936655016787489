"""T1's worked solution: the run up to the step that is asked, with the steps counted."""

from collections.abc import Mapping
from typing import Any

from benchfck.tasks.families.state.answer import state_answer
from benchfck.tasks.generate.listing import Listing
from benchfck.tasks.generate.traces.tape_trace import TapeTrace


def solve(listing: Listing, variables: Mapping[str, Any]) -> tuple[list[str], str]:
    trace = TapeTrace(listing.rows, listing.brainfuck, variables["input"])
    lines = trace.lines(stop=variables["step"])
    return lines, state_answer(trace.machine.pointer, trace.machine.cells(variables["cells"]))
