"""The T2 expression language: parsing, counting tokens, and exact evaluation on every input at once."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from lark import Lark, Token, Transformer, UnexpectedInput, UnexpectedToken
from numpy.typing import NDArray

from benchfck.base.files import shipped

MAX_LITERAL = 256
MAX_TOKEN_CAP = 384
MAX_CHARACTERS = 20_000

_INT64_LIMIT = 2**63
_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "//": operator.floordiv,
    "%": operator.mod,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
}
_DIVISIONS = ("//", "%")

# A tree is a constant, None for a constant that has no value, ("input", N), or (operator, left, right).
_Tree = int | tuple[Any, ...] | None
_Counted = tuple[_Tree, int]


class ExpressionError(ValueError):
    """The text is not an expression. `offset` is the first character at fault."""

    def __init__(self, message: str, offset: int = 0) -> None:
        super().__init__(message)
        self.offset = offset


def token_cap(reference_tokens: int) -> int:
    return min(3 * reference_tokens, MAX_TOKEN_CAP)


@dataclass(frozen=True, eq=False, repr=False)
class Expression:
    _tree: _Tree
    tokens: int
    """Counted after folding: a largest constant part, with its parentheses, is one token."""

    def evaluate(self, input_count: int) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
        """The value on each of the 256**input_count inputs, the first varying slowest, and where it has one.

        It has none after a division by zero, a value outside 64 bits, or an input that does not exist.
        """
        evaluation = _Evaluation(input_count)
        values = np.empty(evaluation.defined.shape, np.int64)
        values[...] = evaluation.run(self._tree)
        return values.ravel(), evaluation.defined.ravel()


def parse_expression(text: str) -> Expression:
    if len(text) > MAX_CHARACTERS:
        raise ExpressionError(f"longer than the limit of {MAX_CHARACTERS:,} characters", MAX_CHARACTERS)
    try:
        counted: Any = _parser().parse(text)
    except UnexpectedInput as error:
        if isinstance(error, UnexpectedToken) and error.token.type == "$END":
            raise ExpressionError("the expression ends too early", len(text)) from None
        offset = error.pos_in_stream or 0
        raise ExpressionError(f"unexpected {text[offset]!r}", offset) from None
    return Expression(*counted)


@cache
def _parser() -> Lark:
    grammar = shipped("grammar", "expression.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", lexer="basic", transformer=_Folder())


class _Folder(Transformer[Token, _Counted]):
    """Runs inside the LALR parser, so that no depth of nesting recurses."""

    def literal(self, children: list[Token]) -> _Counted:
        (token,) = children
        if len(token) > 100 or (value := int(token, 0)) > MAX_LITERAL:
            raise ExpressionError(f"a literal is at most {MAX_LITERAL}", token.start_pos or 0)
        return value, 1

    def input(self, children: list[Token]) -> _Counted:
        return ("input", int(children[0].partition("[")[2][:-1])), 1

    def parenthesized(self, children: list[_Counted]) -> _Counted:
        tree, tokens = children[0]
        return tree, tokens + 2 if isinstance(tree, tuple) else 1

    def negated(self, children: list[Any]) -> _Counted:
        return self.binary([(0, 0), *children])

    def binary(self, children: list[Any]) -> _Counted:
        (left, left_tokens), token, (right, right_tokens) = children
        symbol = token.value
        if isinstance(left, tuple) or isinstance(right, tuple):
            return (symbol, left, right), left_tokens + 1 + right_tokens
        if left is None or right is None or (right == 0 and symbol in _DIVISIONS):
            return None, 1
        value = _OPERATORS[symbol](left, right)
        return value if -_INT64_LIMIT <= value < _INT64_LIMIT else None, 1


class _Evaluation:
    """Each value travels with a bound on its size, so overflow is looked for only where it can happen."""

    def __init__(self, input_count: int) -> None:
        # One axis an input: a part that reads a single input is computed on 256 values only.
        self._inputs = np.ix_(*[np.arange(256, dtype=np.int64)] * input_count)
        self.defined = np.ones((256,) * input_count, np.bool_)

    def run(self, tree: _Tree) -> Any:
        pending: list[_Tree | str] = [tree]
        done: list[tuple[Any, int]] = []
        while pending:
            node = pending.pop()
            if isinstance(node, str):
                right = done.pop()
                done[-1] = self._apply(node, *done[-1], *right)
            elif isinstance(node, int):
                done.append((node, abs(node)))
            elif node is not None and node[0] != "input":
                pending += (node[0], node[2], node[1])
            elif node is not None and node[1] < len(self._inputs):
                done.append((self._inputs[node[1]], 255))
            else:
                self.defined[...] = False
                return 0
        return done[0][0]

    def _apply(
        self, symbol: str, left: Any, left_bound: int, right: Any, right_bound: int
    ) -> tuple[Any, int]:
        if symbol in _DIVISIONS:
            bound = left_bound if symbol == "//" else right_bound
            if not isinstance(right, int) or right == 0:
                self.defined &= right != 0
                right = np.where(right == 0, 1, right)
        elif symbol == "*":
            bound = left_bound * right_bound
        elif symbol in "+-":
            bound = left_bound + right_bound
        else:
            bound = 1 << max(left_bound, right_bound).bit_length()
        if max(bound, left_bound, right_bound) < _INT64_LIMIT:
            return _OPERATORS[symbol](left, right), bound
        exact = _OPERATORS[symbol](np.asarray(left).astype(object), np.asarray(right).astype(object))
        fits = (exact >= -_INT64_LIMIT) & (exact < _INT64_LIMIT)
        self.defined &= fits
        values = np.where(fits, exact, 0).astype(np.int64)
        return values, max(int(values.max()), -int(values.min()))
