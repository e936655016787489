"""Freezing a question suite."""

import logging
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from benchfck.addons.questions.question_spec import LABELS
from benchfck.addons.questions.question_suite import QuestionSet, make_plan
from benchfck.addons.questions.question_validation import companion_files
from benchfck.base.toml import Document
from benchfck.tasks.suite.distinct import require_distinct
from benchfck.tasks.suite.frozen_suite import FrozenSuite
from benchfck.tasks.suite.suite_records import VALIDATION, VALIDATION_TEXT, Manifest
from benchfck.tasks.suite.suite_writer import staged_suite

# With fewer questions, one label may be right in all of them by chance.
_FEWEST_FOR_SAME_KEY = 5
# By the first word of a letter's name in Unicode. A few others, such as Greek in a formula, are no language.
_KNOWN_SCRIPTS, _SHARE_OF_LETTERS = ("LATIN", "ARABIC", "CJK"), 0.2


def compile_questions(
    document: Document, destination: Path, progress: Callable[[int, int], None], *workers: object
) -> Manifest:
    """It is quick, so it uses no workers."""
    plan = make_plan(document)
    for warning in _warnings(plan):
        logging.getLogger("benchfck").warning("warning: %s", warning)
    templates = {template.id: template for template in plan.templates}
    with staged_suite(destination, plan.resolved_spec()) as writer:
        # Nothing is recovered from a killed build: the source may have changed, and rebuilding is quick.
        for done, (question, orders) in enumerate(plan.chosen, 1):
            tasks = list(plan.tasks(question, orders))
            for task, _ in tasks:
                require_distinct(templates[task.template_id], task.variables, task.last_turn)
            writer.add(plan.item(question, orders), tasks)
            progress(done, len(plan.chosen))
        return writer.finish("questions", plan.spec.name, plan.templates, companion_files(plan))


def rotation_notes(suite: FrozenSuite) -> list[str]:
    count = len(suite.document(VALIDATION)["unrotated"])
    return [f"left unrotated: {count:,} questions; {VALIDATION_TEXT} says why"] if count else []


def _warnings(plan: QuestionSet) -> Iterator[str]:
    """These tell of the keys, so they are printed and kept out of the public validation report."""
    settings = plan.bank.settings
    has_right_column = settings.answer in settings.options
    places = {order.index(question.right) for question, orders in plan.chosen for order in orders}
    if len(places) == 1 and (has_right_column or len(plan.chosen) >= _FEWEST_FOR_SAME_KEY):
        label = LABELS[settings.labels][places.pop()]
        advice = "" if settings.rotate else "; set rotate = true under [questions]"
        yield f"every key is {label}, so always replying {label} scores 100%{advice}"
    lines = [q.line for q, _ in plan.chosen if has_right_column and plan.rotation.reason(q)]
    if lines:
        yield (
            f"{settings.file}:{lines[0]}: an option refers to the others, but the file does not say in which "
            f"order they stood, so the question may not make sense ({len(lines):,} like this)"
        )
    if settings.rotate and not settings.keep_order and (script := _unknown_script(plan)):
        yield (
            f'the questions are in {script} script, in which an option such as "all of the above" is not '
            "recognised, and rotating it would make its key wrong; list such phrases in keep_order"
        )
    if settings.answer_is == "label_or_number" and not plan.spec.questions.answer_is:
        yield "the answers mix labels and numbers; 1 was read as the first option"


def _unknown_script(plan: QuestionSet) -> str:
    letters = Counter(c for each, _ in plan.chosen for c in each.text + "".join(each.options) if c.isalpha())
    scripts: Counter[str] = Counter()
    for letter, count in letters.items():
        scripts[unicodedata.name(letter, "another").split()[0]] += count
    common = (name for name, count in scripts.most_common() if count > _SHARE_OF_LETTERS * letters.total())
    return next((name.title() for name in common if name not in _KNOWN_SCRIPTS), "")
