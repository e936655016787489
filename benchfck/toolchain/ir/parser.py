"""IR text to a syntax tree, through grammar/ir.lark."""

import re
from functools import cache
from typing import Any

from lark import Lark, Token, Transformer, Tree, UnexpectedCharacters, UnexpectedToken, v_args
from lark.exceptions import VisitError

from benchfck.base.errors import InputError, Source, suggest
from benchfck.base.files import shipped
from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.nodes import Block, Expression, Program

MAX_IR_BYTES = 100_000
MAX_TREE_DEPTH = 100
MAX_ARRAY_LENGTH = 256

_KEYWORDS = ("param", "input", "proc", "let", "array", "output", "if", "else", "while", "return")
_JUMPS = {"break": nodes.Break, "continue": nodes.Continue}
_FORMS = {
    "array": "write `array m[8]` or `array m = [3, 1, 4]`",
    "for": "write `for i in range(n) { ... }` or `for i in range(a, b) { ... }`",
}
_OTHER_LANGUAGES = {
    "/": "division is written //",
    "~": "write `255 - x`",
    "&": "conditions are joined with `and`",
    "|": "conditions are joined with `or`",
    "!": "negation is written `not`",
    ":": "a block goes in { braces }",
    "//": "a comment starts with #",
    "=": "a comparison is written ==",
}
_TERMINALS = {
    "NAME": "a name",
    "NUMBER": "a number",
    "_ARRAY": "array",
    "_FOR": "for",
    "$END": "the end of the program",
}


@cache
def _grammar() -> Lark:
    return Lark(shipped("grammar", "ir.lark").read_text(encoding="utf-8"), parser="lalr", lexer="basic")


def parse(source: Source) -> Program:
    if len(source.text) > MAX_IR_BYTES:
        raise source.error(f"the program passes the limit of {MAX_IR_BYTES:,} characters", 1)
    try:
        tree = _grammar().parse(source.text)
    except UnexpectedCharacters as error:
        hint = _OTHER_LANGUAGES.get(error.char, "")
        raise source.error_at(f"unexpected {error.char!r}", error.pos_in_stream or 0, hint) from None
    except UnexpectedToken as error:
        raise _unexpected(source, error) from None
    _refuse_depth(source, tree)
    try:
        program: Program = _Builder(source).transform(tree)
    except VisitError as error:
        raise error.orig_exc from None
    if "len" in source.text and all(procedure.name != "len" for procedure in program.procedures):
        return nodes.transformed(program, _as_length)
    return program


def _as_length(node: nodes.Node) -> nodes.Node:
    match node:
        case nodes.Call("len", (nodes.Name(array),)):
            return nodes.Length(array, offset=node.offset)
    return node


def _unexpected(source: Source, error: UnexpectedToken) -> InputError:
    token = error.token
    at_end = token.type == "$END"
    offset = len(source.text.rstrip()) if at_end else token.start_pos or 0
    if at_end and source.text.count("{") > source.text.count("}"):
        hint = "a { is never closed"
    elif about_keyword := _keyword_hint(source, offset):
        hint = about_keyword
    elif {"NUMBER", "LPAR"} <= error.expected:
        hint = _OTHER_LANGUAGES[token] if token in ("&", "|") else "expected an expression"
    else:
        names = (
            _TERMINALS.get(name) or _grammar().get_terminal(name).pattern.value for name in error.expected
        )
        expected = "expected " + ", ".join(sorted(name for name in names if not name.startswith("(?")))
        hint = _OTHER_LANGUAGES.get(token, expected)
    return source.error_at(f"unexpected {'end of the program' if at_end else repr(str(token))}", offset, hint)


def _keyword_hint(source: Source, offset: int) -> str:
    """Help if the statement that has reached `offset` starts with a keyword that is misused or misspelt."""
    start = max(source.text.rfind(mark, 0, offset) for mark in "\n;{}") + 1
    first, following = re.findall(r"^\s*(\w*)\s*(.?)", source.text[start : start + 200])[0]
    if first in (*_KEYWORDS, *_JUMPS, *_FORMS):
        return _FORMS.get(first, "")
    guess = suggest(first, (*_KEYWORDS, *_JUMPS, *_FORMS))
    return guess if guess.startswith("did") and following not in ("=", "[", "(") else ""


def _refuse_depth(source: Source, tree: Tree[Token]) -> None:
    level: list[Tree[Token] | Token] = [tree]
    for _ in range(MAX_TREE_DEPTH):
        level = [child for node in level if isinstance(node, Tree) for child in node.children if child]
    if level:
        node = level[0]
        while isinstance(node, Tree) and any(node.children):
            node = next(filter(None, node.children))
        message = f"nested deeper than the limit of {MAX_TREE_DEPTH} levels"
        raise source.error_at(message, getattr(node, "start_pos", 0), "name some parts with `let`")


def _at(token: Token) -> dict[str, int]:
    return {"offset": token.start_pos or 0}


@v_args(inline=True)
class _Builder(Transformer[Token, Program]):
    def __init__(self, source: Source) -> None:
        super().__init__()
        self._source = source

    def _error(self, token: Token, message: str, hint: str = "") -> InputError:
        return self._source.error_at(message, token.start_pos or 0, hint)

    def start(self, *parts: Any) -> Program:
        return Program(
            tuple(part for part in parts if isinstance(part, nodes.Parameter)),
            tuple(binding for part in parts if isinstance(part, tuple) for binding in part),
            tuple(part for part in parts if isinstance(part, nodes.Procedure)),
            tuple(part for part in parts if isinstance(part, nodes.Statement)),
        )

    def parameter(self, name: Token, type: nodes.Type | None, value: Token | None) -> nodes.Parameter:
        if type not in (None, "u8"):
            raise self._error(name, "a parameter is a u8")
        return nodes.Parameter(str(name), self.number(value).value if value else None, **_at(name))

    def procedure(
        self, name: Token, arguments: tuple[nodes.Binding, ...], type: nodes.Type | None, whole: Block
    ) -> nodes.Procedure:
        return nodes.new_procedure(str(name), arguments, self._scalar(type, name), whole, **_at(name))

    def _scalar(self, type: nodes.Type | None, name: Token) -> nodes.Type | None:
        if str(type) == "array":
            raise self._error(name, "only an argument has the type array", _FORMS["array"])
        return type

    def body(self, *parts: Any) -> tuple[Any, ...]:
        return parts

    input = bindings = else_if = body

    def binding(self, name: Token, type: nodes.Type | None) -> nodes.Binding:
        return nodes.Binding(str(name), type or "u8", **_at(name))

    def type(self, name: Token) -> str:
        if name not in ("u8", "bool", "array"):
            hint = "the types are u8 and bool, and array for an argument"
            raise self._error(name, f"unknown type '{name}'", hint)
        return str(name)

    def let(self, name: Token, type: nodes.Type | None, value: Expression) -> nodes.Let:
        return nodes.Let(str(name), self._scalar(type, name), value, **_at(name))

    def assign(self, name: Token, operator: Token, value: Expression) -> nodes.Assign:
        if operator != "=":
            value = nodes.Binary(operator[:-1], self.name(name), value, **_at(operator))
        return nodes.Assign(str(name), value, **_at(name))

    def array(self, name: Token, _equals: Token, *values: Expression) -> nodes.NewArray:
        self._require_length(len(values), name)
        return nodes.new_array(str(name), values, **_at(name))

    def zeroed_array(self, name: Token, length: Token) -> nodes.Array:
        self._require_length(int(length) if len(length) < 20 else 0, length)
        return nodes.Array(str(name), (0,) * int(length), **_at(name))

    def _require_length(self, length: int, token: Token) -> None:
        if not 1 <= length <= MAX_ARRAY_LENGTH:
            raise self._error(token, f"an array holds 1 to {MAX_ARRAY_LENGTH} bytes")

    def store(self, name: Token, index: Expression, operator: Token, value: Expression) -> nodes.Store:
        if operator != "=":
            value = nodes.Binary(operator[:-1], self.element(name, index), value, **_at(operator))
        return nodes.Store(str(name), index, value, **_at(name))

    def element(self, name: Token, index: Expression) -> nodes.Element:
        return nodes.Element(str(name), index, **_at(name))

    def output(self, keyword: Token, value: Expression) -> nodes.Output:
        return nodes.Output(value, **_at(keyword))

    def if_else(
        self, keyword: Token, condition: Expression, then: Block, otherwise: Block | None
    ) -> nodes.If:
        return nodes.If(condition, then, otherwise or (), **_at(keyword))

    def while_loop(self, keyword: Token, condition: Expression, body: Block) -> nodes.While:
        return nodes.While(condition, body, **_at(keyword))

    def for_loop(
        self,
        name: Token,
        _in: Token,
        _range: Token,
        first: Expression,
        second: Expression | None,
        body: Block,
    ) -> nodes.For:
        start, stop = (nodes.Constant(0, "u8", **_at(name)), first) if second is None else (first, second)
        return nodes.For(str(name), start, stop, body, **_at(name))

    def word(self, word: Token) -> nodes.Node:
        offset = word.start_pos or 0
        if word not in _JUMPS:
            hint = _keyword_hint(self._source, offset) or "assign to it, call it, or `output` it"
            raise self._source.error_at(f"'{word}' alone is not a statement", offset, hint)
        return _JUMPS[word](offset=offset)

    def give(self, keyword: Token, value: Expression | None) -> nodes.Return:
        return nodes.Return(value, **_at(keyword))

    def perform(self, call: nodes.Call) -> nodes.Perform:
        return nodes.Perform(call, offset=call.offset)

    def binary(self, left: Expression, operator: Token, right: Expression) -> nodes.Binary:
        return nodes.Binary(str(operator), left, right, **_at(operator))

    def unary(self, operator: Token, operand: Expression) -> nodes.Unary:
        return nodes.Unary(str(operator), operand, **_at(operator))

    def number(self, digits: Token) -> nodes.Constant:
        if len(digits) > 20 or int(digits) > 255:
            raise self._error(digits, "this number does not fit a u8", "a u8 is 0 to 255")
        return nodes.Constant(int(digits), "u8", **_at(digits))

    def truth(self, word: Token) -> nodes.Constant:
        return nodes.Constant(int(word == "true"), "bool", **_at(word))

    def name(self, name: Token) -> nodes.Name:
        return nodes.Name(str(name), **_at(name))

    def call(self, name: Token, *arguments: Expression) -> nodes.Call:
        return nodes.Call(str(name), arguments, **_at(name))
