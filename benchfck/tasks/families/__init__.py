"""The kinds of question about a program. Each has a file that judges replies, and one that asks.

Scoring loads only the first, so it never needs the compiler or the VM.
"""

from typing import TYPE_CHECKING, Any

from benchfck.registries import ASKERS, FAMILIES

if TYPE_CHECKING:
    from benchfck.tasks.answers.family import Family
    from benchfck.tasks.generate.asker import Asker


@FAMILIES.offer("T1")
def _state_family() -> "Family[Any]":
    from benchfck.tasks.families.state.answer import StateFamily

    return StateFamily()


@ASKERS.offer("T1")
def _state_asker() -> "Asker":
    from benchfck.tasks.families.state.questions import StateAsker

    return StateAsker()


@FAMILIES.offer("T2")
def _function_family() -> "Family[Any]":
    from benchfck.tasks.families.function.answer import FunctionFamily

    return FunctionFamily()


@ASKERS.offer("T2")
def _function_asker() -> "Asker":
    from benchfck.tasks.families.function.questions import FunctionAsker

    return FunctionAsker()


@FAMILIES.offer("T3")
def _edit_family() -> "Family[Any]":
    from benchfck.tasks.families.edit.answer import EditFamily

    return EditFamily()


@ASKERS.offer("T3")
def _edit_asker() -> "Asker":
    from benchfck.tasks.families.edit.questions import EditAsker

    return EditAsker()


@FAMILIES.offer("T4")
def _output_family() -> "Family[Any]":
    from benchfck.tasks.families.output.answer import OutputFamily

    return OutputFamily()


@ASKERS.offer("T4")
def _output_asker() -> "Asker":
    from benchfck.tasks.families.output.questions import OutputAsker

    return OutputAsker()


@FAMILIES.offer("T5")
def _input_family() -> "Family[Any]":
    from benchfck.tasks.families.input.answer import InputFamily

    return InputFamily()


@ASKERS.offer("T5")
def _input_asker() -> "Asker":
    from benchfck.tasks.families.input.questions import InputAsker

    return InputAsker()
