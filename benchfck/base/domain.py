"""Every input of a program, in the order that truth tables use."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from benchfck.base.seeds import Rng

MAX_LISTED_INPUTS = 2
SAMPLE_SIZE = 65_536
_CORNERS = np.array([0, 0, 1, 127, 128, 254, 255, 255], np.uint8)
_PART = 8192


@cache
def domain(input_count: int) -> NDArray[np.uint8]:
    """A row for each of the program's inputs and a column for each run, the first row varying slowest.

    Beyond MAX_LISTED_INPUTS there are too many to list, and this is a fixed sample with no repeats: all 0,
    all 255, 8,192 draws from the corners (0, 1, 127, 128, 254, 255), 8,192 from 0 to 15, and then any bytes.
    """
    if input_count <= MAX_LISTED_INPUTS:
        return np.indices((256,) * input_count, np.uint8).reshape(input_count, 256**input_count)
    rng = Rng("domain", input_count)
    words = np.array([rng.below(2**64) for _ in range(input_count * (SAMPLE_SIZE + 3 * _PART) // 8)], "<u8")
    draws = words.view(np.uint8).reshape(-1, input_count)
    draws[:_PART] = _CORNERS[draws[:_PART] % len(_CORNERS)]
    draws[_PART : 2 * _PART] %= 16
    draws[0], draws[1] = 0, 255
    firsts = np.unique(draws.view(f"V{input_count}"), return_index=True)[1]
    return np.ascontiguousarray(draws[np.sort(firsts)[:SAMPLE_SIZE]].T)
