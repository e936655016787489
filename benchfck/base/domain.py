"""Every input of a program, in the order that truth tables use."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from benchfck.base.seeds import Rng

MAX_LISTED_INPUTS = 2


@cache
def domain(input_count: int) -> NDArray[np.uint8]:
    """One row an input and one column a binding, the first input varying slowest.

    Beyond MAX_LISTED_INPUTS there are too many to list, and this is a fixed sample of 65,536.
    """
    if input_count <= MAX_LISTED_INPUTS:
        return np.indices((256,) * input_count, np.uint8).reshape(input_count, 256**input_count)
    rng = Rng("domain", input_count)
    words = np.array([rng.below(2**64) for _ in range(input_count * 8192)], "<u8")
    sample = words.view(np.uint8).reshape(input_count, -1)
    sample[:, 0], sample[:, 1] = 0, 255
    return sample
