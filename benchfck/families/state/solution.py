"""T1's worked solution: the run up to the step that is asked, with the steps counted."""

from collections.abc import Mapping
from typing import Any

from benchfck.base.errors import Source
from benchfck.encodings.codec import AnyCodec
from benchfck.families.state.answer import state_answer
from benchfck.families.traces.tape import TapeTrace


def solve(codec: AnyCodec, variables: Mapping[str, Any]) -> tuple[list[str], str]:
    trace = TapeTrace(codec, codec.parse(Source(variables["program"], "the program")), variables["input"])
    lines = trace.lines(stop=variables["step"])
    return lines, state_answer(trace.machine.pointer, trace.machine.cells(variables["cells"]))
