"""Numbering the different things that a program prints."""

import numpy as np

from benchfck.base.jit import Bytes, Ints, jit


@jit
def outcome_numbers(printed: Bytes, lengths: Ints) -> Ints:
    """For each lane, the rank of its output: by the first number, then by the next, and at last by length."""
    order = _sorted_by(lengths, np.arange(len(lengths)))
    for row in range(len(printed) - 1, -1, -1):
        order = _sorted_by(printed[row].astype(np.int64), order)
    numbers = np.zeros(len(order), np.int64)
    for place in range(1, len(order)):
        lane, before = order[place], order[place - 1]
        differs = lengths[lane] != lengths[before]
        for row in range(len(printed)):
            differs |= printed[row, lane] != printed[row, before]
        numbers[lane] = numbers[before] + differs
    return numbers


@jit
def _sorted_by(keys: Ints, lanes: Ints) -> Ints:
    """A counting sort, so lanes with the same key keep their order."""
    starts = np.zeros(keys.max() + 2, np.int64)
    for key in keys:
        starts[key + 1] += 1
    starts = starts.cumsum()
    ordered = np.empty_like(lanes)
    for lane in lanes:
        ordered[starts[keys[lane]]] = lane
        starts[keys[lane]] += 1
    return ordered
