"""Where an add-on joins in the making of a suite. A setting of the spec turns each hook on."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from benchfck.tasks.generate.candidate import Function, InputRun, Reference
    from benchfck.tasks.generate.gates import Gates
    from benchfck.tasks.generate.inputs import Inputs
    from benchfck.tasks.generate.listing import Listing
    from benchfck.tasks.generate.on_tape import Tape
    from benchfck.tasks.generate.task_wording import ItemQuestions
    from benchfck.tasks.suite.suite_records import FrozenTask, Key


class BuildHook:
    """The build calls these in order. Any of them may raise Rejected."""

    def check_reference(self, function: "Function", reference: "Reference", limits: "Gates") -> None:
        """Where a family asks for an expression."""

    def measure_text(self, program: str, tokens: int, size: int, limits: "Gates") -> dict[str, float]:
        """Of the Brainfuck, before it has run. `size` is the tokens that it was padded to, or 0."""
        return {}

    def narrow(self, inputs: "Inputs", tape: "Tape") -> None:
        """Rule out the inputs that must not be asked about."""

    def measure_run(self, tape: "Tape", first: "InputRun") -> dict[str, float]:
        """Of the tape's run on the item's first input."""
        return {}

    def more_tasks(
        self, asked: "ItemQuestions", listings: Sequence["Listing"]
    ) -> list[tuple["FrozenTask", "Key"]]:
        return []

    def report(self, limits: "Gates") -> dict[str, Any]:
        """Parts of the validation report."""
        return {}
