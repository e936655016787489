"""Printing and parsing IR programs in one source-level encoding, with one item's permutation applied."""

from collections.abc import Mapping

from benchfck.base.errors import Source
from benchfck.encodings.source.convert import ToProgram, ToTerms
from benchfck.encodings.source.ops import Term, Unreadable
from benchfck.encodings.source.wrapping import Wrapper
from benchfck.encodings.spec import EncodingSpec
from benchfck.ir.checker import check_program
from benchfck.ir.nodes import Program

MAX_SOURCE_CHARACTERS = 1_000_000


class SourceCodec:
    """`symbols` gives each shuffled op the form that stands for it. It is empty without a shuffle."""

    def __init__(self, spec: EncodingSpec, symbols: Mapping[str, str]) -> None:
        self.spec, self.symbols = spec, dict(symbols)
        self._language = spec.language
        self.syntax = self._language.syntax
        owners = {form: op for op, form in self.syntax.forms.items()}
        self._shown_as = {op: owners[form] for op, form in symbols.items()}
        self._meanings = {shown: op for op, shown in self._shown_as.items()}

    def print(self, program: Program) -> str:
        terms = ToTerms(program, self.syntax)
        procedures, body = (self._wrapped(block, reading=False) for block in (terms.procedures, terms.body))
        return self._language.printer.program(procedures, body, self._shown_as)

    def parse(self, source: Source, *, known: Program | None = None) -> Program:
        """The IR that the text stands for. `known` is a checked program, which it is likely to equal."""
        if len(source.text) > MAX_SOURCE_CHARACTERS:
            raise source.error(f"the program passes the limit of {MAX_SOURCE_CHARACTERS:,} characters", 1)
        try:
            terms = self._wrapped(self._language.parser.parse(source.text), reading=True)
            program = ToProgram(terms, self.syntax, self._meanings).program
        except Unreadable as error:
            raise source.error_at(str(error), error.offset, error.hint) from None
        except RecursionError:
            raise source.error("the program is nested too deeply", 1) from None
        if program != known:
            check_program(program, source)
        return program

    def _wrapped(self, block: list[Term], *, reading: bool) -> list[Term]:
        if "wrap" not in self.syntax.forms:
            return block
        return Wrapper(self.syntax.forms, self.spec.stores_wrap, reading=reading).block(block, {})


def line_at(text: str, offset: int) -> str:
    """The line on which a node of the parsed `text` starts, without its indent."""
    start, end = text.rfind("\n", 0, offset) + 1, text.find("\n", offset)
    return text[start : end if end >= 0 else None].strip()
