"""Replies under a template that begins the answer for the model, or forbids it to work the answer out."""

import re
from itertools import islice

_WORD = re.compile(r"[^\W_]++")
_NUMBER = re.compile(r"\d++")
# Words that only lead up to an answer, or frame it. Any other word before the answer is working.
_LEAD_IN = frozenset(
    """answer answers are be boxed bytes choice code correct final following here is it json object of ok okay
    option output outputs print printed prints program python result s sure text that the this will""".split()  # noqa: SIM905
)
# More than this before an answer could be thought in, whatever it says.
_MAX_LEAD_IN = 80


def after_echo(reply: str, prefill: str) -> str:
    """What the model wrote. Some servers put the prefill before it, and some models write it again."""
    opening = prefill.strip()
    echo = re.match(rf"(?:\s*+{re.escape(opening)})++", reply) if opening else None
    return reply[echo.end() :] if echo else reply


def opening_of(prefill: str) -> str:
    """The part of a prefill that belongs to a JSON answer. Words before it are ours, and not the model's."""
    return prefill[prefill.rfind("{") :] if "{" in prefill else prefill


def head_of(text: str, answer: str) -> str:
    """The start of the text, as far as it can reach if it gives `answer` before any working."""
    own = sum(word.lower() not in _LEAD_IN for word in _WORD.findall(answer))
    telling = (word for word in _WORD.finditer(text) if word[0].lower() not in _LEAD_IN)
    words = list(islice(telling, own + 1))
    if own and words and len("".join(text[: words[0].start()].split())) > _MAX_LEAD_IN:
        return ""
    return text[: words[own].start()] if len(words) > own else text


def is_working(text: str, *, cut_off: bool) -> bool:
    """For a reply with no answer. A bare number, or a sentence that declines, is only unparsed."""
    words = (word[0].lower() for word in _WORD.finditer(text))
    has_prose = any(word not in _LEAD_IN and not word.isdigit() for word in words) or "=" in text
    has_steps = len(list(islice(_NUMBER.finditer(text), 2))) == 2
    return has_prose and (cut_off or has_steps)
