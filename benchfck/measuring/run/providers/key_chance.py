"""`--key-probability`: the text whose chance is asked for, and which tokens spell it."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from benchfck.base.errors import InputError
from benchfck.measuring.run.store.run_records import RunInfo
from benchfck.tasks.answers.surroundings import opening_of
from benchfck.tasks.suite.frozen_suite import FrozenSuite

# What follows an answer in plain text. It is sent after the key, since many tokenizers have one token for
# `]}` and a blank line, and their models then give `]}` alone almost no chance.
END_OF_TURN = "\n\n"
# Tokens that are decoded one by one lose their spaces, or show them by these letters.
_SPACE = re.compile(r"[\s▁ĠĊ]")
# A key is found by so many characters before it, and within so many tokens more than its own bytes.
_ANCHOR, _WINDOW = 12, 96


def key_texts(suite: FrozenSuite, info: RunInfo) -> dict[str, str]:
    """By task: what a perfect reply adds to the prefill, such as `7]}`. Empty unless the run asks."""
    if not info.key_probability:
        return {}
    texts = {}
    for task, key in zip(suite.index(), suite.keys(), strict=True):
        if not info.selection.holds(task):
            continue
        opening = "" if info.no_prefill else opening_of(key.prefill or "")
        if not key.direct:
            raise InputError(
                f"--key-probability needs tasks that ask for the answer alone, and the template "
                f"{task.template_id} lets the model work first\n  hint: try the suite `depth-profile`"
            )
        if key.answer.startswith(opening):
            texts[task.task_id] = key.answer.removeprefix(opening)
        elif "{" not in opening:  # it is words that lead up to the answer, such as "Answer:"
            texts[task.task_id] = f" {key.answer}"
        else:
            raise InputError(f"--key-probability: the key of {task.task_id} does not continue its prefill")
    return texts


def key_span(tokens: Sequence[Any], decode: Callable[[Any], str], before: str, key: str) -> slice | None:
    """The tokens that hold any of the key, which stands near their end. None if they do not spell it."""
    first = max(len(tokens) - len(key.encode()) - _WINDOW, 0)
    texts = {end: _SPACE.sub("", decode(tokens[first:end])) for end in range(first, len(tokens) + 1)}
    anchor, key = _SPACE.sub("", before)[-_ANCHOR:], _SPACE.sub("", key)
    head, found, _ = texts[len(tokens)].rpartition(anchor + key)
    if not found:
        return None
    return slice(
        max(end for end, text in texts.items() if len(text) <= len(head + anchor)),
        min(end for end, text in texts.items() if text.startswith(head + found)),
    )
