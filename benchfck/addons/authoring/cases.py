"""Golden cases: a program, how to compile it, and expectations that no command rewrites."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, model_validator

from benchfck.base.errors import suggest
from benchfck.base.files import read_source
from benchfck.base.seeds import Rng
from benchfck.base.specs import Invalid, SeedValue, Spec, resolve, validate
from benchfck.base.toml import Document, read_toml
from benchfck.tasks.generate.constructor import load_constructor
from benchfck.tasks.generate.suite_plan import SuitePlan, load_plan
from benchfck.tasks.generate.suite_spec import Dials, Reference
from benchfck.toolchain.compiler.pipeline_spec import MAX_SIZE
from benchfck.toolchain.ir.checker import load_program
from benchfck.toolchain.ir.nodes import Program
from benchfck.toolchain.ir.parser import MAX_IR_BYTES

CASE_SUFFIX = ".case.toml"

Byte = Annotated[int, Field(ge=0, le=255)]


class Expectation(Spec):
    input: list[Byte]
    output: list[Byte]


class CaseSpec(Spec):
    """A golden case."""

    description: str = ""
    ir: str | None = None
    """The program, unless `constructor` gives it."""
    constructor: Reference = None
    parameters: dict[str, Byte] = Field(default={})
    """Values for the program's parameters. A constructor's others are drawn from the seed."""
    dials: Dials = Field(default_factory=Dials)
    """For a grammar: one value for each dial that is set."""
    seed: SeedValue = 0
    size: int = Field(default=0, ge=0, le=MAX_SIZE)
    """Pad to about this many tokens."""
    suite: Reference = "quick"
    """Gives whichever of the next three the case leaves out."""
    encodings: list[Reference] | None = None
    templates: list[Reference] | None = None
    pipeline: Reference = None
    expect: list[Expectation] = Field(default=[])
    """What the program must print. The first input is also the one in the prompts."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.ir is None) == (self.constructor is None):
            raise Invalid("a case has either `ir` or `constructor`")
        return self


@dataclass(frozen=True)
class GoldenCase:
    spec: CaseSpec
    program: Program
    plan: SuitePlan


def snapshot_folder(case: Path) -> Path:
    suffix = CASE_SUFFIX if case.suffix.lower() == ".toml" else case.suffix
    return case.with_name(case.name[: -len(suffix)] + ".golden")


def load_case(path: Path) -> GoldenCase:
    """A bare .ir file is a case with the default settings and no expectations."""
    if path.suffix.lower() == ".ir":
        source = read_source(path, MAX_IR_BYTES)
        document = Document({"ir": source.text})
        return _with_plan(document, validate(CaseSpec, document), load_program(source))
    spec = validate(CaseSpec, document := read_toml(path))
    if spec.ir is None:
        constructor = load_constructor(resolve(document, ("constructor",), spec.constructor, "constructor"))
        dials = spec.dials.combinations()[0]
        if objection := constructor.objection(dials):
            raise document.error(("dials",), f"the constructor cannot meet these: {objection}")
        program = constructor.draw(Rng(spec.seed, "parameters"), dials).program
    else:
        program = load_program(document.embedded("ir"), free_parameters=True)
    names = [parameter.name for parameter in program.parameters]
    if name := next((name for name in spec.parameters if name not in names), None):
        raise document.error(("parameters", name), "the program has no such parameter", suggest(name, names))
    program = program.bind(spec.parameters)
    if unset := [parameter.name for parameter in program.parameters if parameter.value is None]:
        raise document.error(("parameters",), f"the parameter '{unset[0]}' has no value")
    for index, expectation in enumerate(spec.expect):
        if len(expectation.input) != len(program.inputs):
            message = f"the program has {len(program.inputs)} input(s)"
            raise document.error(("expect", index, "input"), message)
    return _with_plan(document, spec, program)


def _with_plan(document: Document, spec: CaseSpec, program: Program) -> GoldenCase:
    suite = resolve(document, ("suite",), spec.suite, "suite")
    own = spec.model_dump(include={"encodings", "templates", "pipeline"}, exclude_none=True)
    return GoldenCase(spec, program, load_plan(Document(suite.data | own, document.origins + suite.origins)))
