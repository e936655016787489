"""Where an add-on joins in the making of a suite. A setting of the spec turns each hook on."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from benchfck.build.gates import Gates
    from benchfck.build.inputs import Inputs
    from benchfck.build.recipe import Recipe
    from benchfck.build.tape import Tape
    from benchfck.build.tasks import QuestionsByFamily
    from benchfck.families.asking.candidate import Candidate, Case, Function, Reference
    from benchfck.families.asking.listing import Listing
    from benchfck.suite.records import FrozenTask, Item, Key


class BuildHook:
    """The build calls these in order. Any of them may raise Rejected."""

    def check_reference(self, function: "Function", reference: "Reference", limits: "Gates") -> None:
        """Where a family asks for an expression."""

    def measure_text(self, program: str, tokens: int, size: int, limits: "Gates") -> dict[str, float]:
        """Of the Brainfuck, before it has run. `size` is the tokens that it was padded to, or 0."""
        return {}

    def narrow(self, inputs: "Inputs", tape: "Tape") -> None:
        """Rule out the inputs that must not be asked about."""

    def measure_run(self, tape: "Tape", first: "Case") -> dict[str, float]:
        """Of the tape's run on the item's first input."""
        return {}

    def more_tasks(
        self,
        recipe: "Recipe",
        item: "Item",
        candidate: "Candidate",
        asked: "QuestionsByFamily",
        listings: Sequence["Listing"],
    ) -> list[tuple["FrozenTask", "Key"]]:
        return []

    def report(self, limits: "Gates") -> dict[str, Any]:
        """Parts of the validation report."""
        return {}
