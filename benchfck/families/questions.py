"""What a family tells the build, the audit and the controls. This side may load the compiler and the VM."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from benchfck.base.errors import Mismatch
from benchfck.encodings.codec import AnyCodec
from benchfck.encodings.legend import legend
from benchfck.families.candidate import Candidate
from benchfck.families.settings import Settings
from benchfck.machine.flawed import Flaw
from benchfck.suite.records import Edit, FrozenTask, Item, Key


@dataclass(frozen=True)
class Question:
    """One thing that is asked about a program. It becomes a task in each encoding and wording."""

    variables: dict[str, Any]
    # The fields of its `Key`.
    key: dict[str, Any] = field(default_factory=dict)
    step: int = 0
    edit: Edit | None = None


@dataclass(frozen=True)
class Listing:
    """A program as one encoding prints it, and the same program in Brainfuck."""

    codec: AnyCodec
    text: str
    brainfuck: str

    def variables(self) -> dict[str, Any]:
        shown = {"program": self.text, "legend": legend(self.codec), "symbols": self.codec.symbols}
        return shown if self.codec.spec.on_tape else shown | {"on_tape": False}


class Questions(ABC):
    # The blind guesses that `blind_answer` knows, and the most that any may score unless a spec says.
    baselines: tuple[str, ...] = ()
    max_baseline = 0.03
    # Whether it is also asked of an item's twins.
    has_twins = False
    # From a template's variables, the lines of a worked solution and the answer that they lead to.
    solve: Callable[[AnyCodec, Mapping[str, Any]], tuple[list[str], str]] | None = None

    def per_item(self, settings: Settings) -> int:
        return 1

    def reach(self, settings: Settings, index: int) -> int:
        """The build prefers an input on which item `index` runs for more steps than this."""
        return 0

    @abstractmethod
    def ask(self, candidate: Candidate, settings: Settings, index: int) -> list[Question]:
        """The questions of item `index`. Raises Rejected if this program does not suit them."""

    def variables(self, question: Question, listing: Listing) -> dict[str, Any]:
        """What a template is given."""
        return listing.variables() | question.variables

    def sample(self, program: str, data: list[int]) -> Question | None:
        """A question about any small program, to try a template or an encoding on."""
        return None

    @abstractmethod
    def check(self, task: FrozenTask, key: Key, item: Item, listing: Listing) -> None:
        """Work the key out again from `listing`, which was read back from the prompt. Raises Mismatch."""

    def blind_answer(self, name: str, key: Key, item: Item) -> str:
        """The guess of one of `baselines`, which is made without reading the program."""
        raise NotImplementedError

    @abstractmethod
    def flawed(self, flaw: Flaw, task: FrozenTask, key: Key, item: Item) -> str:
        """The reply of a machine with that flaw."""

    def explain(self, task: FrozenTask, key: Key, item: Item, listing: Listing) -> dict[str, list[str]]:
        """For `benchfck show`: titled sections on how the key comes about."""
        return {}


def require_answer(key: Key, derived: str) -> None:
    if key.answer != derived:
        raise Mismatch(f"the key is {key.answer}, and the program gives {derived}")
