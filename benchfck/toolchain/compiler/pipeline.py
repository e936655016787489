"""Pipelines: which passes run, in what order, with which choices."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from benchfck.base.errors import InputError, suggest
from benchfck.base.seeds import Rng, Seed
from benchfck.base.specs import Invalid, Name, Spec
from benchfck.toolchain.compiler.cells import print_cells
from benchfck.toolchain.compiler.context import Context
from benchfck.toolchain.compiler.core import print_core
from benchfck.toolchain.compiler.lowerings import LOWERINGS, ON_REQUEST
from benchfck.toolchain.compiler.passes.drop_clears import drop_clears
from benchfck.toolchain.compiler.passes.emit import emit
from benchfck.toolchain.compiler.passes.expand import expand
from benchfck.toolchain.compiler.passes.layout import LAYOUTS, layout
from benchfck.toolchain.compiler.passes.pad import pad
from benchfck.toolchain.compiler.passes.reorder import reorder
from benchfck.toolchain.compiler.passes.select import select
from benchfck.toolchain.ir.nodes import Program
from benchfck.toolchain.ir.printer import print_program
from benchfck.toolchain.ir.rewrites import CONSTRUCTS, rewrites
from benchfck.toolchain.machine.program import MAX_INSTRUCTIONS

MAX_SIZE = 200_000

Level = Literal["ir", "core", "cells", "tape"]
_PRINTERS: dict[Level, Callable[[Any], str]] = {
    "ir": print_program,
    "core": print_core,
    "cells": print_cells,
    "tape": str,
}


@dataclass(frozen=True)
class Pass:
    takes: Level
    gives: Level
    apply: Callable[[Any, Context], Any]


PASSES = {
    "expand": Pass("ir", "core", expand),
    "reorder": Pass("core", "core", reorder),
    "select": Pass("core", "cells", select),
    "drop_clears": Pass("cells", "cells", drop_clears),
    "layout": Pass("cells", "cells", layout),
    "pad": Pass("cells", "cells", pad),
    "emit": Pass("cells", "tape", emit),
}


class PipelineSpec(Spec):
    """The passes from the IR to tape instructions, which every encoding then prints."""

    name: Name
    description: str = ""
    passes: list[str] = Field(max_length=32)
    """In order, from: expand, reorder, select, drop_clears, layout, pad, emit."""
    layouts: list[str] = Field(default=["first_use", "mirrored", "clustered"], min_length=1)
    """Each program gets one of these. `scattered` and `short` are used only if listed."""
    lowerings: dict[str, list[str]] = Field(default={})
    """For a kind of statement, the only lowerings to choose from."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        level: Level = "ir"
        for index, name in enumerate(self.passes):
            _require_known("pass", name, PASSES, "passes", index)
            if PASSES[name].takes != level:
                message = f"'{name}' takes the {PASSES[name].takes} level, and the program is at {level} here"
                raise Invalid(message, "passes", index, hint="the usual order is " + ", ".join(PASSES))
            level = PASSES[name].gives
        if level != "tape":
            raise Invalid(f"the passes stop at the {level} level", "passes", hint="end with 'emit'")
        for index, name in enumerate(self.layouts):
            _require_known("layout", name, LAYOUTS, "layouts", index)
        for kind, names in self.lowerings.items():
            _require_known("kind of statement", kind, LOWERINGS, "lowerings", kind)
            for name in names or [""]:
                _require_known("lowering", name, LOWERINGS[kind], "lowerings", kind)
        return self

    @property
    def choices(self) -> dict[str, list[str]]:
        """For every kind of statement, the lowerings that this pipeline chooses from."""
        usual = {kind: [way for way in ways if way not in ON_REQUEST] for kind, ways in LOWERINGS.items()}
        return usual | self.lowerings


def _require_known(what: str, name: str, known: Any, *key: str | int) -> None:
    if name not in known:
        raise Invalid(f"unknown {what} '{name}'", *key, hint=suggest(name, known))


@dataclass(frozen=True)
class Stage:
    """The program as one pass left it."""

    name: str
    level: Level
    program: Any

    def text(self) -> str:
        return _PRINTERS[self.level](self.program)

    def dump(self) -> str:
        return f"== {self.name} ({self.level}) ==\n{self.text().rstrip()}\n"


def lower(program: Program, pipeline: PipelineSpec, seed: Seed, size: int = 0) -> list[Stage]:
    """The source, then the program after each pass. The last is Brainfuck, padded to about `size` tokens.

    Before the pipeline's own passes come the rewrites that this program needs.
    """
    stages, choices = [Stage("source", "ir", program)], pipeline.choices
    stages += [Stage(name, "ir", rewritten) for name, rewritten in rewrites(program, CONSTRUCTS)]
    for position, name in enumerate(pipeline.passes):
        # A stream for each pass, so that changing one pass leaves the choices of the others alone.
        rng = Rng(seed, "pass", name, pipeline.passes[:position].count(name))
        context = Context(rng, pipeline.layouts, choices, size)
        stages.append(Stage(name, PASSES[name].gives, PASSES[name].apply(stages[-1].program, context)))
    if len(stages[-1].program) > MAX_INSTRUCTIONS:
        raise InputError(f"the compiled program passes the limit of {MAX_INSTRUCTIONS:,} instructions")
    return stages
