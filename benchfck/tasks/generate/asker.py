"""What a family tells the build, the audit and the controls. This side may load the compiler and the VM."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import field
from typing import Any

from benchfck.base.errors import Mismatch
from benchfck.base.plain import record
from benchfck.base.seeds import Rng
from benchfck.tasks.answers.task_records import Edit, FrozenTask, Item, Key, TaskInfo
from benchfck.tasks.generate.candidate import Candidate, Function, InputRun
from benchfck.tasks.generate.flawed_runs import WrongAnswer
from benchfck.tasks.generate.listing import Listing
from benchfck.tasks.generate.suite_spec import SuiteSpec
from benchfck.toolchain.encodings.encoding_spec import EncodingSpec
from benchfck.toolchain.machine.flawed import Flaw


@record()
class Question:
    """One thing that is asked about a program. It becomes a task in each encoding and wording."""

    variables: dict[str, Any]
    # The fields of its `Key`.
    key: dict[str, Any] = field(default_factory=dict)
    step: int = 0
    edit: Edit | None = None
    # The run that it is about, if that is not the item's first.
    case: InputRun | None = None


IGNORE_INPUT, LOOPS_ONCE = "ignore-input", "loops-once"


class Asker(ABC):
    # The blind guesses that `blind_answer` knows, and the most that any may score unless a spec says.
    baselines: tuple[str, ...] = ()
    max_baseline = 0.03
    # Whether its question is about the pointer or the instructions, which a source text does not have.
    needs_tape = False
    # Whether its answer is an expression for the whole function.
    needs_reference = False
    # Whether padding could stand in for the work, so that a padded suite needs the gates on the tape.
    minds_padding = True
    # Whether it is also asked of an item's twins.
    has_twins = False
    has_solutions = False

    def applies_to(self, encoding: EncodingSpec) -> bool:
        return encoding.on_tape or not self.needs_tape

    def per_item(self, settings: SuiteSpec) -> int:
        return 1

    def reach(self, settings: SuiteSpec, index: int) -> int:
        """The build prefers an input on which item `index` runs for more steps than this."""
        return 0

    @abstractmethod
    def ask(self, candidate: Candidate, settings: SuiteSpec, index: int) -> list[Question]:
        """The questions of item `index`. Raises Rejected to draw another program, or NotAsked to keep it."""

    def variables(self, question: Question, listing: Listing) -> dict[str, Any]:
        """What a template is given."""
        return listing.variables | question.variables

    def sample(self, program: str, data: list[int]) -> Question | None:
        """A question about any small program, to try a template or an encoding on."""
        return None

    @abstractmethod
    def check(self, task: FrozenTask, key: Key, item: Item, listing: Listing) -> None:
        """Work the key out again from `listing`, which was read back from the prompt. Raises Mismatch."""

    def blind_answer(self, name: str, task: TaskInfo, key: Key, item: Item) -> str:
        """The guess of one of `baselines`, which is made without reading the program."""
        raise NotImplementedError

    def input_of(self, task: TaskInfo, key: Key, item: Item) -> list[int]:
        """The input of the run that a task is about."""
        return item.input

    def shortcuts(self, task: TaskInfo, key: Key, item: Item, function: Function) -> dict[str, str]:
        """By name, the answers of solvers that read the program and skip the work."""
        return {}

    @abstractmethod
    def flawed(self, flaw: Flaw, task: FrozenTask, key: Key, item: Item) -> str:
        """The reply of a machine with that flaw."""

    def slipped(self, task: TaskInfo, item: Item, at: int, rng: Rng) -> str:
        """The reply of a solver that slips once, after `at` units of work."""
        raise NotImplementedError

    def mistake(self, wrong: WrongAnswer) -> str | None:
        """The kind of mistake that gives this answer, or None if the family does not sort them."""
        return None

    def solve(self, listing: Listing, variables: Mapping[str, Any]) -> tuple[list[str], str]:
        """If it `has_solutions`: the lines of a worked solution, and the answer that they lead to."""
        raise NotImplementedError

    def explain(self, task: FrozenTask, key: Key, item: Item, listing: Listing) -> dict[str, list[str]]:
        """For `benchfck show`: titled sections on how the key comes about."""
        return {}


def require_answer(key: Key, derived: str) -> None:
    if key.answer != derived:
        raise Mismatch(f"the key is {key.answer}, and the program gives {derived}")
