"""What a program printed on many inputs, in the one form in which every level is compared."""

import numpy as np

from benchfck.base.jit import Bytes, Flags, Ints
from benchfck.base.plain import record
from benchfck.toolchain.ir.nodes import MAX_CALL_DEPTH


class Unfinished(Exception):
    """The run went on too long, or printed too much, so some input may never halt."""


class TooDeep(Unfinished):
    """Its one argument is the input."""

    def __str__(self) -> str:
        return f"on input {self.args[0]} the recursion goes deeper than the limit of {MAX_CALL_DEPTH} calls"


@record()
class Printed:
    """What each lane printed: column `lane` of `bytes`, of which `lengths[lane]` count. The rest is zero."""

    bytes: Bytes
    lengths: Ints

    def of(self, lane: int | np.integer) -> list[int]:
        return list(self.bytes[: self.lengths[lane], lane].tobytes())

    def differs_from(self, other: "Printed") -> Flags:
        shared = min(len(self.bytes), len(other.bytes))
        differs: Flags = self.lengths != other.lengths
        differs |= (self.bytes[:shared] != other.bytes[:shared]).any(axis=0)
        return differs

    def ranks(self) -> Ints:
        """Each lane's place among the different outputs, sorted number by number and at last by length."""
        order = np.lexsort((self.lengths, *self.bytes[::-1]))
        columns = np.vstack((self.bytes, self.lengths)).take(order, axis=1)
        ranks = np.zeros(len(order), np.int64)
        ranks[order[1:]] = (columns[:, 1:] != columns[:, :-1]).any(axis=0).cumsum()
        return ranks
