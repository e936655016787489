"""The earlier versions of the parsers. Suites that froze one are still scored by it, so none ever changes."""

import re
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from typing import Any

from benchfck.addons.questions.choice import chosen
from benchfck.addons.questions.choice.answer import ChoiceFamily
from benchfck.addons.questions.choice.labels import DIRECTION_MARKS, WRAPPING, bare_label, mentions
from benchfck.tasks.answers.family import Family
from benchfck.tasks.answers.json_answers import OBJECT, unwrapped
from benchfck.tasks.answers.scoring import ParserRules
from benchfck.tasks.families.edit.answer import EditFamily
from benchfck.tasks.families.function.answer import START, FunctionFamily, WrittenFunction
from benchfck.tasks.families.input.answer import InputFamily
from benchfck.tasks.families.output.answer import OutputFamily
from benchfck.tasks.families.state.answer import StateFamily

_FIRST_MARKS = re.compile(
    r"(?P<opens><(?:think|thinking|thought|reasoning)>|\[think\])"
    r"|(?P<closes></(?:think|thinking|thought|reasoning)>|\[/think\])",
    re.IGNORECASE,
)
_ANNOUNCEMENT = re.compile(
    r"(?:\banswer|\b(?:correct|right|best|final) (?:option|choice)|\bchoose|\bpick|\bgo with|\bactually"
    r"|\\boxed|[اإأ]جاب[ةت]ي?|جوابي?|الصحيحة?|أختار)"
    rf"(?:{WRAPPING}|[:：=,>–—-]|\b(?:is|it's|it|be|would|should|must|option|choice|letter|therefore"
    r"|هي|هو|الخيار|الحرف|النهائية)\b)*+\Z",
    re.IGNORECASE,
)
_PRAISE = re.compile(rf"{WRAPPING}*+is (?:the )?(?:correct|right|best|answer)\b")


def _first_choice(text: str, labels: Sequence[str], strict: bool) -> str | None:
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


class _FirstChoice(ChoiceFamily):
    def read(self, text: str, labels: Sequence[str] | None, *, strict: bool) -> str | None:
        return _first_choice(text, labels or (), strict)


class _ChoiceWithoutContrasts(ChoiceFamily):
    def read(self, text: str, labels: Sequence[str] | None, *, strict: bool) -> str | None:
        return chosen.read_choice(text, labels or (), strict)


class _LastWellFormedFunction(FunctionFamily):
    """A malformed function does not void those before it."""

    def read(self, text: str, labels: Sequence[str] | None, *, strict: bool) -> WrittenFunction | None:
        read = super().read
        if strict:
            return read(text, labels, strict=True)
        functions = re.split(f"(?={START.pattern})", re.sub("[\xa0\u202f]", " ", text))
        return next(filter(None, (read(each, labels, strict=False) for each in reversed(functions))), None)


def _last_well_formed_json(family: Family[Any]) -> Family[Any]:
    """Only JSON's own quotes are read, and a malformed object does not void those before it."""

    def read(text: str, labels: Sequence[str] | None, *, strict: bool) -> Any:
        objects = [text] if strict else OBJECT.findall(unwrapped(text))
        return next(
            filter(None, (family.read(each, labels, strict=True) for each in reversed(objects))), None
        )

    earlier = copy(family)
    earlier.read = read  # type: ignore[method-assign]
    return earlier


_JSON_FAMILIES = (StateFamily(), EditFamily(), OutputFamily(), InputFamily())
_SECOND_FAMILIES = {
    **{family.name: _last_well_formed_json(family) for family in _JSON_FAMILIES},
    "T2": _LastWellFormedFunction(),
    "choice": _ChoiceWithoutContrasts(),
}
# A direct reply was read whole, so an answer that was followed by another had reasoned.
_THIRD = ParserRules(direct_part=lambda reader, written: written)
_SECOND = replace(_THIRD, families=_SECOND_FAMILIES)
_FIRST = replace(
    _SECOND, reasoning_marks=_FIRST_MARKS, families=_SECOND_FAMILIES | {"choice": _FirstChoice()}
)
RULES = {1: _FIRST, 2: _SECOND, 3: _THIRD}
