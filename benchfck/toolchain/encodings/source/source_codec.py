"""Printing and parsing IR programs in one source-level encoding, with one item's permutation applied."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from benchfck.base.errors import Source
from benchfck.toolchain.encodings.encoding_spec import EncodingSpec
from benchfck.toolchain.encodings.source.fitting import fitted, has_moving_stop, require_within
from benchfck.toolchain.encodings.source.ops import Term, Unreadable, terms_in
from benchfck.toolchain.encodings.source.to_program import ToProgram
from benchfck.toolchain.encodings.source.to_terms import ToTerms
from benchfck.toolchain.encodings.source.wrapping import Wrapper
from benchfck.toolchain.ir.calls import CallGraph
from benchfck.toolchain.ir.checker import check_program
from benchfck.toolchain.ir.constructs import constructs_in
from benchfck.toolchain.ir.nodes import Expression, Program, nodes_in
from benchfck.toolchain.ir.value_ranges import Seen, observed

MAX_SOURCE_CHARACTERS = 1_000_000


class Printout(NamedTuple):
    text: str
    # What the text stands for. It prints what the given program does, but may have been rewritten.
    program: Program
    is_rewritten: bool


class SourceCodec:
    """`symbols` gives each shuffled op the form that stands for it. It is empty without a shuffle."""

    def __init__(self, spec: EncodingSpec, symbols: Mapping[str, str]) -> None:
        self.spec, self.symbols, self.syntax = spec, dict(symbols), spec.language.syntax
        owners = {form: op for op, form in self.syntax.forms.items()}
        self._shown_as = {op: owners[form] for op, form in symbols.items()}
        self._meanings = {shown: op for op, shown in self._shown_as.items()}

    def print(self, program: Program) -> str:
        return self.printout(program).text

    def printout(self, given: Program) -> Printout:
        used = constructs_in(given)
        # The first suites hold only the other programs, and must keep their prompts.
        idiomatic = self.spec.idiomatic or bool(used) or not given.inputs
        program, is_rewritten = fitted(given, used, self.syntax)
        terms = ToTerms(program, self.syntax, idiomatic)
        procedures, body = terms.procedures, terms.body
        if "wrap" in self.syntax.forms:
            seen = _seen(program, terms.origins, patience=1) if idiomatic else {}
            wrapper = Wrapper(self.spec, terms.lengths, seen, idiomatic=idiomatic, reading=False)
            procedures, body = wrapper.block(procedures, {}), wrapper.block(body, {})
        text = self.spec.language.printer.program(procedures, body, self._shown_as)
        require_within(self.spec.limits, program, text, self.spec.name)
        return Printout(text, program, is_rewritten)

    def parse(self, source: Source) -> Program:
        """The IR that the text stands for."""
        with _placed(source):
            terms, read = self._read(source)
            check_program(read.program, source)
            self._require_same_meaning(read.program)
            if "wrap" in self.syntax.forms:
                self._require_wraps(terms, read)
        return read.program

    def read_back(self, printout: Printout) -> Program:
        """`parse`, less the search for a missing wrap, which would only repeat what the printer has done."""
        source = Source(printout.text, self.spec.name)
        with _placed(source):
            program = self._read(source)[1].program
            if program != printout.program:
                check_program(program, source)
        return program

    def ops_in(self, text: str) -> set[str]:
        """The ops whose forms the text holds, and `array_argument` if any procedure takes an array."""
        source = Source(text, "the program")
        with _placed(source):
            terms, read = self._read(source)
        types = {argument.type for procedure in read.program.procedures for argument in procedure.arguments}
        return {term.op for term in terms_in(terms)} | ({"array_argument"} if "array" in types else set())

    def _read(self, source: Source) -> tuple[list[Term], ToProgram]:
        if len(source.text) > MAX_SOURCE_CHARACTERS:
            raise source.error(f"the program passes the limit of {MAX_SOURCE_CHARACTERS:,} characters", 1)
        terms = self.spec.language.parser.parse(source.text)
        return terms, ToProgram(terms, self.syntax, self._meanings)

    def _require_same_meaning(self, program: Program) -> None:
        """Refuse what the real language may run otherwise than the IR does, or not at all."""
        lacking = constructs_in(program) - self.syntax.constructs
        if "order" in lacking:
            raise Unreadable("a result here depends on the order in which calls are made", 0, "name each one")
        if lacking:
            raise Unreadable(f"this program has '{min(lacking)}', which the encoding does not allow", 0)
        if self.syntax.rereads_stop:
            for loop in filter(has_moving_stop, nodes_in(program)):
                raise Unreadable("this loop's bound may change while it runs", loop.offset, "copy it first")

    def _require_wraps(self, terms: list[Term], read: ToProgram) -> None:
        lengths = CallGraph(read.program).lengths
        try:
            Wrapper(self.spec, lengths, {}, idiomatic=True, reading=True).block(terms, {})
        except Unreadable:  # only now is it worth running every input
            seen = _seen(read.program, read.origins, patience=2)
            Wrapper(self.spec, lengths, seen, idiomatic=True, reading=True).block(terms, {})


def _seen(program: Program, origins: Mapping[int, Expression], patience: int) -> dict[int, Seen]:
    """What each term gave on all inputs, by its id. Empty if that is not known."""
    found = observed(program, patience) or {}
    return {term: found[id(node)] for term, node in origins.items() if id(node) in found}


@contextmanager
def _placed(source: Source) -> Iterator[None]:
    try:
        yield
    except Unreadable as error:
        raise source.error_at(str(error), error.offset, error.hint) from None
    except RecursionError:
        raise source.error("the program is nested too deeply", 1) from None


def line_at(text: str, offset: int) -> str:
    """The line on which a node of the parsed `text` starts, without its indent."""
    start, end = text.rfind("\n", 0, offset) + 1, text.find("\n", offset)
    return text[start : end if end >= 0 else None].strip()
