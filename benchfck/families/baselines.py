"""Blind baselines: answers that are given without reading the program."""

from benchfck.families.registry import family_named
from benchfck.suite.records import Item, Key

# The one baseline that every family has. It takes the whole suite to know.
MOST_COMMON = "most-common"


def blind_hits(key: Key, item: Item) -> list[str]:
    """The baselines, the most common answer aside, that get this task right."""
    family = family_named(key.family)
    guesses = {name: family.questions.blind_answer(name, key, item) for name in family.questions.baselines}
    answers = {name: family.read(guess, None, strict=True) for name, guess in guesses.items()}
    return [name for name, answer in answers.items() if family.judge(key, answer).correct]
