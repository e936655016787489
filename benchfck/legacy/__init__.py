"""The rules of earlier releases, which only their stored files need. Importing this registers them."""

from functools import partial
from typing import TYPE_CHECKING

from benchfck.addons.questions import OLD_READERS
from benchfck.legacy import reports, runs

if TYPE_CHECKING:
    from benchfck.addons.questions.question_reader import QuestionReader

__all__ = ["reports", "runs"]


def _question_reader(version: int) -> "QuestionReader":
    from benchfck.legacy.question_readers import READERS

    return READERS[version]


for _version in (1, 2, 3):
    OLD_READERS.offer(_version)(partial(_question_reader, _version))
