"""Reading the label that a reply chooses, from the question's own labels."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from benchfck.base.errors import CheckFailed
from benchfck.families.family import Example, Family

_SPELLINGS = (("هـ", "ه"), ("أ", "ا", "ا\u0654"), ("ج", "جـ"))
_DIRECTION_MARKS = dict.fromkeys([0x061C, 0x200E, 0x200F, *range(0x202A, 0x202F), *range(0x2066, 0x206A)])

# Vowel marks belong to their word. Chinese and Japanese put no space before a Latin label.
_LETTER = r"(?:[^\W_\u3040-\u9fff]|[\u0300-\u036f\u064b-\u065f\u0670])"
_WORD_BEFORE = rf"(?<!{_LETTER})(?<!{_LETTER}['’])(?<!\b[A-Za-z]\.)(?<![\\°])"
_WORD_AFTER = rf"(?!{_LETTER}|['’-]{_LETTER}|\.[A-Za-z]\b|\+\+|#)"
_LATEX_COMMAND = re.compile(r"\\(?!boxed)[a-z]++\{")

# How far around a label its context is read.
_REACH = 80
_WRAPPING = r"""[\s*_`$"'“”«»()\[\]{}\\]"""
_ANNOUNCEMENT = re.compile(
    r"(?:\banswer|\b(?:correct|right|best|final) (?:option|choice)|\bchoose|\bpick|\bgo with|\bactually"
    r"|\\boxed|[اإأ]جاب[ةت]ي?|جوابي?|الصحيحة?|أختار)"
    rf"(?:{_WRAPPING}|[:：=,>–—-]|\b(?:is|it's|it|be|would|should|must|option|choice|letter|therefore"
    r"|هي|هو|الخيار|الحرف|النهائية)\b)*+\Z",
    re.IGNORECASE,
)
_PRAISE = re.compile(rf"{_WRAPPING}*+is (?:the )?(?:correct|right|best|answer)\b")
_LINE_START = re.compile(rf"(?:\A|\n)(?:(?!\n){_WRAPPING})*+\Z")
_LINE_END = re.compile(rf"(?:(?!\n){_WRAPPING}|\.)*+(?:\n|\Z)")
_OPTION_TEXT = re.compile(r"[*_]*+[ ]?[.):-]")
_SENTENCE_START = re.compile(r"""(?:\A|[.!?:\n])[\s*_"“(>-]*+\Z""")
_PROSE = re.compile(r" (?!(?:is|was|because|since|as|and|or|seems|fits|matches)\b)[a-z]")
_YEAR = re.compile(r"\d ?\Z")


@lru_cache(maxsize=64)
def _vocabulary(labels: tuple[str, ...]) -> tuple[dict[str, str], re.Pattern[str]]:
    """Each spelling's label, and a pattern for any of them as a whole token."""
    spellings = {label: label for label in labels}
    for label in labels:
        same = next((group for group in _SPELLINGS if label in group), ())
        spellings = dict.fromkeys((*same, label.lower()), label) | spellings
    choices = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
    return spellings, re.compile(f"{_WORD_BEFORE}(?>{choices}){_WORD_AFTER}")


def read_choice(text: str, labels: Sequence[str], *, strict: bool) -> str | None:
    spellings, token = _vocabulary(tuple(labels))
    text = text.translate(_DIRECTION_MARKS).strip()
    if strict:
        return None if _is_lower_case(text, labels) else spellings.get(text)
    stated, headings, mentioned = None, [], None
    for spelling, before, after in _tokens(_LATEX_COMMAND.sub("{", text), token):
        label = spellings[spelling]
        starts_line, ends_line = _LINE_START.search(before), _LINE_END.match(after)
        announced = _ANNOUNCEMENT.search(before)
        if _is_lower_case(spelling, labels):
            if (announced or starts_line) and ends_line:
                stated = label
        elif announced or (starts_line and ends_line) or _PRAISE.match(after):
            stated = label
        else:
            mentioned = label
            if starts_line and _OPTION_TEXT.match(after):
                headings.append(label)
    return stated or (headings[0] if len(set(headings)) == 1 else mentioned)


def _is_lower_case(spelling: str, labels: Sequence[str]) -> bool:
    return spelling not in labels and spelling.upper() in labels


def _tokens(text: str, token: re.Pattern[str]) -> Iterator[tuple[str, str, str]]:
    """Each label with the text around it, leaving out the article A, the pronoun I and a year's هـ."""
    for match in token.finditer(text):
        spelling = match[0]
        before = text[max(0, match.start() - _REACH) : match.start()]
        after = text[match.end() : match.end() + _REACH]
        if _PROSE.match(after) and (spelling == "I" or (spelling == "A" and _SENTENCE_START.search(before))):
            continue
        if spelling not in _SPELLINGS[0] or not _YEAR.search(before):
            yield spelling, before, after


class ChoiceFamily(Family[str]):
    name, title = "choice", "Multiple choice"
    summary = "Which of the options is right?"
    about_programs = False
    variables = ("question", "context", "options", "labels")
    required = ("question", "options")
    rule = (
        "One of the question's labels, as a whole token. permissive_extract takes the last label that is "
        "stated as the answer or stands alone on a line; else the only one that heads a line; else the last."
    )
    example_keys = {
        "latin": {"answer": "C", "labels": ["A", "B", "C", "D"]},
        "arabic": {"answer": "هـ", "labels": ["أ", "ب", "ج", "د", "هـ"]},
    }
    examples = (
        Example("latin", "C\n", "correct", "correct"),
        Example("latin", "The answer is C. A is tempting, and so is B.", "unparsed", "correct"),
        Example("latin", r"ANSWER: $\boxed{C}$", "unparsed", "correct"),
        Example("latin", "Answer: C\nNo, wait.\nAnswer: B", "unparsed", "wrong"),
        Example("latin", "Answer depends on the Context given.", "unparsed", "unparsed"),
        Example("latin", "E", "unparsed", "unparsed"),
        Example("arabic", "ه", "correct", "correct"),
        Example("arabic", "الإجابة: هـ", "unparsed", "correct"),
        Example("arabic", "هذا سؤال جيد", "unparsed", "unparsed"),
    )

    def read(self, text: str, labels: Sequence[str] | None, *, strict: bool) -> str | None:
        if not labels:
            raise CheckFailed("a multiple-choice key has no labels")
        return read_choice(text, labels, strict=strict)
