"""Which label a reply chooses. A letter counts only where the words around it make it a choice."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto

from benchfck.addons.questions.choice import cue_words
from benchfck.addons.questions.choice.labels import DIRECTION_MARKS, WRAPPING, Mention, bare_label, mentions

_FULL_WIDTH_TO_ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_PLAIN = DIRECTION_MARKS | _FULL_WIDTH_TO_ASCII | str.maketrans("【】「」\xa0\u202f\r", "[][]   ")
_ONLY_WRAPPING = re.compile(rf"(?:{WRAPPING}|[.。!#])*+")


class _Role(Enum):
    """How a reply puts a label forward, most convincing first."""

    STATED = auto()  # "The answer is B", or B alone on the last line
    OPENING = auto()  # "B, because ..."
    PRAISED = auto()  # "B is correct"
    CONCLUDED = auto()  # "So B."
    HEADING = auto()  # "B) Paris", at the start of a line
    SINGLED_OUT = auto()  # "**B**", or "Paris (option B)."


def read_choice(text: str, labels: Sequence[str], strict: bool) -> str | None:
    text = text.translate(_PLAIN).strip()
    if strict:
        return bare_label(text, labels)
    text = cue_words.JOINED_AND.sub("و ", text)
    found: dict[_Role, list[set[str]]] = defaultdict(list)
    for group in _lists(filter(_is_a_label, mentions(text, labels))):
        if role := _role(group[0], group[-1]):
            found[role].append({mention.label for mention in group})
    if _Role.OPENING in found and _Role.HEADING in found:
        # The reply goes through the options, and the first is not chosen for standing first.
        found[_Role.HEADING] += found.pop(_Role.OPENING)
    if not found:
        return None
    best = next(role for role in _Role if role in found)
    # A model may correct its answer, but two options that it praises or lists are no choice.
    chosen = found[best][-1] if best in (_Role.STATED, _Role.CONCLUDED) else set().union(*found[best])
    return chosen.pop() if len(chosen) == 1 else None


def with_contrasts_set_off(text: str, labels: Sequence[str]) -> str:
    """`B rather than C` becomes `B, not C`, so that the clause ends at the label that is chosen."""
    label = "|".join(map(re.escape, labels))
    return re.sub(rf"(\b(?:{label}){cue_words.AFTER_A_LABEL}){cue_words.CONTRAST}", r"\1, not ", text)


def _is_a_label(mention: Mention) -> bool:
    if mention.is_lower_case and not (mention.ends_line or mention.after.startswith(")")):
        return False
    if cue_words.MORE_PROSE.match(mention.after) and mention.may_be_a_word:
        return False
    return not cue_words.FORMULA_BEFORE.search(mention.before)


def _lists(found: Iterable[Mention]) -> Iterator[list[Mention]]:
    """The mentions, with those of one list such as "A, B or C" kept together."""
    group: list[Mention] = []
    for mention in found:
        if group and not _continues_list(group[-1], mention):
            yield group
            group = []
        group.append(mention)
    if group:
        yield group


def _continues_list(previous: Mention, mention: Mention) -> bool:
    distance = mention.start - previous.start - len(previous.spelling)
    if distance > len(previous.after):
        return False
    gap = previous.after[:distance]
    if "\n" in gap:
        return previous.starts_line and mention.ends_line and bool(cue_words.NEW_LINE.fullmatch(gap))
    if cue_words.COMMA.fullmatch(gap):
        return not cue_words.OWN_VERB.match(mention.after)
    return bool(cue_words.OR.fullmatch(gap))


def _role(first: Mention, last: Mention) -> _Role | None:
    """What one label, or a list from `first` to `last`, is to the reply. None if it is only mentioned."""
    before, after = first.before, last.after
    if cue_words.FORMULA_AFTER.match(after) or cue_words.REJECTION.search(before):
        return None
    ends_clause = cue_words.CLAUSE_END.match(after)
    if (
        cue_words.ANNOUNCEMENT.search(before)
        or (ends_clause and cue_words.SHORT_ANNOUNCEMENT.search(before))
        or cue_words.IS_THE_ANSWER.match(after)
    ):
        return _Role.CONCLUDED if cue_words.SUPPOSITION.search(before) else _Role.STATED
    return _unannounced_role(first, last, bool(ends_clause))


def _unannounced_role(first: Mention, last: Mention, ends_clause: bool) -> _Role | None:
    before, after = first.before, last.after
    opens_reply = first.start == len(before)
    if called_an_option := cue_words.CALLED_AN_OPTION.search(before):
        first = first._replace(before=before[: called_an_option.start()])  # "Option B" stands where "B" would
    opens_reply = opens_reply and bool(_ONLY_WRAPPING.fullmatch(first.before))
    ends_reply = _ONLY_WRAPPING.fullmatch(after)
    if ends_reply and first.starts_line:
        return _Role.STATED
    if (first.is_lower_case and not first.is_heading) or cue_words.IS_WRONG.match(after):
        return None
    if cue_words.PRAISE.match(after):
        return _Role.PRAISED
    if opens_reply and cue_words.AFTER_AN_OPENING.match(after):
        return _Role.OPENING
    if first.is_heading or (first.starts_line and last.ends_line):
        return _Role.HEADING
    bold = before.endswith(("**", "**("))
    if ends_clause and cue_words.CONCLUSION.search(before):
        return _Role.CONCLUDED
    if (called_an_option or bold or after.startswith(")")) and cue_words.LINK.search(before):
        return _Role.CONCLUDED
    return _Role.SINGLED_OUT if bold or (called_an_option and ends_reply) else None
