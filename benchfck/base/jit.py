"""Compiling a hot loop with numba, keeping its type for the checker.

A new install waits for every kernel that it uses, so a kernel holds loops and arithmetic alone. Its caller
makes the arrays: numba takes longer over one `np.zeros` or `a.max()` than over a small kernel.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numpy.typing import NDArray

from benchfck.base import notices

F = TypeVar("F", bound=Callable[..., Any])

Bytes = NDArray[np.uint8]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

# Without `_nrt` a kernel can make no array. Each of the last two options takes a twelfth off the wait.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
# For each kernel, what to tell a user who has to wait for it.
_NOTICES: dict[object, str] = {}


def jit(function: F) -> F:
    """numba's cache watches only the function's own file, so a kernel calls no kernel in another file."""
    try:
        kernel = numba.njit(function, cache=True, **_OPTIONS)
        _NOTICES[kernel] = "waiting for numba; this happens once"
    except RuntimeError:  # numba has found no folder that it can write to
        kernel = numba.njit(function, **_OPTIONS)
        _NOTICES[kernel] = "waiting for numba; to wait only once, set NUMBA_CACHE_DIR"
    return cast(F, kernel)


def inner(function: F) -> F:
    """A part of a kernel. Python cannot call it, which makes it quicker to compile."""
    return cast(F, numba.njit(function, no_cpython_wrapper=True, **_OPTIONS))


class _Announcer(event.Listener):  # type: ignore[misc]
    def on_start(self, compilation: Any) -> None:
        if notice := _NOTICES.get(compilation.data["dispatcher"]):
            notices.post(notice)

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
