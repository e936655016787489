"""T3's worked solution: the run of the edited program, to its end or until it repeats a state."""

from collections.abc import Mapping
from typing import Any

from benchfck.base.errors import Source
from benchfck.tasks.answers.json_answers import output_answer
from benchfck.tasks.generate.listing import Listing
from benchfck.tasks.generate.traces.tape_trace import TapeTrace


def solve(listing: Listing, variables: Mapping[str, Any]) -> tuple[list[str], str]:
    codec, text, edit = listing.rows, listing.text, variables["edit"]
    edited = text[: edit["offset"]] + edit["new"] + text[edit["offset"] + len(edit["old"]) :]
    trace = TapeTrace(codec, codec.parse(Source(edited, "the edited program")), variables["input"])
    lines = trace.lines()
    return lines, output_answer(trace.machine.output if trace.halts else None)
