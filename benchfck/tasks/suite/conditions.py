"""A condition is the tasks that share one horizon. Two conditions are never climbed or fitted together."""

from benchfck.tasks.suite.frozen_suite import FrozenSuite
from benchfck.tasks.suite.suite_records import TaskInfo


def condition_of(suite: FrozenSuite, task: TaskInfo) -> dict[str, str]:
    """The task's value of each factor of a condition. Kinds are pooled unless the suite keeps them apart."""
    kind = {"kind": task.kind or ""} if suite.keeps_kinds_apart else {}
    return {"family": task.family, "encoding": task.encoding, "template": task.template_id, **kind}
