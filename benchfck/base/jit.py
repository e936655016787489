"""Compiling a hot loop with numba, keeping its type for the checker."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

F = TypeVar("F", bound=Callable[..., Any])

Bytes = NDArray[np.uint8]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]


def jit(function: F, **options: bool) -> F:
    """numba's cache watches only the function's own file, so a kernel calls no kernel in another file."""
    return cast(F, numba.njit(cache=True, nogil=True, error_model="numpy", **options)(function))


def borrowing_jit(function: F) -> F:
    """For a kernel that makes no array. To count references to its arguments costs as much as a short run."""
    return jit(function, _nrt=False)
