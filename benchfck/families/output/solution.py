"""T4's worked solution: the whole run, at the level at which the prompt shows the program."""

from collections.abc import Mapping
from typing import Any

from benchfck.families.asking.listing import Listing
from benchfck.families.reading.json_answers import output_answer
from benchfck.families.traces.source import source_trace
from benchfck.families.traces.tape import TapeTrace
from benchfck.ir.nodes import Program


def solve(listing: Listing, variables: Mapping[str, Any]) -> tuple[list[str], str]:
    if isinstance(listing.program, Program):
        lines, output = source_trace(listing.text, listing.program, variables["input"])
        return lines, output_answer(output)
    trace = TapeTrace(listing.rows, listing.program, variables["input"])
    return trace.lines(), output_answer(trace.machine.output)
