"""Options that carry labels of their own, as in "(A)5". Prompts add labels, so these are taken off."""

import re
from collections.abc import Sequence

from benchfck.addons.questions.answers import place_of_label

_LABEL = r"(?P<label>هـ|[A-Za-zＡ-Ｚأ-ي]|\d\d?(?![.:]\d))"
_LABELLED = re.compile(rf"[(\[（]? ?{_LABEL} ?(?P<mark>[)\]）.．:：、]|- )\s*(?P<text>\S.*)", re.DOTALL)
# "(A) and (B)" and "(1) only" speak of labels, and have none.
_REFERENCE = re.compile(r"(?:[,&+]|and|or|و) ?[(\[]?\w[)\]]?(?!\w)|(?:only|فقط)\W*$", re.IGNORECASE)
_NUMBER_PAIR = re.compile(r"\d\)? ?(?:,|&|and|or|و) ?\(?\d")


def _split(options: Sequence[str]) -> list[re.Match[str] | None]:
    """Each option's label and text. Empty unless every filled option has a label, and no two the same."""
    parts = [_LABELLED.fullmatch(option) for option in options]
    found = [part for part in parts if part and not _REFERENCE.match(part["text"])]
    places = {place_of_label(part["label"]) for part in found} - {-1}
    return parts if len(places) == sum(map(bool, options)) > 1 else []


def _labels(parts: Sequence[re.Match[str] | None]) -> list[str]:
    return [part["label"] if part else "" for part in parts]


def usually_labelled(rows: Sequence[Sequence[str]]) -> bool:
    """Whether the options of most rows are labelled in order."""
    labelled = sum(1 for parts in map(_split, rows) if parts and not misplaced(_labels(parts)))
    return labelled > len(rows) / 2


def own_labels(options: list[str], usually: bool) -> tuple[list[str], list[str]]:
    """The options' own labels, if they have any, and the options without them.

    "A. Smith" and "1) ..." may be the options themselves, so they count only where that is `usually` so.
    """
    parts = _split(options)
    found = [part for part in parts if part]
    doubtful = any(part["mark"] not in ")]）、" or part["label"].isdigit() for part in found)
    if not found or (doubtful and not usually):
        return [], options
    if found[0]["label"].isdigit() and any(_NUMBER_PAIR.search(part["text"]) for part in found):
        return _labels(parts), options  # "4) 1 and 2" needs the numbers that it refers to
    return _labels(parts), [part["text"] if part else "" for part in parts]


def misplaced(labels: Sequence[str]) -> str:
    """A fault, if the labels are out of order: the answer B could then mean either of two options."""
    if all(place_of_label(label) in (place, -1) for place, label in enumerate(labels)):
        return ""
    if list(labels) == [str(place) for place in range(len(labels))]:
        return ""
    return f"the options label themselves {', '.join(filter(None, labels)):.60}, which is not their order"
