"""Every pass that a pipeline may name, and the levels that it goes between."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from benchfck.toolchain.compiler.context import Context
from benchfck.toolchain.compiler.passes.drop_clears import drop_clears
from benchfck.toolchain.compiler.passes.emit import emit
from benchfck.toolchain.compiler.passes.expand import expand
from benchfck.toolchain.compiler.passes.layout import layout
from benchfck.toolchain.compiler.passes.pad import pad
from benchfck.toolchain.compiler.passes.reorder import reorder
from benchfck.toolchain.compiler.passes.select import select

Level = Literal["ir", "core", "cells", "tape"]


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
