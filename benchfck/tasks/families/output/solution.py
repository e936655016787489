"""T4's worked solution: the whole run, at the level at which the prompt shows the program."""

from collections.abc import Mapping
from typing import Any

from benchfck.tasks.answers.json_answers import output_answer
from benchfck.tasks.generate.listing import Listing
from benchfck.toolchain.ir.nodes import Program


def solve(listing: Listing, variables: Mapping[str, Any]) -> tuple[list[str], str]:
    # These load the VM, and most suites show no working.
    from benchfck.tasks.generate.traces.source_trace import source_trace
    from benchfck.tasks.generate.traces.tape_trace import TapeTrace

    if isinstance(listing.program, Program):
        lines, output = source_trace(listing.text, listing.program, variables["input"])
        return lines, output_answer(output)
    trace = TapeTrace(listing.rows, listing.program, variables["input"])
    return trace.lines(), output_answer(trace.machine.output)
