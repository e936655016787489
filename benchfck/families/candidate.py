"""A program that has passed the gates, as the build hands it to each family."""

from dataclasses import dataclass
from functools import cached_property

from benchfck.base.jit import Bytes
from benchfck.compiler.equivalence import Proof
from benchfck.ir.interpreter import Interpreted
from benchfck.ir.nodes import Program
from benchfck.machine.program import cells_used


class Rejected(Exception):
    """A candidate missed a gate. `detail` says by how much."""

    def __init__(self, cause: str, detail: str) -> None:
        super().__init__(cause, detail)
        self.cause, self.detail = cause, detail


@dataclass(frozen=True)
class Function:
    """One member of a constructor's family. `table` is its output on every input."""

    parameters: dict[str, int]
    program: Program
    run: Interpreted
    table: Bytes


@dataclass(frozen=True)
class Candidate:
    seed: str
    function: Function
    reference: str
    reference_tokens: int
    proof: Proof
    input: list[int]
    output: list[int]
    steps: int
    measures: dict[str, float]

    @cached_property
    def cells(self) -> int:
        return cells_used(self.proof.program)
