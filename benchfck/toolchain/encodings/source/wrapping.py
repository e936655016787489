"""Keeping values in 0 to 255 in a language whose own arithmetic does not wrap.

Each expression gets a lowest and a highest value. `x + y` may reach 510, so storing it needs `% 256`.
`x // 2 + 1` does not, and nor does `i - 1` under `while i != 0`. Where the program has been run on every
input, what was seen there narrows each range.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from benchfck.base.plain import record
from benchfck.toolchain.encodings.encoding_spec import EncodingSpec
from benchfck.toolchain.encodings.source.ops import ARITHMETIC, BITWISE, COMPARISONS, LOGIC, Term, Unreadable
from benchfck.toolchain.ir.value_ranges import Range, Seen, bounds

_NUMERIC = ARITHMETIC | BITWISE
_TESTS = {*COMPARISONS, *LOGIC, "not", "u8", "true", "false"}
_LARGEST = 2**31 - 1  # what a C int holds
_LONGEST_SHIFT = 23  # of a byte, within a C int
_NEVER = (1, 0)  # the range of what never runs, which passes every test below
# The ranges of variables that have not changed since they were tested.
Facts = dict[str, Range]

BYTE = (0, 255)


@record(slots=True)
class Value:
    term: Term
    range: Range
    # The range once it is wrapped.
    as_byte: Range = BYTE

    @property
    def is_byte(self) -> bool:
        return self.range[0] >= 0 and self.range[1] <= 255


class Wrapper:
    """Adds the wraps that a program needs or, when `reading`, refuses a program that lacks one."""

    def __init__(
        self,
        spec: EncodingSpec,
        passed: Mapping[tuple[str, str], Collection[int]],
        seen: Mapping[int, Seen],
        *,
        idiomatic: bool,
        reading: bool,
    ) -> None:
        """`passed` has the lengths that each procedure's array arguments get. `seen` is by a term's id."""
        self._passed, self._seen, self._reading = passed, seen, reading
        self._ops, self._stores_wrap = spec.language.syntax.forms, spec.stores_wrap
        # The remainder of a negative number is not negative.
        self._floors = idiomatic and "floored_remainder" in spec.allows
        # Failing that, `(j - 1) & 31` may be written for `(j - 1) % 32`.
        self._masks = idiomatic and not self._floors and "bitwise" in spec.language.syntax.constructs
        # The shortest and longest that each array may be, and which of them are arguments.
        self._lengths: dict[str, Range] = {}
        self._arguments: set[str] = set()

    def block(self, block: Sequence[Term], facts: Facts) -> list[Term]:
        return [Term(term.op, self._statement(term, facts), term.offset) for term in block]

    def _statement(self, term: Term, facts: Facts) -> tuple[Any, ...]:
        op, parts = term.op, term.parts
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
                forget(facts, parts[1])
                return self._guarded(term, facts)
            case "if" | "if_else":
                otherwise = [self.block(block, dict(facts)) for block in parts[2:-1]]
                branches = [Term(each.op, self._guarded(each, facts), each.offset) for each in parts[-1]]
                guarded = self._guarded(term, facts)
                forget(facts, [term])
                return *guarded, *otherwise, branches
            case "for" | "for_from_zero":
                stop, *start = (self._byte(self._value(end, facts)) for end in (parts[1], *parts[3:]))
                forget(facts, parts[2])
                counter = {parts[0]: (0, max(stop.range[1] - 1, 0))}
                return parts[0], stop.term, self.block(parts[2], facts | counter), *(s.term for s in start)
            case "array" | "filled_array":
                length = len(parts[1]) * (parts[2] if op == "filled_array" else 1)
                self._lengths[parts[0]] = length, length
                return parts[0], [self._stored(value, facts) for value in parts[1]], parts[2]
            case "perform":
                return parts[0], [self._stored(value, facts) for value in parts[1]]
            case "procedure" | "void_procedure":
                return parts[0], parts[1], self._procedure(*parts)
            case "input" | "pass" | "break" | "continue" | "leave" | "declaration" | "void_declaration":
                return parts
            case _:
                raise AssertionError(f"the statement '{op}' is not wrapped")

    def _guarded(self, term: Term, facts: Facts) -> tuple[Term, list[Term]]:
        condition, body = term.parts[:2]
        return self._value(condition, facts).term, self.block(body, given(condition, facts))

    def _procedure(self, name: str, arguments: list[Term], body: list[Term]) -> list[Term]:
        outer = self._lengths
        self._arguments, self._lengths = {argument.parts[0] for argument in arguments}, {}
        for argument in self._arguments:
            lengths = self._passed.get((name, argument)) or [256]
            self._lengths[argument] = min(lengths), max(lengths)
        body = self.block(body, {})
        self._arguments, self._lengths = set(), outer
        return body

    def _stored(self, term: Term, facts: Facts) -> Term:
        value = self._value(term, facts)
        return value.term if self._stores_wrap else self._byte(value).term

    def _byte(self, value: Value) -> Value:
        if value.is_byte:
            return value
        self._refuse(value.term, "this value may lie outside 0 to 255", "wrap")
        return Value(Term("wrap", (value.term,)), value.as_byte)

    def _refuse(self, term: Term, problem: str, remedy: str) -> None:
        if self._reading:
            raise Unreadable(problem, term.offset, f"use the encoding's form for '{remedy}'")

    def _index(self, array: str, index: Term, facts: Facts) -> Term:
        lengths = self._lengths.get(array, (256, 256))
        shortest = lengths[0]
        value, length = self._value(index, facts), Term("length", (array,))
        is_modulo_length = index.op == "remainder" and index.parts[1].same_as("length", array)
        if is_modulo_length or (value.range[0] >= 0 and value.range[1] < shortest):
            return value.term
        self._refuse(index, "this index may lie outside the array", "remainder")
        wrap_suffices = value.as_byte[1] < shortest and not _divides_256(lengths)
        if shortest == 256 or wrap_suffices:
            return Term("wrap", (value.term,))
        if array not in self._arguments or "length" not in self._ops:
            length = Term("number", (shortest,))
        return self._binary(Term("remainder"), value, self._value(length, facts)).term

    def _value(self, term: Term, facts: Facts) -> Value:
        op, parts, offset = term.op, term.parts, term.offset
        match op:
            case "number":
                return Value(term, (parts[0], parts[0]))
            case "length":
                shortest, longest = self._lengths[parts[0]]
                return Value(term, (min(shortest, 255), min(longest, 255)))
            case "variable":
                value = Value(term, facts.get(parts[0], BYTE))
            case "element":
                value = Value(Term(op, (parts[0], self._index(parts[0], parts[1], facts)), offset), BYTE)
            case "call":
                value = Value(Term(op, (parts[0], [self._stored(p, facts) for p in parts[1]]), offset), BYTE)
            case "wrap":
                inner = self._value(parts[0], facts)
                return Value(Term(op, (inner.term,), offset), inner.as_byte)
            case "negate":
                inner = self._value(parts[0], facts)
                if max(-inner.range[0], inner.range[1]) > _LARGEST:
                    inner = self._byte(inner)
                value = Value(Term(op, (inner.term,), offset), bounds("-", (0, 0), inner.range))
            case _ if op in _TESTS:
                operands = [self._byte(self._value(part, facts)).term for part in parts]
                return Value(Term(op, tuple(operands), offset), (0, 1))
            case _:
                left, right = self._value(parts[0], facts), self._value(parts[1], facts)
                value = self._binary(term, left, right)
                if id(term) in self._seen:
                    return _narrowed(value, self._seen[id(term)], left.is_byte and right.is_byte)
        return _narrowed(value, self._seen[id(term)], False) if id(term) in self._seen else value

    def _binary(self, term: Term, left: Value, right: Value) -> Value:
        op, operator = term.op, _NUMERIC[term.op.removeprefix("safe_")]
        if operator == "%" and self._needs_mask(left, right):
            mask = right.range[0] - 1
            return Value(Term("bit_and", (left.term, Term("number", (mask,))), term.offset), (0, mask))
        if operator in ("//", "%", "<<", ">>"):
            right = self._byte(right)
            if not self._may_stay_unwrapped(operator, left, right):
                left = self._byte(left)
            is_unsafe = right.range[0] == 0 if operator in ("//", "%") else right.range[1] > _LONGEST_SHIFT
            if is_unsafe and f"safe_{op}" in self._ops:
                op = f"safe_{op}"
                problem = "this divisor may be 0" if operator in ("//", "%") else "this shift may be too long"
                self._refuse(right.term, problem, op)
        # A negative number's floored remainder may be any.
        taken = BYTE if operator == "%" and left.range[0] < 0 else left.range
        low, high = bounds(operator, taken, right.range)
        if max(-low, high) > _LARGEST:
            left, right = self._byte(left), self._byte(right)
            low, high = bounds(operator, left.range, right.range)
        return Value(Term(op, (left.term, right.term), term.offset), (low, high))

    def _needs_mask(self, left: Value, right: Value) -> bool:
        is_plain = right.term.op in ("number", "length") and _divides_256(right.range)
        return self._masks and not self._reading and left.range[0] < 0 and is_plain

    def _may_stay_unwrapped(self, operator: str, left: Value, right: Value) -> bool:
        """Wrapping changes no remainder by a divisor of 256, and no low bit of a shift to the left."""
        if operator == "%":
            return _divides_256(right.range) and (left.range[0] >= 0 or self._floors)
        return operator == "<<" and left.range[0] >= 0


def _divides_256(divisor: Range) -> bool:
    return 0 < divisor[0] == divisor[1] and 256 % divisor[0] == 0


def _narrowed(value: Value, seen: Seen, from_bytes: bool) -> Value:
    """The part of the value's range whose ends, once wrapped, are among the bytes that were seen."""
    if seen.low > seen.high:
        return Value(value.term, _NEVER, _NEVER)
    as_byte = seen.low, seen.high
    if from_bytes and not seen.wraps:
        return Value(value.term, as_byte, as_byte)
    low, high = value.range
    if not seen.low <= low % 256 <= seen.high:
        low += (seen.low - low) % 256
    if not seen.low <= high % 256 <= seen.high:
        high -= (high - seen.high) % 256
    return Value(value.term, (low, high), as_byte)


def given(condition: Term, facts: Facts) -> Facts:
    """The facts where the condition holds. Only a variable compared with a number tells anything."""
    op, parts = condition.op, condition.parts
    if op == "and":
        return given(parts[1], given(parts[0], facts))
    if op not in COMPARISONS or (parts[0].op, parts[1].op) != ("variable", "number"):
        return dict(facts)
    name, number = parts[0].parts[0], parts[1].parts[0]
    low, high = facts.get(name, BYTE)
    low, high = {
        "not_equal": (low + 1 if number == low else low, high - 1 if number == high else high),
        "less": (low, min(high, number - 1)),
        "less_equal": (low, min(high, number)),
        "greater": (max(low, number + 1), high),
        "greater_equal": (max(low, number), high),
    }.get(op, (low, high))
    return facts | {name: (low, high)} if low <= high else dict(facts)


def forget(facts: Facts, block: list[Term]) -> None:
    """Drop what the block may make untrue."""
    if not facts:
        return
    for term in block:
        if term.op in ("let", "assign", "input"):
            facts.pop(term.parts[0], None)
        for part in term.parts:
            if isinstance(part, list):
                forget(facts, part)
