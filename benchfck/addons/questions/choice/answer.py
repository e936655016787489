"""Reading the label that a reply chooses, from the question's own labels."""

from collections.abc import Sequence
from dataclasses import dataclass

from benchfck.addons.questions.choice import chosen
from benchfck.base.errors import CheckFailed
from benchfck.tasks.answers.family import Example, Family
from benchfck.tasks.answers.task_records import Key, TaskInfo


@dataclass(slots=True, kw_only=True)
class ChoiceKey(Key):
    # The labels shown, and for each the position of its option in the source row.
    labels: list[str]
    order: list[int] | None = None

    def notes(self) -> dict[str, object]:
        return {"order": self.order}


class ChoiceFamily(Family[str]):
    name, title = "choice", "Multiple choice"
    summary = "Which of the options is right?"
    variables = ("question", "context", "options", "labels")
    required = ("question", "options")
    key_type = ChoiceKey
    rule = (
        "One of the question's labels, as a whole token. permissive_extract takes the last label that is "
        "stated as the answer; else one that the reply opens with, calls correct, concludes with or singles "
        "out. A unit, a variable, a rejected option and a list of labels are no answer."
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
        Example("latin", "The answer is C. Many students choose B.", "unparsed", "correct"),
        Example("latin", "The charge is 12 C, and so", "unparsed", "unparsed"),
        Example("latin", "The answer is not C.", "unparsed", "unparsed"),
        Example("latin", "It is C rather than B.", "unparsed", "correct"),
        Example("latin", "Answer: C or D", "unparsed", "unparsed"),
        Example("latin", "<seed:think>A?</seed:think>C", "correct", "correct"),
        Example("arabic", "ه", "correct", "correct"),
        Example("arabic", "الإجابة: هـ", "unparsed", "correct"),
        Example("arabic", "هذا سؤال جيد", "unparsed", "unparsed"),
    )

    def meaning(self, key: Key, answer: str) -> str | int:
        """The option's place in the file, whatever its label."""
        key = ChoiceKey.of(key)
        return key.order[key.labels.index(answer)] if key.order else answer

    def factors(self, task: TaskInfo) -> dict[str, str | int]:
        return {"group": task.constructor}

    def labels(self, key: Key) -> Sequence[str]:
        if not (labels := ChoiceKey.of(key).labels):
            raise CheckFailed("a multiple-choice key has no labels")
        return labels

    def read(self, text: str, labels: Sequence[str] | None, *, strict: bool) -> str | None:
        labels = labels or ()
        return chosen.read_choice(chosen.with_contrasts_set_off(text, labels), labels, strict)
