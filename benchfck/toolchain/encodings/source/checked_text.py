"""Printing a program as source text, and proving that the text means what the program means."""

from benchfck.base.errors import InputError
from benchfck.base.jit import Bytes
from benchfck.toolchain.encodings.source.source_codec import SourceCodec
from benchfck.toolchain.ir.comparing import Disagreement, check_rewritten, compare
from benchfck.toolchain.ir.evaluation import Unfinished
from benchfck.toolchain.ir.interpreter import interpret
from benchfck.toolchain.ir.nodes import Program


def source_text(codec: SourceCodec, program: Program, inputs: Bytes) -> str:
    """If it reads back with other names, say, it is run, and must print the same for the same work."""
    culprit, printout = f"encoding '{codec.spec.name}'", codec.printout(program)
    if printout.is_rewritten:  # it may do other work, but must print the same
        check_rewritten(culprit, printout.program, interpret(program, inputs).printed, inputs)
    try:
        read_back = codec.read_back(printout)
    except InputError as error:
        raise Disagreement(f"{culprit} cannot read its own text: {error}") from None
    if read_back != printout.program:
        _check_source(culprit, printout.program, read_back, inputs)
    return printout.text


def _check_source(culprit: str, source: Program, read_back: Program, inputs: Bytes) -> None:
    expected = interpret(source, inputs)
    try:
        found = interpret(read_back, inputs, patience=2)
    except Unfinished:
        raise Disagreement(
            f"{culprit} changed the meaning: the source halts, and its text does not"
        ) from None
    compare(culprit, expected.printed, found.printed, found.printed.differs_from(expected.printed), inputs)
    if (differs := found.work != expected.work).any():
        lane = differs.argmax()
        counts = f"{found.work[lane]} units of work, not {expected.work[lane]}"
        raise Disagreement(f"{culprit} takes {counts}, on input {inputs[:, lane].tolist()}")
