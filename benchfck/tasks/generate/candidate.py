"""A program that has passed the gates, as the build hands it to each family."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchfck.base.domain import domain
from benchfck.base.hashing import sha256
from benchfck.base.jit import Bytes, Flags, Ints
from benchfck.base.plain import lazy, record
from benchfck.toolchain.ir.flat import FlatProgram, flatten
from benchfck.toolchain.ir.interpreter import Interpreted, interpret
from benchfck.toolchain.ir.nodes import Program
from benchfck.toolchain.ir.printer import print_program

if TYPE_CHECKING:
    from benchfck.toolchain.compiler.equivalence import Proof


class Rejected(Exception):
    """A candidate missed a gate. `detail` says by how much."""

    def __init__(self, cause: str, detail: str) -> None:
        super().__init__(cause, detail)
        self.cause, self.detail = cause, detail


class NotAsked(Exception):
    """A family has nothing to ask of a program that is fine for the others. The message says why."""


@record()
class Function:
    """One of a constructor's programs. A lane is one input's place among all of them."""

    parameters: dict[str, int]
    program: Program

    @property
    def inputs(self) -> Bytes:
        return domain(len(self.program.inputs))

    def input(self, lane: int | np.integer) -> list[int]:
        return list(self.inputs[:, lane].tobytes())

    @lazy
    def text(self) -> str:
        return print_program(self.program)

    @lazy
    def flat(self) -> FlatProgram:
        return flatten(self.program)

    @lazy
    def run(self) -> Interpreted:
        return interpret(self.flat, self.inputs)

    @property
    def table(self) -> Bytes:
        """The output on every input, of a program that prints one byte."""
        table: Bytes = self.run.printed.bytes[0]
        return table

    @lazy
    def has_loop(self) -> bool:
        return bool(self.flat.loops) or self.flat.recurses

    @lazy
    def prints_one_byte(self) -> bool:
        return bool((self.run.printed.lengths == 1).all())

    @lazy
    def fingerprint(self) -> str:
        """Of what it prints on every input, so that other names or another layout do not disguise it."""
        if not self.program.inputs:  # many different programs print the same few numbers
            return sha256(self.text)[:16]
        printed = self.run.printed
        lengths = b"" if self.prints_one_byte else printed.lengths.astype("<u4").tobytes()
        return sha256((printed.bytes.tobytes() + lengths).hex())[:16]

    @lazy
    def outcomes(self) -> Ints:
        """For each lane, a number that is the same for lanes that print the same."""
        return self.run.printed.ranks()

    @lazy
    def share_alike(self) -> NDArray[np.float64]:
        """For each lane, the share of all lanes that print the same."""
        return np.bincount(self.outcomes)[self.outcomes] / len(self.outcomes)


class Reference(NamedTuple):
    text: str = ""
    tokens: int = 0


@record()
class InputRun:
    """An input that has passed the gates, and the run on it."""

    lane: int
    input: list[int]
    output: list[int]
    # The work done when each number has been printed.
    work_at: list[int]
    # Work, size and memory, as measured.
    dials: dict[str, int]
    # What the gates measured.
    measures: dict[str, float]


@record()
class Candidate:
    seed: str
    function: Function
    reference: Reference
    # None where nothing needs the tape.
    tape: "Proof | None"
    padded: bool
    # The item's inputs. A family that asks about one takes the first.
    cases: list[InputRun]
    # Other inputs that pass the gates, from among the given lanes.
    other_cases: Callable[[Flags], Iterator[InputRun]]
    measures: dict[str, float]

    @property
    def proof(self) -> "Proof":
        assert self.tape, "a family that looks at the tape sets `needs_tape`"
        return self.tape

    @property
    def input(self) -> list[int]:
        return self.cases[0].input

    @property
    def output(self) -> list[int]:
        return self.cases[0].output

    @property
    def steps(self) -> int:
        return int(self.proof.runs.steps[self.cases[0].lane])
