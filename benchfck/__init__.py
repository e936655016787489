"""Fresh, exactly scored machine-state tasks. Only the names in `__all__` are public."""

from importlib import import_module
from typing import TYPE_CHECKING

from benchfck import families as families  # isort: skip
from benchfck import addons as addons
from benchfck import build as build
from benchfck import legacy as legacy

if TYPE_CHECKING:
    from benchfck.api.curriculum import Curriculum
    from benchfck.api.horizons import horizons
    from benchfck.api.programs import Execution, execute, lower
    from benchfck.api.rewards import compute_score, reward
    from benchfck.api.running import run_suite
    from benchfck.api.stream import TaskStream
    from benchfck.api.suite import Suite, compile_suite
    from benchfck.api.tasks import Score, Task
    from benchfck.base.errors import BenchfckError, CheckFailed, InputError

__all__ = [
    "BenchfckError",
    "CheckFailed",
    "Curriculum",
    "Execution",
    "InputError",
    "Score",
    "Suite",
    "Task",
    "TaskStream",
    "compile_suite",
    "compute_score",
    "execute",
    "horizons",
    "lower",
    "reward",
    "run_suite",
]

# Lightest first: scoring a reply, or asking for help, should not load the compiler.
_HOMES = (
    "base.errors",
    "api.tasks",
    "api.rewards",
    "api.suite",
    "api.running",
    "api.horizons",
    "api.programs",
    "api.stream",
    "api.curriculum",
)


def __getattr__(name: str) -> object:
    for home in _HOMES if name in __all__ else ():
        if hasattr(module := import_module(f"{__name__}.{home}"), name):
            return getattr(module, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
