"""Lowering a program to Brainfuck, one pass after another."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from benchfck.base.errors import InputError
from benchfck.base.seeds import Rng, Seed
from benchfck.toolchain.compiler.cells import print_cells
from benchfck.toolchain.compiler.context import Context
from benchfck.toolchain.compiler.core import print_core
from benchfck.toolchain.compiler.lowerings import LOWERINGS, ON_REQUEST
from benchfck.toolchain.compiler.passes.drop_clears import drop_clears
from benchfck.toolchain.compiler.passes.emit import emit
from benchfck.toolchain.compiler.passes.expand import expand
from benchfck.toolchain.compiler.passes.layout import layout
from benchfck.toolchain.compiler.passes.pad import pad
from benchfck.toolchain.compiler.passes.reorder import reorder
from benchfck.toolchain.compiler.passes.select import select
from benchfck.toolchain.compiler.pipeline_spec import PipelineSpec
from benchfck.toolchain.ir.constructs import CONSTRUCTS
from benchfck.toolchain.ir.nodes import Program
from benchfck.toolchain.ir.printer import print_program
from benchfck.toolchain.ir.rewrites import rewrites
from benchfck.toolchain.machine.program import MAX_INSTRUCTIONS

Level = Literal["ir", "core", "cells", "tape"]


@dataclass(frozen=True)
class Pass:
    takes: Level
    gives: Level
    apply: Callable[[Any, Context], Any]


# Every pass that a pipeline may name.
PASSES = {
    "expand": Pass("ir", "core", expand),
    "reorder": Pass("core", "core", reorder),
    "select": Pass("core", "cells", select),
    "drop_clears": Pass("cells", "cells", drop_clears),
    "layout": Pass("cells", "cells", layout),
    "pad": Pass("cells", "cells", pad),
    "emit": Pass("cells", "tape", emit),
}
_PRINTERS: dict[Level, Callable[[Any], str]] = {
    "ir": print_program,
    "core": print_core,
    "cells": print_cells,
    "tape": str,
}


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
    usual = {kind: [way for way in ways if way not in ON_REQUEST] for kind, ways in LOWERINGS.items()}
    stages = [Stage("source", "ir", program)]
    stages += [Stage(name, "ir", rewritten) for name, rewritten in rewrites(program, CONSTRUCTS)]
    for position, name in enumerate(pipeline.passes):
        # A stream for each pass, so that changing one pass leaves the choices of the others alone.
        rng = Rng(seed, "pass", name, pipeline.passes[:position].count(name))
        context = Context(rng, pipeline.layouts, usual | pipeline.lowerings, size)
        stages.append(Stage(name, PASSES[name].gives, PASSES[name].apply(stages[-1].program, context)))
    if len(stages[-1].program) > MAX_INSTRUCTIONS:
        raise InputError(f"the compiled program passes the limit of {MAX_INSTRUCTIONS:,} instructions")
    return stages
