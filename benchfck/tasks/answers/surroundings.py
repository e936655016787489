"""What stands around the answer in a reply: an echoed prefill, working before it, or more text after it."""

import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from benchfck.tasks.answers.family import Family

_WORD = re.compile(r"[^\W_]++")
_NUMBER = re.compile(r"\d++")
# Words that only lead up to an answer, or frame it. Any other word before the answer is working.
_LEAD_IN = re.compile(
    "answers?|are|assistant|be|boxed|bytes|choice|code|correct|final|following|here|is|it|json|object|of|ok"
    "|okay|option|outputs?|print|printed|prints|program|python|result|s|sure|text|that|the|this|will",
    re.IGNORECASE,
)
# More than this before an answer could be thought in, whatever it says.
_MAX_LEAD_IN = 80
# What may stand between two guesses of a list. Working, or another program, holds more than this.
BETWEEN_GUESSES = re.compile(
    rf"(?:[\s,;.:/|*`$-]|\b(?:or|and|maybe|perhaps|{_LEAD_IN.pattern})\b)*+", re.IGNORECASE
)
# An answer may end at a brace, or with a line that leaves no list open. Only the first few are tried.
_ANSWER_END = re.compile(r"\}|[^\s,\[](?=[ \t\r]*+(?:\n|\Z))")
_MOST_ENDS = 16
_CLOSING_MARKS = tuple("]})*_`$.!。")


def after_echo(reply: str, prefill: str) -> str:
    """What the model wrote. Some servers put the prefill before it, and some models write it again."""
    opening = prefill.strip()
    echo = re.match(rf"(?:\s*+{re.escape(opening)})++", reply) if opening else None
    return reply[echo.end() :] if echo else reply


def opening_of(prefill: str) -> str:
    """The part of a prefill that belongs to a JSON answer. Words before it are ours, and not the model's."""
    return prefill[prefill.rfind("{") :] if "{" in prefill else prefill


def begins_again(written: str, prefill: str) -> bool:
    """By the prefill's first word, so that other quotes or spaces make no difference."""
    first_word = _WORD.search(opening_of(prefill))
    return first_word is not None and first_word[0].casefold() in written.casefold()


def answer_ends(text: str) -> Iterator[int]:
    return (end.end() for end in islice(_ANSWER_END.finditer(text), _MOST_ENDS))


def _telling_words(text: str) -> Iterator[re.Match[str]]:
    return (word for word in _WORD.finditer(text) if not _LEAD_IN.fullmatch(word[0]))


def _head(text: str, answer: str) -> str:
    """The start of the text, as far as it can reach if it gives `answer` before any working."""
    own = len(list(_telling_words(answer)))
    words = list(islice(_telling_words(text), own + 1))
    if own and words and len("".join(text[: words[0].start()].split())) > _MAX_LEAD_IN:
        return ""
    return text[: words[own].start()] if len(words) > own else text


def _tail(text: str, answer: str) -> str:
    """The end of the text, as far back as it can reach if it gives `answer` and then stops."""
    text = text.rstrip()
    last_word = deque(_WORD.finditer(text), maxlen=1)
    if not last_word or last_word[0][0] not in _WORD.findall(answer):
        return ""
    if not text.endswith((*_CLOSING_MARKS, answer)):
        return ""
    own = len(list(_telling_words(answer)))
    words = deque(_telling_words(text), maxlen=own + 1)
    return text[words[0].end() :] if len(words) > own else text


def _is_working(text: str, cut_off: bool) -> bool:
    """For a reply with no answer. A bare number, or a sentence that declines, is only unparsed."""
    has_prose = "=" in text or any(not word[0].isdigit() for word in _telling_words(text))
    has_steps = len(list(islice(_NUMBER.finditer(text), 2))) == 2
    return has_prose and (cut_off or has_steps)


class LooseReply(NamedTuple):
    """A reply that is more, or less, than a bare answer."""

    family: Family[Any]
    labels: Sequence[str] | None
    # What the model wrote, and then the same after the prefill, if there is one.
    texts: Sequence[str]
    # The last one in it, if any.
    answer: object

    def works_first(self, *, cut_off: bool) -> bool:
        """An explanation after the answer is no working: it came too late to help."""
        if self.answer is None:
            return _is_working(self.texts[0], cut_off)
        return not self._answers_in(_head)

    def ends_in_its_answer(self) -> bool:
        return self.answer is not None and self._answers_in(_tail)

    def _answers_in(self, part: Callable[[str, str], str]) -> bool:
        spelling = self.family.spelling(self.answer)
        found = (self.family.read(part(text, spelling), self.labels, strict=False) for text in self.texts)
        return any(each is not None and self.family.spelling(each) == spelling for each in found)
