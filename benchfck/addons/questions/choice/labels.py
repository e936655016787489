"""Finding a question's labels in a reply, as whole tokens. Every version of the parser starts from these."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

_SPELLINGS = (("هـ", "ه"), ("أ", "ا", "ا\u0654"), ("ج", "جـ"))
DIRECTION_MARKS = dict.fromkeys([0x061C, 0x200E, 0x200F, *range(0x202A, 0x202F), *range(0x2066, 0x206A)])

# Vowel marks belong to their word. Chinese and Japanese put no space before a Latin label.
_LETTER = r"(?:[^\W_\u3040-\u9fff]|[\u0300-\u036f\u064b-\u065f\u0670])"
_WORD_BEFORE = rf"(?<!{_LETTER})(?<!{_LETTER}['’])(?<!\b[A-Za-z]\.)(?<![\\°])"
_WORD_AFTER = rf"(?!{_LETTER}|['’-]{_LETTER}|\.[A-Za-z]\b|\+\+|#)"
_LATEX_COMMAND = re.compile(r"\\(?!boxed)[a-z]++\{")

# How far around a label its context is read.
_REACH = 80
WRAPPING = r"""[\s*_`$"'“”«»()\[\]{}\\]"""
_LINE_START = re.compile(rf"(?:\A|\n)(?:(?!\n){WRAPPING})*+\Z")
_LINE_END = re.compile(rf"(?:(?!\n){WRAPPING}|\.)*+(?:\n|\Z)")
_OPTION_TEXT = re.compile(r"[*_]*+[ ]?[.):-]")
_SENTENCE_START = re.compile(r"""(?:\A|[.!?:\n])[\s*_"“(>-]*+\Z""")
_PROSE = re.compile(r" (?!(?:is|was|because|since|as|and|or|seems|fits|matches)\b)[a-z]")
_YEAR = re.compile(r"\d ?\Z")


class Mention(NamedTuple):
    """A label in a reply, with the text on each side of it."""

    label: str
    spelling: str
    start: int
    before: str
    after: str

    @property
    def is_lower_case(self) -> bool:
        return self.spelling != self.label and self.spelling.upper() == self.label

    @property
    def starts_line(self) -> bool:
        return bool(_LINE_START.search(self.before))

    @property
    def ends_line(self) -> bool:
        return bool(_LINE_END.match(self.after))

    @property
    def is_heading(self) -> bool:
        """As in `B) Paris`."""
        return bool(_OPTION_TEXT.match(self.after)) and self.starts_line

    @property
    def may_be_a_word(self) -> bool:
        """The pronoun I, or the article A at the start of a sentence."""
        return self.spelling == "I" or (self.spelling == "A" and bool(_SENTENCE_START.search(self.before)))


@lru_cache(maxsize=64)
def _vocabulary(labels: tuple[str, ...]) -> tuple[dict[str, str], re.Pattern[str]]:
    """Each spelling's label, and a pattern for any of them as a whole token."""
    spellings = {label: label for label in labels}
    for label in labels:
        same = next((group for group in _SPELLINGS if label in group), ())
        spellings = dict.fromkeys((*same, label.lower()), label) | spellings
    choices = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
    return spellings, re.compile(f"{_WORD_BEFORE}(?>{choices}){_WORD_AFTER}")


def bare_label(text: str, labels: Sequence[str]) -> str | None:
    """The label, if the text is that and nothing else. Lower case does not count."""
    if text not in labels and text.upper() in labels:
        return None
    return _vocabulary(tuple(labels))[0].get(text)


def mentions(text: str, labels: Sequence[str]) -> Iterator[Mention]:
    """Each label in the text, leaving out "A ball", "I think" and the هـ of a year."""
    spellings, token = _vocabulary(tuple(labels))
    text = _LATEX_COMMAND.sub("{", text)
    for match in token.finditer(text):
        start, end = match.span()
        before, after = text[max(0, start - _REACH) : start], text[end : end + _REACH]
        mention = Mention(spellings[match[0]], match[0], start, before, after)
        is_word = _PROSE.match(after) and mention.may_be_a_word
        is_year = mention.spelling in _SPELLINGS[0] and _YEAR.search(before)
        if not (is_word or is_year):
            yield mention
