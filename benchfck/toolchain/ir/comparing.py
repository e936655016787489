"""Holding two forms of a program to the same result on every input."""

from benchfck.base.errors import CheckFailed
from benchfck.base.jit import Bytes, Flags
from benchfck.toolchain.ir.evaluation import Printed, Unfinished
from benchfck.toolchain.ir.interpreter import interpret
from benchfck.toolchain.ir.nodes import Program


class Disagreement(CheckFailed):
    """The compiler is wrong. The message names the pass or encoding, an input and both results."""


def compare(culprit: str, expected: Printed, found: Printed, differs: Flags, inputs: Bytes) -> None:
    if differs.any():
        lane = differs.argmax()
        results = f"the source prints {expected.of(lane)}, and its result prints {found.of(lane)}"
        raise Disagreement(f"{culprit} changed the meaning: on input {inputs[:, lane].tolist()} {results}")


def check_rewritten(culprit: str, rewritten: Program, expected: Printed, inputs: Bytes) -> None:
    try:
        printed = interpret(rewritten, inputs, patience=8).printed  # a rewrite may add work
    except Unfinished:
        raise never_halts(culprit) from None
    compare(culprit, expected, printed, printed.differs_from(expected), inputs)


def never_halts(culprit: str) -> Disagreement:
    return Disagreement(f"{culprit} changed the meaning: the source halts, and its result does not")
