"""The kinds of question about a program. Each has a file that judges replies, and one that asks.

Scoring loads only the first, so it never needs the compiler or the VM.
"""

# mypy: disable-error-code="assignment"
from functools import partial
from typing import TYPE_CHECKING, Any

from benchfck.registries import ASKERS, FAMILIES

if TYPE_CHECKING:
    from benchfck.tasks.answers.family import Family
    from benchfck.tasks.generate.asker import Asker


def _family(name: str) -> "Family[Any]":
    match name:
        case "T1":
            from benchfck.tasks.families.state.answer import StateFamily as kind
        case "T2":
            from benchfck.tasks.families.function.answer import FunctionFamily as kind
        case "T3":
            from benchfck.tasks.families.edit.answer import EditFamily as kind
        case "T4":
            from benchfck.tasks.families.output.answer import OutputFamily as kind
        case "T5":
            from benchfck.tasks.families.input.answer import InputFamily as kind
    return kind()


def _asker(name: str) -> "Asker":
    match name:
        case "T1":
            from benchfck.tasks.families.state.questions import StateAsker as kind
        case "T2":
            from benchfck.tasks.families.function.questions import FunctionAsker as kind
        case "T3":
            from benchfck.tasks.families.edit.questions import EditAsker as kind
        case "T4":
            from benchfck.tasks.families.output.questions import OutputAsker as kind
        case "T5":
            from benchfck.tasks.families.input.questions import InputAsker as kind
    return kind()


for _name in ("T1", "T2", "T3", "T4", "T5"):
    FAMILIES.offer(_name)(partial(_family, _name))
    ASKERS.offer(_name)(partial(_asker, _name))
