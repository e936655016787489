"""Text to terms, with an LALR(1) parser that Lark builds from the spec's forms."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from benchfck.toolchain.encodings.source.lalr import ParseTable, Token, UnexpectedToken
from benchfck.toolchain.encodings.source.ops import BRANCHING, EXPRESSIONS, OPS, STATEMENTS, Term, Unreadable
from benchfck.toolchain.encodings.source.syntax import PLACEHOLDER, WORD, Syntax, tokens_in

_TOKEN_NAMES = {
    "NAME": "a name",
    "NUMBER": "a number",
    "NEWLINE": "the end of the line",
    "INDENT": "an indented line",
    "DEDENT": "the end of the block",
    "HELPER": "a helper",
    "$END": "the end of the program",
}
_MAX_DIGITS = 3


class Parser:
    """Raises Lark's GrammarError if one token of lookahead cannot always choose between the forms."""

    def __init__(self, syntax: Syntax) -> None:
        self._syntax = syntax
        self._scanner = Scanner(syntax)
        self._callbacks: dict[str, Callable[[list[Any]], Any]] = {
            "variable": lambda found: Term("variable", (found[0].value,), found[0].offset),
            "constant": lambda found: Term("number", (_number(found[0]),), found[0].offset),
            "helper": lambda found: Term("helper", (), found[0].offset),
            "empty": lambda found: [],
            "first": lambda found: found,
            "another": _append,
        }
        self._table = ParseTable(self._grammar(), "op_program", self._callbacks)

    def parse(self, text: str) -> list[Term]:
        """The program's statements, its procedures among them."""
        try:
            program = self._table.parse(self._scanner.tokens(text), len(text))
        except UnexpectedToken as error:
            names = {kind: repr(text) for text, kind in self._scanner.literals.items()} | _TOKEN_NAMES
            kind, at = error.token.type, error.token.offset
            found = repr(error.token.value[:40]) if kind in ("NAME", "NUMBER") else names[kind]
            hint = "expected " + ", ".join(sorted(names[kind] for kind in error.expected))
            raise Unreadable(f"did not expect {found}", at, hint) from None
        definitions, body = program.parts
        return [term for term in (*(definitions or []), *body) if term.op != "helper"]

    def _grammar(self) -> str:
        syntax, literals = self._syntax, self._scanner.literals
        forms = [op for op in syntax.forms if op != "let" or not syntax.let_is_assign]
        numbers = {kind: int(text) for text, kind in literals.items() if text.isascii() and text.isdigit()}
        comma = " ".join(literals[token] for token in tokens_in(syntax.comma))
        line_end = " NEWLINE" if syntax.by_lines else ""
        rules = {
            "?statement": [f"op_{op}" for op in forms if op in STATEMENTS] + [f"HELPER{line_end} -> helper"],
            "block": ["-> empty", "block statement -> another"],
            "?argument": [f"op_{op}" for op in ("argument", "array_argument") if op in forms],
            "?byte": ["NUMBER", *(kind for kind, value in numbers.items() if value < 256)],
            "?length": ["NUMBER", *numbers],
        }
        if "else_if" in forms:
            rules["branches"] = ["-> empty", "branches op_else_if -> another"]
        for plural, one in {"names": "argument", "numbers": "byte", "expressions": "level0"}.items():
            rules[f"some_{plural}"] = [f"{one} -> first", f"some_{plural} {comma} {one} -> another"]
            rules[f"?{plural}"] = [f"some_{plural}", *([] if plural == "numbers" else ["-> empty"])]
        tightest, variable = len(syntax.tiers), "op_value_of" if "value_of" in forms else "NAME -> variable"
        for level in range(tightest + 1):
            own = [f"op_{op}" for op in forms if op in EXPRESSIONS and syntax.level(op) == level]
            tighter = [f"level{level + 1}"] if level < tightest else [variable, "byte -> constant"]
            rules[f"?level{level}"] = own + tighter
        for op in forms:
            symbols, places = self._symbols(op)
            rules[f"op_{op}"] = [" ".join(symbols)]
            self._callbacks[f"op_{op}"] = self._group if op == "group" else _builder(syntax, op, places)
        terminals = " ".join([*literals.values(), *(kind for kind in _TOKEN_NAMES if kind != "$END")])
        return (
            "".join(f"{name}: {' | '.join(ways)}\n" for name, ways in rules.items())
            + f"%declare {terminals}\n"
        )

    def _symbols(self, op: str) -> tuple[list[str], dict[str, list[int]]]:
        """The form as the symbols of a rule, and where each operand stands among them."""
        syntax, symbols = self._syntax, list[str]()
        places: dict[str, list[int]] = defaultdict(list)
        by_lines = syntax.by_lines and (op in STATEMENTS or op in ("program", "else_if"))
        for line in filter(str.strip, syntax.forms[op].split("\n")):
            is_block = by_lines and OPS[op].operands.get(line.strip()[1:-1]) == "block"
            is_indented = is_block and line[0].isspace()
            for position, piece in enumerate(PLACEHOLDER.split(line)):
                if position % 2 == 0:
                    symbols += [self._scanner.literals[token] for token in tokens_in(piece)]
                    continue
                kind = syntax.kind(op, piece)
                symbol = {"name": "NAME", "expression": f"level{syntax.weakest(op, piece)}"}.get(kind, kind)
                places[piece].append(len(symbols) + is_indented)
                symbols += ["INDENT", symbol, "DEDENT"] if is_indented else [symbol]
                if piece == "body" and op in BRANCHING and "else_if" in syntax.forms:
                    places["branches"].append(len(symbols))
                    symbols.append("branches")
            if by_lines and not is_block:
                symbols.append("NEWLINE")
        return symbols, places

    @staticmethod
    def _group(found: list[Any]) -> Term:
        return next(part for part in found if isinstance(part, Term))


def _append(found: list[Any]) -> list[Any]:
    items: list[Any] = found[0]
    items.append(found[-1])
    return items


def _number(token: Token, most: int = 255) -> int:
    digits = token.value
    if len(digits) > _MAX_DIGITS or int(digits) > most or (digits[0] == "0" and len(digits) > 1):
        raise Unreadable(f"expected a number from 0 to {most}, with no leading zero", token.offset)
    return int(digits)


_READERS: dict[str, Callable[[Any], Any]] = {
    "name": lambda token: token.value,
    "numbers": lambda tokens: [Term("number", (_number(token),), token.offset) for token in tokens],
    "length": lambda token: _number(token, 256),
}


def _builder(syntax: Syntax, op: str, places: dict[str, list[int]]) -> Callable[[list[Any]], Term]:
    operands = [
        (places[operand][0] if operand in places else None, _READERS.get(syntax.kind(op, operand)))
        for operand in OPS[op].operands
    ]
    repeated_names, branches, is_branching = places["name"][1:], places["branches"], op in BRANCHING
    built = "variable" if op == "value_of" else op

    def build(found: list[Any]) -> Term:
        parts = [None if at is None else read(found[at]) if read else found[at] for at, read in operands]
        for at in repeated_names:
            if found[at].value != parts[0]:
                raise Unreadable(f"expected '{parts[0]}' again", found[at].offset)
        if is_branching:
            parts.append(found[branches[0]] if branches else [])
        return Term(built, tuple(parts), getattr(found[0], "offset", 0))  # a list has none

    return build


class Scanner:
    def __init__(self, syntax: Syntax) -> None:
        self._by_lines = syntax.by_lines
        self.literals = {text: f"T{number}" for number, text in enumerate(syntax.literals)}
        before, operand, after = PLACEHOLDER.split(syntax.variable)
        name = re.escape(before) + (WORD if operand == "name" else "[0-9]+") + re.escape(after)
        signs = [text for text in self.literals if not re.match("[A-Za-z0-9_]", text)]
        patterns = {
            "HELPER": "|".join(map(re.escape, syntax.helpers.values())) or "(?!)",
            "NAME": rf"{name}(?!\B[A-Za-z0-9_])",
            "NUMBER": "[0-9]+",
            "OTHER": "|".join([WORD, *map(re.escape, sorted(signs, key=len, reverse=True)), r"\S", r"\Z"]),
        }
        self._pattern = re.compile(r"(\s*)(?:" + "|".join(f"(?P<{k}>{p})" for k, p in patterns.items()) + ")")

    def tokens(self, text: str) -> Iterator[Token]:
        indents, end = [""], 0
        for space, helper, name, number, other in self._pattern.findall(text):
            value, start = helper or name or number or other, end + len(space)
            if self._by_lines and ("\n" in space or not value or not end):
                if end:
                    yield Token("NEWLINE", "", end)
                indent = space.rpartition("\n")[2] if value else ""
                if indent != indents[-1]:
                    yield from _change_indent(indents, indent, start)
            if not value:
                return
            kind = self.literals.get(value) or ("NAME" if name else "NUMBER" if number else "HELPER")
            if other and other not in self.literals:
                raise Unreadable(f"did not expect {value[:40]!r}", start)
            yield Token(kind, value, start)
            end = start + len(value)


def _change_indent(indents: list[str], indent: str, offset: int) -> Iterator[Token]:
    if indent.startswith(indents[-1]):
        indents.append(indent)
        yield Token("INDENT", "", offset)
    if indent not in indents:
        raise Unreadable("this line is indented unlike any block that is open", offset)
    while indent != indents[-1]:
        indents.pop()
        yield Token("DEDENT", "", offset)
