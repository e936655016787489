"""Auditing a frozen suite against its own thresholds, and against another suite."""

import json
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import groupby
from typing import Any, TypeVar

from benchfck.base.errors import CheckFailed
from benchfck.tasks.generate.duplicates import FunctionIndex
from benchfck.tasks.generate.guesses import questions_of
from benchfck.tasks.generate.item_summary import summary_of
from benchfck.tasks.generate.listing import function_of
from benchfck.tasks.generate.suite_plan import SuitePlan, frozen_plan
from benchfck.tasks.generate.suite_tally import SuiteTally
from benchfck.tasks.generate.validation import validation_report
from benchfck.tasks.suite import suite_records as records
from benchfck.tasks.suite.frozen_suite import FrozenSuite
from benchfck.tasks.suite.suite_records import Item, Key, TaskInfo

T = TypeVar("T", bound=TaskInfo)
_LATER_PARTS = ("revision", "dials", "rung_baselines", "not_asked", "sampled_inputs")


def check_report(suite: FrozenSuite, plan: SuitePlan) -> None:
    """Work out the validation report again from the items and keys, and compare."""
    with closing(SuiteTally(plan)) as tally:
        for item, tasks in items_with_tasks(suite, suite.index()):
            questions = questions_of(plan, item, tasks, function_of(item.drawn.ir))
            tally.add(summary_of(item, (task for task, _ in tasks), questions))
        derived = json.loads(json.dumps(validation_report(plan, tally)))
    stored = suite.document(records.VALIDATION)
    if "revision" not in stored:
        derived = {part: value for part, value in derived.items() if part not in _LATER_PARTS}
    _drop_newer_gates(derived, stored, plan)
    for part in derived:
        if stored.get(part) != derived[part]:
            place = suite.path(records.VALIDATION)
            raise CheckFailed(f"{place}: '{part}' is not what the suite's items give")


def _drop_newer_gates(derived: dict[str, Any], stored: dict[str, Any], plan: SuitePlan) -> None:
    """A report lacks the gates that are newer than its suite, whose frozen spec lacks them too."""
    for cause, count in list(derived["rejections"].items()):
        if not count and cause not in stored.get("rejections", ()):
            del derived["rejections"][cause]
    for name, table in (("gates", plan.spec.gates), ("audit", plan.spec.audit)):
        for key in type(table).model_fields.keys() - table.model_fields_set:
            if key not in stored.get("thresholds", {}).get(name, ()):
                del derived["thresholds"][name][key]


def overlap(first: FrozenSuite, second: FrozenSuite) -> Iterator[tuple[str, str, bool]]:
    """Each item of `second` that is near one of `first`: their ids, and whether they are the very same."""
    tolerance = max(frozen_plan(suite).spec.gates.near_duplicate_inputs for suite in (first, second))
    functions: dict[str, str] = {}
    with closing(FunctionIndex(tolerance)) as index:
        for item in first.items():
            functions.setdefault(item.drawn.function_id, item.item_id)
            if item.drawn.table:
                index.add(item.item_id, bytes.fromhex(item.drawn.table))
        for item in second.items():
            if same := functions.get(item.drawn.function_id):
                yield item.item_id, same, True
            elif item.drawn.table and (nearest := index.nearest(bytes.fromhex(item.drawn.table))):
                yield item.item_id, *nearest


def items_with_tasks(suite: FrozenSuite, tasks: Iterable[T]) -> Iterator[tuple[Item, list[tuple[T, Key]]]]:
    """An item has no tasks if max_prompt_tokens left them all out."""
    keys = suite.keys()
    groups = groupby(((task, next(keys, None)) for task in tasks), key=lambda pair: pair[0].item_id)
    group = next(groups, None)
    for item in suite.items():
        pairs = []
        if group and group[0] == item.item_id:
            for task, key in group[1]:
                if key is None or (key.task_id, key.family) != (task.task_id, task.family):
                    raise CheckFailed(f"{suite.folder}: {task.task_id} has no key in its place")
                pairs.append((task, key))
            group = next(groups, None)
        yield item, pairs
    if group or next(keys, None):
        raise CheckFailed(f"{suite.folder}: it has tasks or keys that belong to no item")
