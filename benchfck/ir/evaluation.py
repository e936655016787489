"""What running on many inputs at once needs at every level above the machine."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Mask = NDArray[np.bool_]

MAX_LOOP_TRIPS = 70_000


class Unfinished(Exception):
    """The run went on too long, or printed too much, so some input may never halt."""


@dataclass(frozen=True)
class Printed:
    """What each lane printed: column `lane` of `bytes`, of which `lengths[lane]` count. The rest is zero."""

    bytes: Bytes
    lengths: NDArray[np.int64]

    def of(self, lane: int | np.integer) -> list[int]:
        return list(self.bytes[: self.lengths[lane], lane].tobytes())

    def differs_from(self, other: "Printed") -> Mask:
        shared = min(len(self.bytes), len(other.bytes))
        differs: Mask = (self.lengths != other.lengths) | (self.bytes[:shared] != other.bytes[:shared]).any(
            axis=0
        )
        return differs


class Evaluation:
    """The output and the loop budget of one run over `lanes` inputs."""

    def __init__(self, lanes: int) -> None:
        self.everywhere = np.ones(lanes, np.bool_)
        self._bytes = np.zeros((1, lanes), np.uint8)
        self._lengths = np.zeros(lanes, np.int64)
        self._trips = 0

    def constant(self, value: int) -> Bytes:
        return np.full(len(self.everywhere), value, np.uint8)

    def print(self, values: Bytes, active: Mask) -> None:
        if self._lengths.max() == len(self._bytes):
            self._bytes = np.concatenate((self._bytes, np.zeros_like(self._bytes)))
        self._bytes[self._lengths[active], active] = values[active]
        self._lengths += active

    def another_trip(self, active: Mask) -> bool:
        self._trips += 1
        if self._trips > MAX_LOOP_TRIPS:
            raise Unfinished
        return bool(active.any())

    def printed(self) -> Printed:
        return Printed(self._bytes[: self._lengths.max()], self._lengths)


def quotient(dividend: Bytes, divisor: Bytes) -> Bytes:
    """Dividing by zero gives 0."""
    return np.where(divisor == 0, np.uint8(0), dividend // np.maximum(divisor, 1))


def remainder(dividend: Bytes, divisor: Bytes) -> Bytes:
    """Dividing by zero leaves the whole dividend."""
    result: Bytes = dividend - quotient(dividend, divisor) * divisor
    return result
