"""Reading a frozen suite of programs back as a recipe, items and their tasks."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import groupby
from typing import TypeVar

from benchfck.base.errors import CheckFailed, InputError
from benchfck.base.toml import read_toml
from benchfck.build.recipe import Recipe
from benchfck.build.tape import Tape
from benchfck.families.asking.candidate import Rejected
from benchfck.families.asking.listing import function_of
from benchfck.suite import records
from benchfck.suite.reader import FrozenSuite
from benchfck.suite.records import Item, Key, TaskInfo

T = TypeVar("T", bound=TaskInfo)


def frozen_recipe(suite: FrozenSuite) -> Recipe:
    if suite.manifest.kind != "programs":
        raise InputError(f"{suite.folder}: this needs a suite of programs, and that one holds questions")
    return Recipe(read_toml(suite.path(records.SPEC)))


def items_on_tape(suite: FrozenSuite) -> Callable[[str], Item]:
    """Items by id. One that was built with no tape is lowered now, as its build would have done."""
    recipe = frozen_recipe(suite)

    @lru_cache(maxsize=1)
    def item_named(item_id: str) -> Item:
        item = suite.item(item_id)
        if item.brainfuck:
            return item
        drawn = item.drawn
        try:
            tape = Tape(function_of(drawn.ir), recipe.pipeline, recipe.spec.gates, 0, drawn.seed)
        except Rejected as rejection:
            raise InputError(
                f"{suite.folder}: {item_id} cannot run on the tape: {rejection.detail}"
            ) from None
        details = replace(drawn, measures=drawn.measures | {"most_steps": int(tape.steps.max())})
        return replace(item, brainfuck=tape.proof.program, details=details)

    return item_named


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
