"""A constructor's file."""

from typing import Self

from pydantic import Field, model_validator

from benchfck.base.specs import Invalid, Name, Spec
from benchfck.tasks.answers.family_names import FamilyName
from benchfck.tasks.generate.byte_ranges import Range
from benchfck.tasks.generate.grammar.grammar_spec import GrammarSpec
from benchfck.tasks.suite.dials import MAX_WORK


class WorkRange(Spec):
    min: int = Field(default=1, ge=1, le=MAX_WORK)
    max: int = Field(default=MAX_WORK, ge=1, le=MAX_WORK)


class ConstructorSpec(Spec):
    """A family of programs: `ir` with holes that `grammar` fills, or either of them alone."""

    name: Name
    """Defaults to the file's name."""
    description: str = ""
    kind: Name | None = None
    """Such as `sorting`. Each task records it, and a suite's kinds take turns on each rung."""
    ir: str | None = None
    """A program that reads at least one input. Each `param` without a value is drawn."""
    reference: str | None = None
    """For T2: an expression in the program's inputs and parameters. It is checked on every input."""
    parameters: dict[str, Range] = Field(default={})
    """For each free parameter, `{ min = 3, max = 19 }`, a list of values, or one value."""
    coprime: list[str] = Field(default=[], max_length=16)
    """Parameters that are drawn so that no two share a factor."""
    solve: list[str] | None = Field(default=None, min_length=1, max_length=3)
    """Parameters that are chosen to meet the dials. A larger value of the last must never mean less work."""
    grammar: GrammarSpec | None = None
    families: list[FamilyName] | None = Field(default=None, min_length=1)
    """Ask only these of its programs."""
    work: WorkRange | None = None
    """Use it only in tiers whose `work` lies in this range."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.ir is not None:
            return self
        if self.grammar is None:
            hint = 'add a line such as ir = "input x; output x + 1"'
            raise Invalid("a constructor needs `ir` or `[grammar]`", "ir", hint=hint)
        for key in ("reference", "parameters", "coprime", "solve"):
            if getattr(self, key):
                raise Invalid("this applies only beside `ir`", key)
        for key in ("statements",) if self.grammar.chain else ("start", "statements"):
            if not getattr(self.grammar, key):
                raise Invalid("this key is required where there is no `ir`", "grammar", key)
        return self
