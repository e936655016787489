"""Blind baselines: answers that are given without reading the program."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator

from benchfck.families.function.answer import function_answer
from benchfck.families.json_answers import output_answer
from benchfck.families.state.answer import state_answer
from benchfck.suite.reader import FrozenSuite
from benchfck.suite.records import Item, Key

MOST_COMMON = "most-common"
# Each baseline, and the families of generated tasks that it has an answer for.
BASELINES = {
    MOST_COMMON: ("T1", "T2", "T3"),
    "initial-state": ("T1",),
    "unedited-output": ("T3",),
    "echo-input": ("T1", "T2", "T3"),
}


def blind_answer(name: str, key: Key, item: Item) -> str | None:
    """The answer of any baseline but the most common one, which takes the whole suite to know."""
    if name == MOST_COMMON or key.family not in BASELINES[name]:
        return None
    if key.family == "T1":
        cells = len(json.loads(key.answer)["cells"])  # the prompt says how many
        start = item.input if name == "echo-input" else []
        return state_answer(0, [*start, *[0] * cells][:cells])
    if key.family == "T2":
        return function_answer("inputs[0]")
    return output_answer(item.input if name == "echo-input" else item.output)


def blind_hits(key: Key, item: Item) -> list[str]:
    """The baselines, the most common answer aside, that get this task right."""
    if key.table:
        table = bytes.fromhex(key.table)
        echo = b"".join(bytes([value]) * (len(table) // 256) for value in range(256)) if not table[0] else b""
        return ["echo-input"] if table == echo else []
    return [name for name in BASELINES if blind_answer(name, key, item) == key.answer]


def blind_answers(name: str, suite: FrozenSuite) -> Iterator[str | None]:
    """A reply for each task in order, or None where the baseline has no answer."""
    if name == MOST_COMMON:
        counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for entry, key in zip(suite.index(), suite.keys(), strict=True):
            counts[key.family][key.answer] += not entry.twin
        best = {family: answers.most_common(1)[0][0] for family, answers in counts.items()}
        yield from (best[entry.family] for entry in suite.index())
        return
    items, item = suite.items(), None
    for entry, key in zip(suite.index(), suite.keys(), strict=True):
        while item is None or item.item_id != entry.item_id:
            item = next(items)
        yield blind_answer(name, key, item)
