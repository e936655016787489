"""Removing a model's reasoning from its reply, so that no draft is graded."""

import re

_TAG = re.compile(r"<(/?)(?:think|thinking|thought|reasoning)>|\[(/?)think\]", re.IGNORECASE)


def without_reasoning(reply: str) -> str:
    """`draft</think>B` gives `B`, since the prompt may have opened the block. `<think>draft` gives ``."""
    kept: list[str] = []
    start: int | None = 0
    for tag in _TAG.finditer(reply):
        if tag[1] or tag[2]:
            if start is not None:
                kept.clear()
            start = tag.end()
        elif start is not None:
            kept.append(reply[start : tag.start()])
            start = None
    if start is not None:
        kept.append(reply[start:])
    return "\n".join(kept)
