"""Three or more ways to write each core statement in cell ops. Targets start at zero, unless added to."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from itertools import pairwise

from benchfck.toolchain.compiler.builder import Builder, Lowerings, Operand
from benchfck.toolchain.compiler.core import signed
from benchfck.toolchain.machine.lane_plan import TRIPS

Emit = Callable[[], None]
# What to do with the cell that holds an array's element.
Action = Callable[[int], None]


def _add_product(b: Builder, target: int, value: int, trips: int, each: int) -> None:
    """A loop adds `trips * each`, and a plain run adds the rest."""
    if trips:
        with b.scratch() as counter:
            b.add(counter, trips)
            b.drain(counter, {target: each})
    b.add(target, value - trips * each)


def _constant_product(b: Builder, target: int, value: int) -> None:
    trips = b.rng.between(2, max(2, min(12, abs(signed(value)) // 3)))
    _add_product(b, target, value, trips, signed(value) // trips or 1)


@cache
def _shortest_product(value: int) -> tuple[int, int]:
    """The trips and the amount on each that come to `value` in the least text, or (0, 0) for a plain run."""

    def length(product: tuple[int, int]) -> int:
        trips, each = product
        return trips + abs(each) + abs(signed(value - trips * each)) + (len(">[<>-]<") if trips else 0)

    return min([(0, 0), *((trips, round(signed(value) / trips)) for trips in range(2, 13))], key=length)


def _constant_shortest(b: Builder, target: int, value: int) -> None:
    _add_product(b, target, value, *_shortest_product(value))


def _constant_wrapping(b: Builder, target: int, value: int) -> None:
    """A small counter with an odd stride wraps around, and so makes many trips."""
    stride = b.rng.choice((-3, -5, -7, 3, 5, 7))
    made = {start: start * int(TRIPS[stride]) % 256 for start in range(-6, 7) if start}
    start = min(made, key=lambda start: abs(signed(value - made[start])))
    with b.scratch() as counter:
        b.add(counter, start)
        b.drain(counter, {target: 1}, stride)
    b.add(target, value - made[start])


def _add_then_restore(b: Builder, target: int, source: int, factor: int) -> None:
    with b.scratch() as spare:
        b.drain(source, {target: factor, spare: 1})
        b.drain(spare, {source: 1})


def _add_while_restoring(b: Builder, target: int, source: int, factor: int) -> None:
    with b.scratch() as spare:
        b.drain(source, {spare: 1})
        b.drain(spare, {source: 1, target: factor})


def _add_through_negative(b: Builder, target: int, source: int, factor: int) -> None:
    with b.scratch() as spare:
        b.drain(source, {spare: -1})
        b.drain(spare, {source: 1, target: factor}, stride=1)


def _multiply_by_left(b: Builder, target: int, left: Operand, right: Operand) -> None:
    with b.taken(left) as counter, b.counting(counter):
        b.lower("add", target, right.cell, 1)


def _multiply_by_right(b: Builder, target: int, left: Operand, right: Operand) -> None:
    _multiply_by_left(b, target, right, left)


def _multiply_counting_up(b: Builder, target: int, left: Operand, right: Operand) -> None:
    with b.scratch() as counter:
        b.accumulate(counter, left, -1)
        with b.counting(counter, stride=1):
            b.lower("add", target, right.cell, 1)


def _if_nonzero(b: Builder, cell: int, spare: int, stride: int, action: Emit) -> None:
    """Run `action` once unless `cell` is zero. `stride` counts the cell toward zero; it keeps its value."""
    with b.loop(cell):
        b.drain(cell, {spare: 1}, stride)
        action()
    b.drain(spare, {cell: -stride})


def _divide_with_flag(
    b: Builder,
    quotient: int | None,
    remainder: int,
    dividend: Operand,
    divisor: Operand | int,
    *,
    stride: int,
) -> None:
    """Count the dividend down. A timer reaches zero once in `divisor` trips, which adds 1 to the quotient."""
    with b.taken(dividend) as counter, b.scratch() as other, b.scratch() as spare:
        timer, flag = (remainder, other) if stride > 0 else (other, remainder)
        b.accumulate(timer, divisor, -stride)
        with b.counting(counter):
            b.add(timer, stride)
            b.add(flag, 1)
            _if_nonzero(b, timer, spare, stride, lambda: b.add(flag, -1))
            with b.counting(flag):
                b.accumulate(timer, divisor, -stride)
                if quotient is not None:
                    b.add(quotient, 1)
        if timer != remainder:
            b.drain(timer, {remainder: -1})
    b.accumulate(remainder, divisor, 1)


def _divide_and_undo(
    b: Builder, quotient: int | None, remainder: int, dividend: Operand, divisor: Operand | int
) -> None:
    """Every trip adds 1 to the quotient and resets the timer, then undoes both unless the timer was zero."""

    def wind(direction: int) -> None:
        b.accumulate(pending, divisor, direction)
        if quotient is not None:
            b.add(quotient, direction)

    with b.taken(dividend) as counter, b.scratch() as pending:
        b.accumulate(remainder, divisor, -1)
        with b.counting(counter):
            b.add(remainder, 1)
            wind(1)
            _if_nonzero(b, remainder, pending, 1, lambda: wind(-1))
    b.accumulate(remainder, divisor, 1)


def _less_by_borrow(b: Builder, target: int, left: Operand, right: Operand) -> None:
    """Take 1 from the left, `right` times. It is found at zero on one of those trips only if it is less."""
    with b.taken(left) as rest, b.taken(right) as counter, b.scratch() as spare, b.counting(counter):
        b.add(target, 1)
        _if_nonzero(b, rest, spare, -1, lambda: b.add(target, -1))
        b.add(rest, -1)


def _less_by_surplus(b: Builder, target: int, left: Operand, right: Operand) -> None:
    """Take the left from the right, stopping at zero, and see whether anything remains."""
    with b.taken(left) as counter, b.taken(right) as surplus:
        with b.scratch() as spare, b.counting(counter):
            _if_nonzero(b, surplus, spare, -1, lambda: b.add(spare, -1))
        b.lower("nonzero", target, Operand(surplus, spent=True))


def _less_by_shortfall(b: Builder, target: int, left: Operand, right: Operand) -> None:
    """Count the trips of the right that find the left already used up."""

    def use_one() -> None:
        b.add(spare, -1)
        b.add(shortfall, -1)

    with b.scratch() as shortfall:
        with b.taken(left) as rest, b.taken(right) as counter, b.scratch() as spare, b.counting(counter):
            b.add(shortfall, 1)
            _if_nonzero(b, rest, spare, -1, use_one)
        b.lower("nonzero", target, Operand(shortfall, spent=True))


def _nonzero_by_clearing(b: Builder, target: int, source: Operand) -> None:
    with b.taken(source) as value, b.loop(value):
        b.lower("clear", value)
        b.add(target, 1)


def _nonzero_by_parking(b: Builder, target: int, source: Operand) -> None:
    with b.scratch() as spare:
        _if_nonzero(b, source.cell, spare, -1, lambda: b.add(target, 1))


def _nonzero_by_cancelling(b: Builder, target: int, source: Operand) -> None:
    with b.taken(source) as value, b.scratch() as zero:
        b.add(zero, 2)  # one more than a flag needs, so that its loop is entered either way
        with b.loop(value):
            b.add(zero, -1)
            b.lower("clear", value)
        b.add(target, 2)
        b.drain(zero, {target: -1})


def _branch_then_first(b: Builder, flag: Operand, then: Emit, otherwise: Emit | None) -> None:
    with b.taken(flag) as holds, b.scratch() as fails:
        b.add(fails, bool(otherwise))
        with b.counting(holds):
            b.add(fails, -bool(otherwise))
            then()
        if otherwise:
            with b.counting(fails):
                otherwise()


def _branch_else_first(b: Builder, flag: Operand, then: Emit, otherwise: Emit | None) -> None:
    with b.scratch() as holds, b.scratch() as fails:
        with b.taken(flag) as value:
            b.add(fails, bool(otherwise))
            b.drain(value, {holds: 1, fails: -bool(otherwise)})
        if otherwise:
            with b.counting(fails):
                otherwise()
        with b.counting(holds):
            then()


def _branch_on_negative(b: Builder, flag: Operand, then: Emit, otherwise: Emit | None) -> None:
    with b.taken(flag) as holds, b.scratch() as fails:
        b.add(fails, -bool(otherwise))
        with b.loop(holds):
            then()
            b.add(fails, bool(otherwise))
            b.lower("clear", holds)
        if otherwise:
            with b.counting(fails, stride=1):
                otherwise()


def _rotate(b: Builder, cells: list[int]) -> None:
    """Move each value one cell toward the front, and the front one to the back."""
    with b.scratch() as spare:
        for target, source in pairwise([spare, *cells, spare]):
            b.drain(source, {target: 1})


@contextmanager
def _countdown_to(b: Builder, index: Operand, length: int) -> Iterator[Callable[[Emit], None]]:
    """Gives a function to call once for each element in turn. It runs its action only at the indexed one."""
    # If the length divides 256, counting in steps of 256 / length takes the remainder for nothing.
    step = 256 // length if length >= 8 and 256 % length == 0 else 1

    def visit(action: Emit) -> None:
        with b.scratch() as found:
            b.add(found, 1)
            with b.scratch() as spare:
                _if_nonzero(b, timer, spare, -1, lambda: b.add(found, -1))
            with b.counting(found):
                action()
        b.add(timer, -step)

    with b.scratch() as timer:
        if step * length == 256:
            b.accumulate(timer, index, step)
        else:
            b.lower("divide", None, timer, index, length)
        yield visit


def _index_by_full_turn(b: Builder, cells: list[int], index: Operand, action: Action) -> None:
    """Rotate the array all the way round, and act when the wanted element is at the front."""
    if len(cells) == 256:  # a byte cannot count that many turns
        _index_there_and_back(b, cells, index, action)
        return
    with _countdown_to(b, index, len(cells)) as visit, b.scratch() as turns:
        b.add_constant(turns, len(cells))
        with b.counting(turns):
            visit(partial(action, cells[0]))
            _rotate(b, cells)


def _index_there_and_back(b: Builder, cells: list[int], index: Operand, action: Action) -> None:
    """Rotate the array `index` times, act on the front element, and rotate it back."""
    with b.taken(index) as there, b.scratch() as back:
        with b.counting(there):
            b.add(back, 1)
            _rotate(b, cells)
        action(cells[0])
        with b.counting(back):
            _rotate(b, cells[::-1])


def _index_by_chain(b: Builder, cells: list[int], index: Operand, action: Action) -> None:
    """A test and a copy of the action for each element. The longest text, and the fewest steps."""
    with _countdown_to(b, index, len(cells)) as visit:
        for cell in cells:
            visit(partial(action, cell))


# Used only by a pipeline that names them, so that what the others produce stays the same.
ON_REQUEST = ("shortest",)

LOWERINGS: Lowerings = {
    "clear": {
        "down": partial(Builder.drain, targets={}, stride=-1),
        "up": partial(Builder.drain, targets={}, stride=1),
        "by_threes": partial(Builder.drain, targets={}, stride=-3),
    },
    "constant": {
        "direct": Builder.add,
        "product": _constant_product,
        "wrapping": _constant_wrapping,
        "shortest": _constant_shortest,
    },
    "add": {
        "then_restore": _add_then_restore,
        "while_restoring": _add_while_restoring,
        "through_negative": _add_through_negative,
    },
    "multiply": {
        "by_left": _multiply_by_left,
        "by_right": _multiply_by_right,
        "counting_up": _multiply_counting_up,
    },
    "divide": {
        "count_up": partial(_divide_with_flag, stride=1),
        "count_down": partial(_divide_with_flag, stride=-1),
        "undo": _divide_and_undo,
    },
    "less": {"borrow": _less_by_borrow, "surplus": _less_by_surplus, "shortfall": _less_by_shortfall},
    "nonzero": {
        "clearing": _nonzero_by_clearing,
        "parking": _nonzero_by_parking,
        "cancelling": _nonzero_by_cancelling,
    },
    "branch": {
        "then_first": _branch_then_first,
        "else_first": _branch_else_first,
        "negative": _branch_on_negative,
    },
    "index": {
        "full_turn": _index_by_full_turn,
        "there_and_back": _index_there_and_back,
        "chain": _index_by_chain,
    },
}
