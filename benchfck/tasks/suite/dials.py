"""The dials: the ways in which a suite makes its programs harder."""

from typing import NamedTuple

MAX_WORK = 1_000_000
# How far a task may lie from the value that its tier sets, as a share of that value.
DIAL_TOLERANCE = 0.25


class Dial(NamedTuple):
    # The key under [dials], the field of a task, and the name of its measure in dial_measures.py.
    name: str
    limit: int
    meaning: str
    # Its ladder has few rungs, and accuracy falls steeply along it. It is measured only where a suite sets
    # it, only a grammar can set it, and where it varies it is the difficulty.
    is_short: bool = False


DIALS = (
    Dial("work", MAX_WORK, "Assignments, outputs and tests that the IR executes on a task's input."),
    Dial("size", 2048, "Statements in the IR's text."),
    Dial("memory", 256, "Bytes of state that bear on the output, loop counters aside."),
    Dial(
        "depth",
        256,
        "Steps on the longest chain from the start value to the printed number, each using the one before.",
        is_short=True,
    ),
    Dial("forks", 255, "Tests on the data between one printed number and the next.", is_short=True),
)
DIAL_NAMED = {dial.name: dial for dial in DIALS}
SHORT_DIALS = tuple(dial.name for dial in DIALS if dial.is_short)
