"""The declaration of a pipeline: which passes run, in what order, with which choices."""

from typing import Any, Self

from pydantic import Field, model_validator

from benchfck.base.errors import suggest
from benchfck.base.specs import Invalid, Name, Spec

MAX_SIZE = 200_000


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
        # These load the whole compiler, which a suite of source text never runs.
        from benchfck.toolchain.compiler.lowerings import LOWERINGS
        from benchfck.toolchain.compiler.passes.layout import LAYOUTS
        from benchfck.toolchain.compiler.pipeline import PASSES

        level = "ir"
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


def _require_known(what: str, name: str, known: Any, *key: str | int) -> None:
    if name not in known:
        raise Invalid(f"unknown {what} '{name}'", *key, hint=suggest(name, known))
