"""What every integration needs: a checked suite, and its tasks with their keys."""

import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

from benchfck.base.messages import Message
from benchfck.tasks.answers.conformance import departures
from benchfck.tasks.suite.frozen_suite import FrozenSuite
from benchfck.tasks.suite.suite_records import KEYS, PARSERS, IndexEntry, Key


def scorable_suite(folder: Path) -> FrozenSuite:
    suite = FrozenSuite(folder)
    suite.path(KEYS)
    for departure in departures(suite.document(PARSERS)):
        warnings.warn(f"the installed parsers differ from the suite's: {departure}", stacklevel=2)
    return suite


def keyed_prompts(
    suite: FrozenSuite, wanted: Callable[[IndexEntry], bool]
) -> Iterator[tuple[IndexEntry, list[Message], Key]]:
    for task, key in zip(suite.index(), suite.keys(), strict=True):
        if wanted(task):
            yield task, suite.task_at(task.offset).conversation, key
