"""A run of a source text, one unit of work a line.

x = read() | x=5
a = (x + 7) % 256 | a=12
while i != 0: | yes
write(a) | print 12
"""

from functools import cache

from benchfck.encodings.source.codec import line_at
from benchfck.families.traces.lines import MAX_LINES, TooLong, line
from benchfck.ir import nodes
from benchfck.ir.evaluation import Unfinished
from benchfck.ir.flat import flatten
from benchfck.ir.trace import Unit, trace


def source_trace(text: str, program: nodes.Program, data: list[int]) -> tuple[list[str], list[int]]:
    """The lines, and the output. `program` was parsed from `text`, and has the names that it shows."""
    try:
        run = trace(flatten(program), data, max_work=MAX_LINES - len(data))
    except Unfinished:
        raise TooLong from None
    row = cache(lambda offset: line_at(text, offset))
    reads = [
        line(row(each.offset), f"{each.name}={value}")
        for each, value in zip(program.inputs, data, strict=True)
    ]
    return reads + [line(row(unit.statement.offset), _effect(unit)) for unit in run.units()], run.output


def _effect(unit: Unit) -> str:
    if unit.target:
        return f"{unit.target.rpartition('.')[2]}={unit.value}"
    if isinstance(unit.statement, nodes.Output):
        return f"print {unit.value}"
    return "yes" if unit.value else "no"
