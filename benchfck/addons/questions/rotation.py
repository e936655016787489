"""The orders in which a question's options are shown. Rotation must not change what a question means."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from benchfck.addons.questions.bank import Bank, ChoiceQuestion
from benchfck.addons.questions.references import PHRASES, simplified, simplified_option
from benchfck.base.hashing import canonical_json, sha256

# Why a question keeps one order.
REASONS = {
    "keep_order": "it matches a pattern of keep_order",
    "refers": 'an option refers to the others, as "all of the above" does',
    "own_labels": "the options carry labels of their own",
    "named": "the question names an option",
    "listed": "the question lists the options under labels",
    "recurs": 'an option stands in the same place in many questions, as "none of these" would',
}
# A label in running text, as in "(b) ", "b. " or "**b:** ". Chinese needs no space before one.
_LABEL_IN_TEXT = re.compile(r"(?<![a-z\dء-ي])([a-zء-ي]|\d)([)\].:、*\s-]{1,6})")
_FEWEST_RECURRENCES = 3
_SHARE_IN_ONE_PLACE = 0.8


class Rotation:
    """The key plays no part in anything here."""

    phrases, reasons = PHRASES, REASONS
    hides_file_order = True

    def __init__(self, bank: Bank) -> None:
        self._bank, self._settings = bank, bank.settings
        self._patterns = [simplified(pattern).split("*") for pattern in bank.settings.keep_order or ()]

    def orders(self, question: ChoiceQuestion) -> list[list[int]]:
        """For each task, the source position of the option under each label."""
        places = list(range(len(question.options)))
        if not self._settings.rotate:
            return [places]
        if self.reason(question):
            has_right_column = self._settings.answer in self._settings.options
            return [self._likely_order(question) if has_right_column else places]
        turns = [places[turn:] + places[:turn] for turn in places]
        # A file may put the right option first. Whichever it puts first, the same order is shown first,
        # so the number in a task's id tells nothing of the file's order.
        start = min(places, key=lambda turn: _hash([question.options[place] for place in turns[turn]]))
        return turns[start:] + turns[:start]

    def reason(self, question: ChoiceQuestion) -> str:
        """The first of `reasons` that holds, or ""."""
        options, text = list(map(simplified_option, question.options)), simplified(question.text)
        if any(_matches(pattern, each) for pattern in self._patterns for each in (text, *options)):
            return "keep_order"
        if any(map(self.phrases.refers_to_others, options)):
            return "refers"
        if self.phrases.spell_their_labels(options):
            return "own_labels"
        if self.phrases.names_an_option(text):
            return "named"
        if _lists_options(f"{simplified(question.context)} {text}", options, self.phrases.label_runs):
            return "listed"
        return "recurs" if self._recurring.intersection(options) else ""

    @cached_property
    def _recurring(self) -> set[str]:
        """Over the whole file, so that a question is treated alike in any sample."""
        return _recurring_in_one_place(
            list(map(simplified_option, question.options)) for question in self._bank.questions
        )

    def _likely_order(self, question: ChoiceQuestion) -> list[int]:
        """Where one column is always right, the file's order is not the author's, and would tell the key."""
        options = list(map(simplified_option, question.options))
        text = simplified(f"{question.context} {question.text}")
        listed = _listed_places(text, options, self.phrases.label_runs)

        def rank(place: int) -> tuple[int, bool, str]:
            option = options[place]
            goes_last = self.phrases.refers_to_others(option) or option in self._recurring
            return listed.get(place, len(options)), goes_last, _hash([question.options[place]])

        return sorted(range(len(options)), key=rank)


def _hash(options: list[str]) -> str:
    return sha256(canonical_json(options))


def _matches(pattern: list[str], text: str) -> bool:
    """Whether the parts of the pattern occur in the text, one after another."""
    for part in pattern:
        if part not in text:
            return False
        text = text[text.index(part) + len(part) :]
    return True


def _lists_options(text: str, options: list[str], label_runs: Sequence[str]) -> bool:
    if len(set(_listed_places(text, options, label_runs).values())) > 1:
        return True
    # The list may word the options otherwise, or the options may be bare letters that point into it.
    marked = "".join(label for label, marks in _LABEL_IN_TEXT.findall(text) if marks.strip(" *-"))
    return any(run[: len(options)] in marked for run in label_runs if len(run) >= len(options) > 2)


def _listed_places(text: str, options: list[str], label_runs: Sequence[str]) -> dict[int, int]:
    """For each option that follows a label in the text: its place in the file, to the label's place."""
    listed = {}
    for label in _LABEL_IN_TEXT.finditer(text):
        is_digit = label[1].isdigit()
        label_place = int(label[1]) - 1 if is_digit else max(run.find(label[1]) for run in label_runs)
        following = [place for place, option in enumerate(options) if text.startswith(option, label.end())]
        if not following or not 0 <= label_place < len(options):
            continue
        place = max(following, key=lambda place: len(options[place]))
        # Digits, and letters before a mere space, are everywhere. They count only at their own option.
        if place == label_place or not (is_digit or label[2].isspace()):
            listed[place] = label_place
    return listed


def _recurring_in_one_place(rows: Iterable[list[str]]) -> set[str]:
    """Options that keep their place while the options around them change. This needs no list of words."""
    occurrences: dict[str, list[list[str]]] = defaultdict(list)
    for options in rows:
        for option in set(options):
            # Numbers keep their place because authors sort them.
            if any(map(str.isalpha, option)):
                occurrences[option].append(options)
    recurring = set()
    for option, questions in occurrences.items():
        in_new_company = _in_new_company(option, questions)
        if len(in_new_company) < _FEWEST_RECURRENCES:
            continue
        from_start = Counter(options.index(option) for options in in_new_company)
        from_end = Counter(options.index(option) - len(options) for options in in_new_company)
        if max((from_start + from_end).values()) >= _SHARE_IN_ONE_PLACE * len(in_new_company):
            recurring.add(option)
    return recurring


def _in_new_company(option: str, questions: list[list[str]]) -> list[list[str]]:
    """A fixed set of options, such as true and false, counts once."""
    met, found = {option}, []
    for options in questions:
        if len(set(options) - met) > 1:
            found.append(options)
        met.update(options)
    return found
