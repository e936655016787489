"""Printing and parsing programs in one encoding, with one item's permutation applied."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice

import numpy as np

from benchfck.base.errors import Source
from benchfck.base.jit import Ints
from benchfck.base.seeds import Rng, Seed
from benchfck.encodings import forms
from benchfck.encodings.spec import PLACEHOLDER, ROW_KINDS, TAPE_OPS, EncodingSpec
from benchfck.machine.explicit import ExplicitRows, program_of, rows_of
from benchfck.machine.program import (
    MAX_INSTRUCTIONS,
    OPEN,
    SYMBOLS,
    Malformed,
    codes_of,
    partners_of,
    text_of,
)

_TOO_MANY = MAX_INSTRUCTIONS + 1


class Codec(ABC):
    """A unit is a token or a row.

    `symbols` gives the text shown for each Brainfuck symbol or, at explicit level, each op's mnemonic.
    """

    def __init__(self, spec: EncodingSpec, symbols: Mapping[str, str], texts: Sequence[str]) -> None:
        self.spec = spec
        self.symbols = dict(symbols)
        self._texts = texts
        self._table = forms.table_of(texts, spec.separator, operands=spec.level == "explicit")

    @abstractmethod
    def units(self, program: str) -> Ints:
        """A column of fields for each unit."""

    @abstractmethod
    def _pattern(self, text: str) -> str: ...

    @abstractmethod
    def _assemble(self, units: Ints) -> str: ...

    def write(self, units: Ints) -> str:
        text = forms.write(self._table, np.ascontiguousarray(units)).tobytes().decode()
        return text.removesuffix(self.spec.separator)

    def print(self, program: str) -> str:
        return self.write(self.units(program))

    def parse(self, source: Source) -> str:
        """The Brainfuck that the text stands for, step for step."""
        separator = self.spec.separator
        units, tidy = self._read(source.text + separator)
        if not tidy:  # not as the printer lays it out
            found = islice(self._scan(source), _TOO_MANY)
            units, _ = self._read("".join(unit + separator for _, unit in found))
        try:
            if units.shape[1] == _TOO_MANY:
                message = f"the program passes the limit of {MAX_INSTRUCTIONS:,} instructions"
                raise Malformed(message, MAX_INSTRUCTIONS)
            return self._assemble(units)
        except Malformed as error:
            offset, _ = next(islice(self._scan(source), error.index, None))
            raise source.error_at(str(error), offset) from None

    def _read(self, text: str) -> tuple[Ints, bool]:
        data = np.frombuffer(bytearray(text, "utf-8", "surrogatepass"), np.uint8)
        return forms.read(self._table, data, _TOO_MANY)

    @cached_property
    def _scanner(self) -> re.Pattern[str]:
        unit = "|".join(sorted(map(self._pattern, self._texts), key=len, reverse=True))
        exact, loose = re.escape(self.spec.separator), re.escape(self.spec.separator.strip())
        # People wrap and indent files, so the white space in a separator may be any, or end the file.
        return re.compile(rf"({unit})(?:{exact}|\Z)|({unit})(?:{loose})?(?=\s|\Z)|\s|(.)")

    def _scan(self, source: Source) -> Iterator[tuple[int, str]]:
        for match in self._scanner.finditer(source.text):
            if unit := match[1] or match[2]:
                yield match.start(), unit
            elif match[3] and not self.spec.comments:
                hint = "`benchfck check` on the encoding shows its legend"
                raise source.error_at(f"this is not {self.spec.name} text", match.start(), hint)


class TapeCodec(Codec):
    def __init__(self, spec: EncodingSpec, symbols: Mapping[str, str]) -> None:
        super().__init__(spec, symbols, [symbols[symbol] for symbol in SYMBOLS])

    def units(self, program: str) -> Ints:
        return codes_of(program).astype(np.int64)[np.newaxis]

    def _pattern(self, text: str) -> str:
        return re.escape(text)

    def _assemble(self, units: Ints) -> str:
        codes = units[forms.FORM].astype(np.uint8)
        partners_of(codes)
        return text_of(codes)


class ExplicitCodec(Codec):
    def __init__(self, spec: EncodingSpec, symbols: Mapping[str, str]) -> None:
        self.forms = {op: spec.forms(op, symbols.get(op, "")) for op in spec.op_names}
        texts = [text for own in self.forms.values() for text in own]
        super().__init__(spec, symbols, texts)
        self.numbered = any("{row}" in text for text in texts)
        self._kinds = np.array([ROW_KINDS[op] for op, own in self.forms.items() for _ in own])
        # For each kind of row, its form for any count and its form for a count of 1.
        self._chosen = np.zeros((len(SYMBOLS), 2), np.int64)
        for op, own in self.forms.items():
            counted_first = sorted(own, key=lambda text: "{count}" not in text)
            self._chosen[ROW_KINDS[op]] = texts.index(counted_first[0]), texts.index(counted_first[-1])

    def units(self, program: str) -> Ints:
        rows = rows_of(program, self.spec.carrier)
        operands = np.where(rows.kinds >= OPEN, rows.targets, rows.counts)
        chosen = np.where(operands == 1, self._chosen[rows.kinds, 1], self._chosen[rows.kinds, 0])
        return np.stack((chosen, rows.cells, operands, np.arange(len(operands))))

    def _pattern(self, text: str) -> str:
        return f"[0-9]{{1,{forms.MAX_DIGITS}}}".join(map(re.escape, PLACEHOLDER.split(text)[::2]))

    def _assemble(self, units: Ints) -> str:
        chosen, cells, operands, numbers = units
        if misnumbered := np.flatnonzero(numbers != np.arange(len(numbers))).tolist():
            raise Malformed(f"this is row {misnumbered[0]}, counting from 0", misnumbered[0])
        kinds = self._kinds[chosen]
        jumps = kinds >= OPEN
        rows = ExplicitRows(kinds, cells, np.where(jumps, 1, operands), np.where(jumps, operands, 0))
        return program_of(rows, self.spec.carrier)


AnyCodec = TapeCodec | ExplicitCodec
_UNSHUFFLED: dict[str, AnyCodec] = {}


def plain_symbols(spec: EncodingSpec) -> dict[str, str]:
    if spec.level == "tape":
        return {symbol: spec.ops[op][0] for symbol, op in zip(SYMBOLS, TAPE_OPS, strict=True)}
    return {op: spec.mnemonics[op] for op in spec.op_names if spec.mnemonics}


def codec_with(spec: EncodingSpec, symbols: Mapping[str, str]) -> AnyCodec:
    codec = TapeCodec if spec.level == "tape" else ExplicitCodec
    if spec.shuffle:
        return codec(spec, symbols)
    declaration = spec.model_dump_json()
    if declaration not in _UNSHUFFLED:
        _UNSHUFFLED[declaration] = codec(spec, plain_symbols(spec))
    return _UNSHUFFLED[declaration]


def codec_for(spec: EncodingSpec, seed: Seed) -> AnyCodec:
    """The codec of the item with this seed."""
    symbols = plain_symbols(spec)
    shown = list(symbols.values())
    rng = Rng(seed, "symbols", spec.name)
    while spec.shuffle and any(map(str.__eq__, shown, symbols.values())):
        shown = rng.shuffled(shown)
    return codec_with(spec, dict(zip(symbols, shown, strict=True)))
