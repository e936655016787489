"""Fresh, exactly scored machine-state tasks. Only the names in `__all__` are public."""

from importlib import import_module
from typing import TYPE_CHECKING

# Each of these only says what it offers. The code behind an offer is loaded when it is asked for.
import benchfck.addons
import benchfck.legacy
import benchfck.tasks.families
import benchfck.tasks.generate  # noqa: F401

if TYPE_CHECKING:
    from benchfck.addons.study.horizon_table import horizons
    from benchfck.addons.training.curriculum import Curriculum
    from benchfck.addons.training.rewards import compute_score, reward
    from benchfck.addons.training.stream import TaskStream
    from benchfck.api.one_program import Execution, execute, lower
    from benchfck.api.run_suite import run_suite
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
    "addons.training.rewards",
    "api.suite",
    "api.run_suite",
    "addons.study.horizon_table",
    "api.one_program",
    "addons.training.stream",
    "addons.training.curriculum",
)


def __getattr__(name: str) -> object:
    for home in _HOMES if name in __all__ else ():
        if hasattr(module := import_module(f"{__name__}.{home}"), name):
            return getattr(module, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
