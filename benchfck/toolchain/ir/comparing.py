"""Holding two forms of a program to the same result."""

from benchfck.base.errors import CheckFailed
from benchfck.base.jit import Bytes, Flags
from benchfck.toolchain.ir.evaluation import Printed, Unfinished
from benchfck.toolchain.ir.interpreter import interpret
from benchfck.toolchain.ir.nodes import Program
from benchfck.toolchain.ir.walker import Walked, walk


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
        raise Disagreement(
            f"{culprit} changed the meaning: the source halts, and its result does not"
        ) from None
    compare(culprit, expected, printed, printed.differs_from(expected), inputs)


def check_by_walking(program: Program, data: list[int], claimed: Walked) -> None:
    """Where no tape is built, a plain tree-walker checks what the fast engine claims. Raises Disagreement."""
    try:
        walked = walk(program, data, max_work=claimed.work)
    except Unfinished:
        found = "is not done by then"
    else:
        if walked == claimed:
            return
        found = _described(walked)
    raise Disagreement(f"on input {data} the interpreter {_described(claimed)}; the tree-walker {found}")


def _described(run: Walked) -> str:
    return f"prints {run.output} after {run.work_at} of {run.work:,} units of work"
