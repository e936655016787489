"""A program as one encoding prints it."""

from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from benchfck.base.errors import Source
from benchfck.base.plain import lazy, record
from benchfck.tasks.generate.candidate import Candidate, Function
from benchfck.toolchain.encodings.codec import AnyCodec, codec_with
from benchfck.toolchain.encodings.encoding_spec import EncodingSpec
from benchfck.toolchain.encodings.legend import legend
from benchfck.toolchain.encodings.source.checked_text import source_text
from benchfck.toolchain.encodings.source.source_codec import SourceCodec
from benchfck.toolchain.ir.checker import load_program
from benchfck.toolchain.ir.nodes import Program

if TYPE_CHECKING:
    from benchfck.toolchain.encodings.row_codec import RowCodec


@record()
class Listing:
    codec: AnyCodec
    text: str
    # Brainfuck or, at source level, the IR.
    program: str | Program

    @property
    def brainfuck(self) -> str:
        assert isinstance(self.program, str), "a source text has no tape"
        return self.program

    @property
    def rows(self) -> "RowCodec":
        assert not isinstance(self.codec, SourceCodec), "a source text has no rows"
        return self.codec

    @lazy
    def variables(self) -> dict[str, Any]:
        shown = {"program": self.text, "legend": legend(self.codec, self.text), "symbols": self.codec.symbols}
        return shown if self.codec.spec.on_tape else shown | {"on_tape": False}


def checked_listing(candidate: Candidate, codec: AnyCodec, step_cap: int) -> Listing:
    """Printed, and parsed back. Raises Disagreement."""
    function = candidate.function
    if not isinstance(codec, SourceCodec):
        text = candidate.proof.text_in(codec, function.inputs, step_cap)
        return Listing(codec, text, candidate.proof.program)
    return Listing(codec, source_text(codec, function.program, function.inputs), function.program)


def read_listing(encoding: EncodingSpec, variables: Mapping[str, Any]) -> Listing:
    """From nothing but what a prompt shows."""
    codec, text = codec_with(encoding, variables["symbols"]), variables["program"]
    return Listing(codec, text, codec.parse(Source(text, "the program")))


@lru_cache(maxsize=8)
def function_of(ir: str) -> Function:
    """An item's source, from the text that it keeps."""
    return Function({}, load_program(Source(ir, "the item's IR")))
