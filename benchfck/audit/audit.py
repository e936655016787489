"""Auditing a frozen suite against its own thresholds, and against another suite."""

import json
from collections.abc import Iterator
from contextlib import closing

from benchfck.audit.frozen import frozen_recipe, items_with_tasks
from benchfck.base.errors import CheckFailed
from benchfck.build.duplicates import FunctionIndex
from benchfck.build.ledger import Ledger, entry_of
from benchfck.build.recipe import Recipe
from benchfck.build.validation import validation_report
from benchfck.suite import records
from benchfck.suite.reader import FrozenSuite


def check_report(suite: FrozenSuite, recipe: Recipe) -> None:
    """Work out the validation report again from the items and keys, and compare."""
    with closing(Ledger(recipe)) as ledger:
        for item, tasks in items_with_tasks(suite, suite.index()):
            ledger.add(entry_of(item, tasks))
        derived = json.loads(json.dumps(validation_report(recipe, ledger)))
    stored = suite.document(records.VALIDATION)
    if part := next((part for part in derived if stored.get(part) != derived[part]), None):
        raise CheckFailed(f"{suite.path(records.VALIDATION)}: '{part}' is not what the suite's items give")


def overlap(first: FrozenSuite, second: FrozenSuite) -> Iterator[tuple[str, str, bool]]:
    """Each item of `second` that is near one of `first`: their ids, and whether they are the very same."""
    tolerance = max(frozen_recipe(suite).spec.gates.near_duplicate_inputs for suite in (first, second))
    with closing(FunctionIndex(tolerance)) as index:
        for item in first.items():
            index.add(item.item_id, bytes.fromhex(item.drawn.table))
        for item in second.items():
            if nearest := index.nearest(bytes.fromhex(item.drawn.table)):
                yield item.item_id, *nearest
