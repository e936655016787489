"""A condition is the tasks that share one horizon. Two conditions are never climbed or fitted together."""

from benchfck.tasks.suite.suite_records import TaskInfo

# Each factor of a condition, to the field of a task that holds it.
CONDITION_FACTORS = {"family": "family", "encoding": "encoding", "template": "template_id"}


def condition_of(task: TaskInfo) -> tuple[str, ...]:
    """The task's value of each factor."""
    return tuple(getattr(task, field) for field in CONDITION_FACTORS.values())
