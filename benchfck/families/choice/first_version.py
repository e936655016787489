"""Version 1 of reading a chosen label. Suites that froze it are still scored by it, so it never changes."""

import re
from collections.abc import Sequence

from benchfck.families.choice.labels import DIRECTION_MARKS, WRAPPING, bare_label, mentions

_ANNOUNCEMENT = re.compile(
    r"(?:\banswer|\b(?:correct|right|best|final) (?:option|choice)|\bchoose|\bpick|\bgo with|\bactually"
    r"|\\boxed|[اإأ]جاب[ةت]ي?|جوابي?|الصحيحة?|أختار)"
    rf"(?:{WRAPPING}|[:：=,>–—-]|\b(?:is|it's|it|be|would|should|must|option|choice|letter|therefore"
    r"|هي|هو|الخيار|الحرف|النهائية)\b)*+\Z",
    re.IGNORECASE,
)
_PRAISE = re.compile(rf"{WRAPPING}*+is (?:the )?(?:correct|right|best|answer)\b")


def read_choice(text: str, labels: Sequence[str], strict: bool) -> str | None:
    """The last label that is stated or alone on a line; else the only heading; else the last mentioned."""
    text = text.translate(DIRECTION_MARKS).strip()
    if strict:
        return bare_label(text, labels)
    stated, headings, mentioned = None, [], None
    for mention in mentions(text, labels):
        announced = _ANNOUNCEMENT.search(mention.before)
        if mention.is_lower_case:
            if (announced or mention.starts_line) and mention.ends_line:
                stated = mention.label
        elif announced or (mention.starts_line and mention.ends_line) or _PRAISE.match(mention.after):
            stated = mention.label
        else:
            mentioned = mention.label
            if mention.is_heading:
                headings.append(mention.label)
    return stated or (headings[0] if len(set(headings)) == 1 else mentioned)
