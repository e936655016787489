"""Parsed TOML that remembers which file and line each key came from."""

import re
import tomllib
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import tree_sitter_toml
from tree_sitter import Language, Node, Parser

from benchfck.base.errors import InputError, Source, hint_line
from benchfck.base.files import read_source

MAX_SPEC_BYTES = 1_000_000
MAX_NESTING = 20

Key = tuple[str | int, ...]

_STRINGS = r'"""(?:\\.|[^\\])*?"{3,5}|\'\'\'.*?\'{3,5}|"(?:\\.|[^"\\\n])*+"|\'[^\'\n]*+\''
_TOKEN = re.compile(rf"#[^\n]*|{_STRINGS}|[\w+:-]+|[^ \t]", re.DOTALL)
_DECODE_PLACE = re.compile(r" \(at (?:line (\d+), column (\d+)|end of document)\)$")
_DECODE_HINTS = {
    "Invalid value": 'text goes in straight quotes, as in name = "E2"; true and false are lower case',
    "Cannot overwrite": "this key is already set above",
    "Expected '='": "each line is key = value, a [table], or a # comment",
    "Unescaped": "write a backslash twice, or use 'single quotes'",
}


@dataclass(frozen=True)
class Document:
    """A table, and the files that it was merged from, nearest first, each with the table's key in it."""

    data: dict[str, Any]
    origins: tuple[tuple[Source, Key], ...] = ()
    # What it extends.
    parent: "Document | None" = None

    def child(self, key: Key, data: dict[str, Any]) -> "Document":
        return Document(data, tuple((source, (*prefix, *key)) for source, prefix in self.origins))

    def locate(self, key: Key) -> tuple[Source, int | None]:
        """The file that set `key` and the offset of its value, or of the nearest table around it."""
        offsets = [(source, prefix, _value_offsets(source.text)) for source, prefix in self.origins]
        if listed := next((key[:i] for i, part in enumerate(key) if isinstance(part, int)), None):
            # A list is replaced whole, so its entries are in the nearest file that sets it.
            offsets = [each for each in offsets if (*each[1], *listed) in each[2]][:1] or offsets
        for length in range(len(key), -1, -1):
            for source, prefix, known in offsets:
                if (offset := known.get((*prefix, *key[:length]))) is not None:
                    return source, len(source.text.encode()[:offset].decode())
        return (self.origins[0][0] if self.origins else Source("", "<spec>")), None

    def distance(self, *key: str) -> int:
        """How many steps of `extends` lead to the table that set `key`. Past the last, if none did."""
        for steps, (source, prefix) in enumerate(self.origins):
            if (*prefix, *key) in _value_offsets(source.text):
                return steps
        return len(self.origins)

    def error(self, key: Key, message: str, hint: str = "") -> InputError:
        source, offset = self.locate(key)
        name = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in key).lstrip(".")
        message = f"{name}: {message}" if name else message
        if offset is None:
            return InputError(f"{source.name}: {message}{hint_line(hint)}")
        return source.error(message, source.text.count("\n", 0, offset) + 1, hint=hint)

    def embedded(self, key: str) -> Source:
        """The string at `key`, such as IR or a template, numbered by the lines of its TOML file."""
        source, offset = self.locate((key,))
        start = offset or 0
        skipped_newline = source.text.startswith(('"""\n', "'''\n"), start)
        return Source(self.data[key], source.name, source.text.count("\n", 0, start) + 1 + skipped_newline)


def read_toml(path: Path) -> Document:
    source = read_source(path, MAX_SPEC_BYTES)
    _refuse_deep_nesting(source)
    try:
        return Document(tomllib.loads(source.text), ((source, ()),))
    except ValueError as error:
        place = _DECODE_PLACE.search(str(error))
        cause = _DECODE_PLACE.sub("", str(error))
        hint = next((hint for start, hint in _DECODE_HINTS.items() if cause.startswith(start)), "")
        if place and place[1]:
            found = source.text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1]
            if not found.isascii() and not found.isprintable():
                hint = f"there is an invisible {unicodedata.name(found, 'character').lower()} here"
            raise source.error(f"not valid TOML: {cause}", int(place[1]), int(place[2]), hint) from None
        raise source.error_at(f"not valid TOML: {cause}", len(source.text.rstrip()), hint) from None


def _refuse_deep_nesting(source: Source) -> None:
    depth = dots = 0
    for token in _TOKEN.finditer(source.text):
        if token[0] in "\"'":
            return  # an unclosed string, which the TOML parser reports
        depth += (token[0] in "[{") - (token[0] in "]}")
        dots = 0 if token[0] in "=,\n" else dots + (token[0] == ".")
        if max(depth, dots) > MAX_NESTING:
            raise source.error_at(f"nested deeper than the limit of {MAX_NESTING} levels", token.start())


@lru_cache(maxsize=16)
def _value_offsets(text: str) -> dict[Key, int]:
    """The byte at which each value of valid TOML starts. tomllib keeps no positions, and tree-sitter does."""
    offsets: dict[Key, int] = {}
    array_lengths: dict[Key, int] = {}

    def names(node: Node) -> list[str]:
        if node.type == "dotted_key":
            return [name for part in node.named_children for name in names(part)]
        return [(node.text or b"").decode().strip("\"'")]

    def visit(node: Node, key: Key) -> None:
        parts = [part for part in node.named_children if part.type != "comment"]
        if node.type == "pair":
            visit(parts[1], (*key, *names(parts[0])))
            return
        if node.type in ("table", "table_array_element"):
            for name in names(parts.pop(0)):  # [a.b] after [[a]] is a table of the last `a`
                key = (*key, array_lengths[key] - 1, name) if key in array_lengths else (*key, name)
            if node.type == "table_array_element":
                array_lengths[key] = array_lengths.get(key, 0) + 1
                key = (*key, array_lengths[key] - 1)
            offsets[key] = node.start_byte
        for length in range(1, len(key) + 1):
            offsets.setdefault(key[:length], node.start_byte)
        for index, part in enumerate(parts):
            if node.type == "array" or part.type in ("pair", "table", "table_array_element"):
                visit(part, (*key, index) if node.type == "array" else key)

    visit(Parser(Language(tree_sitter_toml.language())).parse(text.encode()).root_node, ())
    return offsets
