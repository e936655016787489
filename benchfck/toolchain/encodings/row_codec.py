"""Printing and parsing Brainfuck as tokens or rows under one item's permutation, and showing an edit."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import islice
from typing import TypedDict

import numpy as np

from benchfck.base.errors import Source
from benchfck.base.jit import Flags, Ints
from benchfck.toolchain.encodings import forms
from benchfck.toolchain.encodings.ambiguity import OPERAND, longest_first
from benchfck.toolchain.encodings.encoding_spec import EncodingSpec
from benchfck.toolchain.machine.explicit import ExplicitRows, program_of, row_ends, rows_of
from benchfck.toolchain.machine.program import (
    CLOSE,
    MAX_INSTRUCTIONS,
    OPEN,
    SYMBOLS,
    Malformed,
    codes_of,
    partners_of,
    text_of,
)

_TOO_MANY = MAX_INSTRUCTIONS + 1
_TOO_LONG = f"the program passes the limit of {MAX_INSTRUCTIONS:,} instructions"
# Stands, while reading, for a loop's end that only the indentation shows. No form can hold it.
_UNSEEN_END = "\r"
_MIN_CONTEXT_UNITS = 3
_MIN_CONTEXT_CHARACTERS = 12


class RowCodec(ABC):
    """A unit is a token or a row.

    `symbols` gives the text shown for each Brainfuck symbol or, above the tape level, each op's mnemonic.
    """

    def __init__(
        self, spec: EncodingSpec, symbols: Mapping[str, str], texts: Mapping[str, list[str]]
    ) -> None:
        self.spec, self.symbols, self.forms = spec, dict(symbols), texts
        kinds = {text: spec.rows.kinds[op] for op, own in texts.items() for text in own or [_UNSEEN_END]}
        self._texts = sorted(kinds, key=longest_first)
        self._table = forms.table_of(self._texts, spec.separator)
        self._kinds = np.array([kinds[text] for text in self._texts])
        # For each instruction, its form for any count and its form for a count of 1.
        self._chosen = np.zeros((len(SYMBOLS), 2), np.int64)
        for kind in set(kinds.values()):
            own = sorted(
                (text for text in kinds if kinds[text] == kind), key=lambda text: "{count}" not in text
            )
            self._chosen[kind] = self._texts.index(own[0]), self._texts.index(own[-1])

    @abstractmethod
    def units(self, program: str) -> Ints:
        """A column of fields for each unit that is printed."""

    @abstractmethod
    def unit_ends(self, program: str) -> Ints:
        """For each unit, how many instructions it and the units before it stand for."""

    @abstractmethod
    def _assemble(self, units: Ints) -> str: ...

    def shows(self, operand: str) -> Flags:
        """For each form, whether it holds the operand."""
        return np.array([f"{{{operand}}}" in text for text in self._texts])

    def _fields(self, kinds: Ints, cells: Ints, operands: Ints) -> Ints:
        chosen = np.where(operands == 1, self._chosen[kinds, 1], self._chosen[kinds, 0])
        return np.stack((chosen, cells, operands, np.arange(len(kinds))))

    def write(self, units: Ints) -> str:
        separator, indent = self.spec.separator, self.spec.indent
        text = forms.write(self._table, units).decode()
        if indent:
            rows = zip(units[forms.DEPTH].tolist(), text.split(separator), strict=False)
            return separator.join(indent * depth + row for depth, row in rows)
        return text.removesuffix(separator)

    def print(self, program: str) -> str:
        return self.write(self.units(program))

    def parse(self, source: Source) -> str:
        """The Brainfuck that the text stands for, step for step."""
        separator = self.spec.separator
        units, as_printed = self._read("" if self.spec.indent else source.text + separator)
        try:
            if self.spec.indent or not as_printed:
                units, whole = self._read(
                    "".join(u + separator for _, u in islice(self._scan(source), _TOO_MANY))
                )
                if not whole:
                    raise Malformed("an operand that is repeated must be the same each time", units.shape[1])
            if units.shape[1] == _TOO_MANY:
                raise Malformed(_TOO_LONG, MAX_INSTRUCTIONS)
            if misnumbered := np.flatnonzero(units[forms.ROW] != np.arange(units.shape[1]))[:1].tolist():
                raise Malformed(f"this is row {misnumbered[0]}, counting from 0", misnumbered[0])
            return self._assemble(units)
        except Malformed as error:
            offset, _ = next(islice(self._scan(source), error.index, None), (len(source.text), ""))
            raise source.error_at(str(error), offset) from None

    def _read(self, text: str) -> tuple[Ints, bool]:
        data = np.frombuffer(bytearray(text, "utf-8", "surrogatepass"), np.uint8)
        return forms.read(self._table, data, _TOO_MANY)

    def _pattern(self, text: str) -> str:
        return f"[0-9]{{1,{forms.MAX_DIGITS}}}".join(map(re.escape, OPERAND.split(text)[::2]))

    @cached_property
    def _scanner(self) -> re.Pattern[str]:
        unit = "|".join(self._pattern(text) for text in self._texts if text != _UNSEEN_END)
        exact, loose = re.escape(self.spec.separator), re.escape(self.spec.separator.strip())
        # People wrap and indent files, so the white space in a separator may be any, or end the file.
        return re.compile(rf"({unit})(?:{exact}|\Z)|({unit})(?:{loose})?(?=\s|\Z)|\s|(.)")

    def _scan(self, source: Source) -> Iterator[tuple[int, str]]:
        """Each unit and its place. This is slower than `forms.read`, but takes text as people lay it out."""
        for match in self._scanner.finditer(source.text):
            if unit := match[1] or match[2]:
                yield match.start(), unit
            elif match[3] and not self.spec.comments:
                hint = "`benchfck check` on the encoding shows its legend"
                raise source.error_at(f"this is not {self.spec.name} text", match.start(), hint)


class TapeCodec(RowCodec):
    def __init__(self, spec: EncodingSpec, symbols: Mapping[str, str]) -> None:
        shown = dict(zip(spec.rows.kinds, (symbols[symbol] for symbol in SYMBOLS), strict=True))
        if spec.shuffle and not spec.mnemonics:
            texts = {op: [spec.row_prefix + text] for op, text in shown.items()}
        else:
            texts = {op: spec.rows.texts(op, word) for op, word in shown.items()}
        super().__init__(spec, symbols, texts)
        self._folds = self.shows("count")[self._chosen[:, 0]]
        self._has_operands = self._folds.any() or self.shows("row").any()

    def units(self, program: str) -> Ints:
        codes = codes_of(program)
        if not self._has_operands:
            return self._chosen[:, 0].take(codes)[np.newaxis]
        ends = self.unit_ends(program)
        return self._fields(codes[ends - 1].astype(np.int64), np.zeros_like(ends), np.diff(ends, prepend=0))

    def unit_ends(self, program: str) -> Ints:
        codes = codes_of(program)
        is_last = np.ones(len(codes), np.bool_)
        is_last[:-1] = (codes[1:] != codes[:-1]) | ~self._folds[codes[:-1]]
        return np.flatnonzero(is_last) + 1

    def _assemble(self, units: Ints) -> str:
        codes, counts = self._kinds.astype(np.uint8).take(units[forms.FORM]), units[forms.OPERAND]
        partners_of(codes)
        if not self._has_operands:
            return text_of(codes)
        if not counts.all():
            raise Malformed("a count is at least 1", int(counts.argmin()))
        if counts.sum() > MAX_INSTRUCTIONS:
            raise Malformed(_TOO_LONG, int(np.argmax(counts.cumsum() > MAX_INSTRUCTIONS)))
        return text_of(np.repeat(codes, counts))


class ExplicitCodec(RowCodec):
    """Rows that name their cell: the explicit level, and the cell level, which has no move rows."""

    def __init__(self, spec: EncodingSpec, symbols: Mapping[str, str]) -> None:
        super().__init__(
            spec, symbols, {op: spec.rows.texts(op, symbols.get(op, "")) for op in spec.rows.kinds}
        )
        self._carrier = spec.rows.carrier

    def units(self, program: str) -> Ints:
        rows = rows_of(program, self._carrier)
        fields = self._fields(rows.kinds, rows.cells, np.where(rows.kinds >= OPEN, rows.targets, rows.counts))
        if not self.spec.indent:
            return fields
        opens, closes = (rows.kinds == OPEN).astype(np.int64), rows.kinds == CLOSE
        fields = np.vstack((fields, np.cumsum(opens - closes) - opens))
        return fields[:, ~closes] if self.spec.rows.closed_by_indent else fields

    def unit_ends(self, program: str) -> Ints:
        """A loop's end that has no row counts with the row before it."""
        rows = rows_of(program, self._carrier)
        if not self.spec.rows.closed_by_indent or not len(rows.kinds):
            return row_ends(rows)
        return np.compress(np.append(rows.kinds[1:] != CLOSE, True), row_ends(rows))

    def _assemble(self, units: Ints) -> str:
        chosen, cells, operands, _ = units
        kinds = self._kinds[chosen]
        jumps, partners = kinds >= OPEN, partners_of(kinds.astype(np.uint8))
        cells = np.where(self.shows("cell")[chosen], cells, cells[partners])
        targets = np.where(self.shows("target")[chosen], operands, partners + 1)
        return program_of(ExplicitRows(kinds, cells, np.where(jumps, 1, operands), targets), self._carrier)

    def _scan(self, source: Source) -> Iterator[tuple[int, str]]:
        if not self.spec.rows.closed_by_indent:
            yield from super()._scan(source)
            return
        starts_loop = re.compile(self._pattern(self.forms["jump_if_zero"][0]))
        open_loops, offset, end = [-1], 0, 0
        for offset, unit in super()._scan(source):
            before = source.text[max(source.text.rfind("\n", end, offset) + 1, end) : offset]
            if end and "\n" not in source.text[end:offset]:
                raise source.error_at("each row needs a line of its own", offset)
            end, column = offset + len(unit), len(before.expandtabs())
            while column <= open_loops[-1]:
                open_loops.pop()
                yield offset, _UNSEEN_END
            if starts_loop.fullmatch(unit):
                open_loops.append(column)
            yield offset, unit
        yield from [(offset, _UNSEEN_END)] * (len(open_loops) - 1)


class ShownEdit(TypedDict):
    offset: int
    old: str
    new: str
    before: str
    after: str


def show_edit(codec: RowCodec, program: str, text: str, edited: str) -> ShownEdit:
    """The units that differ, and enough units around them that the passage occurs only once in `text`."""
    units, new, separator = codec.units(program), codec.units(edited), codec.spec.separator
    changed = np.flatnonzero((units != new).any(axis=0))
    start, end = int(changed[0]), int(changed[-1]) + 1
    old = codec.write(units[:, start:end])
    reach = _MIN_CONTEXT_UNITS
    while True:
        before = codec.write(units[:, max(0, start - reach) : start]) + (separator if start else "")
        after = (separator if end < units.shape[1] else "") + codec.write(units[:, end : end + reach])
        passage = before + old + after
        enough = max(len(before), len(after)) >= _MIN_CONTEXT_CHARACTERS
        if reach >= units.shape[1] or (enough and text.find(passage) == text.rfind(passage)):
            offset = text.find(passage) + len(before)
            replacement = codec.write(new[:, start:end])
            return ShownEdit(offset=offset, old=old, new=replacement, before=before, after=after)
        reach += (reach + 1) // 2
