"""Fresh, exactly scored machine-state tasks. Only the names in `__all__` are public."""

# mypy: disable-error-code="no-redef"
from typing import TYPE_CHECKING

# Each of these only says what it offers. The code behind an offer is loaded when it is asked for.
import benchfck.addons
import benchfck.legacy
import benchfck.tasks.families
import benchfck.tasks.generate  # noqa: F401
from benchfck.base.errors import BenchfckError, CheckFailed, InputError

if TYPE_CHECKING:
    from benchfck.addons.study.horizon_table import horizons
    from benchfck.addons.training.curriculum import Curriculum
    from benchfck.addons.training.rewards import compute_score, reward
    from benchfck.addons.training.stream import TaskStream
    from benchfck.api.one_program import Execution, execute, lower
    from benchfck.api.run_suite import run_suite
    from benchfck.api.suite import Suite, compile_suite
    from benchfck.api.tasks import Score, Task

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


def __getattr__(name: str) -> object:
    """Scoring a reply, or asking for help, should not load the compiler."""
    match name:
        case "Score" | "Task":
            import benchfck.api.tasks as home
        case "Suite" | "compile_suite":
            import benchfck.api.suite as home
        case "run_suite":
            import benchfck.api.run_suite as home
        case "Execution" | "execute" | "lower":
            import benchfck.api.one_program as home
        case "horizons":
            import benchfck.addons.study.horizon_table as home
        case "compute_score" | "reward":
            import benchfck.addons.training.rewards as home
        case "TaskStream":
            import benchfck.addons.training.stream as home
        case "Curriculum":
            import benchfck.addons.training.curriculum as home
        case _:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(home, name)


def __dir__() -> list[str]:
    return __all__
