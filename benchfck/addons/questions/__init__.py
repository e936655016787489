"""Suites of the user's own multiple-choice questions."""

from typing import TYPE_CHECKING

from benchfck.base.registry import Registry

if TYPE_CHECKING:
    from benchfck.addons.questions.question_reader import QuestionReader

# By version: how earlier releases read such a file. `legacy` offers them.
OLD_READERS: Registry[int, "QuestionReader"] = Registry()
