"""Finding a task's prompt in a reply, where a trainer passes the two back together.

Some prompts hold what reads as an answer: a worked example, an option, or T3's `{"output": null}`. The key of
such a task carries a mark of its prompt, which is too long to carry whole.
"""

import re
from itertools import islice
from typing import NamedTuple

from benchfck.base.hashing import sha256

_START_CHARACTERS = 48
# A reply may repeat the start without end, and each try costs a hash.
_MAX_TRIES = 40


class PromptMark(NamedTuple):
    start: str
    length: int
    checksum: str


def _checksum(text: str) -> str:
    return sha256(text.encode(errors="replace"))[:16]


def mark_of(prompt: str) -> PromptMark:
    prompt = prompt.strip()  # as many chat templates do
    return PromptMark(prompt[:_START_CHARACTERS], len(prompt), _checksum(prompt))


def after_prompt(text: str, mark: PromptMark) -> str | None:
    """What follows the prompt, or None if the text does not hold it."""
    for found in islice(re.finditer(re.escape(mark.start), text), _MAX_TRIES):
        end = found.start() + mark.length
        if _checksum(text[found.start() : end]) == mark.checksum:
            return text[end:]
    return None
