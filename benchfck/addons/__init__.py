"""What stands on the core. The core names none of it: each part is loaded when a spec or a command asks."""

from typing import TYPE_CHECKING, Any

from benchfck.registries import BUILD_HOOKS, FAMILIES, SUITE_KINDS

if TYPE_CHECKING:
    from benchfck.tasks.answers.family import Family
    from benchfck.tasks.generate.hooks import BuildHook
    from benchfck.tasks.suite.kinds import SuiteKind


@SUITE_KINDS.offer("questions")
def _question_files() -> "SuiteKind":
    from benchfck.addons.questions.freezing import compile_questions, rotation_notes
    from benchfck.addons.questions.guessable_keys import key_leak
    from benchfck.tasks.suite.kinds import SuiteKind

    return SuiteKind(compile_questions, rotation_notes, key_leak)


@FAMILIES.offer("choice")
def _multiple_choice() -> "Family[Any]":
    from benchfck.addons.questions.choice.answer import ChoiceFamily

    return ChoiceFamily()


@BUILD_HOOKS.offer("gates.min_answer_tokens")
def _short_answers() -> "BuildHook":
    from benchfck.addons.padded.shortcuts.search import ShortAnswerGate

    return ShortAnswerGate()


@BUILD_HOOKS.offer("tiers", "gates.need_tape")
def _tape_gates() -> "BuildHook":
    from benchfck.addons.padded.tape_gates import TapeGates

    return TapeGates()


@BUILD_HOOKS.offer("twins.tiers")
def _twins() -> "BuildHook":
    from benchfck.addons.padded.twins import LengthTwins

    return LengthTwins()
