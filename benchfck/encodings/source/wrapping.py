"""Keeping values in 0 to 255 in a language whose own arithmetic does not wrap.

Each expression gets a lowest and a highest value. `x + y` may reach 510, so storing it needs `% 256`.
`x // 2 + 1` does not, and nor does `i - 1` under `while i != 0`.
"""

from collections.abc import Collection, Iterator, Sequence

from benchfck.encodings.source.ops import OPS, Term, Unreadable

Range = tuple[int, int]
# The ranges that the enclosing conditions give to variables that have not changed since.
Facts = dict[str, Range]

_BYTE, _FLAG = (0, 255), (0, 1)
_LARGEST = 2**31 - 1  # what a C int holds
_SCALAR_WRITES = ("let", "assign", "input")


class Wrapper:
    """Adds the wraps that a program needs or, when `reading`, refuses a program that lacks one."""

    def __init__(self, ops: Collection[str], stores_wrap: bool, *, reading: bool) -> None:
        self._ops, self._stores_wrap, self._reading = ops, stores_wrap, reading
        self._lengths: dict[str, int] = {}

    def block(self, block: Sequence[Term], facts: Facts) -> list[Term]:
        return [Term(term.op, self._statement(term, facts), term.offset) for term in block]

    def _statement(self, term: Term, facts: Facts) -> tuple[object, ...]:
        op, parts, _ = term
        match op:
            case "let" | "assign":
                value = self._stored(parts[1], facts)
                facts.pop(parts[0], None)
                return parts[0], value
            case "output" | "return":
                return (self._stored(parts[0], facts),)
            case "store":
                return parts[0], self._index(parts[0], parts[1], facts), self._stored(parts[2], facts)
            case "while":
                _forget(facts, parts[1])
                return self._value(parts[0], facts)[0], self.block(parts[1], _given(parts[0], facts))
            case "if" | "if_else":
                condition, then = (
                    self._value(parts[0], facts)[0],
                    self.block(parts[1], _given(parts[0], facts)),
                )
                otherwise = [self.block(block, dict(facts)) for block in parts[2:]]
                _forget(facts, [term])
                return condition, then, *otherwise
            case "procedure":
                outer, self._lengths = self._lengths, {}
                body, self._lengths = self.block(parts[2], {}), outer
                return parts[0], parts[1], body
            case "array" | "filled_array":
                self._lengths[parts[0]] = len(parts[1]) * (parts[2] if op == "filled_array" else 1)
        return parts

    def _stored(self, term: Term, facts: Facts) -> Term:
        value = self._value(term, facts)
        return value[0] if self._stores_wrap else self._byte(*value)[0]

    def _byte(self, term: Term, bounds: Range) -> tuple[Term, Range]:
        if bounds[0] >= 0 and bounds[1] <= 255:
            return term, bounds
        self._refuse(term, "this value may lie outside 0 to 255", "wrap")
        return Term("wrap", (term,)), _BYTE

    def _refuse(self, term: Term, problem: str, remedy: str) -> None:
        if self._reading:
            raise Unreadable(problem, term.offset, f"use the encoding's form for '{remedy}'")

    def _index(self, array: str, index: Term, facts: Facts) -> Term:
        length = self._lengths.get(array, 256)
        value, (low, high) = self._value(index, facts)
        if low >= 0 and high < length:
            return value
        self._refuse(index, "this index may lie outside the array", "remainder")
        if length == 256:
            return Term("wrap", (value,))
        return self._divide(
            Term("remainder"), (value, (low, high)), (Term("number", (length,)), (length, length))
        )[0]

    def _value(self, term: Term, facts: Facts) -> tuple[Term, Range]:
        op, parts, offset = term
        match op:
            case "number":
                return term, (parts[0], parts[0])
            case "variable":
                return term, facts.get(parts[0], _BYTE)
            case "element":
                return Term(op, (parts[0], self._index(parts[0], parts[1], facts)), offset), _BYTE
            case "call":
                return Term(op, (parts[0], [self._stored(part, facts) for part in parts[1]]), offset), _BYTE
        operands = [self._value(part, facts) for part in parts]
        if op in ("add", "subtract", "multiply", "negate"):
            bounds = _bounds(op, operands[0][1], operands[-1][1])
            if max(-bounds[0], bounds[1]) > _LARGEST:
                operands = [self._byte(*operand) for operand in operands]
                bounds = _bounds(op, operands[0][1], operands[-1][1])
            return Term(op, tuple([value for value, _ in operands]), offset), bounds
        if op.endswith(("divide", "remainder")):
            return self._divide(term, *operands)
        if op == "wrap":
            return Term(op, (operands[0][0],), offset), _BYTE
        return Term(op, tuple([self._byte(*operand)[0] for operand in operands]), offset), _FLAG

    def _divide(self, term: Term, left: tuple[Term, Range], right: tuple[Term, Range]) -> tuple[Term, Range]:
        op, (divisor, (least, most)) = term.op, self._byte(*right)
        is_remainder = op.endswith("remainder")
        # Wrapping changes no remainder by a divisor of 256. A negative number's remainder varies by language.
        unaffected = is_remainder and 0 < least == most and 256 % most == 0 and left[1][0] >= 0
        dividend, (_, high) = left if unaffected else self._byte(*left)
        if least == 0 and f"safe_{op}" in self._ops:
            self._refuse(divisor, "this divisor may be 0", op := f"safe_{op}")
        if least:
            high = min(high, most - 1) if is_remainder else high // least
        return Term(op, (dividend, divisor), term.offset), (0, high)


def _bounds(op: str, left: Range, right: Range) -> Range:
    if op == "add":
        return left[0] + right[0], left[1] + right[1]
    if op == "subtract":
        return left[0] - right[1], left[1] - right[0]
    if op == "negate":
        return -left[1], -left[0]
    corners = [a * b for a in left for b in right]
    return min(corners), max(corners)


def _given(condition: Term, facts: Facts) -> Facts:
    """The facts where the condition holds. Only a variable compared with a number tells anything."""
    op, parts, _ = condition
    if op == "and":
        return _given(parts[1], _given(parts[0], facts))
    if (
        len(parts) != 2
        or "left" not in OPS[op].operands
        or (parts[0].op, parts[1].op) != ("variable", "number")
    ):
        return dict(facts)
    name, number = parts[0].parts[0], parts[1].parts[0]
    low, high = facts.get(name, _BYTE)
    low, high = {
        "not_equal": (low + 1 if number == low else low, high - 1 if number == high else high),
        "less": (low, min(high, number - 1)),
        "less_equal": (low, min(high, number)),
        "greater": (max(low, number + 1), high),
        "greater_equal": (max(low, number), high),
    }.get(op, (low, high))
    return facts | {name: (low, high)} if low <= high else dict(facts)


def _forget(facts: Facts, block: Sequence[Term]) -> None:
    if facts:
        for name in _written_in(block):
            facts.pop(name, None)


def _written_in(block: Sequence[Term]) -> Iterator[str]:
    for op, parts, _ in block:
        if op in _SCALAR_WRITES:
            yield parts[0]
        elif op in ("if", "if_else", "while"):
            for inner in parts[1:]:
                yield from _written_in(inner)
